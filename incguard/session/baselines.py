"""A baseline and a project's releases: which entries apply to which, and what is left of them after a run."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

from incguard.engine.check_run import CheckRun
from incguard.engine.result import UNUSED, WARNING, Finding
from incguard.engine.runner import RuleResult
from incguard.errors import IncguardError, examples, plural
from incguard.fs.paths import command_line
from incguard.fs.snapshot import Snapshot
from incguard.graph.model import IncludeGraph, Notice
from incguard.graph.release import Release, described_files
from incguard.past.baseline_file import Baseline, Section, parse_baseline
from incguard.past.blame import includes_under_limits
from incguard.past.entries import BaselineEntry, Subject, as_named_in
from incguard.past.format_1 import converted
from incguard.past.update import Coverage, ReleaseUpdate, is_generated, with_known_variants
from incguard.policy.config import config_in
from incguard.readers.release_names import is_versioned, known_as, nearest_release, version_order
from incguard.session.project import Project
from incguard.session.siblings import DocsByName, has_other_releases


def read_baseline(snapshot: Snapshot, path: str, name: str) -> Baseline:
    return parse_baseline(snapshot.read_text(path), name)


class Tolerated(NamedTuple):
    section: Section
    notices: Sequence[Notice] = ()


def tolerated_in(baseline: Baseline, release: Release, lapsed: Mapping[str, Sequence[BaselineEntry]]) -> Tolerated:
    """Without the `lapsed` entries, which are by the release that fixed them."""
    folder = release.folder
    section, notices = _recorded_for(baseline, folder)
    for fixer, entries in lapsed.items():
        gone = {entry.key for entry in entries}
        section = section._replace(entries=[entry for entry in section.entries if entry.key not in gone])
        findings = plural(len(entries), "baselined finding")
        notices = [*notices, Notice("fixed-before", f"{fixer}/ had fixed {findings}, which {folder}/ brings back.")]
    entries = list(map(as_named_in(release.graph), section.entries))
    return Tolerated(section._replace(entries=entries), notices)


def _recorded_for(baseline: Baseline, folder: str | None) -> Tolerated:
    """The entries with no site, with those of the release, or else of the nearest one."""
    if folder is None or not baseline.sites:
        return Tolerated(baseline.common)
    site = known_as(folder, baseline.sites)
    notices = []
    if site is None:
        site = nearest_release(folder, baseline.sites)
        assert site is not None
        message = f"The baseline does not know {folder}/, so it was compared with {site}/."
        notices.append(Notice("nearest-release", f"{message} `incguard baseline` gives it entries of its own."))
    common = baseline.common
    own = baseline.sites[site]
    entries = [*common.entries, *own.entries]
    joined = Section(entries, includes={**common.includes, **own.includes}, orders={**common.orders, **own.orders})
    return Tolerated(joined, notices)


class _Seen(NamedTuple):
    """What a run saw of one release."""

    folder: str | None
    graph: IncludeGraph
    update: ReleaseUpdate
    includes: Mapping[str, frozenset[str]]


class _Pruned(NamedTuple):
    entry: BaselineEntry
    rest: BaselineEntry | None  # the part that some release still needs; None if it is all fixed


class BaselineUpdate:
    """Is told of each release that a run judged, and then gives the baseline as it should be.

    A `site` names a section of the old baseline: a release's folder, or None for the entries that apply to all.
    """

    def __init__(
        self, project: Project, old: Baseline, path: str, rule_ids: Sequence[str], is_recording: bool = False
    ) -> None:
        self._project = project
        self.old = old
        self._path = path
        self._rule_ids = rule_ids
        self._is_recording = is_recording
        self._seen: list[_Seen] = []
        self._pruned: dict[str | None, list[_Pruned]] = {}  # by site

    def add(self, release: Release, rule_results: Sequence[RuleResult]) -> None:
        self.old = with_known_variants(converted(self.old, rule_results), rule_results)
        update = ReleaseUpdate(rule_results, release.graph, coverage_of(self._project, release.graph, self._path))
        includes: Mapping[str, frozenset[str]] = {}
        if self._is_recording:
            includes = includes_under_limits(rule_results)
        self._seen.append(_Seen(release.folder, release.graph, update, includes))

    def recorded(self) -> Baseline:
        """Today's findings, and the old entries that the run did not look at."""
        old = self.old
        if not self._keeps_releases_apart():
            return Baseline(_recorded_section(self._seen[0], old.common), old.sites)
        sites = self._sites_still_there()
        for seen in self._seen:
            assert seen.folder is not None
            site = known_as(seen.folder, old.sites) or seen.folder
            before = old.sites.get(site) or self._inherited(seen)
            sites[site] = _recorded_section(seen, before)
        common = old.common
        if self._saw_every_release():
            # Each release now has its own record of these.
            left = [entry for entry in common.entries if not self._is_replaced_anywhere(entry)]
            common = common.with_entries(left)
        return Baseline(common, sites)

    def pruned(self) -> Baseline:
        """It tolerates nothing that the old one did not."""
        old = self.old
        # With a release gone from the file, one that the file does not know could be compared with a worse one.
        all_are_known = all(seen.folder in old.sites for seen in self._seen)
        if all_are_known:
            kept_sites = self._sites_still_there()
        else:
            kept_sites = dict(old.sites)
        sites = {site: self._pruned_section(site) for site in kept_sites}
        return Baseline(self._pruned_section(None), sites)

    def fixed_findings(self, baseline_name: str, names_sites: bool) -> Iterator[Finding]:
        for site in self._all_sites():
            for pruned in self._pruned_entries(site):
                if pruned.rest is not None:
                    continue
                message = f"the baseline entry for {pruned.entry.describe()} is fixed. Run `incguard baseline --prune`."
                finding = Finding(pruned.entry.rule, UNUSED, WARNING, message, baseline_name)
                if names_sites:
                    finding = finding._replace(site=site)
                yield finding

    def unknown_rule_findings(self, baseline_name: str) -> Iterator[Finding]:
        """A run on a part of the project, or of the rules, says nothing of the rest."""
        if self._rule_ids or not (self._project.reads_own_inputs or all(seen.graph.whole for seen in self._seen)):
            return
        document = self._project.config.document
        if document.is_pack and self._project.request.config:
            # It is tried beside the project's own config, whose entries these are.
            return
        config_name = document.name
        for rule_id in self.unknown_rules():
            message = (
                f"the baseline has entries for a rule that {config_name} does not have. If it is gone for good, run "
                f"`incguard baseline --drop-rule={command_line(rule_id)}`. "
                "If it is another config's, give each config its own `baseline`."
            )
            yield Finding(rule_id, UNUSED, WARNING, message, baseline_name)

    def notices(self) -> Iterator[Notice]:
        if lowered := self.count_lowered():
            message = f"{plural(lowered, 'baselined finding')} shrank. `incguard baseline --prune` records that."
            yield Notice("baseline-slack", message)
        if uncovered := sorted(set(self._uncovered_paths())):
            message = f"The baseline has entries for files that the docs do not cover: {examples(uncovered)}."
            yield Notice("baseline-uncovered", f"{message} If those are gone, `incguard baseline` drops them.")

    def count_lowered(self) -> int:
        count = 0
        for site in self._all_sites():
            for pruned in self._pruned_entries(site):
                if pruned.rest is not None and pruned.rest != pruned.entry:
                    count += 1
        return count

    def count_unexamined(self, new: Baseline) -> int:
        """The entries that are still in `new` only because the run could not tell whether they are fixed."""
        left = {entry.key for entry in new.entries}
        count = 0
        for site in self._all_sites():
            releases = self._releases_of(site)
            for entry in [each for each in self._section(site).entries if each.key in left]:
                if not any(seen.update.has(entry) or seen.update.is_decided(entry) for seen in releases):
                    count += 1
        return count

    def unknown_rules(self) -> list[str]:
        """Those that have entries, and that the config does not have."""
        configured = {rule.id for rule in self._project.config.rules}
        return sorted({entry.rule for entry in self.old.entries} - configured)

    def _is_replaced_anywhere(self, entry: BaselineEntry) -> bool:
        return any(seen.update.is_replaced(entry) for seen in self._seen)

    def _uncovered_paths(self) -> Iterator[str]:
        for site in self._all_sites():
            releases = self._releases_of(site)
            if not releases:
                continue
            for entry in self._section(site).entries:
                if all(seen.update.is_uncovered(entry) for seen in releases):
                    absent = entry.files.difference(*(seen.graph.ids for seen in releases))
                    yield from absent or [entry.target]

    def _all_sites(self) -> list[str | None]:
        return [None, *self.old.sites]

    def _section(self, site: str | None) -> Section:
        if site is None:
            return self.old.common
        return self.old.sites[site]

    def _releases_of(self, site: str | None) -> list[_Seen]:
        """Those that a section applies to. Empty unless the run saw all of them."""
        if site is not None:
            return [seen for seen in self._seen if seen.folder and known_as(seen.folder, self.old.sites) == site]
        if self.old.common.entries and self._saw_every_release():
            return self._seen
        return []

    def _pruned_section(self, site: str | None) -> Section:
        left = [pruned.rest for pruned in self._pruned_entries(site) if pruned.rest]
        section = self._section(site)
        for seen in self._releases_of(site):
            orders = {**seen.update.orders(left), **section.orders}
            section = section.with_routes(seen.update.routes())._replace(orders=orders)
        return section.with_entries(left)

    def _pruned_entries(self, site: str | None) -> list[_Pruned]:
        if site not in self._pruned:
            releases = self._releases_of(site)
            self._pruned[site] = [_prune(entry, releases) for entry in self._section(site).entries]
        return self._pruned[site]

    def _saw_every_release(self) -> bool:
        return self._project.reads_own_inputs or not self._project_has_other_releases()

    def _keeps_releases_apart(self) -> bool:
        first = self._seen[0]
        if first.folder is None:
            return False
        # More will follow, and whether one of them fixed an entry depends on which release the entry is for.
        if is_versioned(first.folder) and self._project.tree.files.keys().isdisjoint(first.graph.paths):
            return True
        return len(self._seen) > 1 or bool(self.old.sites) or self._project_has_other_releases()

    def _project_has_other_releases(self) -> bool:
        folders = [seen.folder for seen in self._seen if seen.folder]
        return bool(folders) and has_other_releases(self._project, folders)

    def _sites_still_there(self) -> dict[str, Section]:
        """Only a run on all of the project can tell a release that is gone from one that was not asked for."""
        project = self._project
        if not project.reads_own_inputs or self._rule_ids or project.request.is_narrowed:
            return dict(self.old.sites)
        return {site: section for site, section in self.old.sites.items() if not release_is_gone(project, site)}

    def _inherited(self, seen: _Seen) -> Section:
        """A new release has been judged by its neighbour's entries, and a partial record must not take those away."""
        site = nearest_release(seen.folder or "", self.old.sites)
        if site is None:
            return Section()
        described = described_files(seen.graph)
        section = self.old.sites[site]
        return section.with_entries([entry for entry in section.entries if entry.files <= described])


def _prune(entry: BaselineEntry, releases: Sequence[_Seen]) -> _Pruned:
    if not releases:
        return _Pruned(entry, rest=entry)
    needed = [rest for seen in releases if (rest := seen.update.pruned(entry))]
    if not needed:
        return _Pruned(entry, rest=None)
    return _Pruned(entry, reduce(BaselineEntry.widened, needed))


def _recorded_section(seen: _Seen, old: Section) -> Section:
    kept = old.with_entries([entry for entry in old.entries if not seen.update.is_replaced(entry)])
    entries = seen.update.recorded(kept.entries)
    orders = {**kept.orders, **seen.update.orders(entries)}
    return Section(entries, {**seen.includes, **kept.includes}, orders, kept.routes).with_routes(seen.update.routes())


# How much of what a baseline may hold a run has looked at, as far as its graph does not say.


def coverage_of(project: Project, graph: IncludeGraph, baseline_path: str) -> Coverage:
    coverage = Coverage(project.reads_own_inputs, rules_of_other_config=_rules_of_own_config(project, baseline_path))
    if not is_generated(graph):
        return coverage
    tree = project.tree
    coverage = coverage._replace(absent=tree.absent)
    # If the sources lie beside the docs, they show whether a file that the docs lack is really gone.
    if tree.files.keys().isdisjoint(graph.paths):
        return coverage
    return coverage._replace(sources=tree.files)


def release_is_gone(project: Project, site: str) -> bool:
    folder = f"{project.root}/{site}"
    if project.snapshot.is_folder(folder):
        return False
    # A sparse checkout may have left it off the disk. The snapshot knows that only once the tree is listed.
    absent = project.tree.absent
    if project.snapshot.is_folder(folder):
        return False
    prefix = f"{site}/"
    return not any(path.startswith(prefix) or prefix.startswith(path) for path in absent)


def _rules_of_own_config(project: Project, baseline_path: str) -> Collection[str]:
    """Of the config at the root, if `--config` has named another one for its baseline.

    That one may have rules of the same ids, as a pack has, and find less for lack of a search path.
    """
    if not project.request.config:
        return ()
    real_path = project.snapshot.real_path
    try:
        own_path = config_in(project.snapshot, project.root)
        if own_path is None or real_path(own_path) == real_path(project.config.document.path):
            return ()
        own = project.for_request(project.request._replace(config=own_path, variant=None))
    except IncguardError:
        # Any entry may be its.
        return [rule.id for rule in project.config.rules]
    if real_path(own.baseline_path(None)) != real_path(baseline_path):
        return ()
    return [rule.id for rule in own.config.rules]


# Baseline entries that a release no longer gets the benefit of, since a release before it fixed them.


class ReleaseHistory:
    """Is told of the releases of a run, oldest first. It reads the others only where an entry depends on them."""

    def __init__(self, project: Project, check: Callable[[Release], CheckRun]) -> None:
        self._project = project
        self._check = check
        self._seen: dict[str, _Judged | None] = {}  # by folder; None if it could not be read

    def lapsed(self, baseline: Baseline, release: Release, run: CheckRun) -> dict[str, list[BaselineEntry]]:
        """By the release that fixed them. Only the entries that were recorded for this very release cannot lapse."""
        folder = release.folder
        if folder is None:
            return {}
        today = self._seen[folder] = _Judged(release, run)
        as_named = as_named_in(release.graph)
        lapsed: dict[str, list[BaselineEntry]] = {}
        for site, entries in self._borrowed_entries(baseline, folder).items():
            between = self._folders_between(site, folder) if entries else []
            if not between:
                continue
            for entry in entries:
                if as_named(entry).subject not in today.subjects:
                    continue
                # Another library's releases may lie beside these.
                related = (
                    each for each in map(self._judged, between) if each and not each.files.isdisjoint(today.files)
                )
                if fixer := _first_to_fix(entry, related, is_there=site is not None):
                    lapsed.setdefault(fixer, []).append(entry)
        return lapsed

    def _borrowed_entries(self, baseline: Baseline, folder: str) -> dict[str | None, list[BaselineEntry]]:
        """By the release that they were recorded for, or None if the baseline does not say."""
        sites = baseline.sites
        own_site = known_as(folder, sites)
        site = own_site or nearest_release(folder, sites)
        of_site = {entry.key: entry for entry in sites[site].entries} if site else {}
        common = [entry for entry in baseline.common.entries if entry.key not in of_site]
        if own_site or site is None:
            return {None: common}
        return {None: common, site: list(of_site.values())}

    def _folders_between(self, first: str | None, last: str) -> list[str]:
        folders = sorted({*self._seen, *self._other_folders}, key=version_order)
        earlier = [folder for folder in folders if version_order(folder) < version_order(last)]
        return [folder for folder in earlier if first is None or version_order(first) < version_order(folder)]

    def _judged(self, folder: str) -> _Judged | None:
        if folder not in self._seen:
            releases = self._docs.read_own(folder)
            self._seen[folder] = _Judged(releases[-1], self._check(releases[-1])) if releases else None
        return self._seen[folder]

    @cached_property
    def _other_folders(self) -> Sequence[str]:
        if self._project.reads_own_inputs:
            return ()
        return [group.name for group in self._docs.groups]

    @cached_property
    def _docs(self) -> DocsByName:
        return DocsByName(self._project)


class _Judged:
    def __init__(self, release: Release, run: CheckRun) -> None:
        self.folder = release.folder
        self._release = release
        self._run = run

    @cached_property
    def subjects(self) -> set[Subject]:
        return {entry.subject for entry in self.update.current}

    @cached_property
    def files(self) -> set[str]:
        return described_files(self._release.graph)

    @cached_property
    def update(self) -> ReleaseUpdate:
        return ReleaseUpdate(self._run.rule_results, self._release.graph, Coverage(is_own_input=True))

    def has_fixed(self, entry: BaselineEntry) -> bool:
        """Deleting its file is a fix too."""
        return self.update.pruned(entry) is None or self.update.is_uncovered(entry)


def _first_to_fix(entry: BaselineEntry, releases: Iterable[_Judged], is_there: bool) -> str | None:
    """Unless the finding `is_there` before the first release, one must be seen to have it."""
    for release in releases:
        if release.update.has(entry):
            is_there = True
        elif is_there and release.has_fixed(entry):
            return release.folder
    return None

"""Baseline entries that a release no longer gets the benefit of, since a release before it fixed them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from incguard.engine.baseline.entries import BaselineEntry, Subject, as_named_in
from incguard.engine.baseline.file import Baseline
from incguard.engine.baseline.update import Coverage, ReleaseUpdate
from incguard.engine.check_run import CheckRun
from incguard.graph.release import Release, described_files
from incguard.readers.release_names import known_as, nearest_release, version_order
from incguard.session.project import Project
from incguard.session.siblings import DocsByName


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

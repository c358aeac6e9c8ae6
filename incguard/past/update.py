"""Bringing baseline entries up to date with one graph, without touching what the run did not look at."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.contract import RuleType
from incguard.engine.runner import RuleResult, ViolationInView
from incguard.graph import walks
from incguard.graph.model import IncludeGraph, Reading
from incguard.graph.names import name_of
from incguard.graph.unknown import ABOUT_TARGETS, NOT_IN_GRAPH, OPEN_ENDED, Cause, Unknown
from incguard.past.back_edges import Pair, order_of, pairs_of
from incguard.past.baseline_file import Baseline, Section, includes_on_routes
from incguard.past.entries import BaselineEntry, Key, Subject, as_named_in, entries_of, joined_entries
from incguard.unknowns.doubts import Level


class Coverage(NamedTuple):
    """What the graph does not say about how much of the project the run saw."""

    is_own_input: bool  # the run read all that it reads when no input is named
    sources: Container[str] | None = None  # the project's files, if the input is generated and they are at hand
    absent: Collection[str] = ()  # the project's files and folders that git has no content for
    rules_of_other_config: Collection[str] = ()  # its entries are not for this run to judge, even under the same id


class _Found(NamedTuple):
    """All that one rule found today, in some of its variants."""

    entries: Mapping[Key, BaselineEntry]
    members: frozenset[str]  # these two are of its cycles
    includes: frozenset[Pair]


def with_known_variants(baseline: Baseline, results: Sequence[RuleResult]) -> Baseline:
    """An entry for a variant that its rule no longer has is for all of them, since that may have been renamed."""
    variants = {result.rule.id: frozenset(result.rule.variants) for result in results}

    def known(entry: BaselineEntry) -> BaselineEntry:
        is_known = entry.variants <= variants.get(entry.rule, entry.variants)
        return entry if is_known else entry._replace(variants=frozenset())

    return baseline.with_sections(lambda section: section._replace(entries=list(map(known, section.entries))))


class ReleaseUpdate:
    """For the entries of one release, or of the whole project if it has no releases."""

    def __init__(self, results: Sequence[RuleResult], graph: IncludeGraph, coverage: Coverage) -> None:
        self._graph = graph
        self._coverage = coverage
        self._as_named = as_named_in(graph)
        self._is_whole = graph.whole or coverage.is_own_input
        self._blind_spots = BlindSpots(graph, coverage.absent)
        own_results = [result for result in results if result.rule.id not in coverage.rules_of_other_config]
        self._decided = _decided_rules(own_results, graph)
        self._results = {result.rule.id: result for result in results}
        withheld = [joined_entries(each.rule.id, chain(*each.withheld.values())) for each in results]
        self._withheld = {key.subject for entries in withheld for key in entries}
        self._found: dict[tuple[str, frozenset[str]], _Found] = {}

    @cached_property
    def current(self) -> list[BaselineEntry]:
        return [entry for each in self._results.values() for entry in entries_of(each.rule, each.violations)]

    def has(self, entry: BaselineEntry) -> bool:
        return self._today(self._as_named(entry)) is not None

    def orders(self, entries: Iterable[BaselineEntry]) -> dict[str, list[str]]:
        """For the rules that have back edges among these entries, and cycles today."""
        back_edges_by_rule: dict[str, set[Pair]] = {}
        for entry in entries:
            if entry.back_edges and entry.rule in self._results:
                back_edges_by_rule.setdefault(entry.rule, set()).update(entry.back_edges)
        orders = {
            rule: order_of(self._results[rule].violations, back_edges)
            for rule, back_edges in back_edges_by_rule.items()
        }
        return {rule: order for rule, order in orders.items() if order}

    def routes(self) -> dict[str, dict[str, set[str]]]:
        return {rule: includes_on_routes(result.violations) for rule, result in self._results.items()}

    def looked_at(self, entry: BaselineEntry) -> bool:
        """Whether the run would have found the entry's violation, if it is still there."""
        if entry.rule not in self._decided:
            return False
        entry = self._as_named(entry)
        if entry.subject in self._withheld or self._may_still_be_over(entry) or self._is_build_in_doubt(entry):
            return False
        if entry.back_edges and not self._is_whole:
            # Whether it is still in a cycle depends on files that the entry does not name.
            return False
        if not self._is_whole:
            needs_all_files = self._decided[entry.rule].across_contexts
            return (
                not needs_all_files and all(map(self._is_known_in_full, entry.files)) and not self._is_obscured(entry)
            )
        if not is_generated(self._graph):
            return self._include_is_gone(entry) or not self._is_obscured(entry)
        if self._may_miss_branches():
            return False
        if self._include_is_gone(entry):
            return True
        return all(map(self._is_covered, _files_to_cover(entry))) and not self._is_obscured(entry)

    def is_decided(self, entry: BaselineEntry) -> bool:
        return self.looked_at(entry) and not self._has_hidden_cycles(entry)

    def is_uncovered(self, entry: BaselineEntry) -> bool:
        """Whether the entry is for a file that the project's own docs lack, and that may therefore be deleted."""
        if entry.rule not in self._decided or not is_generated(self._graph):
            return False
        if not self._coverage.is_own_input or self._coverage.sources is not None:
            return False
        return not self._is_obscured(entry) and not self.looked_at(entry)

    def pruned(self, entry: BaselineEntry) -> BaselineEntry | None:
        """What is left of an entry. It is never more than it was."""
        if (renamed := self._as_named(entry)) != entry:
            return entry if self.pruned(renamed) else None
        if entry.members:
            rest = self._rest_of_cycle(entry)
        else:
            rest = _rest_of(entry, self._today(entry))
        rest = rest and rest._replace(variants=self._variants_left(entry))
        # It is far quicker to see that nothing has changed than that the run looked at every file.
        if rest == entry or not self.looked_at(entry):
            return entry
        return rest

    def is_replaced(self, entry: BaselineEntry) -> bool:
        """Whether today's findings take the entry's place when they are recorded."""
        if self._has_hidden_cycles(entry):
            return False
        if entry.sources and _rest_of(entry, self._today(entry)) == entry and entry.rule in self._decided:
            return True
        return self.looked_at(entry) or self.is_uncovered(entry)

    def recorded(self, kept: Iterable[BaselineEntry]) -> list[BaselineEntry]:
        """Today's findings, with the old entries that they do not replace."""
        entries = {entry.key: entry for entry in self.current}
        for entry in kept:
            entries[entry.key] = entries.get(entry.key, entry).widened(entry)
        return list(entries.values())

    def _found_for(self, entry: BaselineEntry) -> _Found:
        key = (entry.rule, entry.variants)
        if key not in self._found:
            violations = self._results[entry.rule].violations if entry.rule in self._results else []
            self._found[key] = _found(entry.rule, [each for each in violations if entry.applies_to(each.variant)])
        return self._found[key]

    def _today(self, entry: BaselineEntry) -> BaselineEntry | None:
        return self._found_for(entry).entries.get(entry.key._replace(variants=frozenset()))

    def _variants_left(self, entry: BaselineEntry) -> frozenset[str]:
        """Those of its variants that still have some of it."""
        of_rule = frozenset(self._results[entry.rule].rule.variants if entry.rule in self._results else ())
        in_each = [entry._replace(variants=frozenset([variant])) for variant in entry.variants or of_rule]
        left = [each for each in in_each if self._today(each) or self._found_for(each).members & entry.members]
        variants = frozenset().union(*(each.variants for each in left))
        return variants if variants and variants != of_rule else entry.variants

    def _rest_of_cycle(self, entry: BaselineEntry) -> BaselineEntry | None:
        """An old cycle may have split in several, or joined another."""
        now = self._found_for(entry)
        includes = entry.includes & now.includes
        back_edges = entry.back_edges & now.includes
        if self._may_hide_cycles(entry):
            back_edges = frozenset(filter(self._has_include, entry.back_edges))
        if not includes and not back_edges:
            return None
        if includes == entry.includes and back_edges == entry.back_edges:
            return entry
        return entry._replace(
            members=entry.members & now.members or entry.members, includes=includes, back_edges=back_edges
        )

    def _has_hidden_cycles(self, entry: BaselineEntry) -> bool:
        """Whether some of its back edges is in no cycle today, perhaps only because a file could not be read."""
        in_cycles = self._found_for(entry).includes
        return self._may_hide_cycles(entry) and any(map(self._has_include, entry.back_edges - in_cycles))

    def _may_hide_cycles(self, entry: BaselineEntry) -> bool:
        return self._blind_spots.may_hide_cycles or bool(self._doubted(entry))

    def _has_include(self, pair: Pair) -> bool:
        """Or may have."""
        source, target = map(self._graph.ids.get, pair)
        if source is None:
            return False
        targets = self._graph.targets[source]
        meant = [file for each in targets for file in self._graph.completeness.candidates.get(each, ())]
        return target in targets or target in meant or source in self._graph.files_with_gap(Cause.MACRO)

    def _doubted(self, entry: BaselineEntry) -> list[Unknown]:
        """What could give its rule more findings."""
        doubts = self._results[entry.rule].doubts if entry.rule in self._results else ()
        return [each for doubt in doubts if doubt.level == Level.WARNING for each in doubt.unknowns]

    def _may_still_be_over(self, entry: BaselineEntry) -> bool:
        """Whether a file that now seems to be within its limit has an include below it that could take it over."""
        file = self._graph.ids.get(entry.path)
        if entry.value is None or file is None or self._today(entry):
            return False
        includers = {self._graph.ids[each.path] for each in self._doubted(entry) if each.cause in ABOUT_TARGETS}
        if self._decided[entry.rule].across_contexts:
            return bool(includers)
        return not includers.isdisjoint(walks.reach(self._graph.targets, [file]))

    def _is_build_in_doubt(self, entry: BaselineEntry) -> bool:
        """Whether what the build declares for the entry's include is not known."""
        in_doubt = self._in_doubt_by_build.get(entry.rule, set())
        return not in_doubt.isdisjoint([None, entry.path]) and not self._include_is_gone(entry)

    @cached_property
    def _in_doubt_by_build(self) -> dict[str, set[str | None]]:
        """By rule, the files. None stands for all."""
        return {
            rule: {
                None if doubt.cause == Cause.STALE_BUILD else unknown.path
                for doubt in result.doubts
                if doubt.cause in (Cause.STALE_BUILD, Cause.UNKNOWN_LINK, Cause.UNEXPANDED)
                for unknown in doubt.unknowns
            }
            for rule, result in self._results.items()
        }

    def _is_obscured(self, entry: BaselineEntry) -> bool:
        return self._blind_spots.may_hide(entry, depends_on_all_files=self._decided[entry.rule].across_contexts)

    def _is_known_in_full(self, path: str) -> bool:
        file = self._graph.ids.get(path)
        return file is not None and file not in self._graph.gaps

    def _is_covered(self, path: str) -> bool:
        """Generated input describes some of a project's files. Only the sources can say that another is deleted."""
        if path in self._graph.ids:
            return True
        sources = self._coverage.sources
        return sources is not None and path not in sources

    def _may_miss_branches(self) -> bool:
        """An entry that was recorded from the sources may be under an #if that Doxygen did not take."""
        if self._coverage.is_own_input or self._coverage.sources is None:
            return False
        return self._graph.shows_one_configuration

    def _include_is_gone(self, entry: BaselineEntry) -> bool:
        """If so, it does not matter how much is known of its target, or the files that reached it."""
        if not entry.sources or not self._is_known_in_full(entry.path):
            return False
        graph = self._graph
        included = {_bare_name(graph.paths[target]) for target in graph.targets[graph.ids[entry.path]]}
        return _bare_name(entry.target) not in included


def is_generated(graph: IncludeGraph) -> bool:
    """Whether all of it comes from docs or compiler output, which cover what they happen to cover."""
    return bool(graph.provenance.origins) and Reading.ALL.isdisjoint(graph.provenance.readings)


def _decided_rules(results: Sequence[RuleResult], graph: IncludeGraph) -> dict[str, RuleType]:
    """The type of each rule that could be applied in full, by the rule's id."""
    if graph.completeness.narrowed or graph.completeness.failures:
        return {}
    types = {}
    for result in results:
        if result.is_applied_in_full:
            types[result.rule.id] = rule_type(result.rule.type)
    return types


def _files_to_cover(entry: BaselineEntry) -> set[str]:
    is_project_include = bool(entry.sources) and not entry.target.startswith("<")
    if is_project_include:
        return entry.files | {entry.target}
    return entry.files


def _bare_name(path: str) -> str:
    """The same for a project file and for the external that it becomes when the docs lack it."""
    return name_of(path.strip("<>"))


def _found(rule_id: str, violations: Sequence[ViolationInView]) -> _Found:
    members: set[str] = set()
    includes: set[Pair] = set()
    for found in violations:
        if cycle := found.violation.cycle:
            members.update(cycle.members)
            includes |= pairs_of(cycle.includes, found.view.paths)
    return _Found(joined_entries(rule_id, violations), frozenset(members), frozenset(includes))


def _rest_of(entry: BaselineEntry, now: BaselineEntry | None) -> BaselineEntry | None:
    if now is None:
        return None
    value = entry.value
    if value is not None and now.value is not None:
        value = min(value, now.value)
    return entry._replace(
        value=value,
        times=min(entry.times, now.times),
        sources=_shared(entry.sources, now.sources),
        via=_shared(entry.via, now.via),
    )


def _shared(recorded: AbstractSet[str], now: AbstractSet[str]) -> AbstractSet[str]:
    shared = now & recorded
    if len(shared) == len(recorded):
        return recorded
    return shared


# Where a run may have missed an include, so that a finding which it lacks may still be there.

# With one of these gaps, a file may reach others that the graph does not show.
_OBSCURING = {Cause.UNREADABLE, *OPEN_ENDED} - {Cause.MACRO, Cause.UNKNOWN_UNIT}


class BlindSpots:
    def __init__(self, graph: IncludeGraph, absent: Iterable[str] = ()) -> None:
        """`absent` adds files and folders (ending in `/`) that the project has, and that could not be read."""
        self._graph = graph
        self._unseen = {*absent, *(each.path for each in graph.unknowns(*NOT_IN_GRAPH))}
        self._unseen_folders = tuple(path for path in self._unseen if path.endswith("/"))
        self._obscured = graph.files_with_gap(*_OBSCURING)
        self._with_macro = graph.files_with_gap(Cause.MACRO)
        # A cycle of folders or members runs through files that no entry names.
        self.may_hide_cycles = bool(self._obscured or self._unseen_folders)

    def may_hide(self, entry: BaselineEntry, depends_on_all_files: bool) -> bool:
        if any(map(self._hides_includes_of, entry.files)) or self._is_unseen(entry.target):
            return True
        if self._has_ambiguous_step(entry):
            return True
        if entry.value is None:
            return False
        # A value comes from files that the entry does not name. Macros do not count there: one lies at the bottom of
        # most large projects, and no value could ever be lowered.
        if depends_on_all_files:
            return bool(self._obscured or self._unseen)
        return self._graph.ids.get(entry.path) in self._above_obscured

    def _hides_includes_of(self, path: str) -> bool:
        file = self._graph.ids.get(path)
        return self._is_unseen(path) or file in self._obscured or file in self._with_macro

    def _is_unseen(self, path: str) -> bool:
        return path in self._unseen or path.startswith(self._unseen_folders)

    def _has_ambiguous_step(self, entry: BaselineEntry) -> bool:
        """Whether one of its files has an unresolved include that may mean another of them."""
        graph = self._graph
        candidates = graph.completeness.candidates
        if not candidates:
            return False
        files = {graph.ids[path] for path in entry.files if path in graph.ids}
        unresolved = candidates.keys() & walks.step(graph.targets, files)
        meant = {graph.paths[file] for external in unresolved for file in candidates[external]}
        return entry.target in meant or not meant.isdisjoint(entry.files)

    @cached_property
    def _above_obscured(self) -> set[int]:
        if not self._obscured:
            return set()
        return walks.reach(walks.reverse(self._graph.targets), self._obscured)


# What one baseline has lost against another.


class Dropped(NamedTuple):
    site: str | None
    entry: BaselineEntry


def dropped_entries(old: Baseline, new: Baseline) -> list[Dropped]:
    """Those of which nothing is left. One that applied to all releases may live on in any of them."""
    dropped = [Dropped(None, entry) for entry in _without_successor(old.common.entries, new.entries)]
    for site, section in old.sites.items():
        successors = new.sites.get(site, Section()).entries
        dropped += [Dropped(site, entry) for entry in _without_successor(section.entries, successors)]
    return dropped


def without_rules(baseline: Baseline, rule_ids: Collection[str]) -> Baseline:
    def rest_of(section: Section) -> Section:
        return section.with_entries([entry for entry in section.entries if entry.rule not in rule_ids])

    return Baseline(rest_of(baseline.common), {site: rest_of(section) for site, section in baseline.sites.items()})


def _without_successor(old: Iterable[BaselineEntry], new: Iterable[BaselineEntry]) -> list[BaselineEntry]:
    left = {subject for entry in new for subject in _subjects(entry)}
    return [entry for entry in old if left.isdisjoint(_subjects(entry))]


def _subjects(entry: BaselineEntry) -> list[Subject]:
    """A cycle lives on while any of its members is in one."""
    if entry.members:
        return [Subject(entry.rule, member, "") for member in entry.members]
    return [entry.subject]

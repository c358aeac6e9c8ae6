"""Bringing baseline entries up to date with one graph, without touching what the run did not look at."""

from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import DoubtLevel, RuleType
from incguard.engine.baseline.blind_spots import BlindSpots
from incguard.engine.baseline.entries import BaselineEntry, Key, entries_of
from incguard.engine.rule_result import RuleResult
from incguard.graph.model import IncludeGraph
from incguard.graph.names import name_of


class Coverage(NamedTuple):
    """What the graph does not say about how much of the project the run saw."""

    is_own_input: bool  # the run read all that it reads when no input is named
    sources: Container[str] | None = None  # the project's files, if the input is generated and they are at hand
    absent: Collection[str] = ()  # the project's files and folders that git has no content for
    rules_of_other_config: Collection[str] = ()  # its entries are not for this run to judge, even under the same id


class ReleaseUpdate:
    """For the entries of one release, or of the whole project if it has no releases."""

    def __init__(self, results: Sequence[RuleResult], graph: IncludeGraph, coverage: Coverage) -> None:
        self._graph = graph
        self._coverage = coverage
        self._is_whole = graph.whole or coverage.is_own_input
        self._blind_spots = BlindSpots(graph, coverage.absent)
        own_results = [result for result in results if result.rule.id not in coverage.rules_of_other_config]
        self._decided = _decided_rules(own_results, graph)
        self.current: dict[Key, BaselineEntry] = {}
        self._tangles_by_rule: dict[str, BaselineEntry] = {}
        for result in results:
            entries = entries_of(result)
            self.current.update(entries)
            self._tangles_by_rule[result.rule.id] = _all_tangles_as_one(result.rule.id, entries.values())

    def looked_at(self, entry: BaselineEntry) -> bool:
        """Whether the run would have found the entry's violation, if it is still there."""
        if entry.rule not in self._decided:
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

    def is_uncovered(self, entry: BaselineEntry) -> bool:
        """Whether the entry is for a file that the project's own docs lack, and that may therefore be deleted."""
        if entry.rule not in self._decided or not is_generated(self._graph):
            return False
        if not self._coverage.is_own_input or self._coverage.sources is not None:
            return False
        return not self._is_obscured(entry) and not self.looked_at(entry)

    def pruned(self, entry: BaselineEntry) -> BaselineEntry | None:
        """What is left of an entry. It is never more than it was."""
        if not self.looked_at(entry):
            return entry
        if entry.members:
            return _pruned_tangle(entry, self._tangles_by_rule.get(entry.rule))
        now = self.current.get(entry.key)
        if now is None:
            return None
        value = entry.value
        if value is not None and now.value is not None:
            value = min(value, now.value)
        return entry._replace(
            value=value,
            times=min(entry.times, now.times),
            sources=entry.sources & now.sources,
            via=entry.via & now.via,
        )

    def is_replaced(self, entry: BaselineEntry) -> bool:
        """Whether today's findings take the entry's place when they are recorded."""
        return self.looked_at(entry) or self.is_uncovered(entry)

    def recorded(self, old: Iterable[BaselineEntry]) -> list[BaselineEntry]:
        """Today's findings, with the old entries that they do not replace."""
        entries = dict(self.current)
        for entry in old:
            if not self.is_replaced(entry):
                entries[entry.key] = entries.get(entry.key, entry).widened(entry)
        return list(entries.values())

    def _is_obscured(self, entry: BaselineEntry) -> bool:
        return self._blind_spots.may_hide(entry, depends_on_all_files=self._decided[entry.rule].across_contexts)

    def _is_known_in_full(self, path: str) -> bool:
        file = self._graph.ids.get(path)
        return file is not None and file not in self._graph.completeness.gaps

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
        return any(notice.code == "one-configuration" for notice in self._graph.provenance.notices)

    def _include_is_gone(self, entry: BaselineEntry) -> bool:
        """If so, it does not matter how much is known of its target, or the files that reached it."""
        if not entry.sources or not self._is_known_in_full(entry.path):
            return False
        graph = self._graph
        included = {_bare_name(graph.paths[target]) for target in graph.targets[graph.ids[entry.path]]}
        return _bare_name(entry.target) not in included


def is_generated(graph: IncludeGraph) -> bool:
    """Whether all of it comes from docs or compiler output, which cover what they happen to cover."""
    return bool(graph.provenance.origins) and {"sources", "compile database"}.isdisjoint(graph.provenance.readings)


def _decided_rules(results: Sequence[RuleResult], graph: IncludeGraph) -> dict[str, RuleType]:
    """The type of each rule that could be applied in full, by the rule's id."""
    if graph.completeness.narrowed or graph.completeness.failures:
        return {}
    types = {}
    for result in results:
        if all(doubt.level != DoubtLevel.FATAL for doubt in result.doubts.values()):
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


def _all_tangles_as_one(rule_id: str, entries: Iterable[BaselineEntry]) -> BaselineEntry:
    """An old tangle may have split in several, or joined another."""
    members: set[str] = set()
    includes: set[tuple[str, str]] = set()
    for entry in entries:
        members |= entry.members
        includes |= entry.includes
    return BaselineEntry(rule_id, members=frozenset(members), includes=frozenset(includes))


def _pruned_tangle(entry: BaselineEntry, now: BaselineEntry | None) -> BaselineEntry | None:
    if now is None or entry.includes.isdisjoint(now.includes):
        return None
    return entry._replace(members=entry.members & now.members, includes=entry.includes & now.includes)

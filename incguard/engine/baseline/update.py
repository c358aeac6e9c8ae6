"""Bringing baseline entries up to date with one graph, without touching what the run did not look at."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import DoubtLevel
from incguard.engine.baseline.entries import BaselineEntry, Key, entries_of
from incguard.engine.runner import RuleResult
from incguard.graph.model import Cause, IncludeGraph
from incguard.graph.names import name_of

_OBSCURING = (Cause.MALFORMED, Cause.TRUNCATED, Cause.UNDOCUMENTED)


class Coverage(NamedTuple):
    """What the graph does not say about how much of the project the run saw."""

    configured_rules: Collection[str] | None  # None if only some rules were asked for
    is_own_input: bool  # the run read all that it reads when no input is named
    sources: Container[str] | None = None  # the project's files, if the input is generated and they are at hand


class ReleaseUpdate:
    def __init__(self, outcomes: Sequence[RuleResult], graph: IncludeGraph, coverage: Coverage) -> None:
        self._graph = graph
        self._coverage = coverage
        self._is_whole = graph.whole or coverage.is_own_input
        self._decided = (
            {} if graph.completeness.narrowed or graph.completeness.failures else _decided_rule_types(outcomes)
        )
        self.current: dict[Key, BaselineEntry] = {}
        self._tangles: dict[str, BaselineEntry] = {}
        for outcome in outcomes:
            entries = entries_of(outcome)
            self.current.update(entries)
            self._tangles[outcome.rule.id] = BaselineEntry(
                outcome.rule.id,
                members=frozenset().union(*(entry.members for entry in entries.values())),
                includes=frozenset().union(*(entry.includes for entry in entries.values())),
            )

    def looked_at(self, entry: BaselineEntry) -> bool:
        if entry.rule not in self._decided:
            configured = self._coverage.configured_rules
            return self._is_whole and configured is not None and entry.rule not in configured
        if not self._is_whole:
            needs_all_files = rule_type(self._decided[entry.rule]).across_contexts
            return not needs_all_files and all(map(self._is_known_in_full, entry.files))
        if not is_generated(self._graph):
            return all(self._gap_cause(path) not in _OBSCURING for path in entry.files)
        if self._may_miss_branches():
            return False
        return self._include_is_gone(entry) or all(map(self._is_covered, self._files_to_cover(entry)))

    def is_uncovered(self, entry: BaselineEntry) -> bool:
        """Whether the entry is for a file that the project's own docs lack, and that may therefore be deleted."""
        if entry.rule not in self._decided or not is_generated(self._graph):
            return False
        if not self._coverage.is_own_input or self._coverage.sources is not None:
            return False
        is_obscured = any(self._gap_cause(path) in _OBSCURING for path in entry.files)
        return not is_obscured and not self.looked_at(entry)

    def pruned(self, entry: BaselineEntry) -> BaselineEntry | None:
        """What is left of an entry. It is never more than it was."""
        if not self.looked_at(entry):
            return entry
        if entry.members:
            return _pruned_tangle(entry, self._tangles.get(entry.rule))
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

    def _gap_cause(self, path: str) -> str | None:
        file = self._graph.ids.get(path)
        if file is None or file not in self._graph.completeness.gaps:
            return None
        return self._graph.completeness.gaps[file].cause

    def _is_known_in_full(self, path: str) -> bool:
        return path in self._graph.ids and self._gap_cause(path) in (None, Cause.MACRO)

    def _is_covered(self, path: str) -> bool:
        """Generated input describes some of a project's files. Only the sources can say that another is deleted."""
        if path in self._graph.ids:
            return self._gap_cause(path) not in _OBSCURING
        sources = self._coverage.sources
        return sources is not None and path not in sources

    def _files_to_cover(self, entry: BaselineEntry) -> set[str]:
        is_project_include = bool(entry.sources) and not entry.target.startswith("<")
        return entry.files | {entry.target} if is_project_include else entry.files

    def _may_miss_branches(self) -> bool:
        """An entry that was recorded from the sources may be under an #if that Doxygen did not take."""
        if self._coverage.is_own_input or self._coverage.sources is None:
            return False
        return any(notice.code == "one-configuration" for notice in self._graph.provenance.notices)

    def _include_is_gone(self, entry: BaselineEntry) -> bool:
        """If so, it does not matter whether the docs cover its target, or the files that reached it."""
        if not entry.sources or not self._is_known_in_full(entry.path):
            return False
        graph = self._graph
        included = [graph.paths[target] for target in graph.targets[graph.ids[entry.path]]]
        return all(name_of(path.strip("<>")) != name_of(entry.target.strip("<>")) for path in included)


def is_generated(graph: IncludeGraph) -> bool:
    """Whether all of it comes from docs or compiler output, which cover what they happen to cover."""
    return bool(graph.provenance.origins) and {"sources", "compile database"}.isdisjoint(graph.provenance.readings)


def _decided_rule_types(outcomes: Sequence[RuleResult]) -> dict[str, str]:
    """By the id of each rule that could be applied."""
    types = {}
    for outcome in outcomes:
        if all(doubt.level != DoubtLevel.FATAL for doubt in outcome.doubts.values()):
            types[outcome.rule.id] = outcome.rule.type
    return types


def _pruned_tangle(entry: BaselineEntry, now: BaselineEntry | None) -> BaselineEntry | None:
    if now is None or entry.includes.isdisjoint(now.includes):
        return None
    return entry._replace(members=entry.members & now.members, includes=entry.includes & now.includes)

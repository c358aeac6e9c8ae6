"""Bringing a baseline up to date, without touching what a run did not look at."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from incguard.checks import rule_type
from incguard.checks.contract import Weight
from incguard.graph.model import Cause, IncludeGraph
from incguard.verdict.baseline import Entry, Key, entries_of
from incguard.verdict.runner import Outcome


class Upkeep:
    """`configured` are the ids of all rules, or None if only some were asked for."""

    def __init__(self, outcomes: Sequence[Outcome], graph: IncludeGraph, configured: Collection[str] | None) -> None:
        self._graph = graph
        self._configured = configured
        decided = [each for each in outcomes if all(doubt.weight != Weight.FATAL for doubt in each.doubts.values())]
        self._ran = {} if graph.narrowed or graph.failures else {outcome.rule.id: outcome.rule for outcome in decided}
        obscured = graph.with_gap(Cause.MALFORMED, Cause.TRUNCATED, Cause.UNDOCUMENTED)
        self._obscured = {graph.paths[file] for file in obscured}
        self.current: dict[Key, Entry] = {}
        self._tangles: dict[str, Entry] = {}
        for outcome in outcomes:
            entries = entries_of(outcome)
            self.current.update(entries)
            self._tangles[outcome.rule.id] = Entry(
                outcome.rule.id,
                members=frozenset().union(*(entry.members for entry in entries.values())),
                includes=frozenset().union(*(entry.includes for entry in entries.values())),
            )

    def looked_at(self, entry: Entry) -> bool:
        graph = self._graph
        if entry.rule not in self._ran:
            return graph.whole and self._configured is not None and entry.rule not in self._configured
        if graph.whole:
            return self._obscured.isdisjoint(entry.files)
        seen = (path in graph.ids and _is_known(graph, graph.ids[path]) for path in entry.files)
        return not rule_type(self._ran[entry.rule].type).across_contexts and all(seen)

    def pruned(self, entry: Entry) -> Entry | None:
        """What is left of an entry. It is never more than it was."""
        if not self.looked_at(entry):
            return entry
        now = self._tangles.get(entry.rule) if entry.members else self.current.get(entry.key)
        if now is None or (entry.members and entry.includes.isdisjoint(now.includes)):
            return None
        return entry._replace(
            value=min(entry.value, now.value) if entry.value is not None and now.value is not None else entry.value,
            times=entry.times if entry.members else min(entry.times, now.times),
            sources=entry.sources & now.sources,
            via=entry.via & now.via,
            members=entry.members & now.members,
            includes=entry.includes & now.includes,
        )

    def recorded(self, old: Sequence[Entry]) -> list[Entry]:
        """Today's findings, with the old entries that were not looked at."""
        entries = dict(self.current)
        for entry in old:
            if not self.looked_at(entry):
                entries[entry.key] = entries.get(entry.key, entry).widened(entry)
        return list(entries.values())


def _is_known(graph: IncludeGraph, file: int) -> bool:
    return file not in graph.gaps or graph.gaps[file].cause == Cause.MACRO

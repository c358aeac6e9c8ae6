"""Baseline entries: tolerated findings, without lines or chains so that unrelated edits change nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from incguard.engine.runner import RuleResult
from incguard.engine.violations import distinct

Key = tuple[str, str, str, frozenset[str]]


class BaselineEntry(NamedTuple):
    """A bad include has `target`; a max- finding has `value`; a tangle has `members` and `includes`."""

    rule: str
    path: str = ""
    target: str = ""
    value: int | None = None
    times: int = 1  # how often `path` includes `target`
    sources: frozenset[str] = frozenset()
    via: frozenset[str] = frozenset()  # the other files between the sources and the include
    members: frozenset[str] = frozenset()
    includes: frozenset[tuple[str, str]] = frozenset()

    @property
    def key(self) -> Key:
        return self.rule, self.path, self.target, self.members

    @property
    def files(self) -> set[str]:
        return {self.path, *self.sources, *self.via, *(path for pair in self.includes for path in pair)} - {""}

    def widened(self, other: BaselineEntry) -> BaselineEntry:
        return self._replace(
            value=max(self.value, other.value or 0) if self.value is not None else other.value,
            times=max(self.times, other.times),
            sources=self.sources | other.sources,
            via=self.via | other.via,
            includes=self.includes | other.includes,
        )

    def renamed(self, rename: Callable[[str], str]) -> BaselineEntry:
        return self._replace(
            path=rename(self.path),
            target=rename(self.target),
            sources=frozenset(map(rename, self.sources)),
            via=frozenset(map(rename, self.via)),
            includes=frozenset((rename(source), rename(target)) for source, target in self.includes),
        )


def entries_of(outcome: RuleResult) -> dict[Key, BaselineEntry]:
    entries: dict[Key, BaselineEntry] = {}
    for group in distinct(outcome.violations):
        paths = group[0].view.paths
        violations = [breach.violation for breach in group]
        first = violations[0]
        if first.tangle:
            inside = [include for each in violations if each.tangle for include in each.tangle.includes]
            pairs = frozenset((paths[include.source], paths[include.target]) for include in inside)
            entry = BaselineEntry(outcome.rule.id, members=frozenset(first.tangle.members), includes=pairs)
        else:
            sources = {file for each in violations for file in each.sources}
            via = {file for each in violations for file in each.route} - sources - {first.file}
            entry = BaselineEntry(
                outcome.rule.id,
                paths[first.file],
                paths[first.include.target] if first.include else first.subject or "",
                None if first.value is None else max(each.value or 0 for each in violations),
                sources=frozenset(map(paths.__getitem__, sources)),
                via=frozenset(map(paths.__getitem__, via)),
            )
        known = entries.get(entry.key)
        entries[entry.key] = known.widened(entry)._replace(times=known.times + 1) if known else entry
    return entries

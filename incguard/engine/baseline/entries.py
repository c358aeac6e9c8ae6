"""Baseline entries: tolerated findings, without lines or chains so that unrelated edits change nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.engine.rule_result import RuleResult
from incguard.engine.violations import ViolationInView, distinct
from incguard.errors import examples
from incguard.graph.tangles import Tangle


class Subject(NamedTuple):
    """What a violation has in common with the entry that may cover it."""

    rule: str
    path: str
    target: str


class Key(NamedTuple):
    """No two entries of one release have the same."""

    subject: Subject
    members: frozenset[str]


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
    def subject(self) -> Subject:
        return Subject(self.rule, self.path, self.target)

    @property
    def key(self) -> Key:
        return Key(self.subject, self.members)

    @property
    def files(self) -> set[str]:
        """Those whose includes make the finding."""
        files = {self.path, *self.sources, *self.via}
        for pair in self.includes:
            files.update(pair)
        return files - {""}

    def describe(self) -> str:
        if self.members:
            return f"the tangle of {examples(sorted(self.members))}"
        return " -> ".join(filter(None, (self.path, self.target)))

    def widened(self, other: BaselineEntry) -> BaselineEntry:
        """An entry that tolerates all that either does."""
        values = [value for value in (self.value, other.value) if value is not None]
        return self._replace(
            value=max(values, default=None),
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


def subject_of(rule_id: str, found: ViolationInView) -> Subject:
    paths = found.view.paths
    violation = found.violation
    if violation.include:
        return Subject(rule_id, paths[violation.file], paths[violation.include.target])
    return Subject(rule_id, paths[violation.file], violation.subject or "")


def entries_of(result: RuleResult) -> dict[Key, BaselineEntry]:
    entries: dict[Key, BaselineEntry] = {}
    for group in distinct(result.violations):
        if tangles := [found.violation.tangle for found in group if found.violation.tangle]:
            entry = _tangle_entry(result.rule.id, tangles, group[0].view.paths)
        else:
            entry = _file_entry(result.rule.id, group)
        key = entry.key
        if known := entries.get(key):
            entry = known.widened(entry)._replace(times=known.times + 1)
        entries[key] = entry
    return entries


def _tangle_entry(rule_id: str, tangles: Sequence[Tangle], paths: Sequence[str]) -> BaselineEntry:
    """The first tangle holds the others, which are from other contexts."""
    pairs = {(paths[each.source], paths[each.target]) for tangle in tangles for each in tangle.includes}
    return BaselineEntry(rule_id, members=frozenset(tangles[0].members), includes=frozenset(pairs))


def _file_entry(rule_id: str, group: Sequence[ViolationInView]) -> BaselineEntry:
    paths = group[0].view.paths
    violations = [found.violation for found in group]
    subject = subject_of(rule_id, group[0])
    sources = {file for each in violations for file in each.sources}
    route = {file for each in violations for file in each.route}
    via = route - sources - {violations[0].file}
    values = [each.value for each in violations if each.value is not None]
    return BaselineEntry(
        rule=rule_id,
        path=subject.path,
        target=subject.target,
        value=max(values, default=None),
        sources=frozenset(map(paths.__getitem__, sources)),
        via=frozenset(map(paths.__getitem__, via)),
    )

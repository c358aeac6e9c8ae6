"""Baseline entries: tolerated findings, without lines or chains so that unrelated edits change nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import reduce
from typing import NamedTuple

from incguard.engine.runner import ViolationInView, distinct
from incguard.errors import examples
from incguard.graph.compact import mapped, union
from incguard.graph.cycles import Cycle
from incguard.graph.model import IncludeGraph
from incguard.graph.release import present_paths
from incguard.past.back_edges import Pair, back_edges_of, pairs_of
from incguard.policy.rules import Rule


class Subject(NamedTuple):
    """What a violation has in common with the entry that may cover it."""

    rule: str
    path: str
    target: str


class Key(NamedTuple):
    """No two entries of one release have the same."""

    subject: Subject
    members: frozenset[str]
    variants: frozenset[str]


class BaselineEntry(NamedTuple):
    """A bad include has `target`; a max- finding has `value`; a cycle has `members`.

    A cycle of files has all its `includes`. Any other has only its `back_edges`.
    """

    rule: str
    path: str = ""
    target: str = ""
    value: int | None = None
    times: int = 1  # how often `path` includes `target`
    sources: AbstractSet[str] = frozenset()
    via: AbstractSet[str] = frozenset()  # the other files between the sources and the include
    members: frozenset[str] = frozenset()
    includes: frozenset[Pair] = frozenset()
    back_edges: frozenset[Pair] = frozenset()
    variants: frozenset[str] = frozenset()  # none, if it is for all those of its rule

    @property
    def subject(self) -> Subject:
        return Subject(self.rule, self.path, self.target)

    @property
    def key(self) -> Key:
        return Key(self.subject, self.members, self.variants)

    @property
    def files(self) -> set[str]:
        """Those whose includes make the finding."""
        files = {self.path, *self.sources, *self.via}
        for pair in self.includes | self.back_edges:
            files.update(pair)
        return files - {""}

    def applies_to(self, variant: str | None) -> bool:
        return not self.variants or variant is None or variant in self.variants

    def describe(self) -> str:
        if self.members:
            return f"the cycle among {examples(sorted(self.members))}"
        return " -> ".join(filter(None, (self.path, self.target)))

    def widened(self, other: BaselineEntry) -> BaselineEntry:
        """An entry that tolerates all that either does."""
        values = [value for value in (self.value, other.value) if value is not None]
        return self._replace(
            value=max(values, default=None),
            times=max(self.times, other.times),
            sources=union(self.sources, other.sources),
            via=union(self.via, other.via),
            includes=self.includes | other.includes,
            back_edges=self.back_edges | other.back_edges,
        )

    def renamed(self, rename: Callable[[str], str]) -> BaselineEntry:
        return self._replace(
            path=rename(self.path),
            target=rename(self.target),
            sources=mapped(self.sources, rename),
            via=mapped(self.via, rename),
            includes=frozenset((rename(source), rename(target)) for source, target in self.includes),
            back_edges=frozenset((rename(source), rename(target)) for source, target in self.back_edges),
        )


def as_named_in(graph: IncludeGraph) -> Callable[[BaselineEntry], BaselineEntry]:
    """Only docs can call one file by two paths."""
    if not graph.provenance.documents:
        return lambda entry: entry
    present_path = present_paths(graph)
    return lambda entry: entry.renamed(lambda path: present_path(path, entry.path))


def subject_of(rule_id: str, found: ViolationInView) -> Subject:
    paths = found.view.paths
    violation = found.violation
    if violation.include:
        return Subject(rule_id, paths[violation.file], paths[violation.include.target])
    return Subject(rule_id, paths[violation.file], violation.subject or "")


def entries_of(rule: Rule, violations: Sequence[ViolationInView]) -> list[BaselineEntry]:
    """A finding that is not the same in all the rule's variants has an entry for each of its forms."""
    if len(rule.variants) < 2:
        return list(joined_entries(rule.id, violations).values())
    forms: dict[Key, list[BaselineEntry]] = defaultdict(list)
    for variant in rule.variants:
        for key, entry in joined_entries(rule.id, [each for each in violations if each.variant == variant]).items():
            same = next((each for each in forms[key] if each._replace(variants=frozenset()) == entry), entry)
            forms[key] = [each for each in forms[key] if each is not same]
            forms[key].append(same._replace(variants=same.variants | {variant}))
    entries = [entry for of_key in forms.values() for entry in of_key]
    return [each._replace(variants=frozenset()) if each.variants == set(rule.variants) else each for each in entries]


def joined_entries(rule_id: str, violations: Iterable[ViolationInView]) -> dict[Key, BaselineEntry]:
    """One for each finding, whatever its variants."""
    entries: dict[Key, BaselineEntry] = {}
    for group in distinct(violations):
        if cycles := [found.violation.cycle for found in group if found.violation.cycle]:
            entry = _cycle_entry(rule_id, cycles, group[0].view.paths)
        else:
            entry = _file_entry(rule_id, group)
        key = entry.key
        if known := entries.get(key):
            entry = known.widened(entry)._replace(times=known.times + 1)
        entries[key] = entry
    return entries


def _cycle_entry(rule_id: str, cycles: Sequence[Cycle], paths: Sequence[str]) -> BaselineEntry:
    """The first cycle holds the others, which are from other contexts."""
    entry = BaselineEntry(rule_id, members=frozenset(cycles[0].members))
    if cycles[0].grouping:
        return entry._replace(back_edges=frozenset().union(*(back_edges_of(cycle, paths) for cycle in cycles)))
    return entry._replace(includes=frozenset().union(*(pairs_of(cycle.includes, paths) for cycle in cycles)))


def _file_entry(rule_id: str, group: Sequence[ViolationInView]) -> BaselineEntry:
    paths = group[0].view.paths
    violations = [found.violation for found in group]
    subject = subject_of(rule_id, group[0])
    sources = reduce(union, [mapped(each.sources, paths.__getitem__) for each in violations])
    route = reduce(union, [mapped(each.route, paths.__getitem__) for each in violations])
    values = [each.value for each in violations if each.value is not None]
    return BaselineEntry(
        rule=rule_id,
        path=subject.path,
        target=subject.target,
        value=max(values, default=None),
        sources=sources,
        via=route - sources - {subject.path},
    )

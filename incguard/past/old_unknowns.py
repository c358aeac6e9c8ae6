"""Which of a rule's unknowns a revision had too. Those get no warning, unless the change has made them matter more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.unknown import Unknown
from incguard.unknowns.doubts import Doubt
from incguard.unknowns.judging import Judge

_Key = tuple[str, str, str]  # see `Unknown.key`


class OldDoubts(NamedTuple):
    """Of one rule, in today's paths."""

    unknowns: Mapping[_Key, Sequence[Unknown]]
    starts: Mapping[str, AbstractSet[str]]  # of the stakes, by cause


def old_doubts_of(doubts: Sequence[Doubt], paths: Sequence[str], rename: Callable[[str], str]) -> OldDoubts:
    starts: dict[str, set[str]] = defaultdict(set)
    for doubt in doubts:
        starts[doubt.cause].update(rename(paths[file]) for file in _starts_of(doubt, paths))
    return OldDoubts(_by_key(_renamed(each, rename) for each in _unknowns_in(doubts)), dict(starts))


class Change:
    """The includes that were added, among all the edges that are possible today."""

    def __init__(self, judge: Judge, added: AbstractSet[tuple[int, int]]) -> None:
        self._graph = judge.possible.matcher.graph if judge.possible else judge.matcher.graph
        candidates = self._graph.completeness.candidates
        self._added = {(source, meant) for source, target in added for meant in (target, *candidates.get(target, ()))}

    def tolerated(
        self, doubts: Sequence[Doubt], old: OldDoubts, held_back: Mapping[str, Collection[int]]
    ) -> set[Unknown]:
        """`held_back` has, by cause, the files of the new findings that wait for it to be cleared."""
        tolerated: set[Unknown] = set()
        for cause, old_starts in old.starts.items():
            of_cause = [doubt for doubt in doubts if doubt.cause == cause]
            unknowns = _unknowns_in(of_cause)
            known = {each for alike in _by_key(unknowns).values() for each in _known_before(alike, old)}
            # A new unknown is the better place for the one warning that a cause gets.
            if known == unknowns:
                touched = set(held_back.get(cause, ())).union(*(self._touched(each, old_starts) for each in of_cause))
                known -= self._revived(known, touched)
            tolerated |= known
        return tolerated

    def _revived(self, unknowns: set[Unknown], touched: AbstractSet[int]) -> set[Unknown]:
        """Those below the touched files. With none there, as for an orphan, any may be the one that matters."""
        if not touched:
            return set()
        below = walks.reach(self._graph.targets, touched)
        return {each for each in unknowns if self._graph.ids.get(each.path) in below} or set(unknowns)

    def _touched(self, doubt: Doubt, old_starts: AbstractSet[str]) -> set[int]:
        """The files by which the change enters the doubt's stake."""
        if doubt.stake is None:
            return set()
        graph = self._graph
        starts = _starts_of(doubt, graph.paths)
        added = self._added
        if added and doubt.stake.starts is not None:
            below = walks.reach(graph.targets, starts)
            added = {(source, target) for source, target in added if source in below}
        moved_in = {file for file in starts if graph.paths[file] not in old_starts}
        if doubt.stake.ends is None:
            return moved_in | {source for source, _ in added}
        if not added and not moved_in:
            return set()
        ends = [file for file in doubt.stake.ends if file < len(graph.paths)]
        ends += [graph.ids[each.path] for each in doubt.unknowns if each.path in graph.ids]
        return walks.reach(self._includers, ends) & moved_in.union(target for _, target in added)

    @cached_property
    def _includers(self) -> Sequence[Sequence[int]]:
        return walks.reverse(self._graph.targets)


def _starts_of(doubt: Doubt, paths: Sequence[str]) -> list[int]:
    """Without the files that are only guessed to exist."""
    return [file for file in (doubt.stake and doubt.stake.starts) or () if file < len(paths)]


def _known_before(today: Sequence[Unknown], old: OldDoubts) -> list[Unknown]:
    """All have one key. Of two that are alike the later is the new one, and so is one with a new risky meaning."""
    then = old.unknowns.get(today[0].key, ())
    old_lines = sorted({each.line or 0 for each in today})[: len({each.line for each in then})]
    known = [each for each in today if (each.line or 0) in old_lines]
    if any(each.may_mean is None for each in then):
        return known
    meanings = {path for each in then for path in each.may_mean or ()}
    return [each for each in known if each.may_mean is not None and meanings.issuperset(each.may_mean)]


def _unknowns_in(doubts: Iterable[Doubt]) -> set[Unknown]:
    return {each for doubt in doubts for each in doubt.unknowns}


def _by_key(unknowns: Iterable[Unknown]) -> dict[_Key, list[Unknown]]:
    by_key: dict[_Key, list[Unknown]] = {}
    for each in unknowns:
        by_key.setdefault(each.key, []).append(each)
    return by_key


def _renamed(unknown: Unknown, rename: Callable[[str], str]) -> Unknown:
    may_mean = unknown.may_mean and tuple(map(rename, unknown.may_mean))
    return unknown._replace(path=rename(unknown.path), may_mean=may_mean, target=rename(unknown.target))

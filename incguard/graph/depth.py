"""Longest chains: their includes, their causes, and what would shorten them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from incguard.graph import walks
from incguard.graph.components import Edge
from incguard.graph.model import REACHED, Include
from incguard.graph.savings import Choice
from incguard.graph.view import View

# Longest chains, spelled out as includes.

# A chain of 50,000 files has 50,000 findings, so each shows only its start.
MAX_STEPS = 100

_Step = TypeVar("_Step")


class LazyChain(Sequence[_Step]):
    """Worked out when first looked at, which for a finding in the baseline is never."""

    def __init__(self, make: Callable[[], list[_Step]]) -> None:
        self._make = make

    @cached_property
    def _steps(self) -> list[_Step]:
        return self._make()

    def __getitem__(self, index: Any) -> Any:
        return self._steps[index]

    def __iter__(self) -> Iterator[_Step]:
        return iter(self._steps)

    def __len__(self) -> int:
        return len(self._steps)


class DeepestChains:
    def __init__(self, view: View) -> None:
        self._view = view
        self._next_include: dict[int, Include | None] = {}

    def depth(self, file: int) -> int:
        depth_in_map = self._view.graph.completeness.depths.get(file, 0)
        return max(self._view.depths[file], depth_in_map)

    def chain(self, file: int, steps: int = MAX_STEPS) -> list[Include]:
        chain = self.chain_to_unnamed(file)[:steps]
        if chain:
            return chain
        while len(chain) < steps:
            if file not in self._next_include:
                self._find_next_includes(file)
            include = self._next_include[file]
            if include is None:
                break
            chain.append(include)
            file = include.target
        return chain

    def chain_to_unnamed(self, file: int) -> list[Include]:
        """All but the last step of a chain that ends in a map's box with no name. Empty if the maps do not show one."""
        view = self._view
        known = view.graph.completeness
        if known.depths.get(file, 0) <= view.depths[file]:
            return []
        chain = []
        while self.depth(file) > 1:
            next_ones = [target for target in view.targets[file] if self.depth(target) == self.depth(file) - 1]
            includes = [view.include_between(file, target) for target in sorted(next_ones, key=view.paths.__getitem__)]
            include = next((each for each in includes if each.evidence != REACHED), None)
            if include is None:
                return []
            chain.append(include)
            file = include.target
        return chain if file in known.unnamed else []

    def _find_next_includes(self, file: int) -> None:
        """For the file, or for all of its cycle, which is left by the shortest way."""
        view = self._view
        members = view.components.members(view.components.leader[file])
        depths = view.depths
        depth_below = depths[file] - 1
        exits = []
        for member in members:
            self._next_include[member] = None
            deepest_targets = [target for target in view.targets[member] if depths[target] == depth_below]
            if deepest_targets:
                self._go_to_first(member, deepest_targets)
                exits.append(member)
        if len(members) == 1:
            return
        levels = walks.levels(view.includers, exits, within=set(members))
        for nearer_to_exit, level in pairwise(levels):
            for member in level:
                self._go_to_first(member, nearer_to_exit.intersection(view.targets[member]))

    def _go_to_first(self, file: int, targets: Iterable[int]) -> None:
        target = min(targets, key=self._view.paths.__getitem__)
        self._next_include[file] = self._view.include_between(file, target)


# For many files at once, the lowest file below it that is over a limit.


def lowest_over_limit(view: View, files: Iterable[int], value_of: Callable[[int], int], limit: int) -> dict[int, int]:
    """For each of `files` that is over the limit or pulls one in that is, the last such file on its way down.

    The way down always takes the include with the highest value, so for a depth it is the longest chain.
    The files of a cycle share one answer.
    """

    def highest_first(file: int) -> tuple[int, str]:
        return -value_of(file), view.paths[file]

    lowest: dict[int, int] = {}
    for leader in filter(view.reach(files).__contains__, view.components.order):
        members = view.components.members(leader)
        below = []
        for member in members:
            below += [target for target in view.targets[member] if target in lowest]
        if below:
            answer = lowest[min(below, key=highest_first)]
        else:
            over = [member for member in members if value_of(member) > limit]
            if not over:
                continue
            answer = min(over, key=highest_first)
        for member in members:
            lowest[member] = answer
    return lowest


# Which include, if it were removed, would bring some files nearest to a limit on their depth.


class _Candidate(NamedTuple):
    bound: int  # its removal saves no more than this
    levels: int  # the same, counting levels below the limit too
    source: int
    target: int


def best_for_depth(view: View, files: Sequence[int], limit: int, max_trials: int) -> Choice:
    """By branch and bound. Each trial works out all depths again."""

    def most_promising_first(candidate: _Candidate) -> tuple[int, int, str, str]:
        return -candidate.bound, -candidate.levels, view.paths[candidate.source], view.paths[candidate.target]

    total = _excess(view.depths, files, limit)
    best = None
    best_saving = 0
    trials = 0
    for candidate in sorted(_candidates(view, files, limit), key=most_promising_first):
        if candidate.bound <= best_saving:
            break
        include = view.include_between(candidate.source, candidate.target)
        if include.evidence == REACHED:
            continue
        if trials == max_trials:
            return Choice(best, is_best=False)
        trials += 1
        saving = total - _excess(view.without([include]).depths, files, limit)
        if saving > best_saving:
            best = include
            best_saving = saving
    return Choice(best, is_best=True)


def _excess(depths: Sequence[int], files: Sequence[int], limit: int) -> int:
    return sum(max(depths[file] - limit, 0) for file in files)


def _candidates(view: View, files: Sequence[int], limit: int) -> Iterator[_Candidate]:
    """An include helps a file only if it is on all of its longest chains, so one chain for each file holds them all."""
    leader_of = view.components.leader
    depths = view.depths

    def deepest_first(edge: Edge) -> tuple[int, str, str]:
        source, target = edge
        return -depths[target], view.paths[target], view.paths[source]

    # For each component: how many of the files' chains pass through it, and how far those files are over in all.
    chain_counts: Counter[int] = Counter()
    excess: Counter[int] = Counter()
    for file in files:
        chain_counts[leader_of[file]] += 1
        excess[leader_of[file]] += max(depths[file] - limit, 0)

    for leader in reversed(view.components.order):
        if not chain_counts[leader] or not depths[leader]:
            continue
        exits = []
        for source, target in _edges_from_component(view, leader):
            if leader_of[target] == leader:
                yield _Candidate(bound=excess[leader], levels=0, source=source, target=target)
            else:
                exits.append((source, target))
        exits.sort(key=deepest_first)
        source, target = exits[0]
        chain_counts[leader_of[target]] += chain_counts[leader]
        excess[leader_of[target]] += excess[leader]
        depth_without = 0
        if len(exits) > 1:
            _, runner_up = exits[1]
            depth_without = depths[runner_up] + 1
        levels = chain_counts[leader] * (depths[leader] - depth_without)
        yield _Candidate(bound=min(levels, excess[leader]), levels=levels, source=source, target=target)


def _edges_from_component(view: View, leader: int) -> Iterator[Edge]:
    for member in view.components.members(leader):
        for target in view.targets[member]:
            if target != member:
                yield member, target

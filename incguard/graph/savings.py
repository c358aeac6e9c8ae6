"""What removing one include would save: the weight of all that units reach through it and by no other way."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from incguard.graph.bitsets import bits_of, fold_masks, mask_of
from incguard.graph.components import Edge
from incguard.graph.merging import renumbered_facts
from incguard.graph.model import REACHED, Completeness, Include, IncludeGraph
from incguard.graph.view import View

# The edges of one include. It has several where its file has a copy for each build, and no unit reaches two of those.
Removal = Sequence[Edge]


class Saving(NamedTuple):
    include: Include
    weight: int
    units: int


class Choice(NamedTuple):
    include: Include | None  # None if no removal was found to help
    is_best: bool  # false if the search was cut short


# How well a candidate's saving is known.
_BOUND = 0  # as if every unit that reaches the source lost all that the target pulls in
_TIGHTER_BOUND = 1  # the same, for only the units that do lose the target
_EXACT = 2

_FINALISTS = 10


class _Candidate(NamedTuple):
    """The fields are in the order in which a heap should give candidates out."""

    negated_weight: int
    tie_breaker: int
    source_path: str
    target_path: str
    edges: Removal
    stage: int = _BOUND
    units: int = 0


class Savings:
    """With `caps`, each unit's saving counts only up to its cap."""

    def __init__(self, view: View, units: Sequence[int], weights: Sequence[int], caps: Sequence[int] = ()) -> None:
        self._view = view
        self._weights = weights
        self._caps = caps
        # At index n, the most that any n units can save.
        self._sums_of_largest_caps = list(accumulate(sorted(caps, reverse=True), initial=0))
        self._reaching_units = ReachingUnits(view, units)
        self.unit_counts = self._reaching_units.counts

    def ranked(self, removals: Iterable[Removal] | None = None) -> Iterator[Saving]:
        """Exact, by branch and bound: an include is worked out only when its upper bound is the highest left."""
        queue = self._candidates(removals)
        while queue:
            if saving := self._advance(queue):
                yield saving

    def of(self, removal: Removal) -> tuple[int, int]:
        """The weight that it saves, and the number of units that it makes lighter."""
        return self._exact_weight(removal), self._count_losing_target(removal)

    def best_within(self, max_trials: int) -> Choice:
        """The best include or, once the trials are used up, the best of those that look most promising."""
        queue = self._candidates(None)
        trials = 0
        while queue:
            saving = self._advance(queue)
            if saving:
                return Choice(saving.include, is_best=trials < max_trials)
            trials += 1
            if trials == max_trials:
                queue = _finalists(queue)
        return Choice(None, is_best=trials < max_trials)

    @cached_property
    def _closure_weights(self) -> list[int]:
        view = self._view
        return view.structure.closure_sizes(self._weights)

    def _candidates(self, removals: Iterable[Removal] | None) -> list[_Candidate]:
        """As a heap. Each edge is one, unless `removals` are given."""
        paths = self._view.paths
        if removals is None:
            removals = [(edge,) for edge in single_edges(self._view.targets)]
        queue = []
        for edges in removals:
            if bound := sum(self._upper_bound(self.unit_counts[source], target) for source, target in edges):
                source, target = edges[0]
                queue.append(_Candidate(-bound, 0, paths[source], paths[target], edges))
        heapq.heapify(queue)
        return queue

    def _advance(self, queue: list[_Candidate]) -> Saving | None:
        """Takes the first candidate one stage further. If it is exact already, nothing in the queue can beat it."""
        candidate = heapq.heappop(queue)
        if candidate.stage != _EXACT:
            refined = self._refine(candidate)
            if refined.negated_weight:
                heapq.heappush(queue, refined)
            return None
        include = self._view.include_between(*candidate.edges[0])
        if include.evidence == REACHED:
            return None
        return Saving(include, -candidate.negated_weight, candidate.units)

    def _refine(self, candidate: _Candidate) -> _Candidate:
        if candidate.stage == _BOUND:
            stage = _TIGHTER_BOUND
            units = self._count_losing_target(candidate.edges)
            weight = max(self._upper_bound(units, target) for _, target in candidate.edges)
        else:
            stage = _EXACT
            units = candidate.units
            weight = self._exact_weight(candidate.edges)
        # Among equals the least known goes first, so that ties are settled by name in the end. With caps, many
        # includes save exactly their sum and any of them will do, so the best known goes first.
        tie_breaker = stage
        if self._caps:
            tie_breaker = -stage
        return candidate._replace(negated_weight=-weight, tie_breaker=tie_breaker, stage=stage, units=units)

    def _count_losing_target(self, removal: Removal) -> int:
        return sum(self._reaching_units.count_losing_target(*edge) for edge in removal)

    def _exact_weight(self, removal: Removal) -> int:
        return sum(self._weight_of(self._reaching_units.losses_without(*edge)) for edge in removal)

    def _upper_bound(self, unit_count: int, target: int) -> int:
        weight = unit_count * self._closure_weights[target]
        if self._caps:
            return min(weight, self._sums_of_largest_caps[unit_count])
        return weight

    def _weight_of(self, losses: Losses) -> int:
        if self._caps:
            return self._capped_weight_of(losses)
        return sum(self._weights[file] * units.bit_count() for file, units in losses.items())

    def _capped_weight_of(self, losses: Losses) -> int:
        # Many files are lost to the same units, so each set of units is gone through only once.
        weight_by_units: Counter[int] = Counter()
        for file, units in losses.items():
            weight_by_units[units] += self._weights[file]
        saved_by_unit = [0] * len(self._caps)
        for units, weight in weight_by_units.items():
            for unit in bits_of(units):
                saved_by_unit[unit] += weight
        return sum(map(min, saved_by_unit, self._caps))


def single_edges(targets: Sequence[Sequence[int]]) -> Iterator[Edge]:
    """Where a file includes another twice, removing one of the two saves nothing."""
    for source, row in enumerate(targets):
        for target, times in Counter(row).items():
            if times == 1:
                yield source, target


def _finalists(queue: Sequence[_Candidate]) -> list[_Candidate]:
    """The most promising candidates that have been tried, and all that are exact. A sorted list is a heap too."""
    tried = [candidate for candidate in queue if candidate.stage != _BOUND]
    finalists = {candidate for candidate in tried if candidate.stage == _EXACT}
    finalists.update(heapq.nsmallest(_FINALISTS, tried))
    return sorted(finalists)


# Which units reach each file, and which no longer would if one include were removed.

# For each file, the bitset of the units that no longer reach it. Files that lose none are left out.
Losses = dict[int, int]


class ReachingUnits:
    """Each file has a bitset of the units that reach it, so one pass tries a removal on all units at once."""

    def __init__(self, view: View, units: Sequence[int]) -> None:
        self._view = view
        self._components = view.components
        self._top_down_position = {leader: -index for index, leader in enumerate(view.components.order)}
        self._bit_of_unit = {unit: index for index, unit in enumerate(units)}
        # Units that nothing includes never lose anything, so each file's are folded into one mask, with its own bit.
        self._direct_units = [0] * len(view.paths)
        self._included_includers: list[list[int]] = [[] for _ in view.paths]
        for file, includers in enumerate(view.includers):
            if includers:
                self._split_includers(file, set(includers))
        self._reaching = self._find_reaching()

        self.counts = [reaching.bit_count() for reaching in self._reaching]
        for unit in units:
            if not view.includers[unit]:
                self.counts[unit] = 1
        # The includers with most units are the likeliest to make up for a loss, so they are asked first.
        for includers in self._included_includers:
            includers.sort(key=self.counts.__getitem__, reverse=True)

    def _split_includers(self, file: int, includers: Iterable[int]) -> None:
        includers_of = self._view.includers
        included = self._included_includers[file]
        topmost = []
        for includer in includers:
            if includers_of[includer]:
                included.append(includer)
            else:
                topmost.append(includer)
        self._direct_units[file] = self._units_among([file, *topmost])

    def _units_among(self, files: Iterable[int]) -> int:
        bits = self._bit_of_unit
        return mask_of([bits[file] for file in files if file in bits])

    def _find_reaching(self) -> list[int]:
        """Files that nothing includes stay at 0."""
        reaching = list(self._direct_units)
        fold_masks(reaching, self._included_includers, reversed(self._components.bottom_up()))
        return reaching

    def count_losing_target(self, source: int, target: int) -> int:
        """How many units would no longer reach `target`, without its include in `source`."""
        members = self._components.members(self._components.leader[target])
        losses: Losses = {}
        self._add_losses(losses, members, self._units_through(source), source, target)
        return losses.get(target, 0).bit_count()

    def losses_without(self, source: int, target: int) -> Losses:
        """Goes down from `target`, one component at a time, for as long as anything is lost."""
        leader_of = self._components.leader
        position = self._top_down_position
        first = leader_of[target]
        losses: Losses = {}
        at_risk = {first: self._units_through(source)}
        queue = [(position[first], first)]
        while queue:
            _, leader = heapq.heappop(queue)
            members = self._components.members(leader)
            self._add_losses(losses, members, at_risk[leader], source, target)
            for member in members:
                if member not in losses:
                    continue
                for included in self._view.targets[member]:
                    below = leader_of[included]
                    if below in at_risk:
                        at_risk[below] |= losses[member]
                    else:
                        at_risk[below] = losses[member]
                        heapq.heappush(queue, (position[below], below))
        return losses

    def _units_through(self, source: int) -> int:
        if self._view.includers[source]:
            return self._reaching[source]
        return self._units_among([source])

    def _add_losses(self, losses: Losses, members: Sequence[int], at_risk: int, source: int, target: int) -> None:
        """Takes one component's units at risk for lost, then gives back those that some includer still has."""
        for member in members:
            safe = self._direct_units[member]
            if member == target and not self._view.includers[source]:
                safe &= ~self._units_among([source])
            # The same as `at_risk & ~safe`, which is slower because it makes a long negative number.
            lost = at_risk ^ (at_risk & safe)
            if lost:
                losses[member] = lost
        has_changed = self._give_back(losses, members, source, target)
        # In a cycle, what one member gets back may reach the others.
        while has_changed and len(members) > 1:
            has_changed = self._give_back(losses, members, source, target)

    def _give_back(self, losses: Losses, members: Sequence[int], source: int, target: int) -> bool:
        """Returns whether any member got a unit back."""
        has_changed = False
        for member in members:
            if member not in losses:
                continue
            lost = losses[member]
            for includer in self._included_includers[member]:
                if member == target and includer == source:
                    continue
                still_reaching = self._reaching[includer] ^ losses.get(includer, 0)
                lost ^= lost & still_reaching
                if not lost:
                    break
            if lost == losses[member]:
                continue
            has_changed = True
            if lost:
                losses[member] = lost
            else:
                del losses[member]
        return has_changed


# The part of a view that some files pull in, as a small graph of its own.


class Subgraph:
    """Work on `view` costs as much as the part is large, however large the whole is."""

    def __init__(self, whole: View, files: Iterable[int]) -> None:
        self._whole = whole
        self.outer_ids = sorted(whole.reach(files), key=whole.paths.__getitem__)
        self.inner_ids = {file: index for index, file in enumerate(self.outer_ids)}
        graph = self._build_graph()
        self.view = View(graph)
        self.size = len(graph.paths) + sum(map(len, graph.targets))

    def _build_graph(self) -> IncludeGraph:
        whole = self._whole
        inner_ids = self.inner_ids
        targets = []
        for file in self.outer_ids:
            targets.append([inner_ids[target] for target in whole.targets[file]])
        unnamed = renumbered_facts(whole.graph.completeness.unnamed, inner_ids)
        return IncludeGraph(
            paths=[whole.paths[file] for file in self.outer_ids],
            kinds=[whole.graph.kinds[file] for file in self.outer_ids],
            targets=targets,
            includes_by_file=_Renumbered(whole, self.outer_ids, inner_ids),
            line_counts=list(map(whole.graph.line_count, self.outer_ids)),
            completeness=Completeness(unnamed=unnamed),
        )

    def without(self, include: Include) -> View:
        """`view`, less an include of the whole graph."""
        if include.source not in self.inner_ids or include.target not in self.inner_ids:
            return self.view
        return self.view.without([_renumbered(include, self.inner_ids)])

    def to_outer(self, include: Include) -> Include:
        return _renumbered(include, self.outer_ids)


class _Renumbered(NamedTuple):
    whole: View
    outer_ids: Sequence[int]
    inner_ids: Mapping[int, int]

    def of(self, file: int) -> list[Include]:
        return [_renumbered(include, self.inner_ids) for include in self.whole.includes(self.outer_ids[file])]


def _renumbered(include: Include, ids: Sequence[int] | Mapping[int, int]) -> Include:
    return include._replace(source=ids[include.source], target=ids[include.target])

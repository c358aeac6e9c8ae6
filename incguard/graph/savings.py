"""What removing one include would save: the weight of all that units reach through it and by no other way."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from incguard.graph.bitsets import bits_of
from incguard.graph.model import REACHED, Include
from incguard.graph.reaching_units import Losses, ReachingUnits
from incguard.graph.view import View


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
    source: int
    target: int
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

    def best(self, count: int) -> list[Saving]:
        """Exact, by branch and bound: an include is worked out only while its upper bound could still place."""
        queue = self._candidates()
        best: list[Saving] = []
        while queue and len(best) < count:
            saving = self._advance(queue)
            if saving:
                best.append(saving)
        return best

    def best_within(self, max_trials: int) -> Choice:
        """The best include or, once the trials are used up, the best of those that look most promising."""
        queue = self._candidates()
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

    def _candidates(self) -> list[_Candidate]:
        """As a heap."""
        paths = self._view.paths
        queue = []
        for source, targets in enumerate(self._view.targets):
            for target, times in Counter(targets).items():
                # Where a file includes another twice, removing one of the two saves nothing.
                if times > 1:
                    continue
                bound = self._upper_bound(self.unit_counts[source], target)
                if bound:
                    queue.append(_Candidate(-bound, 0, paths[source], paths[target], source, target))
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
        include = self._view.include_between(candidate.source, candidate.target)
        if include.evidence == REACHED:
            return None
        return Saving(include, -candidate.negated_weight, candidate.units)

    def _refine(self, candidate: _Candidate) -> _Candidate:
        if candidate.stage == _BOUND:
            stage = _TIGHTER_BOUND
            units = self._reaching_units.count_losing_target(candidate.source, candidate.target)
            weight = self._upper_bound(units, candidate.target)
        else:
            stage = _EXACT
            units = candidate.units
            losses = self._reaching_units.losses_without(candidate.source, candidate.target)
            weight = self._weight_of(losses)
        # Among equals the least known goes first, so that ties are settled by name in the end. With caps, many
        # includes save exactly their sum and any of them will do, so the best known goes first.
        tie_breaker = stage
        if self._caps:
            tie_breaker = -stage
        return candidate._replace(negated_weight=-weight, tie_breaker=tie_breaker, stage=stage, units=units)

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


def _finalists(queue: Sequence[_Candidate]) -> list[_Candidate]:
    """The most promising candidates that have been tried, and all that are exact. A sorted list is a heap too."""
    tried = [candidate for candidate in queue if candidate.stage != _BOUND]
    finalists = {candidate for candidate in tried if candidate.stage == _EXACT}
    finalists.update(heapq.nsmallest(_FINALISTS, tried))
    return sorted(finalists)

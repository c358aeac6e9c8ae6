"""What removing one include would save: the weight of all that units reach through it and by no other way."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from incguard.graph.closures import bits_of, closure_sizes
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View


class Saving(NamedTuple):
    include: Include
    weight: int
    units: int


class Choice(NamedTuple):
    include: Include | None  # None if no removal was found to help
    is_best: bool  # false if the search was cut short


# How well a candidate's saving is known.
_BOUND, _TIGHTER_BOUND, _EXACT = range(3)
_FINALISTS = 10


class _Candidate(NamedTuple):
    """The fields are in the order in which a heap should give candidates out."""

    negated_weight: int
    turn: int
    source_path: str
    target_path: str
    source: int
    target: int
    stage: int = _BOUND
    units: int = 0


class Savings:
    """Each file has a bitset of the units that reach it, so one pass tries a removal on all units at once.

    With `caps`, each unit's saving counts only up to its cap.
    """

    def __init__(self, view: View, units: Sequence[int], weights: Sequence[int], caps: Sequence[int] = ()) -> None:
        self._caps = caps
        self._largest_caps = list(accumulate(sorted(caps, reverse=True), initial=0))
        self._view = view
        self._weights = weights
        order, self._leader, self._tangles = view.components
        self._position = {file: -index for index, file in enumerate(order)}
        self._bit = {unit: index for index, unit in enumerate(units)}
        # Units that nothing includes never lose anything, so each file's are folded into one mask.
        self._steady = [0] * len(view.paths)
        self._inner: list[list[int]] = [[] for _ in view.paths]
        self._reaching = [0] * len(view.paths)
        for file, includers in enumerate(view.includers):
            if includers:
                tops = [each for each in {*includers} if not view.includers[each] and each in self._bit]
                self._steady[file] = self._mask([file, *tops])
                self._inner[file] = [each for each in {*includers} if view.includers[each]]
        for file in reversed(order):
            members = self._tangles.get(file, (file,))
            reaching = reduce(or_, (self._reaching[each] for member in members for each in self._inner[member]), 0)
            reaching = reduce(or_, (self._steady[member] for member in members), reaching)
            for member in members:
                self._reaching[member] = reaching
        self.unit_counts = [
            reaching.bit_count() or int(file in self._bit) for file, reaching in enumerate(self._reaching)
        ]
        for inner in self._inner:
            inner.sort(key=self.unit_counts.__getitem__, reverse=True)

    def _mask(self, files: Sequence[int]) -> int:
        bits = [self._bit[file] for file in files if file in self._bit]
        mask = bytearray(max(bits, default=-1) // 8 + 1)
        for bit in bits:
            mask[bit >> 3] |= 1 << (bit & 7)
        return int.from_bytes(mask, "little")

    def best(self, count: int) -> list[Saving]:
        """Exact, by branch and bound: an include is worked out only while its upper bound could still place."""
        queue = self._candidates()
        best: list[Saving] = []
        while queue and len(best) < count:
            if saving := self._advance(queue):
                best.append(saving)
        return best

    def best_within(self, max_trials: int) -> Choice:
        """The best include or, once the trials are used up, the best of those that look most promising."""
        queue = self._candidates()
        trials = 0
        while queue:
            if saving := self._advance(queue):
                return Choice(saving.include, is_best=trials < max_trials)
            trials += 1
            if trials == max_trials:
                tried = [candidate for candidate in queue if candidate.stage != _BOUND]
                exact = [candidate for candidate in tried if candidate.stage == _EXACT]
                queue = sorted({*heapq.nsmallest(_FINALISTS, tried), *exact})
        return Choice(None, is_best=trials < max_trials)

    @cached_property
    def _below(self) -> list[int]:
        view = self._view
        return closure_sizes(view.targets, view.includers, view.components, self._weights)

    def _candidates(self) -> list[_Candidate]:
        paths = self._view.paths
        below = self._below
        queue = []
        for source, targets in enumerate(self._view.targets):
            for target, times in Counter(targets).items():
                bound = self._bound(self.unit_counts[source], below[target])
                # Where a file includes another twice, removing one of the two saves nothing.
                if bound and times == 1:
                    queue.append(_Candidate(-bound, 0, paths[source], paths[target], source, target))
        heapq.heapify(queue)
        return queue

    def _advance(self, queue: list[_Candidate]) -> Saving | None:
        """Takes the first candidate one stage further. If it is exact already, nothing in the queue can beat it."""
        candidate = heapq.heappop(queue)
        source, target = candidate.source, candidate.target
        if candidate.stage == _EXACT:
            include = self._view.chain([source, target])[0]
            if include.evidence == REACHED:
                return None
            return Saving(include, -candidate.negated_weight, candidate.units)
        lost = self._losses(source, target, follow=candidate.stage == _TIGHTER_BOUND)
        units = lost.get(target, 0).bit_count()
        weight = self._bound(units, self._below[target])
        if candidate.stage == _TIGHTER_BOUND:
            weight = self._saving(lost)
        stage = candidate.stage + 1
        # Many includes save exactly the sum of the caps, and any of them will do. Otherwise ties go by name.
        turn = -stage if self._caps else stage
        if weight:
            heapq.heappush(queue, candidate._replace(negated_weight=-weight, turn=turn, stage=stage, units=units))
        return None

    def _bound(self, units: int, weight: int) -> int:
        if self._caps:
            return min(units * weight, self._largest_caps[units])
        return units * weight

    def _saving(self, lost: dict[int, int]) -> int:
        if not self._caps:
            return sum(self._weights[file] * mask.bit_count() for file, mask in lost.items())
        weight_by_mask: Counter[int] = Counter()
        for file, mask in lost.items():
            weight_by_mask[mask] += self._weights[file]
        saved = [0] * len(self._caps)
        for mask, weight in weight_by_mask.items():
            for unit in bits_of(mask):
                saved[unit] += weight
        return sum(map(min, saved, self._caps))

    def _losses(self, source: int, target: int, follow: bool) -> dict[int, int]:
        """For each file, the units that no longer reach it. Without `follow`, only in the target's component."""
        view, leader = self._view, self._leader
        lost: dict[int, int] = {}
        at_risk = {leader[target]: self._reaching[source] or self._mask([source])}
        queue = [(self._position[leader[target]], leader[target])]
        while queue:
            component = heapq.heappop(queue)[1]
            members = self._tangles.get(component, [component])
            self._settle(members, at_risk[component], (source, target), lost)
            for member in members if follow else ():
                for child in map(leader.__getitem__, view.targets[member] if member in lost else ()):
                    if child not in at_risk:
                        heapq.heappush(queue, (self._position[child], child))
                    at_risk[child] = at_risk.get(child, 0) | lost[member]
        return lost

    def _settle(self, members: Sequence[int], at_risk: int, removed: tuple[int, int], lost: dict[int, int]) -> None:
        """Takes the units at risk for lost, then gives back those that some includer still has."""
        source, target = removed
        for member in members:
            steady = self._steady[member]
            if member == target and not self._view.includers[source]:
                steady &= ~self._mask([source])
            if missing := at_risk ^ (at_risk & steady):
                lost[member] = missing
        changed = True
        while changed:
            changed = False
            for member in members:
                before = missing = lost.get(member, 0)
                for includer in self._inner[member]:
                    if not missing:
                        break
                    if member != target or includer != source:
                        missing ^= missing & (self._reaching[includer] ^ lost.get(includer, 0))
                if missing != before:
                    changed = len(members) > 1
                    lost[member] = missing
                    if not missing:
                        del lost[member]

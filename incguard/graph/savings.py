"""What removing one include would save: the weight of all that units reach through it and by no other way."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from incguard.graph.closures import closure_sizes
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View


class Saving(NamedTuple):
    include: Include
    weight: int
    units: int


class Savings:
    """Each file has a bitset of the units that reach it, so one pass tries a removal on all units at once."""

    def __init__(self, view: View, units: Sequence[int], weights: Sequence[int]) -> None:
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
        view, paths = self._view, self._view.paths
        below = closure_sizes(view.targets, view.includers, view.components, self._weights)
        by_bound, by_tighter_bound, exact = range(3)
        queue = [
            (-bound, by_bound, paths[source], paths[target], source, target, 0)
            for source, targets in enumerate(view.targets)
            for target, times in Counter(targets).items()
            # Where a file includes another twice, removing one of the two saves nothing.
            if times == 1 and (bound := self.unit_counts[source] * below[target])
        ]
        heapq.heapify(queue)
        best: list[Saving] = []
        while queue and len(best) < count:
            weight, stage, *names, source, target, units = heapq.heappop(queue)
            if stage == exact:
                include = view.chain([source, target])[0]
                best += [Saving(include, -weight, units)] * (include.evidence != REACHED)
                continue
            lost = self._losses(source, target, follow=stage == by_tighter_bound)
            units = lost.get(target, 0).bit_count()
            weight = (
                units * below[target]
                if stage == by_bound
                else sum(self._weights[file] * mask.bit_count() for file, mask in lost.items())
            )
            if weight:
                heapq.heappush(queue, (-weight, stage + 1, names[0], names[1], source, target, units))
        return best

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

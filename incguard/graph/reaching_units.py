"""Which units reach each file, and which no longer would if one include were removed."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence

from incguard.graph.bitsets import fold_masks, mask_of
from incguard.graph.view import View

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
        # In a tangle, what one member gets back may reach the others.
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

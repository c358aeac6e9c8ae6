"""Longest chains, spelled out as includes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.view import View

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
        chain: list[Include] = []
        while len(chain) < steps:
            if file not in self._next_include:
                self._find_next_includes(file)
            include = self._next_include[file]
            if include is None:
                break
            chain.append(include)
            file = include.target
        return chain

    def _find_next_includes(self, file: int) -> None:
        """For the file, or for all of its tangle, which is left by the shortest way."""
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

"""Longest chains, spelled out as includes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.view import View

# A chain of 50,000 files has 50,000 findings, so each shows only its start.
MAX_STEPS = 100


class LazyChain(Sequence[Include]):
    """Worked out when first looked at, which for a finding in the baseline is never."""

    def __init__(self, make: Callable[[], list[Include]]) -> None:
        self._make = make

    @cached_property
    def _includes(self) -> list[Include]:
        return self._make()

    def __getitem__(self, index: Any) -> Any:
        return self._includes[index]

    def __iter__(self) -> Iterator[Include]:
        return iter(self._includes)

    def __len__(self) -> int:
        return len(self._includes)


class DeepestChains:
    def __init__(self, view: View) -> None:
        self._view = view
        self._next: dict[int, Include | None] = {}

    def depth(self, file: int) -> int:
        return max(self._view.depths[file], self._view.graph.completeness.depths.get(file, 0))

    def chain(self, file: int, steps: int = MAX_STEPS) -> list[Include]:
        chain: list[Include] = []
        while len(chain) < steps:
            if file not in self._next:
                self._plan(file)
            include = self._next[file]
            if include is None:
                break
            chain.append(include)
            file = include.target
        return chain

    def _plan(self, file: int) -> None:
        """Finds the next step for the file, or for all of its tangle, which is left by the shortest way."""
        view, depths = self._view, self._view.depths
        members = view.components.tangles.get(view.components.leader[file], [file])
        self._next.update(dict.fromkeys(members))
        below = depths[file] - 1
        exits = []
        for member in members:
            if deeper := [target for target in view.targets[member] if depths[target] == below]:
                self._next[member] = view.chain([member, min(deeper, key=view.paths.__getitem__)])[0]
                exits.append(member)
        if len(members) > 1:
            rings = list(walks.levels(view.includers, exits, set(members)))
            for nearer, ring in pairwise(rings):
                for member in ring:
                    self._next[member] = view.chain(walks.descend(view.targets, [nearer], member, view.paths))[0]

"""How much every file pulls in, for all files at once. native/graph.c does the same."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from incguard.graph.bitsets import BitWeights, fold_masks
from incguard.graph.walks import reach, reverse

# Closures are bitsets over one block of files at a time, which keeps memory linear in the size of the tree.
_BLOCK_SIZE = 8192
_WIDELY_INCLUDED = 12


def closure_sizes(
    edges: Sequence[Sequence[int]], components: Sequence[Sequence[int]], weights: Sequence[int] | None
) -> list[int]:
    """`components` has the members of each, with the leader first, and after all the components that it leads to."""
    counter = _ClosureCounter(edges, components, weights)
    for block in counter.blocks():
        counter.add_block(block)
    return counter.sizes


class _ClosureCounter:
    def __init__(
        self, edges: Sequence[Sequence[int]], components: Sequence[Sequence[int]], weights: Sequence[int] | None
    ) -> None:
        self._edges = edges
        self._backward = reverse(edges)
        self._components = components
        self._weights = weights
        # For each file, the files of the current block that it reaches.
        self._closures = [0] * len(edges)
        # The leader of each component that something includes, with its place in bottom-up order.
        self._position: dict[int, int] = {}
        self._included: list[int] = []
        for position, members in enumerate(components):
            if self._backward[members[0]]:
                self._position[members[0]] = position
                self._included += members
        self._included_set = set(self._included)
        # A file that nothing includes is in no closure but its own, so it is counted here and needs no bit.
        self.sizes = list(weights or [1] * len(edges))
        for file in self._included:
            self.sizes[file] = 0

    def blocks(self) -> list[list[int]]:
        # A block costs as much as there are files above it. So the widely included go together, and depth-first order
        # keeps the other blocks local.
        files = sorted(self._included, key=lambda file: len(self._backward[file]) < _WIDELY_INCLUDED)
        return [files[start : start + _BLOCK_SIZE] for start in range(0, len(files), _BLOCK_SIZE)]

    def add_block(self, block: Sequence[int]) -> None:
        """Adds to each file's size the files of `block` that it reaches."""
        size_of: Callable[[int], int] = int.bit_count
        if self._weights:
            size_of = BitWeights([self._weights[file] for file in block]).total
        for index, file in enumerate(block):
            self._closures[file] = 1 << index
        above = reach(self._backward, block)
        included = above & self._included_set
        self._count_included(included, size_of)
        self._count_topmost(above - included, size_of)
        for file in included:
            self._closures[file] = 0

    def _count_included(self, files: set[int], size_of: Callable[[int], int]) -> None:
        closures = self._closures
        leaders = self._position.keys() & files
        components = [self._components[position] for position in sorted(map(self._position.__getitem__, leaders))]
        fold_masks(closures, self._edges, components)
        for file in files:
            self.sizes[file] += size_of(closures[file])

    def _count_topmost(self, files: set[int], size_of: Callable[[int], int]) -> None:
        """Nothing includes these files, so their closures need not be kept."""
        closures = self._closures
        for file in files:
            closure = 0
            for target in self._edges[file]:
                closure |= closures[target]
            self.sizes[file] += size_of(closure)

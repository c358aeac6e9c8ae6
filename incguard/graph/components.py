"""Strongly connected components, and the longest chains and closures over them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard import native
from incguard.graph.bitsets import BitWeights, fold_masks
from incguard.graph.walks import reach, reverse

# Strongly connected components, and the longest chains over them.

_UNVISITED = 0

Edge = tuple[int, int]  # from a source to a target


class Components(NamedTuple):
    order: list[int]  # one leader for each component, each after all that it leads to
    leader: list[int]  # of each file's component
    cycles: dict[int, list[int]]  # the members of each component that has several, by leader

    def members(self, leader: int) -> Sequence[int]:
        return self.cycles.get(leader, (leader,))

    def bottom_up(self) -> list[Sequence[int]]:
        """The members of each."""
        return list(map(self.members, self.order))


class Structure:
    """What takes a loop over a whole graph. The C part does it where there is one.

    `roots` must reach every file that has an edge, unless only the `components` are asked for.
    """

    def __init__(self, edges: Sequence[Sequence[int]], roots: Iterable[int] | None = None) -> None:
        self._edges = edges
        self._roots = range(len(edges)) if roots is None else roots

    @cached_property
    def components(self) -> Components:
        """`order` has only what the roots reach."""
        if native.LIBRARY:
            return _grouped(*self._flat.components(self._roots))
        return _search(self._edges, self._roots)

    @cached_property
    def depths(self) -> list[int]:
        """Each file's longest chain, in includes. Includes within a cycle count as none."""
        if native.LIBRARY:
            return self._flat.depths()
        return _longest_chains(self._edges, self.components)

    def closure_sizes(self, weights: Sequence[int] | None = None) -> list[int]:
        """For each file, the number (or total weight) of the files that it reaches, itself included."""
        if native.LIBRARY:
            return self._flat.closure_sizes(weights or [1] * len(self._edges))
        return closure_sizes(self._edges, self.components.bottom_up(), weights)

    @cached_property
    def _flat(self) -> native.FlatGraph:
        return native.FlatGraph(self._edges)


def find_components(edges: Sequence[Sequence[int]], roots: Iterable[int] | None = None) -> Components:
    return Structure(edges, roots).components


def _grouped(leader: list[int], members: list[int]) -> Components:
    order = [file for file in members if leader[file] == file]
    cycles: dict[int, list[int]] = {}
    for file in [file for file in members if leader[file] != file]:
        cycles.setdefault(leader[file], [leader[file]]).append(file)
    return Components(order, leader, cycles)


def _search(edges: Sequence[Sequence[int]], roots: Iterable[int]) -> Components:
    """Tarjan's algorithm, with an explicit stack."""
    components = Components(order=[], leader=list(range(len(edges))), cycles={})
    # For an open file, the lowest number of an open file that it is known to reach.
    low_links = [_UNVISITED] * len(edges)
    low_link_of = low_links.__getitem__
    finished = len(edges) + 1
    for root in roots:
        if low_links[root] != _UNVISITED:
            continue
        # Most files include only what is finished already, and need no search.
        if _UNVISITED not in map(low_link_of, edges[root]):
            low_links[root] = finished
            components.order.append(root)
        else:
            _search_from(root, edges, low_links, finished, components)
    return components


def _search_from(
    root: int, edges: Sequence[Sequence[int]], low_links: list[int], finished: int, components: Components
) -> None:
    """Adds the components that `root` reaches. An open file's number is its place in `open_files`, from 1."""
    low_link_of = low_links.__getitem__
    open_files = [root]
    low_links[root] = 1
    stack = [(root, 1, iter(edges[root]))]
    while stack:
        file, number, remaining_targets = stack[-1]
        for target in remaining_targets:
            if low_links[target] == _UNVISITED:
                open_files.append(target)
                low_links[target] = len(open_files)
                stack.append((target, len(open_files), iter(edges[target])))
                break
        else:
            stack.pop()
            lowest = min(map(low_link_of, edges[file]), default=finished)
            if lowest < number:
                low_links[file] = lowest
                continue
            # It reaches no earlier open file, so it leads a component of all that were opened since.
            members = open_files[number - 1 :]
            del open_files[number - 1 :]
            for member in members:
                low_links[member] = finished
                components.leader[member] = file
            components.order.append(file)
            if len(members) > 1:
                components.cycles[file] = members


def _longest_chains(edges: Sequence[Sequence[int]], components: Components) -> list[int]:
    depths = [0] * len(edges)
    for leader in components.order:
        members = components.members(leader)
        # So that edges within the component add nothing.
        for member in members:
            depths[member] = -1
        deepest_below = -1
        for member in members:
            for target in edges[member]:
                if depths[target] > deepest_below:
                    deepest_below = depths[target]
        for member in members:
            depths[member] = deepest_below + 1
    return depths


# How much every file pulls in, for all files at once. native/graph.c does the same.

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

"""Strongly connected components, and the longest chains over them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard import native
from incguard.graph.closures import closure_sizes

_UNVISITED = 0

Edge = tuple[int, int]  # from a source to a target


class Components(NamedTuple):
    order: list[int]  # one leader for each component, each after all that it leads to
    leader: list[int]  # of each file's component
    tangles: dict[int, list[int]]  # the members of each component that has several, by leader

    def members(self, leader: int) -> Sequence[int]:
        return self.tangles.get(leader, (leader,))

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
        """Each file's longest chain, in includes. Includes within a tangle count as none."""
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
    tangles: dict[int, list[int]] = {}
    for file in [file for file in members if leader[file] != file]:
        tangles.setdefault(leader[file], [leader[file]]).append(file)
    return Components(order, leader, tangles)


def _search(edges: Sequence[Sequence[int]], roots: Iterable[int]) -> Components:
    """Tarjan's algorithm, with an explicit stack."""
    components = Components(order=[], leader=list(range(len(edges))), tangles={})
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
                components.tangles[file] = members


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

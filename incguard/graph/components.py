"""Strongly connected components, and the longest chains over them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_UNVISITED = 0

Edge = tuple[int, int]  # from a source to a target


class Components(NamedTuple):
    order: list[int]  # one leader for each component, each after all that it leads to
    leader: list[int]  # of each file's component
    tangles: dict[int, list[int]]  # the members of each component that has several, by leader

    def members(self, leader: int) -> Sequence[int]:
        return self.tangles.get(leader, (leader,))


def find_components(edges: Sequence[Sequence[int]], roots: Iterable[int] | None = None) -> Components:
    """Tarjan's algorithm, with an explicit stack. `order` has only what `roots` reach, if they are given."""
    if roots is None:
        roots = range(len(edges))
    components = Components(order=[], leader=list(_own_leaders(len(edges))), tangles={})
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


@lru_cache(maxsize=4)
def _own_leaders(count: int) -> tuple[int, ...]:
    """The views of a large graph share these numbers, which would take two megabytes in each."""
    return tuple(range(count))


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


def longest_chains(edges: Sequence[Sequence[int]], components: Components) -> list[int]:
    """Each file's longest chain, in includes. Includes within a tangle count as none."""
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

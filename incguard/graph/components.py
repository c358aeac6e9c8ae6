"""Strongly connected components, and the longest chains over them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Components(NamedTuple):
    """`order` lists one leader per component, each after all that it leads to."""

    order: list[int]
    leader: list[int]
    tangles: dict[int, list[int]]  # the members of each component that has several, by leader


def find_components(edges: Sequence[Sequence[int]]) -> Components:
    """Tarjan's algorithm, with an explicit stack."""
    done = len(edges) + 1
    low = [0] * len(edges)
    leader = list(range(len(edges)))
    order: list[int] = []
    tangles: dict[int, list[int]] = {}
    open_files: list[int] = []
    low_of = low.__getitem__
    for root, targets in enumerate(edges):
        if low[root]:
            continue
        # Most files include only what is finished already.
        if not targets or all(map(low_of, targets)):
            low[root] = done
            order.append(root)
            continue
        open_files.append(root)
        low[root] = 1
        stack = [(root, 1, iter(targets))]
        while stack:
            file, number, remaining = stack[-1]
            for target in remaining:
                if not low[target]:
                    open_files.append(target)
                    low[target] = len(open_files)
                    stack.append((target, len(open_files), iter(edges[target])))
                    break
            else:
                stack.pop()
                lowest = min(map(low_of, edges[file]), default=done)
                if lowest < number:
                    low[file] = lowest
                    continue
                members = open_files[number - 1 :]
                del open_files[number - 1 :]
                for member in members:
                    low[member] = done
                    leader[member] = file
                order.append(file)
                if len(members) > 1:
                    tangles[file] = members
    return Components(order, leader, tangles)


def longest_chains(edges: Sequence[Sequence[int]], components: Components) -> list[int]:
    """Each file's longest chain, in includes. Includes within a tangle count as none."""
    depth = [-1] * len(edges)
    depth_of = depth.__getitem__
    tangles = components.tangles
    for file in components.order:
        # Files of the component itself are still at -1, so edges to them add nothing.
        if file in tangles:
            deepest = 1 + max(depth[target] for member in tangles[file] for target in edges[member])
            for member in tangles[file]:
                depth[member] = deepest
        else:
            depth[file] = 1 + max(map(depth_of, edges[file]), default=-1)
    return depth

"""Edges from a map that states none, as Doxygen up to 1.9.6 writes them.

Four facts pin most boxes to one parent: numbers are depth-first discovery order; Graphviz writes, for each node in
number order, its children not yet written; a child lies in a lower row than its parent; and a box with no link has no
children. Where more than one parent is possible, none is chosen.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Mapping, Sequence

from incguard.readers.doxygen.facts import ROOT

_ROW_TOLERANCE = 8  # in doubled pixels, like the centres


def rows_of(centres: Iterable[int]) -> dict[int, int]:
    """The row of each vertical centre, from 0 at the top."""
    rows: dict[int, int] = {}
    row, previous = -1, None
    for centre in sorted(set(centres)):
        row += previous is None or centre - previous > _ROW_TOLERANCE
        rows[centre], previous = row, centre
    return rows


def infer_edges(order: Sequence[int], row: Mapping[int, int], linked: Container[int]) -> list[tuple[int, int]]:
    """`order` is the boxes' numbers as the file lists them. Empty if the layout admits no solution."""
    count = len(order)
    if order[0] != ROOT or len(row) != count or max(order) != count or min(order) != ROOT:
        return []
    possible: list[tuple[int, ...]] = [()] * (count + 1)
    stack: tuple[int, ...] = (ROOT,)
    for box in range(ROOT + 1, count + 1):
        while row[stack[-1]] >= row[box]:
            stack = stack[:-1]
            if not stack:
                return []
        possible[box] = stack
        if box in linked:
            stack = (*stack, box)
    # Along the file the parent's number never falls, and it rises wherever the box numbers fall.
    lowest = []
    parent = previous = ROOT
    for box in order[1:]:
        index = bisect_left(possible[box], parent + (box < previous))
        if index == len(possible[box]):
            return []
        parent, previous = possible[box][index], box
        lowest.append(parent)
    edges: set[tuple[int, int]] = set()
    parent = following = count + 1
    for box in order[:0:-1]:
        parent = possible[box][bisect_right(possible[box], parent - (following < box)) - 1]
        following = box
        if parent == lowest.pop():
            # A box that has any child found it first, or found the next number first.
            edges.update(((parent, box), (parent, parent + 1)))
    return sorted(edges)

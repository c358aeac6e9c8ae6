"""Edges from a map that states none, as Doxygen up to 1.9.6 writes them.

Four facts pin most boxes to one parent: numbers are depth-first discovery order; Graphviz writes, for each node in
number order, its children not yet written; a child lies in a lower row than its parent; and a box with no link has no
children. Where more than one parent is possible, none is chosen.

By the second fact, the parent's number never falls along the file, and it rises wherever the box numbers fall.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Mapping, Sequence
from itertools import pairwise

from incguard.readers.doxygen.facts import ROOT

_ROW_TOLERANCE = 8  # in doubled pixels, like the centres


def rows_of(centres: Sequence[int]) -> list[int]:
    """The row of each vertical centre, from 0 at the top."""
    heights = sorted(set(centres))
    row = 0
    row_at = {heights[0]: row}
    for above, height in pairwise(heights):
        if height - above > _ROW_TOLERANCE:
            row += 1
        row_at[height] = row
    return [row_at[centre] for centre in centres]


def infer_children(order: Sequence[int], rows: Sequence[int], linked: Container[int]) -> dict[int, set[int]]:
    """The certain children of each box. Empty if the layout admits no solution.

    `order` is the boxes' numbers as the file lists them, and `rows` is their rows.
    """
    every_number = list(range(ROOT, ROOT + len(order)))
    if order[0] != ROOT or sorted(order) != every_number:
        return {}
    possible = _possible_parents(dict(zip(order, rows)), linked)
    if possible is None:
        return {}
    boxes = order[1:]
    lowest = _lowest_parents(boxes, possible)
    if lowest is None:
        return {}
    highest = _highest_parents(boxes, possible)
    children: dict[int, set[int]] = {}
    for box, parent, highest_parent in zip(boxes, lowest, highest):
        if parent != highest_parent:
            continue
        if parent not in children:
            # A box that has any child found the next number first.
            children[parent] = {parent + 1}
        children[parent].add(box)
    return children


def _possible_parents(row: Mapping[int, int], linked: Container[int]) -> dict[int, tuple[int, ...]] | None:
    """For each box, the linked boxes that the search may still have been in, in number order."""
    possible = {}
    stack: tuple[int, ...] = (ROOT,)
    for box in range(ROOT + 1, ROOT + len(row)):
        while row[stack[-1]] >= row[box]:
            stack = stack[:-1]
            if not stack:
                return None
        possible[box] = stack
        if box in linked:
            stack = (*stack, box)
    return possible


def _lowest_parents(boxes: Sequence[int], possible: Mapping[int, Sequence[int]]) -> list[int] | None:
    lowest = []
    parent = ROOT
    previous_box = ROOT
    for box in boxes:
        if box < previous_box:
            parent += 1
        choices = possible[box]
        position = bisect_left(choices, parent)
        if position == len(choices):
            return None
        parent = choices[position]
        lowest.append(parent)
        previous_box = box
    return lowest


def _highest_parents(boxes: Sequence[int], possible: Mapping[int, Sequence[int]]) -> list[int]:
    """It cannot fail where `_lowest_parents` found a solution."""
    highest = []
    past_the_last = ROOT + len(boxes) + 1
    parent = past_the_last
    next_box = past_the_last
    for box in reversed(boxes):
        if next_box < box:
            parent -= 1
        choices = possible[box]
        parent = choices[bisect_right(choices, parent) - 1]
        highest.append(parent)
        next_box = box
    highest.reverse()
    return highest

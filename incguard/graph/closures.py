"""How much every file pulls in, for all files at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_

from incguard.graph.components import Components
from incguard.graph.walks import reach

# Closures are bitsets over one block of files at a time, which keeps memory linear in the size of the tree.
_BLOCK = 8192
_WIDELY_INCLUDED = 12


def closure_sizes(
    edges: Sequence[Sequence[int]],
    backward: Sequence[Sequence[int]],
    components: Components,
    weights: Sequence[int] | None = None,
) -> list[int]:
    """For each file, the number (or total weight) of the files that it reaches, itself included."""
    order, leader, tangles = components
    position = [0] * len(edges)
    for index, file in enumerate(order):
        position[file] = index
    sizes = [0 if backward[file] else weights[file] if weights else 1 for file in range(len(edges))]
    columns = [member for file in order for member in tangles.get(file, (file,)) if backward[member]]
    # A block costs as much as there are files above it. So the widely included go together, and depth-first order
    # keeps the other blocks local.
    columns.sort(key=lambda file: len(backward[file]) < _WIDELY_INCLUDED)
    bits = [0] * len(edges)
    bits_of = bits.__getitem__
    for start in range(0, len(columns), _BLOCK):
        block = columns[start : start + _BLOCK]
        planes = _weight_planes([weights[file] for file in block]) if weights else []
        for index, file in enumerate(block):
            bits[file] = 1 << index
        above = reach(backward, block)
        for file in sorted({leader[file] for file in above}, key=position.__getitem__):
            if not weights and not backward[file]:
                sizes[file] += reduce(or_, map(bits_of, edges[file])).bit_count()
                continue
            members = tangles.get(file, (file,))
            closure = 0
            for member in members:
                closure = reduce(or_, map(bits_of, edges[member]), closure | bits[member])
            if weights:
                size = sum((closure & plane).bit_count() << shift for shift, plane in enumerate(planes))
            else:
                size = closure.bit_count()
            for member in members:
                sizes[member] += size
                if backward[member]:
                    bits[member] = closure
        for file in above:
            bits[file] = 0
    return sizes


def _weight_planes(weights: Sequence[int]) -> list[int]:
    """One mask per binary digit, so that a weighted sum is a few population counts."""
    return [
        int("".join(["1" if weight >> shift & 1 else "0" for weight in reversed(weights)]), 2)
        for shift in range(max(weights).bit_length())
    ]

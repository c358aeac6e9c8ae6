"""How much every file pulls in, for all files at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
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
    order, _, tangles = components
    position = {file: index for index, file in enumerate(order) if backward[file]}
    sizes = [0 if includers else weights[file] if weights else 1 for file, includers in enumerate(backward)]
    columns = [member for file in position for member in tangles.get(file, (file,))]
    included = set(columns)
    # A block costs as much as there are files above it. So the widely included go together, and depth-first order
    # keeps the other blocks local.
    columns.sort(key=lambda file: len(backward[file]) < _WIDELY_INCLUDED)
    bits = [0] * len(edges)
    bits_of = bits.__getitem__
    for start in range(0, len(columns), _BLOCK):
        block = columns[start : start + _BLOCK]
        size_of = _weigher([weights[file] for file in block]) if weights else int.bit_count
        for index, file in enumerate(block):
            bits[file] = 1 << index
        above = reach(backward, block)
        inner = above & included
        for file in sorted(position.keys() & inner, key=position.__getitem__):
            members = tangles.get(file, (file,))
            closure = 0
            for member in members:
                closure = reduce(or_, map(bits_of, edges[member]), closure | bits[member])
            size = size_of(closure)
            for member in members:
                sizes[member] += size
                bits[member] = closure
        for file in above - inner:
            sizes[file] += size_of(reduce(or_, map(bits_of, edges[file])))
        for file in inner:
            bits[file] = 0
    return sizes


def _weigher(weights: Sequence[int]) -> Callable[[int], int]:
    """With one mask per binary digit, a weighted sum is a few population counts."""
    planes = [
        int("".join(["1" if weight >> shift & 1 else "0" for weight in reversed(weights)]), 2)
        for shift in range(max(weights).bit_length())
    ]
    return lambda bits: sum((bits & plane).bit_count() << shift for shift, plane in enumerate(planes))


def bits_of(mask: int) -> Iterator[int]:
    """The positions of the bits that are set."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest

"""Sets of small numbers, held as the bits of an int."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence


def bits_of(mask: int) -> Iterator[int]:
    """The positions of the bits that are set."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def lowest_bit(mask: int) -> int:
    """Its position. The mask is not 0."""
    return (mask & -mask).bit_length() - 1


def mask_of(positions: Sequence[int]) -> int:
    if not positions:
        return 0
    # Each `|=` on an int would copy all of it.
    mask = bytearray(max(positions) // 8 + 1)
    for position in positions:
        mask[position // 8] |= 1 << (position % 8)
    return int.from_bytes(mask, "little")


class BitWeights:
    """A weight for each bit. With one mask for each binary digit of the weights, a sum is a few population counts."""

    def __init__(self, weights: Sequence[int]) -> None:
        self._digit_masks = []
        for digit in range(max(weights).bit_length()):
            digit_value = 1 << digit
            positions = [position for position, weight in enumerate(weights) if weight & digit_value]
            self._digit_masks.append(mask_of(positions))

    def total(self, mask: int) -> int:
        total = 0
        for digit, digit_mask in enumerate(self._digit_masks):
            total += (mask & digit_mask).bit_count() << digit
        return total


def fold_masks(masks: list[int], edges: Sequence[Sequence[int]], components: Iterable[Sequence[int]]) -> None:
    """Adds to each node's mask those of all that it leads to. Each component comes after those that it leads to."""
    for members in components:
        mask = 0
        for member in members:
            mask |= masks[member]
            for target in edges[member]:
                mask |= masks[target]
        for member in members:
            masks[member] = mask

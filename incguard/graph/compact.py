"""Large sets as bits.

Hundreds of a kernel's headers are each pulled in by 20,000 files. As ordinary sets, those would take gigabytes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import compress
from typing import Any, Generic, TypeVar

from incguard.graph.bitsets import bits_of, mask_of
from incguard.graph.components import find_components

Item = TypeVar("Item")
Other = TypeVar("Other")
_MAX_ORDINARY_SET = 64
_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


class Numbering(Generic[Item]):
    """Which item each bit stands for."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        self._mapped: dict[object, Numbering[Any]] = {}
        self._places_in: dict[Numbering[Item], list[int]] = {}

    @cached_property
    def positions(self) -> dict[Item, int]:
        return dict(zip(self.items, range(len(self.items))))

    def subset(self, mask: int) -> AbstractSet[Item]:
        if mask.bit_count() <= _MAX_ORDINARY_SET:
            return frozenset(self.items[position] for position in bits_of(mask))
        return CompactSet(self, mask)

    def mask_of(self, items: Iterable[Any]) -> int:
        """Of those that it has."""
        if isinstance(items, CompactSet):
            return items.mask_in(self)
        return mask_of([self.positions[item] for item in items if item in self.positions])

    def mapped(self, function: Callable[[Item], Other]) -> Numbering[Other]:
        if function not in self._mapped:
            self._mapped[function] = Numbering(list(map(function, self.items)))
        return self._mapped[function]

    def translate(self, mask: int, other: Numbering[Item]) -> int:
        """A mask of another numbering, in this one. It goes by way of digits, so that no loop runs in Python."""
        missing = len(other.items)
        if other not in self._places_in:
            self._places_in[other] = [other.positions.get(item, missing) for item in reversed(self.items)]
        digits = _digits(mask).ljust(missing + 1, b"0")
        return int(b"0" + bytes(map(digits.__getitem__, self._places_in[other])), 2)


class CompactSet(AbstractSet[Item]):
    def __init__(self, numbering: Numbering[Item], mask: int) -> None:
        self.numbering = numbering
        self.mask = mask
        self._masks = {numbering: mask}

    def mask_in(self, numbering: Numbering[Item]) -> int:
        if numbering not in self._masks:
            self._masks[numbering] = numbering.translate(self.mask, self.numbering)
        return self._masks[numbering]

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __iter__(self) -> Iterator[Item]:
        return compress(self.numbering.items, _digits(self.mask).translate(_DIGITS_TO_FLAGS))

    def __contains__(self, item: Any) -> bool:
        position = self.numbering.positions.get(item)
        return position is not None and bool(self.mask >> position & 1)

    def __and__(self, other: AbstractSet[Any]) -> AbstractSet[Item]:
        return self.numbering.subset(self.mask & self.numbering.mask_of(other))

    def __sub__(self, other: AbstractSet[Any]) -> AbstractSet[Item]:
        return self.numbering.subset(self.mask & ~self.numbering.mask_of(other))

    def __le__(self, other: AbstractSet[Any]) -> bool:
        return not self - other

    @classmethod
    def _from_iterable(cls, items: Iterable[Other]) -> frozenset[Other]:
        return frozenset(items)


def mapped(items: Iterable[Item], function: Callable[[Item], Other]) -> AbstractSet[Other]:
    """`function` gives no two items the same value."""
    if isinstance(items, CompactSet):
        return CompactSet(items.numbering.mapped(function), items.mask)
    return frozenset(map(function, items))


def union(one: AbstractSet[Item], other: AbstractSet[Item]) -> AbstractSet[Item]:
    if not other or other <= one:
        return one
    if not one or one <= other:
        return other
    both = frozenset(one).union(other)
    for each in (one, other):
        if isinstance(each, CompactSet) and each.numbering.positions.keys() >= both:
            return each.numbering.subset(each.numbering.mask_of(both))
    return both


def reaching_masks(includers: Sequence[Sequence[int]], goals: Sequence[int]) -> list[int]:
    """For each goal, itself and all the files that reach it. One pass serves all."""
    components = find_components(includers, goals)
    masks: dict[int, int] = {}
    for leader in components.order:
        members = components.members(leader)
        above = [includer for member in members for includer in includers[member]]
        # Most files have no includers, and a mask for each of those would take most of the memory.
        if not above:
            continue
        mask = mask_of([*members, *above])
        for includer in masks.keys() & above:
            mask |= masks[includer]
        masks.update(dict.fromkeys(members, mask))
    return [masks.get(goal) or 1 << goal for goal in goals]


def _digits(mask: int) -> bytes:
    """The lowest first."""
    return format(mask, "b").encode()[::-1]

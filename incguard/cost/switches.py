"""The macros on which the reading of a header depends, so that units which agree on them can share it.

Each macro has a few bits of a number, since a unit is compared with a header at every include.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

# A macro's seventh value and all later ones count as the same.
_WIDTH = 3
_FIELD = (1 << _WIDTH) - 1


class Switches(NamedTuple):
    """What a stretch of a unit does with the macros. The first test or definition of each settles its value."""

    tested: int = 0  # whole fields
    settled: int = 0  # those, and the fields of the macros that it defines
    values: int = 0

    def then(self, later: Switches) -> Switches:
        if not later.settled:
            return self
        values = self.values | (later.values & ~self.settled)
        return Switches(self.tested | later.tested, self.settled | later.settled, values)

    def seen_by(self, header: Switches) -> int:
        """The values that the header would test, if it came next."""
        return (self.values | (header.values & ~self.settled)) & header.tested


class SwitchFields:
    """A macro has a second field for `#ifndef A` before `#define A`, so that other files' tests see that default."""

    def __init__(self, names: Iterable[str]) -> None:
        self._shifts: dict[str, int] = {}
        self._bodies: dict[str, list[str]] = {}
        for name in names:
            self.add(name)

    def __contains__(self, name: str) -> bool:
        return name in self._shifts

    def add(self, name: str) -> None:
        self._shifts.setdefault(name, len(self._shifts) * 2 * _WIDTH)

    def testing(self, name: str, is_by_its_definer: bool) -> Switches:
        field = _FIELD << (self._shifts[name] + _WIDTH * is_by_its_definer)
        return Switches(tested=field, settled=field)

    def defining(self, name: str, body: str | None) -> Switches:
        if body is None:
            # An #undef mostly makes way for a #define.
            return Switches()
        bodies = self._bodies.setdefault(name, [])
        if body not in bodies and len(bodies) < _FIELD:
            bodies.append(body)
        value = bodies.index(body) + 1 if body in bodies else _FIELD
        in_both = (1 << _WIDTH | 1) << self._shifts[name]
        return Switches(settled=_FIELD * in_both, values=value * in_both)

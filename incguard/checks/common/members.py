"""Members: named sets of files that must not overlap, as `independent`, `layers` and `acyclic` use them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.common.contract import Doubt, DoubtLevel
from incguard.checks.common.coverage import first
from incguard.graph.view import View
from incguard.policy.selection import Selection


class Member(NamedTuple):
    selection: Selection
    files: AbstractSet[int]

    @property
    def label(self) -> str:
        return self.selection.label


def members_of(entries: Iterable[Selection]) -> list[Member]:
    """One member for each entry, or with captures one for each value. Equal values join."""
    members: dict[object, Member] = {}
    for index, entry in enumerate(entries):
        for part in entry.split():
            values = tuple(value for name, value in part.binding.items() if name not in entry.binding)
            known = members.get(values or index)
            members[values or index] = (
                known._replace(files=known.files | part.files) if known else Member(part, part.files)
            )
    return list(members.values())


def overlap(view: View, members: Sequence[Member]) -> Doubt | None:
    seen: set[int] = set()
    for member in members:
        if shared := seen & member.files:
            file = first(view, shared)
            other = next(other for other in members if file in other.files)
            message = (
                f"{view.paths[file]} is in both '{other.label}' and '{member.label}'. Take it out of one with '!'."
            )
            return Doubt("overlap", message, level=DoubtLevel.FATAL)
        seen |= member.files
    return None

"""Members: named sets of files that must not overlap, as `independent`, `layers` and `acyclic` use them."""

from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.common.contract import Doubt, DoubtLevel
from incguard.checks.common.wording import first_by_path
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
            key = values or index
            if known := members.get(key):
                members[key] = known._replace(files=known.files | part.files)
            else:
                members[key] = Member(part, part.files)
    return list(members.values())


def overlap_doubt(view: View, members: Sequence[Member]) -> Doubt | None:
    seen: set[int] = set()
    for member in members:
        if shared := seen & member.files:
            file = first_by_path(view, shared)
            earlier = next(other for other in members if file in other.files)
            problem = f"{view.paths[file]} is in both '{earlier.label}' and '{member.label}'."
            return Doubt("overlap", f"{problem} Take it out of one with '!'.", level=DoubtLevel.FATAL)
        seen |= member.files
    return None

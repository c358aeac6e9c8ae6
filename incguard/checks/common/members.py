"""Members: named sets of files that must not overlap, as `independent`, `components` and others use them."""

from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.common.contract import Doubt, DoubtLevel, Violation
from incguard.checks.common.name_only import name_only_doubts, only_by_folder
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
            values = tuple(captured_values(entry, part).values())
            key = values or index
            if known := members.get(key):
                members[key] = known._replace(files=known.files | part.files)
            else:
                members[key] = Member(part, part.files)
    return list(members.values())


def named_members(entries: Iterable[Selection]) -> dict[str, Member]:
    """As `members_of`, by name. Those of one name join."""
    members: dict[str, Member] = {}
    for entry in entries:
        for part in entry.split():
            name = name_of_member(entry, part)
            known = members.get(name, Member(part, frozenset()))
            members[name] = known._replace(files=known.files | part.files)
    return members


def name_of_member(entry: Selection, part: Selection) -> str:
    """Its captured values, its group's name, or else its first pattern. `part` is from `entry.split()`."""
    if values := captured_values(entry, part):
        return "/".join(values.values())
    return next((term.label for term in part.selector.terms if not term.negated), part.label)


def captured_values(entry: Selection, part: Selection) -> dict[str, str]:
    return {name: value for name, value in part.binding.items() if name not in entry.binding}


def files_in_no_member(
    view: View, expected: Selection, entries: Sequence[Selection], noun: str
) -> Iterator[Violation | Doubt]:
    """For the option `exhaustive`."""
    files = set(expected.files & view.files).difference(*(entry.files for entry in entries))
    unplaced: AbstractSet[int] = set()
    if any(map(only_by_folder, entries)):
        unplaced = files & view.graph.name_only
    for file in files - unplaced:
        yield Violation(file, f"this file is in no {noun}")
    for entry in entries:
        yield from name_only_doubts(view, unplaced, entry)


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

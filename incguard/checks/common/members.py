"""Members: named sets of files that must not overlap, as `independent`, `components` and others use them."""

from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple, TypeVar

from incguard.checks.common.contract import Violation
from incguard.graph.view import View
from incguard.policy.selection import Selection

Key = TypeVar("Key")


class Member(NamedTuple):
    selection: Selection
    files: AbstractSet[int]

    @property
    def label(self) -> str:
        return self.selection.label


def members_of(entries: Iterable[Selection]) -> list[Member]:
    """One member for each entry, or with captures one for each value. Equal values join."""
    return list(_joined((part.values or part.entry, part.selection) for part in _parts(entries)).values())


def named_members(entries: Iterable[Selection]) -> dict[str, Member]:
    """As `members_of`, by name. Those of one name join."""
    return _joined((part.name, part.selection) for part in _parts(entries))


class _Part(NamedTuple):
    entry: Selection
    selection: Selection
    values: tuple[str, ...]  # the captured ones

    @property
    def name(self) -> str:
        return "/".join(self.values) or name_of_member(self.entry, self.selection)


def _parts(entries: Iterable[Selection]) -> list[_Part]:
    """An entry whose first folder is a captured one has its values: ["src/cl/", "Cl*"] adds to "src/{name}/"."""
    parts = []
    for entry in entries:
        parts += [_Part(entry, part, tuple(captured_values(entry, part).values())) for part in entry.split()]
    if all(part.values for part in parts):
        return parts
    values = {part.selection.first_folder: part.values for part in parts if part.values and part.selection.first_folder}
    return [part._replace(values=part.values or values.get(part.selection.first_folder, ())) for part in parts]


def _joined(parts: Iterable[tuple[Key, Selection]]) -> dict[Key, Member]:
    members: dict[Key, Member] = {}
    for key, part in parts:
        if known := members.get(key):
            members[key] = known._replace(files=known.files | part.files)
        else:
            members[key] = Member(part, part.files)
    return members


def name_of_member(entry: Selection, part: Selection) -> str:
    """Its captured values, its group's name, or else its first pattern. `part` is from `entry.split()`."""
    if values := captured_values(entry, part):
        return "/".join(values.values())
    return next((term.label for term in part.selector.terms if not term.negated), part.label)


def captured_values(entry: Selection, part: Selection) -> dict[str, str]:
    return {name: value for name, value in part.binding.items() if name not in entry.binding}


def files_in_no_member(view: View, expected: Selection, entries: Sequence[Selection], noun: str) -> Iterator[Violation]:
    """For the option `exhaustive`."""
    for file in set(expected.files & view.files).difference(*(entry.files for entry in entries)):
        yield Violation(file, f"this file is in no {noun}")


def overlap_in(view: View, members: Sequence[Member]) -> str | None:
    seen: set[int] = set()
    for member in members:
        if shared := seen & member.files:
            file = min(shared, key=view.paths.__getitem__)
            earlier = next(other for other in members if file in other.files)
            return f"{view.paths[file]} is in both '{earlier.label}' and '{member.label}'. Take it out of one with '!'."
        seen |= member.files
    return None

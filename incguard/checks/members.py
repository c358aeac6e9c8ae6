"""Members: named sets of files that must not overlap, and the chains that leave one and enter another."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial, reduce
from operator import or_
from typing import NamedTuple, TypeVar

from incguard.checks.contract import Options, Sight, Violation, Way, at_include, following
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, lowest_bit
from incguard.graph.view import View
from incguard.policy.selection import Selection

# Members: named sets of files that must not overlap, as `independent`, `components` and others use them.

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


# Chains that leave one member and enter another, for `independent`, `layers` and `components`.

# Gives the message for a member that enters another by an "include" or an "import".
Describe = Callable[[int, int, str], str]


def crossings(
    view: View,
    members: Sequence[Member],
    banned: Sequence[int],
    describe: Describe,
    wrappers: AbstractSet[int],
    direct: bool,
) -> Iterator[Violation]:
    """Bit j of `banned[i]` is set if member i must not enter member j."""
    search = _Search(view.direct if direct else view, members, banned, wrappers, direct)
    for index in range(len(members)):
        if banned[index]:
            yield from search.violations(index, describe)


def sight_of_members(options: Options) -> Sight:
    return following(options["members"], options["direct"], goals=options["members"], through=options["through"])


def uses_of(view: View, members: Sequence[Member], wrappers: AbstractSet[int], direct: bool) -> list[int]:
    """For each member, a mask of those that it enters."""
    return _Search(view, members, (), wrappers, direct).uses()


class _Search:
    """A member is known by its index, and a set of members by a mask. A shared file is one of no member.

    One backward pass finds the members that each shared file leads into. A member then walks only the shared files
    that lead somewhere banned, which is usually none.
    """

    def __init__(
        self, view: View, members: Sequence[Member], banned: Sequence[int], wrappers: AbstractSet[int], direct: bool
    ) -> None:
        self._view = view
        self._members = members
        self._banned = banned
        self._wrappers = wrappers
        self._direct = direct
        self._via: dict[tuple[int, int], set[int]] = {}  # by the two members

    def violations(self, index: int, describe: Describe) -> Iterator[Violation]:
        view = self._view
        banned = self._banned[index]
        sources = self._sources(index)
        between, entered = self._explore(sources, banned)
        way = None if self._direct else Way(view, sources, self._shared, between)
        for include in view.includes_of(entered, [*sources, *between]) if entered else ():
            goal = lowest_bit(self._owners[include.target] & banned)
            violation = at_include(include, describe(index, goal, include.word))
            yield violation._replace(way=way, allowed_by_way_of=partial(self._allowed_via, index, goal))

    def uses(self) -> list[int]:
        masks = []
        for index in range(len(self._members)):
            included = walks.step(self._view.targets, self._sources(index))
            masks.append(reduce(or_, (self._enters.get(file, 0) for file in included), 0) & ~(1 << index))
        return masks

    @cached_property
    def _owners(self) -> dict[int, int]:
        """For each file of a member, a mask of that. One that may be in several has them all."""
        owners: dict[int, int] = {}
        for index, member in enumerate(self._members):
            files = member.files - self._wrappers
            in_several = {file: owners[file] | 1 << index for file in owners.keys() & files}
            owners.update(dict.fromkeys(files, 1 << index) | in_several)
        return owners

    @cached_property
    def _shared(self) -> AbstractSet[int]:
        if self._direct:
            return set()
        return self._view.files - self._owners.keys() - self._wrappers

    @cached_property
    def _enters(self) -> dict[int, int]:
        """For each file, the members that it is in or leads into."""
        masks = dict(self._owners)
        _spread(masks, self._owners, walks.reverse(self._view.targets, self._shared))
        return masks

    def _sources(self, index: int) -> AbstractSet[int]:
        return (self._members[index].files & self._view.files) - self._wrappers

    def _allowed_via(self, start: int, goal: int) -> set[int]:
        """The wrappers, and the files of the members by way of which `start` may get to `goal`."""
        if (start, goal) not in self._via:
            onward = walks.reach(self._may_use, [start], avoiding={goal})
            between = walks.reach(walks.reverse(self._may_use, onward), [goal]) - {start, goal}
            self._via[start, goal] = set(self._wrappers).union(*(self._members[index].files for index in between))
        return self._via[start, goal]

    @cached_property
    def _may_use(self) -> list[list[int]]:
        """For each member, the others that it may enter."""
        everyone = (1 << len(self._members)) - 1
        return [list(bits_of(everyone & ~banned & ~(1 << index))) for index, banned in enumerate(self._banned)]

    def _explore(self, sources: AbstractSet[int], goals: int) -> tuple[set[int], set[int]]:
        """The shared files by which `sources` get into one of the members `goals`, and the files that they come to."""
        enters = self._enters
        between: set[int] = set()
        entered: set[int] = set()
        frontier = sources
        while frontier:
            unseen = walks.step(self._view.targets, frontier) - between
            leading = {file for file in enters.keys() & unseen if enters[file] & goals}
            frontier = leading & self._shared
            between |= frontier
            entered |= leading - frontier
        return between, entered


def _spread(masks: dict[int, int], changed: Collection[int], includers: Sequence[Sequence[int]]) -> None:
    """Passes the masks of the `changed` files up to all that lead to them."""
    frontier = list(filter(includers.__getitem__, changed))
    while frontier:
        grown = set()
        for file in frontier:
            mask = masks[file]
            for includer in includers[file]:
                known = masks.get(includer, 0)
                if mask | known != known:
                    masks[includer] = mask | known
                    grown.add(includer)
        frontier = list(grown)

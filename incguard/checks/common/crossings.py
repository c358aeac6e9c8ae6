"""Chains that leave one member and enter another, for `independent`, `layers` and `components`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial, reduce
from operator import or_

from incguard.checks.common.contract import Options, Sight, Violation, Way, at_include, following
from incguard.checks.common.members import Member
from incguard.graph import walks
from incguard.graph.bitsets import bits_of, lowest_bit
from incguard.graph.view import View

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
        self._stones: dict[tuple[int, int], set[int]] = {}  # by the two members

    def violations(self, index: int, describe: Describe) -> Iterator[Violation]:
        view = self._view
        banned = self._banned[index]
        sources = self._sources(index)
        between, entered = self._explore(sources, banned)
        way = None if self._direct else Way(view, sources, self._shared, between)
        for include in view.includes_of(entered, [*sources, *between]) if entered else ():
            goal = lowest_bit(self._owners[include.target] & banned)
            violation = at_include(include, describe(index, goal, include.word))
            yield violation._replace(way=way, allowed_by_way_of=partial(self._stepping_stones, index, goal))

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

    def _stepping_stones(self, start: int, goal: int) -> set[int]:
        """The wrappers, and the files of the members by way of which `start` may get to `goal`."""
        if (start, goal) not in self._stones:
            onward = walks.reach(self._may_use, [start], avoiding={goal})
            between = walks.reach(walks.reverse(self._may_use, onward), [goal]) - {start, goal}
            self._stones[start, goal] = set(self._wrappers).union(*(self._members[index].files for index in between))
        return self._stones[start, goal]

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
            for holder in includers[file]:
                known = masks.get(holder, 0)
                if mask | known != known:
                    masks[holder] = mask | known
                    grown.add(holder)
        frontier = list(grown)

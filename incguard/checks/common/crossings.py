"""Chains that leave one member and enter another, for `independent`, `layers` and `components`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial

from incguard.checks.common.ambiguity import ambiguity_doubts
from incguard.checks.common.contract import Doubt, Violation
from incguard.checks.common.gaps import direct_or_reach, gap_doubts, spelling_doubts_for_externals
from incguard.checks.common.members import Member, overlap_doubt
from incguard.checks.common.name_only import Ban, holders_without_folder, source_doubts, target_doubts
from incguard.checks.common.tracing import direct_violations, traced_violations
from incguard.checks.common.unseen import unseen_doubts
from incguard.graph import walks
from incguard.graph.bitsets import bits_of
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.selection import Selection

# Gives the message for a member that enters another by an "include" or an "import".
Describe = Callable[[int, int, str], str]


def crossings(
    view: View,
    members: Sequence[Member],
    banned: Sequence[int],
    describe: Describe,
    wrappers: AbstractSet[int],
    direct: bool,
) -> Iterator[Violation | Doubt]:
    """Bit j of `banned[i]` is set if member i must not enter member j."""
    if doubt := overlap_doubt(view, members):
        yield doubt
        return
    if direct:
        view = view.direct
    search = _Search(view, members, banned, wrappers, direct)
    restricted = [index for index in range(len(members)) if banned[index]]
    for index in restricted:
        yield from search.violations(index, describe)
    for index in restricted:
        if doubts := search.ambiguity_doubts(index):
            yield from doubts
            break
    yield from search.input_doubts(restricted)


def possible_uses(view: View, members: Sequence[Member], wrappers: AbstractSet[int], direct: bool) -> list[int]:
    """For each member, a mask of those that it enters, or would if each ambiguous include meant all that it may."""
    return _Search(view, members, (), wrappers, direct).uses(with_ambiguous=True)


def certain_uses(view: View, members: Sequence[Member], wrappers: AbstractSet[int], direct: bool) -> list[int]:
    return _Search(view, members, (), wrappers, direct).uses(with_ambiguous=False)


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
        self._owner = self._owners_in(view.with_candidates)
        self._shared = self._shared_files(view)
        self._shared_includers = walks.reverse(view.targets, self._shared)
        # For each file, the members that it is in or leads into.
        self._enters = {file: 1 << index for file, index in self._owner.items()}
        _spread(self._enters, self._owner, self._shared_includers)
        # The same, if each ambiguous include meant all the files that it may mean.
        self._may_enter: dict[int, int] = {}
        if view.graph.completeness.candidates:
            self._spread_through_candidates()

    def violations(self, index: int, describe: Describe) -> Iterable[Violation | Doubt]:
        view = self._view
        banned = self._banned[index]
        sources = self._sources(index)
        region = self._region(sources, self._enters, banned)
        beyond = walks.step(view.targets, region) - region
        entered = {file for file in beyond if self._enters.get(file, 0) & banned}
        includes = view.includes_of(entered, region)
        messages = {each: describe(index, self._owner[each.target], each.word) for each in includes}
        if self._direct or not messages:
            return direct_violations(messages)
        # A shared file that leads back into the member is part of a route too.
        region = self._region(sources, self._enters, banned | 1 << index)
        stepping_stones = partial(self._stepping_stones, index)
        return traced_violations(view, messages, sources, region, self._wrappers, stepping_stones)

    def uses(self, with_ambiguous: bool) -> list[int]:
        masks = []
        for index in range(len(self._members)):
            included = walks.step(self._view.targets, self._sources(index))
            mask = _union(self._enters, included)
            if with_ambiguous:
                mask |= _union(self._may_enter, included)
            masks.append(mask & ~(1 << index))
        return masks

    def ambiguity_doubts(self, index: int) -> list[Doubt]:
        if not self._may_enter:
            return []
        banned = self._banned[index]
        holders = self._region(self._sources(index), self._may_enter, banned)
        beyond = walks.step(self._view.targets, holders) - holders
        if not _union(self._may_enter, beyond) & banned:
            return []

        def enters_banned(file: int) -> bool:
            return bool((self._enters.get(file, 0) | self._may_enter.get(file, 0)) & banned)

        return list(ambiguity_doubts(self._view, holders, enters_banned))

    def input_doubts(self, restricted: Sequence[int]) -> Iterator[Doubt]:
        view = self._view
        starts: set[int] = set().union(*(self._members[index].files for index in restricted))
        selections = [member.selection for member in self._members]
        yield from gap_doubts(view, starts, direct_or_reach(self._direct), is_ban=True)
        yield from unseen_doubts(view, list(dict.fromkeys(selections[index] for index in restricted)))
        yield from spelling_doubts_for_externals(view, selections)
        if view.graph.name_only:
            yield from self._name_only_doubts(restricted)

    def _name_only_doubts(self, restricted: Sequence[int]) -> Iterator[Doubt]:
        view = self._view
        placed = self._owner.keys() | self._wrappers
        holders = holders_without_folder(view) - placed
        bans = []
        for index in restricted:
            sources = self._sources(index)
            region = walks.reach(view.targets, sources, within=self._shared)
            goals = self._banned_selections(index)
            bans.append(Ban(region, goals, placed, self._members[index].selection))
            if not sources:
                yield from source_doubts(view, holders, self._members[index].selection)
        yield from target_doubts(view, bans)

    def _banned_selections(self, index: int) -> list[Selection]:
        """A capture may have other values too, whose files all lack a folder. Its own stands for those."""
        own = self._members[index].selection
        banned = [each.selection for other, each in enumerate(self._members) if self._banned[index] >> other & 1]
        if own.binding and self._banned[index] >> len(self._members):
            return banned or [own]
        return banned

    def _sources(self, index: int) -> AbstractSet[int]:
        return (self._members[index].files & self._view.files) - self._wrappers

    def _stepping_stones(self, start: int, include: Include) -> set[int]:
        """The files of the members by way of which `start` may get to the include's target."""
        goal = self._owner[include.target]
        if (start, goal) not in self._stones:
            onward = walks.reach(self._may_use, [start], avoiding={goal})
            between = walks.reach(walks.reverse(self._may_use, onward), [goal]) - {start, goal}
            self._stones[start, goal] = set().union(*(self._members[index].files for index in between))
        return self._stones[start, goal]

    @cached_property
    def _may_use(self) -> list[list[int]]:
        """For each member, the others that it may enter."""
        everyone = (1 << len(self._members)) - 1
        return [list(bits_of(everyone & ~banned & ~(1 << index))) for index, banned in enumerate(self._banned)]

    def _owners_in(self, view: View) -> dict[int, int]:
        present = view.files | view.graph.externals
        owners: dict[int, int] = {}
        for index, member in enumerate(self._members):
            owners.update(dict.fromkeys((member.files & present) - self._wrappers, index))
        return owners

    def _spread_through_candidates(self) -> None:
        """A candidate may have an ambiguous include of its own, so this goes on until nothing changes."""
        may_enter = self._may_enter
        view = self._view.with_candidates
        includers = self._shared_includers
        if view is not self._view:
            includers = walks.reverse(view.targets, self._shared_files(view))
            enters = dict(self._enters)
            _spread(enters, self._enters, includers)
            may_enter.update({file: enters[file] for file in view.files - self._view.files if file in enters})
        while True:
            grown = {}
            for external, files in self._view.graph.completeness.candidates.items():
                members = _union(self._enters, files) | _union(may_enter, files)
                if members != may_enter.get(external, 0):
                    grown[external] = members
            if not grown:
                return
            may_enter.update(grown)
            _spread(may_enter, grown, includers)

    def _shared_files(self, view: View) -> AbstractSet[int]:
        if self._direct:
            return set()
        return view.files - self._owner.keys() - self._wrappers

    def _region(self, sources: AbstractSet[int], masks: dict[int, int], goals: int) -> set[int]:
        """`sources`, and the shared files that they reach on the way to one of the members `goals`."""
        region = set(sources)
        frontier = sources
        while frontier and self._shared:
            unseen = (walks.step(self._view.targets, frontier) & self._shared) - region
            frontier = {file for file in unseen if masks.get(file, 0) & goals}
            region |= frontier
        return region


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


def _union(masks: dict[int, int], files: Iterable[int]) -> int:
    union = 0
    for file in files:
        union |= masks.get(file, 0)
    return union

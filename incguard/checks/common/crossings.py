"""Chains that leave one member and enter another, for `independent` and `layers`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import partial

from incguard.checks.common.contract import Doubt, Violation
from incguard.checks.common.coverage import RequiredEvidence, ambiguity_doubts, gap_doubts, spelling_doubts, unplaced
from incguard.checks.common.members import Member, overlap
from incguard.checks.common.tracing import traced
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.view import View


def crossings(
    view: View,
    members: Sequence[Member],
    banned: Sequence[int],
    describe: Callable[[int, int], str],
    wrappers: AbstractSet[int],
    direct: bool,
) -> Iterator[Violation | Doubt]:
    """Bit j of `banned[i]` is set if member i must not enter member j."""
    if clash := overlap(view, members):
        yield clash
        return
    view = view.direct if direct else view
    owner = {file: index for index, member in enumerate(members) for file in member.files - wrappers}
    shared = set() if direct else view.files - owner.keys() - wrappers
    # One backward pass finds the members that each shared file leads into. A member then walks only the shared files
    # that lead somewhere banned, which is usually none.
    enters = {file: 1 << index for file, index in owner.items()}
    _spread(view, enters, owner, shared)
    may_enter = {node: _union(enters, files) for node, files in view.graph.completeness.candidates.items()}
    _spread(view, may_enter, list(may_enter), shared)

    def between(start: int, include: Include) -> AbstractSet[int]:
        goal = 1 << owner[include.target]
        others = (other for other, mask in enumerate(banned) if not mask & goal and not banned[start] >> other & 1)
        return set().union(*(members[other].files for other in others if other != start))

    doubted = False
    for index, (member, mask) in enumerate(zip(members, banned)):
        if not mask:
            continue
        sources = (member.files & view.files) - wrappers
        region = _region(view, sources, shared, enters, mask)
        exits = {file for file in walks.step(view.targets, region) - region if enters.get(file, 0) & mask}
        messages = {include: describe(index, owner[include.target]) for include in view.includes_of(exits, region)}
        if messages and not direct:
            # A shared file that leads back into the member is part of a route too.
            region = _region(view, sources, shared, enters, mask | 1 << index)
        yield from traced(view, messages, sources, None if direct else region, wrappers, partial(between, index))
        if may_enter and not doubted:
            holders = _region(view, sources, shared, may_enter, mask)
            if _union(may_enter, walks.step(view.targets, holders) - holders) & mask:
                for doubt in ambiguity_doubts(view, holders, _entering(enters, mask)):
                    doubted = True
                    yield doubt
    yield from _doubts(view, members, banned, owner.keys() | wrappers, direct)


def _union(masks: dict[int, int], files: Iterable[int]) -> int:
    union = 0
    for file in files:
        union |= masks.get(file, 0)
    return union


def _entering(enters: dict[int, int], mask: int) -> Callable[[int], bool]:
    return lambda file: bool(enters.get(file, 0) & mask)


def _spread(view: View, masks: dict[int, int], seeds: Iterable[int], shared: AbstractSet[int]) -> None:
    """Gives each shared file the masks of all that it includes."""
    changed = set(seeds) if shared else set()
    while changed:
        holders = walks.step(view.includers, changed) & shared
        changed = set()
        for holder in holders:
            mask = _union(masks, view.targets[holder])
            if mask != masks.get(holder, 0):
                masks[holder] = mask
                changed.add(holder)


def _region(
    view: View, sources: AbstractSet[int], shared: AbstractSet[int], masks: dict[int, int], mask: int
) -> set[int]:
    """`sources`, and the shared files that they reach on the way to something in `mask`."""
    region, frontier = set(sources), sources
    while frontier and shared:
        frontier = {
            file for file in (walks.step(view.targets, frontier) & shared) - region if masks.get(file, 0) & mask
        }
        region |= frontier
    return region


def _doubts(
    view: View, members: Sequence[Member], banned: Sequence[int], placed: AbstractSet[int], direct: bool
) -> Iterator[Doubt]:
    starts: set[int] = set().union(*(member.files for member, mask in zip(members, banned) if mask))
    yield from gap_doubts(view, starts, RequiredEvidence.DIRECT if direct else RequiredEvidence.REACH)
    yield from spelling_doubts(view, any(member.selection.names_externals for member in members))
    if view.graph.name_only:
        met = walks.step(view.targets, starts) if direct else view.reach(starts)
        for member in members:
            yield from unplaced(view, (met & view.graph.name_only) - placed, member.selection, blocking=True)

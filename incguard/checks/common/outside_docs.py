"""Doubts about includes of headers that the docs do not cover."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import OUTSIDE_DOCS, Doubt
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.members import Member
from incguard.checks.common.optional import files_of
from incguard.errors import plural
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.names import as_written
from incguard.graph.view import View
from incguard.policy.selection import Selection


def outside_doubts(view: View, includes: Collection[Include], risk: str) -> Iterator[Doubt]:
    """One doubt, at the first of `includes`. `risk` completes "which may be ..."."""
    if not includes:
        return
    first = min(includes, key=lambda each: (view.paths[each.source], each.line or 0, each.spelling))
    header = as_written(first.spelling or "", first.form)
    message = f"{view.paths[first.source]} includes {header}, which is not in the docs and may be {risk}"
    if len(includes) > 1:
        message += f" ({plural(len(includes) - 1, 'more include')} like it)"
    remedy = (
        "Pass --source-root, or add its folder to INPUT in the Doxyfile. If it is a library's or the build's, "
        f"add \"<{first.spelling}>\" to 'generated' in the config."
    )
    yield Doubt(OUTSIDE_DOCS, f"{message}. {remedy}", first.source, first.line)


def without_count(message: str) -> str:
    """A doubt is the same one however many includes are like it."""
    return re.sub(r" \([\d,]+ more includes? like it\)", "", message)


def held_by(includes: Collection[Include], holders: AbstractSet[int]) -> list[Include]:
    return [include for include in includes if include.source in holders]


def unseen_members(entries: Sequence[Selection]) -> list[Member]:
    """For each entry with a free capture, one member that stands for the values that no documented file gives."""
    return [Member(entry, frozenset()) for entry in entries if entry.has_free_capture]


def _entering(guesses: Guesses, members: Sequence[Member], approved: AbstractSet[int]) -> list[set[Include]]:
    """For each member, the includes that may name a file of it, at a guessed path that is not `approved`."""
    open_entries = [member.selection for member in members if member.selection.has_free_capture]
    entering: list[set[Include]] = [set() for _ in members]
    taken = set(approved)
    for index, member in enumerate(members):
        if not member.files:
            continue
        # Equal values join, so the member src/net/ also holds include/net/, though the docs may show nothing there.
        with_same_values = [entry.bind(member.selection.binding) for entry in open_entries]
        joined = [selection for selection in with_same_values if not selection.has_free_capture]
        for selection in [member.selection, *joined]:
            entering[index] |= guesses.may_name(selection, approved)
            taken |= guesses.paths_in(selection)
    for index, member in enumerate(members):
        if not member.files:
            entering[index] = guesses.may_name(member.selection, taken)
    return entering


def crossing_doubts(
    view: View, members: Sequence[Member], banned: Sequence[int], through: Selection | None, direct: bool
) -> Iterator[Doubt]:
    """Bit j of `banned[i]` is set if member i must not enter member j."""
    if not view.graph.completeness.holders_of_outside_docs:
        return
    guesses = Guesses(view, [member.selection for member in members])
    entering = _entering(guesses, members, guesses.paths_in(through))
    wrappers = files_of(through)
    chain_ends = set(wrappers).union(*(member.files for member in members))
    for target, includes in enumerate(entering):
        if not includes:
            continue
        holders: set[int] = set()
        for member, mask in zip(members, banned):
            if mask & 1 << target:
                holders |= (member.files & view.files) - wrappers
        if not direct:
            holders = walks.reach(view.targets, holders, avoiding=chain_ends)
        yield from outside_doubts(view, held_by(includes, holders), f"in {members[target].label}")

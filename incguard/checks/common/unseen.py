"""Doubts about parts of the project that may hold includes, and that are not in the graph.

No include that was followed leads to one, so it matters only to a rule that would start from it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from incguard.checks.common.contract import Doubt
from incguard.errors import examples
from incguard.graph.model import Cause, Unseen
from incguard.graph.names import name_of, without_ending
from incguard.graph.view import View
from incguard.policy.selection import Selection

_ALL_CAUSES = (Cause.ENDING, Cause.ABSENT)
# A selection that takes one of these takes files of the folder.
_LIKELY_NAMES = ("_.h", "_.hpp", "_.c", "_.cc", "_.cpp")


def unseen_doubts(
    view: View, starts: Sequence[Selection] | None, causes: Collection[str] = _ALL_CAUSES, with_folders: bool = True
) -> Iterator[Doubt]:
    """`starts` select the files whose includes the rule judges. None stands for all."""
    unseen = [each for each in view.graph.completeness.unseen if each.gap.cause in causes]
    if not with_folders:
        unseen = [each for each in unseen if not each.path.endswith("/")]
    if unseen and starts is not None:
        unseen = _selected(unseen, starts)
    skipped = [each for each in unseen if each.gap.cause == Cause.ENDING]
    if skipped:
        yield _skipped_doubt(skipped)
    absent = [each for each in unseen if each.gap.cause == Cause.ABSENT]
    if absent:
        listed = examples([f"{each.path} ({each.gap.detail})" for each in absent])
        message = f"part of the project could not be read: {listed}. To leave it unchecked, add it to `exclude`."
        yield Doubt("unseen", message, path=absent[0].path.rstrip("/"))


def _selected(unseen: Sequence[Unseen], selections: Sequence[Selection]) -> list[Unseen]:
    owners = {}
    for each in unseen:
        if each.path.endswith("/"):
            owners.update({each.path + name: each for name in _LIKELY_NAMES})
        else:
            owners[each.path] = each
    paths = tuple(owners)
    selected = {owners[path].path for selection in selections for path in selection.among_paths(paths)}
    return [each for each in unseen if each.path in selected]


def _skipped_doubt(skipped: Sequence[Unseen]) -> Doubt:
    first = skipped[0]
    ending = first.path.removeprefix(without_ending(first.path)) or name_of(first.path)
    message = (
        f"the includes in {examples([each.path for each in skipped])} were not read, since their extension is not "
        f'known. If they are code, set `endings = ["{ending}"]`. If not, add them to `exclude`.'
    )
    return Doubt(Cause.ENDING, message, line=first.gap.line, path=first.path)

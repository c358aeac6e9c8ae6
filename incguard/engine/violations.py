"""A violation with the view that it was found in, and which violations are one finding."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from incguard.checks.common.contract import Identity, Violation
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.view import View


class ViolationInView(NamedTuple):
    view: View
    violation: Violation
    variant: str | None = None  # if the rule has `variants`
    severity: str | None = None  # if not the rule's
    raised_by: Include | None = None  # for a limit: the include that was added since the baseline

    @property
    def identity(self) -> Identity:
        return self.violation.identity


def distinct(violations: Iterable[ViolationInView]) -> list[list[ViolationInView]]:
    """One group for each finding."""
    groups: dict[Identity, list[ViolationInView]] = {}
    for found in violations:
        groups.setdefault(found.identity, []).append(found)
    _merge_nested_tangles(groups)
    return list(groups.values())


def chains_from(found: ViolationInView, file: int) -> Iterator[Sequence[Include]]:
    """One for each include in `file` that leads on to the include at fault, or that is in its cycle."""
    view, violation = found.view, found.violation
    route = violation.route
    if violation.include and file != violation.file and file in route:
        for first in view.includes(file):
            # A way that comes back through the file is that of another of its includes.
            onward = walks.reach(view.targets, [first.target], route, avoiding={file}) if first.target in route else ()
            if violation.file in onward:
                yield [first, *view.shortest_chain({first.target}, violation.file, set(onward)), violation.include]
    chain = violation.chain
    for position, include in enumerate(chain):
        if include.source == file and include != violation.include:
            yield [*chain[position:], *chain[:position]] if violation.tangle else chain[position:]


def files_by_view(violations: Iterable[ViolationInView]) -> dict[View, list[int]]:
    files: dict[View, list[int]] = {}
    for found in violations:
        files.setdefault(found.view, []).append(found.violation.file)
    return files


def _merge_nested_tangles(groups: dict[Identity, list[ViolationInView]]) -> None:
    """A tangle that is part of another context's larger one is that one."""
    tangles = [members for members, group in groups.items() if group[0].violation.tangle]
    views = {groups[members][0].view for members in tangles}
    if len(views) < 2:
        return
    larger_with_member: dict[object, list[Identity]] = {}
    for members in sorted(tangles, key=len, reverse=True):
        larger = larger_with_member.get(members[0], ())
        enclosing = [other for other in larger if set(members) < set(other)]
        if enclosing:
            groups[enclosing[0]] += groups.pop(members)
        else:
            for member in members:
                larger_with_member.setdefault(member, []).append(members)

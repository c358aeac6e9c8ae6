"""Applies a project's fixes to unsaved buffers, round after round, since one may make way for another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from incguard.engine.result import Edit, Fix
from incguard.errors import IncguardError
from incguard.fixes.source_text import SourceText
from incguard.session.request import CheckOptions
from incguard.session.session import Session

_MAX_ROUNDS = 10


class Change(NamedTuple):
    old: bytes
    new: bytes
    findings: int  # that it mends


class Changes(NamedTuple):
    by_path: dict[str, Change]  # by full path
    in_dispute: list[str]  # files that are left alone, since rules undo each other's fixes there
    exit_code: int  # of the check, before any fix
    failures: Sequence[str]


def find_changes(session: Session, options: CheckOptions) -> Changes:
    """It writes nothing, and leaves the session with no buffers."""
    result = first = session.check(options)
    if first.graph.shortcuts.means_the_same is None and not first.failures:
        raise IncguardError("--fix and --diff need the sources or a compile database, and no other kind of input.")
    changes: dict[str, Change] = {}
    states: dict[str, set[bytes]] = defaultdict(set)
    in_dispute = []
    for _ in range(_MAX_ROUNDS):
        fixes: dict[str, list[Fix]] = defaultdict(list)
        for finding in result.findings:
            if finding.fix and (path := session.project.tree.full_path(finding.path)) not in in_dispute:
                fixes[path].append(finding.fix)
        # What a check could not see may be what makes an edit unsafe.
        if not fixes or result.failures:
            break
        for path, of_file in fixes.items():
            change = _apply(of_file)
            earlier = changes.get(path, Change(change.old, change.old, 0))
            states[path].add(change.old)
            if change.new in states[path]:
                in_dispute.append(path)
                changes.pop(path, None)
                session.close_buffer(path)
            else:
                changes[path] = Change(earlier.old, change.new, earlier.findings + change.findings)
                session.set_buffer(path, change.new)
        result = session.check(options)
    for path in changes:
        session.close_buffer(path)
    return Changes(changes, in_dispute, first.exit_code, first.failures)


def _apply(fixes: Sequence[Fix]) -> Change:
    """Of two that touch one line, the second waits for the next round."""
    edits: list[Edit] = []
    taken: set[int] = set()
    count = 0
    for fix in fixes:
        lines = {edit.line for edit in fix.edits}
        if taken.isdisjoint(lines):
            taken |= lines
            edits += fix.edits
            count += 1
    return Change(fixes[0].content, SourceText(fixes[0].content).edited(edits), count)

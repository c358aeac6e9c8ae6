"""Applies a project's fixes round after round, since one may make way for another.

A round's fixes are each proven against the files as they then are. So it is safe to stop after any of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from incguard.engine.result import Finding, Result
from incguard.errors import IncguardError
from incguard.fixes.planning import fixed_content, fixes_by_path
from incguard.session.request import CheckOptions
from incguard.session.session import Session

_MAX_ROUNDS = 10

# Takes a full path, the file's content and its new content. After it, the session reads the new. Raises OSError.
Save = Callable[[str, bytes, bytes], None]


class Change(NamedTuple):
    old: bytes
    new: bytes


class Fixing(NamedTuple):
    """Files go by their full paths."""

    changes: dict[str, Change]
    in_dispute: list[str]  # left alone, since rules undo each other's fixes there
    unsaved: dict[str, OSError]
    before: Result
    fixed: int  # how many findings in the changed files are gone


def apply_fixes(session: Session, options: CheckOptions, save: Save) -> Fixing:
    result = before = session.check(options)
    if before.graph.linking is None and not before.failures:
        raise IncguardError("--fix and --diff need the sources or a compile database, and no other kind of input.")
    full_path = session.project.tree.full_path
    states: dict[str, list[bytes]] = {}  # each edited file's contents so far
    in_dispute: list[str] = []
    unsaved: dict[str, OSError] = {}
    for _ in range(_MAX_ROUNDS):
        fixes = {full_path(path): of_file for path, of_file in fixes_by_path(result.findings).items()}
        for path in (*in_dispute, *unsaved):
            fixes.pop(path, None)
        if not fixes:
            break
        for path, of_file in sorted(fixes.items()):
            old = of_file[0].content
            new = fixed_content(of_file)
            if path not in states or states[path][-1] != old:
                # If someone else has edited it since, that must never be undone.
                states[path] = [old]
            earlier = states[path]
            if new in earlier:
                in_dispute.append(path)
                new = earlier[0]
            try:
                save(path, old, new)
                earlier.append(new)
            except OSError as error:
                unsaved[path] = error
        result = session.check(options)

    changes = {path: Change(each[0], each[-1]) for path, each in sorted(states.items()) if each[0] != each[-1]}
    gone = _counted(before.findings) - _counted(result.findings)
    fixed = sum(count for (path, *_), count in gone.items() if full_path(path) in changes)
    return Fixing(changes, in_dispute, unsaved, before, fixed)


def _counted(findings: Iterable[Finding]) -> Counter[tuple[str, str, str | None]]:
    """Not by line or message, which a fix of another finding may change."""
    return Counter((finding.path, finding.rule, finding.target) for finding in findings if finding.repair)

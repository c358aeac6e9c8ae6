"""--fix and --diff, of incguard check"""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator

from incguard.cli.console import emit_bytes, print_note, report_failures
from incguard.errors import plural
from incguard.fs.files import cause_of, replace_content
from incguard.fs.paths import relative_path
from incguard.session.fixing import Change, Fixing, apply_fixes
from incguard.session.request import CheckOptions
from incguard.session.session import Session

_SHOWN_REASONS = 10


def write_fixes(session: Session, options: CheckOptions) -> list[str]:
    """Returns why some files could not be written."""

    def save(path: str, old: bytes, new: bytes) -> None:
        session.refresh()
        replace_content(path, old, new)

    fixing = apply_fixes(session, options, save)
    _print_obstacles(fixing)
    if fixing.changes:
        print_note(f"Fixed {_counted(fixing)}.")
    return [f"{relative_path(path)}: not fixed: {cause_of(error)}" for path, error in fixing.unsaved.items()]


def show_diff(session: Session, options: CheckOptions, output: str | None) -> int:
    fixing = apply_fixes(session, options, lambda path, _old, new: session.set_buffer(path, new))
    _print_obstacles(fixing)
    # As in the text report, paths are from the root, or from the working folder if the root is below it.
    project = session.project
    base = project.root if project.snapshot.relative(project.root, os.getcwd()) is None else os.getcwd()
    lines: list[bytes] = []
    for path, change in fixing.changes.items():
        lines += _patch_lines(relative_path(path, base), change)
    emit_bytes(b"".join(lines), output)
    if fixing.before.failures:
        return report_failures(fixing.before.failures)

    left = [finding for finding in fixing.before.findings if finding.not_fixed]
    for finding in left[:_SHOWN_REASONS]:
        path = relative_path(project.full_path(finding.path), base)
        print_note(f"{path}:{finding.line}: not fixed: {finding.not_fixed}.")
    if len(left) > _SHOWN_REASONS:
        print_note(f"... and {len(left) - _SHOWN_REASONS:,} more. `check --format json` has every reason.")
    print_note(f"--fix would fix {_counted(fixing)}.")
    return 1 if lines else fixing.before.exit_code


def _print_obstacles(fixing: Fixing) -> None:
    for path in fixing.in_dispute:
        print_note(f"{relative_path(path)}: not fixed, since two rules want it written in different ways.")
    if fixing.before.failures:
        print_note("Nothing is fixed while the check is incomplete.")


def _counted(fixing: Fixing) -> str:
    return f"{plural(fixing.fixed, 'finding')} in {plural(len(fixing.changes), 'file')}"


def _patch_lines(path: str, change: Change) -> Iterator[bytes]:
    """In the file's own bytes, as `git apply` and `patch -p1` need them."""
    name = os.fsencode(path)
    if b" " in name:
        name += b"\t"
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", content) for content in (change.old, change.new))
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name):
        yield line
        if not line.endswith(b"\n"):
            yield b"\n\\ No newline at end of file\n"

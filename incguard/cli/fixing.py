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
from incguard.session.fixing import Change, Changes, find_changes
from incguard.session.request import CheckOptions
from incguard.session.session import Session


def write_fixes(session: Session, options: CheckOptions) -> list[str]:
    """Returns why some files could not be written."""
    changes = _find(session, options)
    written = []
    failures = []
    for path, change in sorted(changes.by_path.items()):
        try:
            replace_content(path, change.old, change.new)
        except OSError as error:
            failures.append(f"{relative_path(path)}: not fixed: {cause_of(error)}")
        else:
            written.append(change)
    if written:
        print_note(f"Fixed {_counted(written)}.")
    session.refresh()
    return failures


def show_diff(session: Session, options: CheckOptions, output: str | None) -> int:
    changes = _find(session, options)
    # As in the text report, paths are from the root, or from the working folder if the root is below it.
    project = session.project
    base = project.root if project.snapshot.relative(project.root, os.getcwd()) is None else os.getcwd()
    lines: list[bytes] = []
    for path, change in sorted(changes.by_path.items()):
        lines += _patch_lines(relative_path(path, base), change)
    emit_bytes(b"".join(lines), output)
    if changes.failures:
        return report_failures(changes.failures)
    print_note(f"--fix would fix {_counted(list(changes.by_path.values()))}.")
    return 1 if lines else changes.exit_code


def _find(session: Session, options: CheckOptions) -> Changes:
    changes = find_changes(session, options)
    for path in changes.in_dispute:
        print_note(f"{relative_path(path)}: not fixed, since two rules want it written in different ways.")
    if changes.failures:
        print_note("Nothing is fixed while the check is incomplete.")
    return changes


def _counted(changes: list[Change]) -> str:
    return f"{plural(sum(change.findings for change in changes), 'finding')} in {plural(len(changes), 'file')}"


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

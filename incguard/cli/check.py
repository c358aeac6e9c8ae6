"""incguard check"""

from __future__ import annotations

import argparse
import difflib
import os
import re
from collections.abc import Iterator

from incguard.cli.arguments import add_inputs, add_output_options, add_project_options, session_of
from incguard.cli.console import emit, emit_bytes, print_note, report_failures, shows_unicode, wants_color
from incguard.cli.report_context import report_context_for
from incguard.engine.result import Result
from incguard.errors import plural
from incguard.fs.files import bytes_in_step_summary, cause_of, replace_content
from incguard.fs.paths import expand_to_one, relative_path
from incguard.reports import CHECK_FORMATS, render
from incguard.reports.wording import summary
from incguard.session.fixing import Change, Fixing, apply_fixes
from incguard.session.project import Project
from incguard.session.request import CheckOptions
from incguard.session.session import Session
from incguard.session.staged import check_with_siblings

EXAMPLES = {
    "incguard check": "check this project, with the nearest config",
    "incguard check --since HEAD": "report only what your uncommitted changes add",
    "incguard check --config strict": "check it by a pack's rules, in place of its config",
    "incguard check --fix": "mend the findings that have one right answer",
    "incguard check --format html --output report.html": "write a page to browse",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--rule", metavar="ID", action="append", default=[], help="apply only this rule")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--quiet", action="store_true", help="leave out the notes")
    parser.add_argument("--no-baseline", action="store_true", help="report baselined findings too")
    parser.add_argument(
        "--since",
        type=expand_to_one,
        metavar="REV|INPUT",
        help="report only what is new since a git revision, or another input",
    )
    parser.add_argument(
        "--report",
        metavar="FORMAT=FILE",
        type=_format_and_path,
        action="append",
        default=[],
        help="also write this format to a file",
    )
    parser.add_argument(
        "--with-siblings",
        action="store_true",
        help="read the whole release of each Doxygen file, and report on those files",
    )
    fixing = parser.add_mutually_exclusive_group()
    fixing.add_argument("--fix", action="store_true", help="make the safe edits, and report what is left")
    fixing.add_argument("--diff", action="store_true", help="print those edits as a patch, and write nothing")
    add_project_options(parser, has_baseline=True)
    add_output_options(parser, list(CHECK_FORMATS), has_color=True)


def run(options: argparse.Namespace) -> int:
    session = session_of(options)
    check_options = CheckOptions(
        rule_ids=options.rule,
        strict=options.strict,
        baseline=options.baseline,
        use_baseline=not options.no_baseline,
        since=options.since,
    )
    unwritten = []
    if options.fix or options.diff:
        if options.diff:
            return show_diff(session, check_options, options.output)
        unwritten = write_fixes(session, check_options)

    if options.with_siblings:
        result = check_with_siblings(session.project, check_options)
    else:
        result = session.check(check_options)
    if result is None:
        if not options.quiet:
            print_note("None of these files is an include graph or a file's page.")
        return 0

    # All are made before any is written, since a report may quote a file that turns out to be an output.
    destinations = [(options.format, options.output), *options.report]
    texts = [_render(name, path, session.project, result, options) for name, path in destinations]
    for (_, path), text in zip(destinations, texts):
        emit(text, path)
    if options.output not in (None, "-"):
        print_note(summary(result))
    return report_failures([*unwritten, *result.failures]) or result.exit_code


def _format_and_path(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if name not in CHECK_FORMATS or not path:
        raise argparse.ArgumentTypeError(f"'{text}' is not FORMAT=FILE, with one of {', '.join(CHECK_FORMATS)}")
    return name, path


def _render(name: str, path: str | None, project: Project, result: Result, options: argparse.Namespace) -> str:
    color = path == options.output and wants_color(options.color, path)
    context = report_context_for(project, result.graph, color, shows_unicode(path), findings=result.findings)
    context = context._replace(bytes_before=bytes_in_step_summary(path or "-"), is_after_fixing=options.fix)
    return render(name, _without_notes(result) if options.quiet else result, context)


def _without_notes(result: Result) -> Result:
    return result._replace(notices=[], releases=[release._replace(notices=[]) for release in result.releases])


# --fix and --diff, of incguard check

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

"""incguard check"""

import argparse
from functools import partial
from typing import Any, NamedTuple

from incguard.cli.arguments import add_inputs, add_shared_options, session_of
from incguard.cli.console import emit, print_note, report_failures, shows_unicode, wants_color
from incguard.cli.report_context import report_context_for
from incguard.engine.result import Result
from incguard.fs.files import bytes_in_step_summary
from incguard.fs.shell import expand_to_one
from incguard.reports import CHECK_FORMATS, render
from incguard.reports.summary import summary
from incguard.session.project import Project
from incguard.session.request import CheckOptions

EXAMPLES = {
    "incguard check": "check this project, with the nearest config",
    "incguard check --since HEAD": "report only what your uncommitted changes add",
    "incguard check --config strict": "check it by a pack's rules, in place of its config",
    "incguard check --fix": "mend the findings that have one right answer",
    "incguard check --format html --output report.html": "write a page to browse",
}


class _Destination(NamedTuple):
    format: str
    path: str | None
    color: bool
    unicode: bool
    bytes_before: int
    is_after_fixing: bool
    has_notes: bool


class _Output(NamedTuple):
    texts: list[str]  # for each destination
    summary: str
    failures: list[str]
    exit_code: int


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
    add_shared_options(parser, list(CHECK_FORMATS))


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
        from incguard.cli.fixing import show_diff, write_fixes  # most runs do neither

        if options.diff:
            return show_diff(session, check_options, options.output)
        unwritten = write_fixes(session, check_options)

    destinations = _destinations(options)
    present = partial(_present, destinations)

    if options.with_siblings:
        from incguard.session.staged import check_with_siblings  # it brings in the Doxygen reader

        result = check_with_siblings(session.project, check_options)
        if result is None:
            if not options.quiet:
                print_note("None of these files is an include graph or a file's page.")
            return 0
        output = _Output(*present(session.project, result))
    else:
        output = _Output(*session.report(check_options, repr(destinations), present))

    for destination, text in zip(destinations, output.texts):
        emit(text, destination.path)
    if options.output not in (None, "-"):
        print_note(output.summary)
    return report_failures([*unwritten, *output.failures]) or output.exit_code


def _format_and_path(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if name not in CHECK_FORMATS or not path:
        raise argparse.ArgumentTypeError(f"'{text}' is not FORMAT=FILE, with one of {', '.join(CHECK_FORMATS)}")
    return name, path


def _destinations(options: argparse.Namespace) -> list[_Destination]:
    destinations = []
    for name, path in [(options.format, options.output), *options.report]:
        color = path == options.output and wants_color(options.color, path)
        bytes_before = bytes_in_step_summary(path or "-")
        unicode = shows_unicode(path)
        destinations.append(_Destination(name, path, color, unicode, bytes_before, options.fix, not options.quiet))
    return destinations


def _present(destinations: list[_Destination], project: Project, result: Result) -> tuple[Any, ...]:
    """An _Output, as a plain tuple so that it can be cached."""
    texts = []
    for destination in destinations:
        context = report_context_for(project, result.graph, destination.color, destination.unicode)
        context = context._replace(bytes_before=destination.bytes_before, is_after_fixing=destination.is_after_fixing)
        shown = result if destination.has_notes else _without_notes(result)
        texts.append(render(destination.format, shown, context))
    return tuple(_Output(texts, summary(result), list(result.failures), result.exit_code))


def _without_notes(result: Result) -> Result:
    return result._replace(notices=[], releases=[release._replace(notices=[]) for release in result.releases])

"""incguard check"""

import argparse

from incguard.cli.arguments import add_inputs, add_shared_options, session_of
from incguard.cli.console import emit, print_note, report_failures, shows_unicode, wants_color
from incguard.cli.fixing import show_diff, write_fixes
from incguard.cli.report_context import report_context_for
from incguard.engine.result import Result
from incguard.fs.files import bytes_in_step_summary
from incguard.fs.shell import expand_to_one
from incguard.reports import CHECK_FORMATS, render
from incguard.reports.summary import summary
from incguard.session.project import Project
from incguard.session.request import CheckOptions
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
    context = report_context_for(project, result.graph, color, shows_unicode(path))
    context = context._replace(bytes_before=bytes_in_step_summary(path or "-"), is_after_fixing=options.fix)
    return render(name, _without_notes(result) if options.quiet else result, context)


def _without_notes(result: Result) -> Result:
    return result._replace(notices=[], releases=[release._replace(notices=[]) for release in result.releases])

"""incguard check"""

from __future__ import annotations

import argparse

from incguard.cli.arguments import add_inputs, add_shared_options, project_of
from incguard.cli.console import emit, print_note, report_failures
from incguard.cli.report_context import report_context_for
from incguard.engine.result import Result
from incguard.reports import CHECK_FORMATS, render
from incguard.reports.summary import summary
from incguard.session.checking import CheckOptions, check_project
from incguard.session.project import Project


def _extra_report(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if name not in CHECK_FORMATS or not path:
        raise argparse.ArgumentTypeError(f"'{text}' is not FORMAT=FILE, with one of {', '.join(CHECK_FORMATS)}")
    return name, path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add = parser.add_argument
    add("--rule", metavar="ID", action="append", default=[], help="apply only this rule")
    add("--strict", action="store_true", help="fail on warnings too")
    add("--no-baseline", action="store_true", help="report baselined findings too")
    add("--since", metavar="REV|INPUT", help="report only what is new since a git revision, or another input")
    add(
        "--report",
        metavar="FORMAT=FILE",
        type=_extra_report,
        action="append",
        default=[],
        help="also write this format to a file",
    )
    add(
        "--with-siblings",
        action="store_true",
        help="read the whole release of each Doxygen file, and report on those files",
    )
    add_shared_options(parser, list(CHECK_FORMATS))


def run(options: argparse.Namespace) -> int:
    project = project_of(options)
    how = CheckOptions(options.rule, options.strict, options.baseline, not options.no_baseline, options.since)
    if options.with_siblings:
        from incguard.session.staged import check_with_siblings

        if result := check_with_siblings(project, how):
            return _report(project, result, options)
        print_note("None of these files is an include graph or a file's page.")
        return 0
    return _report(project, check_project(project, project.read_releases(), how), options)


def _report(project: Project, result: Result, options: argparse.Namespace) -> int:
    for name, path in [(options.format, options.output), *options.report]:
        color = options.color if path == options.output else "never"
        emit(render(name, result, report_context_for(project, result.graph, color, path)), path)
    if options.output not in (None, "-"):
        print_note(summary(result))
    return report_failures(result.failures) or result.exit_code

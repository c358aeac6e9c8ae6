"""incguard check"""

from __future__ import annotations

import argparse

from incguard.checking import CheckOptions, check_graph
from incguard.cli.arguments import add_inputs, add_shared_options, project_of
from incguard.cli.console import emit, print_note, report_failures
from incguard.cli.scenery import scene_for
from incguard.reports import CHECK_FORMATS, render
from incguard.reports.wording import summary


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
    add("--since", metavar="REV", help="report only what is new since a git revision")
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
        help="read all the Doxygen files beside the inputs, and report on the inputs",
    )
    add_shared_options(parser, list(CHECK_FORMATS))


def run(options: argparse.Namespace) -> int:
    project = project_of(options)
    how = CheckOptions(options.rule, options.strict, options.baseline, not options.no_baseline, options.since)
    if options.with_siblings:
        from incguard.staged import check_with_siblings

        result = check_with_siblings(project, how)
        if result is None:
            print_note("None of these files is an include graph or a file's page.")
            return 0
    else:
        result = check_graph(project, project.read(), how)
    for name, path in [(options.format, options.output), *options.report]:
        emit(
            render(
                name,
                result,
                scene_for(project, result.graph, options.color if path == options.output else "never", path),
            ),
            path,
        )
    if options.output not in (None, "-"):
        print_note(summary(result))
    return report_failures(result.failures) or result.exit_code

"""incguard stats"""

from __future__ import annotations

import argparse

from incguard.cli.arguments import (
    add_compiler,
    add_inputs,
    add_output_options,
    add_project_options,
    newest_graph,
    positive,
    session_of,
)
from incguard.cli.console import emit, report_failures, shows_unicode, wants_color
from incguard.cli.report_context import costs_of, report_context_for
from incguard.errors import IncguardError, examples
from incguard.explain.ranking import Ranking
from incguard.explain.stats import gather_stats
from incguard.explain.why import select_named
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.names.use import FOR_STATS
from incguard.policy.selection import Matcher
from incguard.reports import render
from incguard.reports.context import text_without_commands
from incguard.reports.stats import render_focus, render_json, render_text
from incguard.session.project import Project
from incguard.session.request import CheckOptions
from incguard.session.session import Session
from incguard.session.uses import Uses

EXAMPLES = {
    "incguard stats --top 5": "show the five worst of each kind",
    "incguard stats --focus tensor.hpp": "show what one header costs, and who brings it in",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--top", type=positive, default=10, metavar="N", help="the length of each list (default: 10)")
    parser.add_argument("--focus", metavar="FILE", help="show what this one file costs")
    add_compiler(parser)
    add_project_options(parser)
    add_output_options(parser, ["text", "json", "html"], has_color=True)


def run(options: argparse.Namespace) -> int:
    session = session_of(options)
    if options.format == "html":
        return _write_page(session, options)
    project = session.project
    graph = newest_graph(project)
    view = merged_view(graph, graph.own_variant(options.variant))
    focused = None if options.focus is None else _file_named(options.focus, project, graph)
    uses = Uses(project, graph, FOR_STATS, is_brief=options.format == "text")
    ranking = Ranking(view, costs_of(project, options.compiler, graph), uses)
    focus = None if focused is None else ranking.focus(focused, options.top)

    if options.format == "json":
        text = render_json(gather_stats(ranking, options.top), focus)
    else:
        color = wants_color(options.color, options.output)
        context = report_context_for(project, graph, color, shows_unicode(options.output))
        if focus:
            text = render_focus(focus, ranking.weighed_in, ranking.bytes, context)
        else:
            text = render_text(gather_stats(ranking, options.top), context)
        text = text_without_commands(text)
    emit(text, options.output)
    return report_failures(graph.completeness.failures)


def _file_named(text: str, project: Project, graph: IncludeGraph) -> int:
    files = select_named(text, Matcher(graph), project.config).files
    if len(files) > 1:
        paths = examples(sorted(graph.paths[file] for file in files))
        raise IncguardError(f"--focus takes one file, and '{text}' matches {paths}.")
    [file] = files
    return file


def _write_page(session: Session, options: argparse.Namespace) -> int:
    """That of `check`, which may not ask a compiler, and so has only the project's bytes."""
    if options.focus is not None:
        raise IncguardError("the page has every file, so --focus does not go with --format html")
    result = session.check(CheckOptions())
    context = report_context_for(session.project, result.graph, False, True, options.compiler)
    emit(render("html", result, context), options.output)
    return report_failures(result.failures)

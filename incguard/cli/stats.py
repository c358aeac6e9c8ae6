"""incguard stats"""

from __future__ import annotations

import argparse

from incguard.cli.arguments import add_inputs, add_shared_options, newest_graph, positive, session_of
from incguard.cli.console import emit, report_failures, shows_unicode, wants_color
from incguard.cli.report_context import report_context_for
from incguard.explain.stats import gather_stats
from incguard.graph.view import merged_view
from incguard.reports.context import text_without_commands
from incguard.reports.stats import render_json, render_text

EXAMPLES = {
    "incguard stats --top 5": "show the five worst of each kind",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--top", type=positive, default=10, metavar="N", help="the length of each list (default: 10)")
    add_shared_options(parser, ["text", "json"], idle=["--baseline"])


def run(options: argparse.Namespace) -> int:
    project = session_of(options).project
    graph = newest_graph(project)
    view = merged_view(graph, graph.own_variant(options.variant))
    stats = gather_stats(view, options.top)
    if options.format == "json":
        text = render_json(stats)
    else:
        color = wants_color(options.color, options.output)
        context = report_context_for(project, graph, color, shows_unicode(options.output))
        text = text_without_commands(render_text(stats, context))
    emit(text, options.output)
    return report_failures(graph.completeness.failures)

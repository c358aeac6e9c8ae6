"""incguard why"""

from __future__ import annotations

import argparse

from incguard.cli.arguments import add_inputs, add_output_options, add_project_options, newest_graph, session_of
from incguard.cli.console import emit, report_failures, shows_unicode, wants_color
from incguard.cli.report_context import report_context_for
from incguard.explain.why import explain_why, select_named
from incguard.names.use import FOR_WHY
from incguard.policy.selection import Matcher
from incguard.reports.context import text_without_commands
from incguard.reports.why import render_json, render_text
from incguard.session.uses import Uses

EXAMPLES = {
    "incguard why src/gpu/ src/cpu/": "show how one folder comes to include another",
    "incguard why gpu_scale.cpp cpu_sum.hpp": "the same for two files, by name",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", metavar="FROM", help="a pattern, a group, or a file's name")
    parser.add_argument("goal", metavar="TO", help="the same, for what is pulled in")
    add_inputs(parser)
    add_project_options(parser)
    add_output_options(parser, ["text", "json"], has_color=True)


def run(options: argparse.Namespace) -> int:
    project = session_of(options).project
    graph = newest_graph(project)
    matcher = Matcher(graph)
    origin = select_named(options.origin, matcher, project.config)
    goal = select_named(options.goal, matcher, project.config)
    why = explain_why(graph, origin, goal, graph.own_variant(options.variant))
    cut = [(graph.paths[each.source], graph.paths[each.target]) for each in why.cut or ()]
    uses = Uses(project, graph, FOR_WHY, is_brief=options.format == "text", cut=cut)

    if options.format == "json":
        text = render_json(why, graph, uses.of)
    else:
        color = wants_color(options.color, options.output)
        context = report_context_for(project, graph, color, shows_unicode(options.output))
        text = text_without_commands(render_text(why, graph, context._replace(use_of=uses.of)))
    emit(text, options.output)

    if graph.completeness.failures:
        return report_failures(graph.completeness.failures)
    if not why.chains:
        return 1
    return 0

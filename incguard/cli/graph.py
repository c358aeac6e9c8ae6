"""incguard graph"""

from __future__ import annotations

import argparse

from incguard.cli.arguments import add_inputs, add_shared_options, positive, project_of
from incguard.cli.console import emit, report_failures
from incguard.cli.report_context import group_files
from incguard.engine.check_run import CheckRun
from incguard.errors import IncguardError
from incguard.explain.diagram import Diagram, around, by_folder, by_group, draw
from incguard.explain.naming import select_named
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.policy.selection import Matcher
from incguard.reports.diagrams import render_dot, render_mermaid
from incguard.reports.graph_json import render_graph
from incguard.reports.wording import edges_at_fault
from incguard.session.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add = parser.add_argument
    add("--focus", metavar="PATTERN", help="draw only these files, what they pull in and what pulls them in")
    add("--depth", type=positive, metavar="N", help="go at most N includes from the focus, or from the topmost files")
    add("--collapse", choices=("folders", "groups"), help="draw one box for each folder or group")
    add("--folder-depth", type=positive, metavar="N", help="collapse to folders at most N levels down")
    add("--externals", action="store_true", help="draw headers from outside the project too")
    add_shared_options(parser, ["json", "dot", "mermaid"])


def run(options: argparse.Namespace) -> int:
    if options.format == "json" and (options.focus or options.depth or options.collapse or options.folder_depth):
        raise IncguardError(
            "--focus, --depth and --collapse need --format dot or mermaid. JSON is always the whole graph."
        )
    project = project_of(options)
    graph = project.read_graph()
    if options.format == "json":
        text = render_graph(graph)
    else:
        text = (render_dot if options.format == "dot" else render_mermaid)(_diagram(project, graph, options))
    emit(text, options.output)
    return report_failures(graph.completeness.failures)


def _diagram(project: Project, graph: IncludeGraph, options: argparse.Namespace) -> Diagram:
    view = merged_view(graph, graph.own_variant(options.variant))
    focus = select_named(options.focus, Matcher(graph), project.config).files if options.focus else frozenset()
    files = set(range(len(graph.paths)))
    if focus or options.depth:
        files = around(view, focus or {file for file in view.files if not view.includers[file]}, options.depth)
    violating = {
        edge for finding in CheckRun(graph, project.scope()).result().findings for edge in edges_at_fault(finding)
    }
    if not options.externals:
        files -= graph.externals - focus - {graph.ids[target] for _, target in violating}
    collapse = None
    if options.collapse == "groups":
        if not project.config.groups:
            raise IncguardError(f"{project.config.document.name}: there are no [groups] to collapse to")
        collapse = by_group(group_files(project, graph))
    elif options.collapse or options.folder_depth:
        collapse = by_folder(view, options.folder_depth)
    return draw(view, files, focus, violating, collapse)

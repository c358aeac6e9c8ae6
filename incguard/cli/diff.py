"""incguard diff"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_shared_options, request_of
from incguard.cli.console import emit, report_failures, shows_unicode, wants_color
from incguard.errors import IncguardError
from incguard.explain.changes import compare
from incguard.fs import git
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.reports.changes import render_markdown, render_text
from incguard.reports.context import ReportContext
from incguard.reports.wording import json_text
from incguard.session.history import Revision, read_input
from incguard.session.project import Project, Request, only_graph


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="an input, or a git revision")
    parser.add_argument("new", metavar="NEW", help="the same; . is the work tree")
    add_shared_options(parser, ["text", "json", "markdown"])


def _graph(name: str, request: Request) -> IncludeGraph:
    project = Project(request)
    if name != "-" and not os.path.exists(name):
        if not git.top_level(project.root):
            raise IncguardError(
                f"{name}: no such file or folder, and there is no git repository to look for a revision in"
            )
        return only_graph(Revision(project, name).read())
    if os.path.realpath(name) == project.root:
        return project.read_graph()
    return only_graph(read_input(project, name))


def run(options: argparse.Namespace) -> int:
    graphs = [_graph(name, request_of(options)) for name in (options.old, options.new)]
    changes = compare(*(merged_view(graph, graph.own_variant(options.variant)) for graph in graphs))
    if options.format == "text":
        text = render_text(
            changes, ReportContext(wants_color(options.color, options.output), shows_unicode(options.output))
        )
    else:
        text = json_text(changes) if options.format == "json" else render_markdown(changes)
    emit(text, options.output)
    return report_failures([failure for graph in graphs for failure in graph.completeness.failures])

"""incguard diff"""

from __future__ import annotations

import argparse
import os

from incguard.cli.arguments import add_shared_options, request_of
from incguard.cli.console import emit, report_failures, shows_unicode, wants_color
from incguard.errors import IncguardError
from incguard.explain.changes import compare
from incguard.files import git
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.readers.folders import inspect_folder
from incguard.reports.changes import render_markdown, render_text
from incguard.reports.scene import Scene
from incguard.reports.wording import json_text
from incguard.session.history import graph_at
from incguard.session.project import Project, Request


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
        return graph_at(project, name)[0]
    if os.path.realpath(name) == project.root:
        return project.read()
    # Two copies of a source tree compare path by path only if each is its own root.
    is_tree = os.path.isdir(name) and inspect_folder(name, False).is_sources
    return Project(request._replace(inputs=[name], source_root=name if is_tree else request.source_root)).read()


def run(options: argparse.Namespace) -> int:
    graphs = [_graph(name, request_of(options)) for name in (options.old, options.new)]
    changes = compare(*(merged_view(graph, graph.own_variant(options.variant)) for graph in graphs))
    if options.format == "text":
        text = render_text(changes, Scene(wants_color(options.color, options.output), shows_unicode(options.output)))
    else:
        text = json_text(changes) if options.format == "json" else render_markdown(changes)
    emit(text, options.output)
    return report_failures([failure for graph in graphs for failure in graph.failures])

"""incguard diff"""

from __future__ import annotations

import argparse

from incguard.cli.arguments import add_shared_options, session_of
from incguard.cli.console import emit, report_failures, shows_unicode, wants_color
from incguard.errors import IncguardError
from incguard.explain.changes import compare
from incguard.fs.paths import expand_to_one
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.reports.changes import render_json, render_markdown, render_text
from incguard.reports.context import ReportContext, text_without_commands
from incguard.session.history import Revision, read_input
from incguard.session.project import Project, only_graph

EXAMPLES = {
    "incguard diff HEAD .": "show what your uncommitted changes do to the graph",
    "incguard diff main HEAD --format markdown": "describe a branch, for a pull request",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=expand_to_one, metavar="OLD", help="an input, or a git revision")
    parser.add_argument("new", type=expand_to_one, metavar="NEW", help="the same; . is the work tree")
    add_shared_options(parser, ["text", "json", "markdown"], idle=["--baseline"])


def run(options: argparse.Namespace) -> int:
    project = session_of(options).project
    old = _read_graph(project, options.old)
    new = _read_graph(project, options.new)
    old_view = merged_view(old, old.own_variant(options.variant))
    new_view = merged_view(new, new.own_variant(options.variant))
    changes = compare(old_view, new_view)

    if options.format == "json":
        text = render_json(changes)
    elif options.format == "markdown":
        text = render_markdown(changes)
    else:
        color = wants_color(options.color, options.output)
        context = ReportContext(color, shows_unicode(options.output))
        text = text_without_commands(render_text(changes, context))
    emit(text, options.output)
    return report_failures([*old.completeness.failures, *new.completeness.failures])


def _read_graph(project: Project, name: str) -> IncludeGraph:
    """A name that is both an input and a revision means the input."""
    if name != "-" and not project.snapshot.exists(name):
        return _read_revision(project, name)
    if project.snapshot.real_path(name) == project.root:
        return only_graph(project.read_releases())
    return only_graph(read_input(project, name))


def _read_revision(project: Project, name: str) -> IncludeGraph:
    if not project.snapshot.repository_top(project.root):
        raise IncguardError(f"{name}: no such file or folder, and there is no git repository to look for a revision in")
    return only_graph(Revision(project, name).read())

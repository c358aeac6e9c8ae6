"""incguard diff"""

from __future__ import annotations

import argparse
import os
import re

from incguard.cli.arguments import add_compiler, add_output_options, add_project_options, session_of
from incguard.cli.console import emit, print_note, report_failures, shows_unicode, wants_color
from incguard.cost.compiler import Compiler
from incguard.cost.costs import commands_of, measure
from incguard.errors import IncguardError
from incguard.explain.changes import compare
from incguard.explain.growth import measure_growth
from incguard.fs.paths import expand_to_one
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.readers.inputs import Kind
from incguard.reports.changes import render_json, render_markdown, render_text
from incguard.reports.context import ReportContext, text_without_commands
from incguard.reports.growth import verdict_line
from incguard.session.history import Revision, read_input
from incguard.session.project import Project, only_graph

EXAMPLES = {
    "incguard diff HEAD .": "show what your uncommitted changes do to the graph",
    "incguard diff main HEAD --format markdown": "describe a branch, for a pull request",
    "incguard diff HEAD . --max-growth 5": "fail if the units would read over 5% more bytes",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=expand_to_one, metavar="OLD", help="an input, or a git revision")
    parser.add_argument("new", type=expand_to_one, metavar="NEW", help="the same; . is the work tree")
    parser.add_argument(
        "--max-growth", type=_percentage, metavar="PERCENT", help="exit 1 if the compile size grows by more"
    )
    add_compiler(parser)
    add_project_options(parser)
    add_output_options(parser, ["text", "json", "markdown"], has_color=True)


def _percentage(text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+) ?%?", text.strip(), re.ASCII):
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage, such as 5 or 0.5")
    return float(text.strip().rstrip("%"))


def run(options: argparse.Namespace) -> int:
    project = session_of(options).project
    names = [options.old, options.new]
    if any(_is_revision(project, name) for name in names):
        # A revision is of the whole project, in whatever folder this runs.
        names = [project.root if name in (".", "./") else name for name in names]
    project = _with_build(project, *names)
    revisions = {name: _revision(project, name) for name in names if _is_revision(project, name)}
    old, new = (
        only_graph(revisions[name].read()) if name in revisions else _read_graph(project, name) for name in names
    )
    old_revision, new_revision = map(revisions.get, names)
    old_view = merged_view(old, old.own_variant(options.variant))
    new_view = merged_view(new, new.own_variant(options.variant))
    changes = compare(old_view, new_view)
    growth = None
    if old.linking and new.linking:
        compiler = Compiler(options.compiler)
        before = measure(old_view, compiler, twin=new, deleted=_deleted(old_revision, old, new))
        after = measure(new_view, compiler, twin=old)
        # These are known only between a revision and the work tree.
        changed_outside = old_revision.changed_outside() if old_revision and not new_revision else []
        growth = measure_growth(before, after, changed_outside, new.own_variant(options.variant))
    elif options.max_growth is not None:
        raise IncguardError("--max-growth needs the sources on both sides, as in `incguard diff main .`")

    if options.format == "json":
        text = render_json(changes, growth)
    elif options.format == "markdown":
        text = render_markdown(changes, growth, options.max_growth)
    else:
        color = wants_color(options.color, options.output)
        context = ReportContext(color, shows_unicode(options.output))
        text = text_without_commands(render_text(changes, growth, options.max_growth, context))
    emit(text, options.output)

    has_grown = growth is not None and options.max_growth is not None and growth.exceeds(options.max_growth)
    if growth and has_grown and (options.format == "json" or options.output not in (None, "-")):
        print_note(verdict_line(growth, options.max_growth))
    return report_failures([*old.completeness.failures, *new.completeness.failures]) or int(has_grown)


def _is_revision(project: Project, name: str) -> bool:
    """A name that is both an input and a revision means the input."""
    return name != "-" and not project.snapshot.exists(name)


def _deleted(revision: Revision | None, old: IncludeGraph, new: IncludeGraph) -> set[str]:
    if revision is None or not commands_of(old):
        return set()
    return set(old.ids).difference(new.ids, revision.renames.files)


def _with_build(project: Project, *names: str) -> Project:
    """A revision that is compared with a compile database is read with it, or the two would differ for that alone."""
    inputs = [name for name in names if name != "-" and project.snapshot.exists(name)]
    if len(inputs) != 1 or project.snapshot.real_path(inputs[0]) == project.root:
        return project
    with_input = project.for_request(project.request._replace(inputs=inputs))
    return with_input if _is_build(with_input) else project


def _is_build(project: Project) -> bool:
    return all(each.kind in (Kind.DATABASE, Kind.CMAKE_BUILD) for each in project.inputs.inputs)


def _read_graph(project: Project, name: str) -> IncludeGraph:
    if project.snapshot.real_path(name) == project.root:
        return only_graph(project.read_releases())
    if root := _root_in_other_checkout(project, name):
        elsewhere = project.for_request(project.request._replace(inputs=[name], source_root=root))
        if _is_build(elsewhere):
            return only_graph(elsewhere.read_releases())
    return only_graph(read_input(project, name))


def _root_in_other_checkout(project: Project, name: str) -> str | None:
    """A build that lies in another checkout is of that one's sources."""
    snapshot = project.snapshot
    own_top = snapshot.repository_top(project.root)
    top = name != "-" and snapshot.repository_top(snapshot.real_path(name))
    if not top or top == own_top:
        return None
    root = os.path.join(top, snapshot.relative(project.root, own_top or project.root) or "")
    return root if snapshot.is_folder(root) else top


def _revision(project: Project, name: str) -> Revision:
    if not project.snapshot.repository_top(project.root):
        raise IncguardError(f"{name}: no such file or folder, and there is no git repository to look for a revision in")
    return Revision(project, name)

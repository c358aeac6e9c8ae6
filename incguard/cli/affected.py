"""incguard affected"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator

from incguard.cli.arguments import add_inputs, add_output_options, add_project_options, session_of
from incguard.cli.console import emit, print_note, report_failures
from incguard.cli.report_context import report_context_for, target_files
from incguard.errors import IncguardError, examples, plural
from incguard.explain.affected import Affected, changed_files, find_affected
from incguard.fs.paths import expand_wildcards
from incguard.graph.endings import is_source, may_name_macros
from incguard.graph.model import IncludeGraph
from incguard.reports.context import json_text, printable, text_without_commands
from incguard.session.history import Revision
from incguard.session.project import Project, only_graph

EXAMPLES = {
    "incguard affected --changed src/common/tensor.hpp": "list the units that an edit to this header rebuilds",
    "incguard affected --since HEAD": "the same for all your uncommitted changes",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--since", metavar="REV", help="take all that differs from this git revision as changed")
    parser.add_argument("--changed", metavar="FILE", action="append", default=[], help="take this file as changed")
    add_project_options(parser)
    add_output_options(parser, ["text", "json"])


def run(options: argparse.Namespace) -> int:
    if options.since is None and not options.changed:
        raise IncguardError("say what has changed, with --since REV or --changed FILE")
    if options.changed and (source := next(filter(is_source, options.inputs), None)):
        raise IncguardError(f"{source} is given as an input. If it has changed, write --changed before each file.")
    project = session_of(options).project
    changed = {path for name in expand_wildcards(options.changed) for path in _paths_named(project, name)}
    if options.since is not None:
        revision = Revision(project, options.since)
        changed |= changed_files(revision.tree, project.tree)
        changed.update(unknown.path for unknown in revision.unread())
        changed.update(revision.changed_outside())
    graph = _read_everything(project)
    variant = graph.own_variant(options.variant)
    affected = find_affected(graph, changed, variant)
    if affected.build_files:
        affected = affected.with_all_units(graph, variant)

    if options.format == "json":
        text = json_text(_fields(affected, project, graph))
    else:
        prefix = report_context_for(project, graph, color=False, unicode=False).prefix
        text = text_without_commands("".join(f"{printable(prefix + path)}\n" for path in affected.units))
    emit(text, options.output)
    for note in _notes(affected, graph):
        print_note(f"note: {note}")
    return report_failures(graph.completeness.failures)


def _paths_named(project: Project, name: str) -> list[str]:
    """A folder stands for its files, as a submodule does in git's list of changes."""
    path = project.tree.relative(name.replace("\\", "/") if not project.snapshot.exists(name) else name)
    if path is None:
        return [os.path.abspath(name).replace(os.sep, "/")]
    if project.snapshot.is_folder(name):
        return [file for file in project.tree.files if file.startswith(f"{path}/".lstrip("/"))]
    if not project.snapshot.exists(name):
        print_note(f"note: {name} is not there, so it is taken as deleted.")
    return [project.tree.real(path) or path]


def _read_everything(project: Project) -> IncludeGraph:
    """The compiler reads what the config sets aside, too."""
    settings = project.context.settings._replace(is_excluded=None, is_generated=None)
    return only_graph(project.read(project.inputs, project.context._replace(settings=settings)))


def _fields(affected: Affected, project: Project, graph: IncludeGraph) -> dict[str, object]:
    fields: dict[str, object] = {"version": 1, "units": affected.units, "possible": affected.possible}
    if targets := target_files(project, graph):
        units = {graph.ids[path] for path in affected.units}
        fields["targets"] = sorted(name for name, files in targets.items() if not units.isdisjoint(files))
    return fields | {"build-files": affected.build_files, "unread": affected.unread}


def _notes(affected: Affected, graph: IncludeGraph) -> Iterator[str]:
    if affected.build_files:
        yield f"All units are listed, since the build itself has changed: {examples(affected.build_files)}."
    elif affected.possible:
        reason = "by a possible include: one under an #if, or one that is not resolved"
        yield f"{plural(len(affected.possible), 'unit')} may be affected only {reason}: {examples(affected.possible)}."
    if unread := list(filter(may_name_macros, affected.unread)):
        yield f"No unit is known to read {examples(unread)}."
    for notice in graph.provenance.notices:
        if notice.code in ("units-skipped", "absent"):
            yield notice.message

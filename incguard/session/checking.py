"""One check of a project, from its graph to the result, against the baseline or a revision."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.files.tree import Tree
from incguard.graph.model import IncludeGraph
from incguard.session.project import Project
from incguard.verdict.baseline import read_baseline
from incguard.verdict.judge import Judge
from incguard.verdict.ratchet import Ratchet
from incguard.verdict.result import Result


class CheckOptions(NamedTuple):
    rule_ids: Sequence[str] = ()
    strict: bool = False
    baseline: str | None = None
    use_baseline: bool = True
    since: str | None = None


def baseline_path(project: Project, given: str | None) -> str:
    return os.path.abspath(given or os.path.join(project.root, project.config.setting("baseline").replace("\\", "/")))


def check_graph(project: Project, graph: IncludeGraph, options: CheckOptions) -> Result:
    project.refuse_hidden_configs()
    scope = project.scope(options.rule_ids)
    soften = project.config.setting("new-sources") == "warning"
    path = baseline_path(project, options.baseline)
    if options.since:
        from incguard.session.history import graph_at, renames_since
        from incguard.verdict.since import result_since

        old_graph, old_tree = graph_at(project, options.since)
        renames = renames_since(project, options.since, old_tree)
        result = result_since(Judge(graph, scope), Judge(old_graph, scope), renames, soften)
    elif options.use_baseline and os.path.lexists(path):
        name = Tree(project.root).relative(path) or path
        ratchet = Ratchet(read_baseline(path, name), soften)
        result = Judge(graph, scope).result(ratchet, name)
    elif options.use_baseline and options.baseline:
        raise IncguardError(f"{options.baseline}: no such baseline. `incguard baseline` writes one.")
    else:
        result = Judge(graph, scope).result()
    return result._replace(strict=options.strict)

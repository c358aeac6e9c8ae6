"""Gives reports, which do no I/O, their view of the project's files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from incguard.checks import rule_type
from incguard.checks.contract import PREPARED
from incguard.engine.check_run import prepared
from incguard.engine.result import ERROR, Finding
from incguard.fs.snapshot import Snapshot
from incguard.fs.text import decode_source
from incguard.graph.model import IncludeGraph
from incguard.graph.view import merged_view
from incguard.names.use import FOR_AN_ASIDE
from incguard.policy.selection import Matcher
from incguard.policy.selectors import parse_selector
from incguard.reports.context import ReportContext
from incguard.session.project import Project

if TYPE_CHECKING:
    from incguard.cost.costs import Costs
    from incguard.session.uses import Uses

_FILES_KEPT_OPEN = 256


def report_context_for(
    project: Project,
    graph: IncludeGraph,
    color: bool,
    unicode: bool,
    compiler: str | None = "none",
    findings: Sequence[Finding] = (),
) -> ReportContext:
    """`compiler` is the value of --compiler."""
    uses = cache(partial(_uses, project, graph, findings))
    snapshot = project.snapshot
    files = _SourceFiles(project, graph)
    working_folder = snapshot.real_path(os.getcwd())
    repository = snapshot.real_path(snapshot.repository_top(project.root) or project.root)
    return ReportContext(
        color=color,
        unicode=unicode,
        exists=files.exists,
        source_line=files.line,
        prefix=_prefix(snapshot, working_folder, project.root),
        repository_prefix=_prefix(snapshot, repository, project.root),
        document_in_repository=lambda document: snapshot.relative(document, repository) or document,
        groups=partial(group_files, project),
        targets=partial(target_files, project),
        use_of=lambda step: uses().of(step),
        costs=partial(costs_of, project, compiler),
    )


# Most checks find no error and write no page, and are spared the imports of these two.


def _uses(project: Project, graph: IncludeGraph, findings: Sequence[Finding]) -> Uses:
    from incguard.session.uses import Uses

    errors = (each for each in findings if each.severity == ERROR and not each.repair)
    cut = [(each.path, each.target) for each in errors if each.target]
    return Uses(project, graph, FOR_AN_ASIDE, is_brief=True, cut=cut)


def costs_of(project: Project, compiler: str | None, graph: IncludeGraph) -> Costs | None:
    """None unless the graph was read from the sources."""
    from incguard.cost.compiler import Compiler
    from incguard.cost.costs import measure

    if graph.linking is None:
        return None
    return measure(merged_view(graph, graph.own_variant(project.request.variant)), Compiler(compiler))


def group_files(project: Project, graph: IncludeGraph) -> dict[str, AbstractSet[int]]:
    matcher = Matcher(graph)
    groups = project.config.groups
    return {name: matcher.select(parse_selector([f"@{name}"], groups)).files for name in groups}


def target_files(project: Project, graph: IncludeGraph) -> Mapping[str, AbstractSet[int]]:
    """Empty unless a rule reads the build's targets."""
    for rule in project.scope().rules():
        if targets_of := rule_type(rule.type).targets:
            return targets_of(prepared(rule, Matcher(graph), project.files).options[PREPARED], graph.ids)
    return {}


def _prefix(snapshot: Snapshot, folder: str, root: str) -> str:
    """From `folder` down to the root. Empty if the root is not below it."""
    path = snapshot.relative(root, folder)
    if not path:
        return ""
    return f"{path}/"


class _SourceFiles:
    def __init__(self, project: Project, graph: IncludeGraph) -> None:
        self._project = project
        self._name_only = {graph.paths[file] for file in graph.name_only}
        self.exists = lru_cache(None)(self._exists)
        self._lines = lru_cache(_FILES_KEPT_OPEN)(self._read_lines)

    def line(self, path: str, number: int) -> str | None:
        lines = self._lines(path)
        if not 1 <= number <= len(lines):
            return None
        return lines[number - 1]

    def _exists(self, path: str) -> bool:
        # A file of that name at the root need not be the one that the docs mean.
        if path in self._name_only:
            return False
        # Paths may come from docs or a saved graph, and a report must not show a file from outside the project.
        if ".." in path.split("/"):
            return False
        return self._project.snapshot.is_file(self._project.full_path(path))

    def _read_lines(self, path: str) -> list[str]:
        if not self.exists(path):
            return []
        try:
            data = self._project.snapshot.read(self._project.full_path(path))
            return decode_source(data).split("\n")
        except OSError:
            return []

"""Gives each finding that asks for a repair its edits, or the reason why it gets none."""

from __future__ import annotations

from functools import cache

from incguard.checks.common.repairs import DropSuppression, RemoveRepeat, Repair, Respell, SetGuard
from incguard.declared.context import ProjectFiles
from incguard.engine.result import Edit, Finding, Fix, Result
from incguard.fixes import Unproven
from incguard.fixes.guards import GuardFixes
from incguard.fixes.includes import IncludeFixes
from incguard.fixes.meanings import Meanings
from incguard.fixes.source_text import SourceText
from incguard.fixes.suppressions import require_unused_everywhere, without_suppression
from incguard.fixes.survey import Survey
from incguard.fs.editable import EditableFiles
from incguard.graph.model import Cause


def with_fixes(result: Result, project: ProjectFiles, knows_every_search_path: bool, is_for_editor: bool) -> Result:
    """`result` is of a graph that was read from the project's sources."""
    graph = result.graph
    tree = project.list_tree()
    editable = EditableFiles(tree, must_show_in_git=not is_for_editor)
    malformed = {graph.paths[file] for file in graph.files_with_gap(Cause.MALFORMED)}
    survey = Survey(graph, graph.shortcuts.builds, project)
    meanings = Meanings(graph, graph.shortcuts.builds, survey, knows_every_search_path)
    source_of = cache(lambda path: SourceText(survey.read(path)))
    includes = IncludeFixes(graph, meanings, survey)
    new_guards = [(each.path, each.repair) for each in result.findings if isinstance(each.repair, SetGuard)]
    guards = GuardFixes(new_guards, graph, project, survey, source_of)

    def edits_for(finding: Finding, repair: Repair, source: SourceText) -> list[Edit]:
        if isinstance(repair, Respell):
            return includes.respelled(source, repair)
        if isinstance(repair, RemoveRepeat):
            return includes.without_repeat(source, repair)
        if isinstance(repair, SetGuard):
            return guards.edits(finding.path, repair)
        if isinstance(repair, DropSuppression):
            require_unused_everywhere(repair.suppression, graph, meanings)
            return without_suppression(source, repair.suppression.line, repair.rule)
        raise Unproven(repair.reason)

    def fix_for(finding: Finding, repair: Repair) -> Fix:
        if result.failures:
            raise Unproven("the check is incomplete, and what it could not see may matter")
        if obstacle := editable.obstacle(finding.path):
            raise Unproven(obstacle)
        if finding.path in malformed:
            raise Unproven("the file is malformed")
        source = source_of(finding.path)
        edits = edits_for(finding, repair, source)
        source.require_can_hold(edits)
        return Fix(source.data, edits)

    def with_fix(finding: Finding) -> Finding:
        if finding.repair is None:
            return finding
        try:
            return finding._replace(fix=fix_for(finding, finding.repair))
        except Unproven as reason:
            return finding._replace(not_fixed=str(reason))
        except UnicodeError:
            return finding._replace(not_fixed="the file's encoding would not keep its bytes, or lacks a new character")

    return result._replace(findings=list(map(with_fix, result.findings)))

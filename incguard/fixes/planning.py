"""Gives each finding that asks for a repair its edits, or the reason why it gets none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from incguard.checks.common.repairs import DropSuppression, RemoveRepeat, Repair, Respell, SetGuard
from incguard.cpp.guards import Guard, read_guard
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
from incguard.graph.endings import is_unit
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

    findings = list(map(with_fix, result.findings))
    return result._replace(findings=_without_new_twins(findings, survey))


def fixed_content(fixes: Sequence[Fix]) -> bytes:
    """Of their file. Of two fixes that touch one line, the second waits for the next round."""
    edits: list[Edit] = []
    taken: set[int] = set()
    for fix in fixes:
        lines = {edit.line for edit in fix.edits}
        if taken.isdisjoint(lines):
            taken |= lines
            edits += fix.edits
    return SourceText(fixes[0].content).edited(edits)


def _without_new_twins(findings: list[Finding], survey: Survey) -> list[Finding]:
    """Under #pragma once, GCC takes two files of the same content and time for one. Any edit may make them so."""
    fixes: dict[str, list[Fix]] = defaultdict(list)
    for finding in findings:
        if finding.fix and not is_unit(finding.path):
            fixes[finding.path].append(finding.fix)
    paths_by_content: dict[bytes, set[str]] = defaultdict(set)
    for path, of_file in fixes.items():
        paths_by_content[fixed_content(of_file)].add(path)

    reasons = {}
    for content, paths in paths_by_content.items():
        guard = read_guard(content) if b"once" in content else Guard()
        alike = sorted(paths | survey.files_with_content(content)) if guard.pragma_line else []
        for path in paths if len(alike) > 1 else ():
            twin = alike[1] if alike[0] == path else alike[0]
            reasons[path] = f"GCC could then take it and {twin} for one file under #pragma once"
    return [
        each._replace(fix=None, not_fixed=reasons[each.path]) if each.fix and each.path in reasons else each
        for each in findings
    ]

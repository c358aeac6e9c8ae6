"""Gives each finding that asks for a repair its edits, or the reason why it gets none."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from incguard.checks.contract import DropSuppression, RemoveRepeat, Repair, Respell, SetGuard
from incguard.cpp.directive import ANGLE, QUOTE, HeaderName
from incguard.cpp.guards import read_guard
from incguard.declared.project_files import ProjectFiles
from incguard.engine.result import Edit, Finding, Fix, Result
from incguard.fixes import Unproven
from incguard.fixes.guards import GuardFixes
from incguard.fixes.includes import IncludeFixes
from incguard.fixes.meanings import Meanings
from incguard.fixes.source_text import FOR_A_TOOL, SourceText
from incguard.fixes.survey import Survey
from incguard.fs.editable import EditableFiles
from incguard.graph.endings import is_unit
from incguard.graph.model import IncludeGraph, Suppression
from incguard.graph.unknown import Cause
from incguard.link.resolver import Resolvers


def with_fixes(result: Result, project: ProjectFiles, knows_every_search_path: bool, is_for_editor: bool) -> Result:
    """`result` is of a graph that was read from the project's sources."""
    graph = result.graph
    tree = project.list_tree()
    editable = EditableFiles(tree, must_show_in_git=not is_for_editor)
    malformed = {graph.paths[file] for file in graph.files_with_gap(Cause.MALFORMED)}
    assert graph.linking
    resolvers = Resolvers(graph.linking.compilation)
    survey = Survey(graph, resolvers, project)
    meanings = Meanings(graph, resolvers, survey, knows_every_search_path)
    source_of = cache(lambda path: SourceText(survey.read(path)))
    includes = IncludeFixes(graph, meanings, survey)
    new_guards = [(each.path, each.repair) for each in result.findings if isinstance(each.repair, SetGuard)]
    guards = GuardFixes(new_guards, graph, project, survey, source_of)
    suppressed = {(graph.paths[each.file], rule): each.line for each in graph.suppressions for rule in each.rules}

    def edits_for(finding: Finding, repair: Repair, source: SourceText) -> list[Edit]:
        if isinstance(repair, Respell):
            return includes.respelled(source, repair)
        if isinstance(repair, RemoveRepeat):
            return includes.without_repeat(source, repair)
        if isinstance(repair, SetGuard):
            if line := suppressed.get((finding.path, finding.rule)):
                raise Unproven(f"the suppression on line {line} is out of place, but may be meant for this")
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
    twins = _new_twins(findings, survey)
    return result._replace(findings=[_unless_twin(finding, twins) for finding in findings])


def fixes_by_path(findings: Iterable[Finding]) -> dict[str, list[Fix]]:
    fixes: dict[str, list[Fix]] = defaultdict(list)
    for finding in findings:
        if finding.fix:
            fixes[finding.path].append(finding.fix)
    return fixes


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


def _new_twins(findings: list[Finding], survey: Survey) -> dict[str, str]:
    """For each header with #pragma once that its fixes would make the same as another file, that file."""
    paths_by_content: dict[bytes, set[str]] = defaultdict(set)
    for path, fixes in fixes_by_path(findings).items():
        if not is_unit(path):
            paths_by_content[fixed_content(fixes)].add(path)

    twins = {}
    for content, paths in paths_by_content.items():
        if b"once" not in content or not read_guard(content).pragma_line:
            continue
        first, *others = sorted(paths | survey.files_with_content(content))
        if others and not _are_twins_that_never_meet([first, *others], survey):
            twins.update({path: others[0] if path == first else first for path in paths})
    return twins


def _are_twins_that_never_meet(paths: list[str], survey: Survey) -> bool:
    """As the headers of copied examples are."""
    readers = [reader for path in paths for reader in survey.with_includers([path])]
    return len(set(map(survey.read, paths))) == 1 and len(set(readers)) == len(readers)


def _unless_twin(finding: Finding, twins: dict[str, str]) -> Finding:
    """Under #pragma once, GCC takes two files of the same content and time for one."""
    if finding.fix is None or finding.path not in twins:
        return finding
    reason = f"GCC could then take it and {twins[finding.path]} for one file under #pragma once"
    return finding._replace(fix=None, not_fixed=reason)


# The edit that takes a rule out of a suppression.

_RULES = r"incguard:\s*ignore\s*\[(?P<rules>[^\[\]]*)\]"


def without_suppression(source: SourceText, number: int, rule: str) -> list[Edit]:
    """Raises Unproven."""
    line = source.line(number)
    comments = [comment for comment in source.comments_on(number) if re.search(_RULES, comment)]
    found = list(re.finditer(_RULES, line))
    if len(comments) != 1 or len(found) != 1:
        raise Unproven("its comment spans lines, or holds another suppression")
    others = [each for each in re.findall(r"[^\s,]+", found[0]["rules"]) if each != rule]
    if others:
        return [source.replacing(number, *found[0].span("rules"), ", ".join(others))]

    start = line.find(comments[0])
    end = start + len(comments[0])
    if start < 0 or source.is_spliced(number):
        raise Unproven("its comment spans lines")
    if line[start : found[0].start()].strip("/*! \t"):
        raise Unproven("its comment says something else first")
    if re.search(rf"\s//|{FOR_A_TOOL}", line[found[0].end() : end]):
        raise Unproven("its comment says something else too")
    following = source.line(number + 1).lstrip()
    if not line[:start].strip() and following.startswith("//") and "incguard:" not in following:
        raise Unproven("its reason may go on in the next line")
    if line[start - 1 : start].strip() and line[end:].strip():
        # A comment counts as a space.
        return [source.replacing(number, start, end, " ")]
    return [source.removing(number, start, end)]


def require_unused_everywhere(suppression: Suppression, graph: IncludeGraph, meanings: Meanings) -> None:
    """That no other build or checkout needs the suppression. A run under -D, -U or a variant calls none unused."""
    if graph.is_of_one_build:
        raise Unproven("this run saw only the branches of one build, and another build may need it")
    if graph.absent_parts:
        raise Unproven(f"{graph.absent_parts[0]} is not checked out, and may need it")
    path = graph.paths[suppression.file]
    for include in graph.includes(suppression.file):
        if (
            include.line == suppression.include_line
            and include.target in graph.externals
            and include.form in (QUOTE, ANGLE)
        ):
            name = HeaderName(include.spelling or "", include.form)
            on_disk = [each for each in meanings.possible_files(path, name) if not each.startswith("<")]
            if built := sorted(each for each in on_disk if each not in graph.ids):
                raise Unproven(f"its include may find {built[0]}, which another checkout may lack")
            if meanings.may_be_built(path, name):
                raise Unproven(f"a build may yet write {name.as_written()}, and it may then be needed")

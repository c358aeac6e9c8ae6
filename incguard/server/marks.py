"""What to show in each file for a project's result, and the edits to offer there."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.engine.result import COVERAGE, ERROR, UNUSED, ChainStep, Edit, Finding, Result
from incguard.fixes.source_text import SourceText
from incguard.fs.disk import DiskSnapshot
from incguard.fs.listing import listed_paths
from incguard.reports.context import Place
from incguard.reports.wording import headline, label, step_remark
from incguard.server.open_project import OpenProject
from incguard.session.project import Project

_PLACED_ERROR = r"(?s)(?P<path>.+?)(?::(?P<line>\d+))?: (?P<message>.*)"
_MAX_RELATED = 100


class Related(NamedTuple):
    path: str
    line: int
    message: str


class Mark(NamedTuple):
    """A diagnostic. Its paths are full ones."""

    line: int
    severity: str
    code: str
    message: str
    related: tuple[Related, ...] = ()
    leads_there: bool = False  # the finding itself is in another file


_RelatedTo = Callable[[ChainStep], Related]


def marks_of(opened: OpenProject, open_paths: Collection[str], only_open: bool) -> dict[str, list[Mark]]:
    """By full path. An error that names no file is under "". `only_open` spares the findings of other files."""
    marks: dict[str, list[Mark]] = defaultdict(list)
    for error in opened.errors:
        path, mark = _of_error(error, opened.request.config)
        marks[path].append(mark)
    result, project = opened.result, opened.project
    if result is None or project is None:
        return marks
    in_packs = {document.name for document in project.config.documents if document.is_pack}
    # Chains share most of their steps.
    related_to = cache(partial(_related, project))
    own_paths = {path: own_path(project, path) for path in open_paths}
    opened_by_own = {own: path for path, own in own_paths.items()}
    for finding in result.findings:
        open_path = finding.path if finding.path in open_paths else opened_by_own.get(finding.path)
        if finding.path not in in_packs and (open_path or not only_open):
            marks[open_path or full_path(project, finding.path)].append(_of_finding(finding, related_to))
    for path, own in own_paths.items():
        if own:
            marks[path] += _leading_to_findings(own, result, related_to)
    return marks


def line_of(finding: Finding) -> int:
    """See `CheckOptions.explains_limits`."""
    if finding.line is None and finding.limit is not None and finding.target is None and finding.chain:
        return finding.chain[0].line or 1
    return finding.line or 1


def full_path(project: Project, path: str) -> str:
    """A config goes by its full path already."""
    return os.path.normpath(path if os.path.isabs(path) else project.full_path(path))


def own_path(project: Project, path: str) -> str | None:
    """A real path, as the graph has it."""
    names = listed_paths(path, project.root, project.tree.adopted)
    return project.tree.real(names[0]) if names else None


def _of_error(error: str, config: str | None) -> tuple[str, Mark]:
    disk = DiskSnapshot()
    placed = re.match(_PLACED_ERROR, error)
    if placed and os.path.isabs(placed["path"]) and disk.is_file(placed["path"]):
        return disk.real_path(placed["path"]), Mark(int(placed["line"] or 1), ERROR, "config", placed["message"])
    return config if config and disk.is_file(config) else "", Mark(1, ERROR, "config", error)


def _of_finding(finding: Finding, related_to: _RelatedTo) -> Mark:
    message = _with_reason(headline(finding, Place(finding.path, finding.line)), finding)
    related = tuple(map(related_to, finding.chain[:_MAX_RELATED]))
    return Mark(line_of(finding), finding.severity, label(finding), message, related)


def _leading_to_findings(path: str, result: Result, related_to: _RelatedTo) -> Iterator[Mark]:
    """One mark for each line and rule."""
    own = {(line_of(finding), finding.rule) for finding in result.findings if finding.path == path}
    found: dict[tuple[int, str], list[tuple[Finding, Sequence[ChainStep]]]] = defaultdict(list)
    for finding in result.findings:
        for chain in result.chains_from(finding, path):
            if chain[0].line and (chain[0].line, finding.rule) not in own:
                found[chain[0].line, finding.rule].append((finding, chain))
    for (line, rule), [(finding, chain), *others] in found.items():
        message = f"this {chain[0].word} leads to {finding.path}:{finding.line or 1}: {finding.message}"
        if others:
            message += f" (and to {len(others):,} more)"
        related = tuple(map(related_to, chain[:_MAX_RELATED]))
        yield Mark(line, finding.severity, rule, _with_reason(message, finding), related, leads_there=True)


def _with_reason(message: str, finding: Finding) -> str:
    return f"{message}\n{finding.reason.strip()}" if finding.reason else message


def _related(project: Project, step: ChainStep) -> Related:
    message = f"{step.word}s {step.target}"
    if remark := step_remark(step):
        message += f" ({remark})"
    return Related(full_path(project, step.source), step.line or 1, message)


# The edits that are offered for the findings on some lines.

_PLACE_FOR_REASON = "TODO: say why"


class Action(NamedTuple):
    title: str
    edits: Sequence[Edit]
    line: int
    code: str  # of the mark that it is for
    is_fix: bool


def findings_on(result: Result, path: str, lines: range) -> list[Finding]:
    return [finding for finding in result.findings if finding.path == path and line_of(finding) in lines]


def actions_for(findings: Sequence[Finding], content: bytes) -> list[Action]:
    """For findings in one file. The fixes come before the suppressions."""
    if not findings:
        return []
    source = SourceText(content)
    actions = {(action.title, action.line): action for each in findings for action in _actions_for(each, source)}
    return sorted(actions.values(), key=lambda action: not action.is_fix)


def _actions_for(finding: Finding, source: SourceText) -> Iterator[Action]:
    line = line_of(finding)
    if finding.fix and finding.fix.content == source.data:
        yield Action(f"Fix: {finding.message}", finding.fix.edits, line, label(finding), is_fix=True)
    if finding.type in (COVERAGE, UNUSED):
        return
    comment = f"// incguard: ignore[{finding.rule}] {_PLACE_FOR_REASON}\n"
    is_about_include = any((step.source, step.line) == (finding.path, line) for step in finding.chain)
    if is_about_include:
        indent = re.split(r"\S", source.line(line))[0]
        edit = source.replacing(line, 0, 0, indent + comment)
        yield Action(f"Suppress {finding.rule} here, with a reason", [edit], line, label(finding), is_fix=False)
    if rule_type(finding.type).judges_files:
        # The empty line keeps it from covering an include.
        edit = source.replacing(1, 0, 0, f"{comment}\n")
        yield Action(
            f"Suppress {finding.rule} for this file, with a reason", [edit], line, label(finding), is_fix=False
        )

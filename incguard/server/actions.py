"""The edits that are offered for the findings on some lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.engine.result import COVERAGE, UNUSED, Edit, Finding, Result
from incguard.fixes.source_text import SourceText
from incguard.reports.wording import label
from incguard.server.marks import line_of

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

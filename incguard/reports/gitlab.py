"""GitLab Code Quality."""

from __future__ import annotations

import json
from typing import Any

from incguard.engine.result import ERROR, Finding, Result
from incguard.reports.context import ReportContext, json_without_commands, printable
from incguard.reports.wording import fingerprints, label, one_line


def render(result: Result, context: ReportContext) -> str:
    issues = []
    for finding, fingerprint in zip(result.findings, fingerprints(result.findings)):
        issues.append(_issue(finding, fingerprint, context))
    return json_without_commands(json.dumps(issues, indent=2) + "\n")


def _issue(finding: Finding, fingerprint: str, context: ReportContext) -> dict[str, Any]:
    place = context.place(finding, in_repository=True)
    if finding.severity == ERROR:
        severity = "major"
    else:
        severity = "minor"
    return {
        # GitLab does not show check_name, so the description names the rule too.
        "description": printable(f"{label(finding)}: {one_line(finding, place)}"),
        "check_name": finding.rule,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": place.path, "lines": {"begin": place.line or 1}},
    }

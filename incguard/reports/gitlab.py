"""GitLab Code Quality."""

from __future__ import annotations

from incguard.engine.result import ERROR, Result
from incguard.reports.context import ReportContext, printable
from incguard.reports.wording import fingerprints, json_text, label, one_line


def render(result: Result, context: ReportContext) -> str:
    items = []
    for finding, fingerprint in zip(result.findings, fingerprints(result.findings)):
        place = context.place(finding, in_repository=True)
        items.append(
            {
                # GitLab does not show check_name.
                "description": printable(f"{label(finding)}: {one_line(finding, place)}"),
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": "major" if finding.severity == ERROR else "minor",
                "location": {"path": place.path, "lines": {"begin": place.line or 1}},
            }
        )
    return json_text(items)

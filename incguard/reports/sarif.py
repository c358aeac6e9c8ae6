"""SARIF 2.1.0, within what GitHub code scanning accepts."""

from __future__ import annotations

import json
from typing import Any
from urllib.parse import quote

from incguard.engine.result import Finding, Result
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.wording import chain_places, fingerprints, one_line
from incguard.version import __version__

_MAX_DESCRIPTION = 1024


def render(result: Result, context: ReportContext) -> str:
    descriptions = {finding.rule: "Configuration that has no effect." for finding in result.findings}
    descriptions.update({rule.id: rule.description for rule in result.rules})
    rules = [
        {
            "id": rule,
            "shortDescription": {"text": printable(text)[:_MAX_DESCRIPTION]},
            "fullDescription": {"text": printable(text)[:_MAX_DESCRIPTION]},
            "help": {"text": printable(text)},
        }
        for rule, text in sorted(descriptions.items())
    ]
    notifications = [{"level": "error", "message": _message(failure)} for failure in result.failures]
    notifications += [{"level": "note", "message": _message(notice.message)} for notice in result.notices]
    run = {
        "tool": {"driver": {"name": "incguard", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not result.failures, "toolExecutionNotifications": notifications}],
        "results": [_result(*pair, context) for pair in zip(result.findings, fingerprints(result.findings))],
    }
    return (
        json.dumps(
            {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}, indent=1
        )
        + "\n"
    )


def _message(text: str) -> dict[str, str]:
    # Brackets would make a link, and braces a placeholder.
    escaped = printable(text).replace("[", "\\[").replace("]", "\\]")
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _location(place: Place, source: str | None = None) -> dict[str, Any]:
    line = place.line or 1
    region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": len(source or " ") + 1}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(place.path, errors="replace")}, "region": region}}


def _result(finding: Finding, fingerprint: str, context: ReportContext) -> dict[str, Any]:
    place = context.place(finding, in_repository=True)
    source = context.source_line(finding.path, finding.line) if finding.line and place.is_source else None
    entry: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(one_line(finding, place) + (f". {finding.reason}" if finding.reason else "")),
        "locations": [_location(place, source)],
        # GitHub computes primaryLocationLineHash itself, and warns if ours differs.
        "partialFingerprints": {"incguard/v1": fingerprint},
    }
    if finding.site is not None:
        entry["properties"] = {"site": finding.site}
    if finding.chain:
        steps = [
            {
                "location": _location(where._replace(path=context.repository_prefix + where.path))
                | {"message": _message(f"includes {step.target}" + (f" ({remark})" if remark else ""))}
            }
            for step, (where, remark) in zip(finding.chain, chain_places(finding.chain))
        ]
        entry["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return entry

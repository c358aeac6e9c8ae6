"""SARIF 2.1.0, within what GitHub code scanning accepts."""

from __future__ import annotations

import json
from typing import Any
from urllib.parse import quote

from incguard.engine.result import ChainStep, Finding, Result
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.fingerprints import fingerprints
from incguard.reports.wording import one_line, step_remark
from incguard.version import __version__

_MAX_DESCRIPTION = 1024


def render(result: Result, context: ReportContext) -> str:
    results = []
    for finding, fingerprint in zip(result.findings, fingerprints(result.findings)):
        results.append(_result(finding, fingerprint, context))
    run = {
        "tool": {"driver": {"name": "incguard", "version": __version__, "rules": _rules(result)}},
        "invocations": [_invocation(result)],
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1) + "\n"


def _rules(result: Result) -> list[dict[str, Any]]:
    descriptions = {rule.id: rule.description for rule in result.rules}
    # SARIF wants a rule for every finding, also for one about a suppression that names no rule of this run.
    for finding in result.findings:
        descriptions.setdefault(finding.rule, "Configuration that has no effect.")
    return [_rule(rule_id, printable(description)) for rule_id, description in sorted(descriptions.items())]


def _rule(rule_id: str, description: str) -> dict[str, Any]:
    return {
        "id": rule_id,
        "shortDescription": {"text": description[:_MAX_DESCRIPTION]},
        "fullDescription": {"text": description[:_MAX_DESCRIPTION]},
        "help": {"text": description},
    }


def _invocation(result: Result) -> dict[str, Any]:
    errors = [{"level": "error", "message": _message(failure)} for failure in result.failures]
    notes = [{"level": "note", "message": _message(notice.message)} for notice in result.notices]
    return {"executionSuccessful": not result.failures, "toolExecutionNotifications": errors + notes}


def _result(finding: Finding, fingerprint: str, context: ReportContext) -> dict[str, Any]:
    place = context.place(finding, in_repository=True)
    source_line = None
    if finding.line and place.is_source:
        source_line = context.source_line(finding.path, finding.line)
    text = one_line(finding, place)
    if finding.reason:
        text += f". {finding.reason}"
    record: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(text),
        "locations": [{"physicalLocation": _physical_location(place, source_line)}],
        # GitHub computes primaryLocationLineHash itself, and warns if ours differs.
        "partialFingerprints": {"incguard/v1": fingerprint},
    }
    if finding.site is not None:
        record["properties"] = {"site": finding.site}
    if finding.chain:
        steps = [_flow_step(step, context) for step in finding.chain]
        record["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return record


def _flow_step(step: ChainStep, context: ReportContext) -> dict[str, Any]:
    place = Place(context.repository_prefix + step.source, step.line)
    text = f"includes {step.target}"
    remark = step_remark(step)
    if remark:
        text += f" ({remark})"
    return {"location": {"physicalLocation": _physical_location(place), "message": _message(text)}}


def _physical_location(place: Place, source_line: str | None = None) -> dict[str, Any]:
    """The whole line or, if its text is not known, its first column."""
    line = place.line or 1
    width = 1
    if source_line:
        width = len(source_line)
    return {
        "artifactLocation": {"uri": quote(place.path, errors="replace")},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1},
    }


def _message(text: str) -> dict[str, str]:
    # Brackets would make a link, and braces a placeholder.
    escaped = printable(text).replace("[", "\\[").replace("]", "\\]")
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}

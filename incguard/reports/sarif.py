"""SARIF 2.1.0, within what GitHub code scanning accepts."""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from incguard.engine.result import ERROR, ChainStep, Finding, Result
from incguard.errors import plural
from incguard.reports.context import Place, ReportContext, json_without_commands, on_one_line, printable
from incguard.reports.wording import fingerprints, one_line, step_remark
from incguard.version import __version__

_MAX_DESCRIPTION = 1024
MAX_RESULTS = 25_000
MAX_FLOW_STEPS = 10_000
# GitHub takes 10 MB, and its upload action first adds a fingerprint to each result.
MAX_ZIPPED_BYTES = 9_000_000


def render(result: Result, context: ReportContext) -> str:
    findings = result.findings
    prints = list(fingerprints(findings))
    errors_first = sorted(range(len(findings)), key=lambda index: findings[index].severity != ERROR)
    records = {index: _result(findings[index], prints[index], context) for index in errors_first[:MAX_RESULTS]}
    count = len(records)
    while True:
        kept = [records[index] for index in sorted(errors_first[:count])]
        left_out = [findings[index] for index in errors_first[count:]]
        text = _log_text(result, kept, left_out)
        if count == 0 or len(text) <= MAX_ZIPPED_BYTES:
            return text
        zipped_bytes = len(zlib.compress(text.encode()))
        if zipped_bytes <= MAX_ZIPPED_BYTES:
            return text
        # Results differ in size, so aim a little low rather than try many times.
        count = int(0.95 * count * MAX_ZIPPED_BYTES / zipped_bytes)


def _log_text(result: Result, records: list[dict[str, Any]], left_out: Sequence[Finding]) -> str:
    run = {
        "tool": {"driver": {"name": "incguard", "version": __version__, "rules": _rules(result)}},
        "invocations": [_invocation(result, left_out)],
        "columnKind": "utf16CodeUnits",
        "results": records,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json_without_commands(json.dumps(log, indent=1) + "\n")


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


def _invocation(result: Result, left_out: Sequence[Finding]) -> dict[str, Any]:
    errors = [{"level": "error", "message": _message(on_one_line(failure))} for failure in result.failures]
    notes = [{"level": "note", "message": _message(notice.message)} for notice in result.notices]
    if left_out:
        notes.insert(0, {"level": "warning", "message": _message(_left_out_sentence(left_out))})
    return {"executionSuccessful": not result.failures, "toolExecutionNotifications": errors + notes}


def _left_out_sentence(left_out: Sequence[Finding]) -> str:
    errors = sum(finding.severity == ERROR for finding in left_out)
    counts = f"{plural(errors, 'error')} and {plural(len(left_out) - errors, 'warning')}"
    return f"Left out, to stay within GitHub's limits on SARIF: {counts}. --format json lists them all."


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
        record["codeFlows"] = [_code_flow(finding.chain, context)]
    return record


def _code_flow(chain: Sequence[ChainStep], context: ReportContext) -> dict[str, Any]:
    flow: dict[str, Any] = {}
    excess = len(chain) - MAX_FLOW_STEPS
    if excess > 0:
        # The last step is the include at fault.
        chain = [*chain[: MAX_FLOW_STEPS - 1], chain[-1]]
        flow["message"] = _message(f"Left out before the last step: {plural(excess, 'include')}.")
    flow["threadFlows"] = [{"locations": [_flow_step(step, context) for step in chain]}]
    return flow


def _flow_step(step: ChainStep, context: ReportContext) -> dict[str, Any]:
    place = Place(context.repository_prefix + step.source, step.line)
    text = f"{step.word}s {step.target}"
    remark = step_remark(step)
    if remark:
        text += f" ({remark})"
    return {"location": {"physicalLocation": _physical_location(place), "message": _message(text)}}


def _physical_location(place: Place, source_line: str | None = None) -> dict[str, Any]:
    """The whole line or, if its text is not known, its first column."""
    line = place.line or 1
    width = 1
    if source_line:
        width = len(source_line.encode("utf-16-le", "surrogatepass")) // 2
    return {
        "artifactLocation": {"uri": quote(place.path, errors="replace")},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1},
    }


def _message(text: str) -> dict[str, str]:
    # Brackets would make a link, and braces a placeholder.
    escaped = printable(text).replace("[", "\\[").replace("]", "\\]")
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}

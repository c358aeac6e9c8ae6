"""The result as JSON."""

from __future__ import annotations

from typing import Any

from incguard.engine.result import ChainStep, Finding, Result
from incguard.reports.context import ReportContext, json_text
from incguard.reports.wording import file_count, readings, release_results, releases_of


def render(result: Result, context: ReportContext) -> str:
    return json_text(
        {
            "version": 1,
            "findings": list(map(_finding, result.findings)),
            "notices": [{"code": notice.code, "message": notice.message} for notice in result.notices],
            "failures": list(result.failures),
            "summary": _summary(result),
        }
    )


def step_json(step: ChainStep) -> dict[str, Any]:
    return {
        "from": step.source,
        "to": step.target,
        "line": step.line,
        "spelling": step.spelling,
        "condition": step.condition,
        "evidence": step.evidence,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    origin = None
    if finding.origin:
        origin = {"path": finding.origin.path, "line": finding.origin.line}
    return {
        "rule": finding.rule,
        "type": finding.type,
        "severity": finding.severity,
        "message": finding.message,
        "path": finding.path,
        "line": finding.line,
        "target": finding.target,
        "sources": finding.sources,
        "chain": list(map(step_json, finding.chain)),
        "origin": origin,
        "value": finding.value,
        "limit": finding.limit,
        "members": finding.members,
        "cut": list(map(step_json, finding.cut)),
        "reason": finding.reason,
        "site": finding.site,
        "cause": finding.cause,
        "fixable": finding.fixable,
        "not-fixed": finding.not_fixed,
        **({"rules": finding.rules} if finding.rules else {}),
    }


def _summary(result: Result) -> dict[str, Any]:
    include_count = 0
    for release in releases_of(result):
        include_count += sum(map(len, release.graph.targets))
    return {
        "files": file_count(result),
        "includes": include_count,
        "errors": result.errors,
        "warnings": result.warnings,
        "baselined": result.baselined,
        "suppressed": result.suppressed,
        "config": result.config,
        "readings": readings(result),
        "sites": list(map(_site, release_results(result))),
    }


def _site(release: Result) -> dict[str, Any]:
    return {
        "site": release.site,
        "files": len(release.graph.own_files),
        "errors": release.errors,
        "warnings": release.warnings,
        "baselined": release.baselined,
        "failures": len(release.failures),
    }

"""The result as JSON."""

from __future__ import annotations

from typing import Any

from incguard.reports.scene import Scene
from incguard.reports.wording import json_text
from incguard.verdict.result import Finding, Result, Step


def render(result: Result, scene: Scene) -> str:
    graph = result.graph
    return json_text(
        {
            "version": 1,
            "findings": list(map(_finding, result.findings)),
            "notices": [notice._asdict() for notice in result.notices],
            "failures": list(result.failures),
            "summary": {
                "files": len(graph.own_files),
                "includes": sum(map(len, graph.targets)),
                "errors": result.errors,
                "warnings": result.warnings,
                "baselined": result.baselined,
                "suppressed": result.suppressed,
                "config": result.config,
                "readings": graph.readings,
            },
        }
    )


def step_json(step: Step) -> dict[str, Any]:
    return dict(zip(("from", "to", *Step._fields[2:]), step))


def _finding(finding: Finding) -> dict[str, Any]:
    return finding._asdict() | {
        "chain": list(map(step_json, finding.chain)),
        "origin": finding.origin and finding.origin._asdict(),
        "cut": list(map(step_json, finding.cut)),
    }

"""One HTML file that works offline: the findings, a dependency matrix, and every file's includes."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import Any

from incguard.graph.model import EXTERNAL, INFERRED, NAME_ONLY, PROJECT, REACHED, STATED
from incguard.reports.scene import Scene, printable
from incguard.reports.wording import by_rule, counts, edges_at_fault, label, summary
from incguard.verdict.result import Finding, Result, Step

_EVIDENCE = (STATED, INFERRED, REACHED)
_KINDS = (PROJECT, NAME_ONLY, EXTERNAL)
_MAX_PER_RULE = 2000
_MAX_LISTED = 100
_MAX_SOURCE_WIDTH = 200


def render(result: Result, scene: Scene) -> str:
    data = json.dumps(_PageData(result, scene).all(), separators=(",", ":"))
    parts = files(__package__) / "page_parts"
    page = (parts / "page.html").read_text("utf-8")
    for name in ("page.css", "shared.js", "findings.js", "matrix.js", "files.js", "start.js"):
        page = page.replace(f"/*{name}*/", (parts / name).read_text("utf-8"))
    # With no `<` in it, nothing in the data can end its script element.
    return page.replace("/*data*/", data.replace("<", "\\u003c"))


class _PageData:
    """Files are indexes into `paths`, and other texts into `texts`, which keeps a kernel's page to a few megabytes."""

    def __init__(self, result: Result, scene: Scene) -> None:
        self._result = result
        self._scene = scene
        self._order = sorted(range(len(result.graph.paths)), key=result.graph.paths.__getitem__)
        self._index = {result.graph.paths[file]: index for index, file in enumerate(self._order)}
        self._texts: dict[str, int] = {"": 0}

    def all(self) -> dict[str, Any]:
        result, graph, index = self._result, self._result.graph, self._index
        rows = [graph.includes(file) for file in self._order]
        rules = sorted(by_rule(result), key=lambda findings: findings[0].severity != "error")
        at_fault: dict[tuple[int, int], str] = {
            (index[source], index[target]): finding.severity
            for findings in reversed(rules)
            for finding in findings
            for source, target in edges_at_fault(finding)
        }
        groups = {
            name: sorted(index[graph.paths[file]] for file in members) for name, members in self._scene.groups().items()
        }
        return {
            "title": counts(result),
            "summary": printable(summary(result).removeprefix(f"{counts(result)} in ")),
            "state": "error" if result.exit_code else "warning" if result.findings else "good",
            "failures": list(map(printable, result.failures)),
            "notices": [printable(notice.message) for notice in result.notices],
            "paths": list(map(printable, index)),
            "kinds": "".join(str(_KINDS.index(graph.kinds[file])) for file in self._order),
            "incomplete": [index[graph.paths[file]] for file in sorted(graph.gaps)],
            "counts": list(map(len, rows)),
            "targets": [index[graph.paths[include.target]] for row in rows for include in row],
            "lines": [include.line or 0 for row in rows for include in row],
            "conditions": [self._text(include.condition) for row in rows for include in row],
            "evidence": "".join(
                str(0 if include.line else _EVIDENCE.index(include.evidence)) for row in rows for include in row
            ),
            "faults": [[*edge, severity] for edge, severity in sorted(at_fault.items())],
            "groups": {printable(name): members for name, members in groups.items() if members},
            "rules": [
                {
                    "id": printable(label(findings[0])),
                    "severity": findings[0].severity,
                    "reason": printable(findings[0].reason or ""),
                    "total": len(findings),
                    "findings": list(map(self._finding, findings[:_MAX_PER_RULE])),
                }
                for findings in rules
            ],
            "texts": list(self._texts),
        }

    def _text(self, text: str | None) -> int:
        return self._texts.setdefault(printable(text[:_MAX_SOURCE_WIDTH]), len(self._texts)) if text else 0

    def _step(self, step: Step) -> list[int]:
        source = self._scene.source_line(step.source, step.line) if step.line else None
        evidence = 0 if step.line else _EVIDENCE.index(step.evidence)
        texts = self._text(step.condition), self._text(source and source.strip().expandtabs(4))
        return [self._index[step.source], self._index[step.target], step.line or 0, evidence, *texts]

    def _finding(self, finding: Finding) -> dict[str, Any]:
        listed = finding.members or finding.sources
        place = self._scene.place(finding)
        return {
            "path": printable(finding.path),
            "line": finding.line,
            "target": self._index.get(finding.target or ""),
            "message": printable(finding.message),
            "origin": None if place.is_source else str(place),
            "chain": list(map(self._step, finding.chain)),
            "cut": list(map(self._step, finding.cut[:_MAX_LISTED])),
            "listed": [self._index.get(path, printable(path)) for path in listed[:_MAX_LISTED]],
            "total": len(listed),
            "tangle": bool(finding.members),
        }

"""One HTML file that works offline: the findings, a dependency matrix, and every file's includes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from incguard.engine.result import ChainStep, Finding, Result
from incguard.graph.model import EXTERNAL, INFERRED, NAME_ONLY, PROJECT, REACHED, STATED, Include
from incguard.reports.blocks import Block, Section, finding_count, sections
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.wording import (
    EVIDENCE_REMARKS,
    counts,
    edges_at_fault,
    headline,
    release_name,
    release_results,
    release_state,
    summary,
)

_EVIDENCE = (STATED, INFERRED, REACHED)
_KINDS = (PROJECT, NAME_ONLY, EXTERNAL)
_MAX_PER_RULE = 2000
_MAX_LISTED = 100
_MAX_SOURCE_WIDTH = 200


def render(result: Result, context: ReportContext) -> str:
    data = json.dumps(_page_data(result, context), separators=(",", ":"))
    parts = files(__package__) / "page_parts"
    page = (parts / "page.html").read_text("utf-8")
    for name in ("page.css", "shared.js", "findings.js", "matrix.js", "files.js", "start.js"):
        page = page.replace(f"/*{name}*/", (parts / name).read_text("utf-8"))
    # With no `<` in it, nothing in the data can end its script element.
    return page.replace("/*data*/", data.replace("<", "\\u003c"))


def _page_data(result: Result, context: ReportContext) -> dict[str, Any]:
    releases = _releases(result)
    state = "good"
    if result.exit_code:
        state = "error"
    elif result.findings:
        state = "warning"
    # Findings about the config belong to no release, so they are shown with each.
    general = [finding for finding in result.findings if result.releases and finding.site is None]
    return {
        "title": counts(result),
        "summary": printable(summary(result).removeprefix(f"{counts(result)} in ")),
        "state": state,
        "failures": list(map(printable, result.failures)),
        "notices": [printable(notice.message) for notice in result.notices],
        "remarks": ["", EVIDENCE_REMARKS[INFERRED], EVIDENCE_REMARKS[REACHED]],
        "first": _first_shown(releases),
        "releases": [_ReleaseData(release, general, context).all() for release in releases],
    }


def _releases(result: Result) -> list[Result]:
    """Newest first."""
    return release_results(result)[::-1] or [result]


def _first_shown(releases: Sequence[Result]) -> int:
    """The page opens on the newest release that has errors, or else on the newest that has findings."""
    return min(range(len(releases)), key=lambda index: (not releases[index].errors, not releases[index].findings))


def _evidence(include: Include | ChainStep) -> int:
    # A line means that the sources bear out what was inferred.
    if include.line:
        return 0
    return _EVIDENCE.index(include.evidence)


class _ReleaseData:
    """Files are indexes into `paths`, and other texts into `texts`, which keeps a kernel's page to a few megabytes."""

    def __init__(self, release: Result, general: Sequence[Finding], context: ReportContext) -> None:
        self._release = release
        self._sections = sections(release._replace(findings=[*release.findings, *general]))
        self._context = context
        self._order = sorted(range(len(release.graph.paths)), key=release.graph.paths.__getitem__)
        self._index = {release.graph.paths[file]: index for index, file in enumerate(self._order)}
        self._texts: dict[str, int] = {"": 0}

    def all(self) -> dict[str, Any]:
        release = self._release
        graph = release.graph
        index = self._index
        rows = [graph.includes(file) for file in self._order]
        includes = [include for row in rows for include in row]
        return {
            "name": printable(release_name(release.site or ".")),
            "state": release_state(release),
            "complete": not release.failures,
            "paths": list(map(printable, index)),
            "kinds": "".join(str(_KINDS.index(graph.kinds[file])) for file in self._order),
            "incomplete": [index[graph.paths[file]] for file in sorted(graph.completeness.gaps)],
            "counts": list(map(len, rows)),
            "targets": [index[graph.paths[include.target]] for include in includes],
            "lines": [include.line or 0 for include in includes],
            "conditions": [self._text(include.condition) for include in includes],
            "evidence": "".join(str(_evidence(include)) for include in includes),
            "faults": self._faults(),
            "groups": self._groups(),
            "rules": list(map(self._section, self._sections)),
            "texts": list(self._texts),
        }

    def _faults(self) -> list[tuple[int, int, str]]:
        severities: dict[tuple[int, int], str] = {}
        for section in self._sections:
            for block in section.blocks:
                for source, target in edges_at_fault(block.head):
                    severities.setdefault((self._index[source], self._index[target]), section.severity)
        return [(source, target, severity) for (source, target), severity in sorted(severities.items())]

    def _groups(self) -> dict[str, list[int]]:
        graph = self._release.graph
        groups = {}
        for name, members in self._context.groups(graph).items():
            if members:
                groups[printable(name)] = sorted(self._index[graph.paths[file]] for file in members)
        return groups

    def _section(self, section: Section) -> dict[str, Any]:
        return {
            "id": printable(section.label),
            "severity": section.severity,
            "reason": printable(section.blocks[0].head.reason or ""),
            "total": finding_count(section.blocks),
            "findings": list(map(self._block, section.blocks[:_MAX_PER_RULE])),
        }

    def _text(self, text: str | None) -> int:
        if not text:
            return 0
        return self._texts.setdefault(printable(text[:_MAX_SOURCE_WIDTH]), len(self._texts))

    def _step(self, step: ChainStep) -> list[int]:
        source = self._context.source_of(step) or ""
        return [
            self._index[step.source],
            self._index[step.target],
            step.line or 0,
            _evidence(step),
            self._text(step.condition),
            self._text(source.strip().expandtabs(4)),
        ]

    def _block(self, block: Block) -> dict[str, Any]:
        head = block.head
        if head.block:
            # All of them, so that the filter finds any file that is over the limit.
            listed: Sequence[str] = [finding.path for finding in block.findings]
            total = len(listed)
        else:
            listed = (head.members or head.sources)[:_MAX_LISTED]
            total = len(head.members or head.sources)
        place = self._context.place(head)
        return {
            "path": printable(head.path),
            "line": head.line,
            "target": self._index.get(head.target or ""),
            "message": printable(headline(head, Place(head.path, head.line))),
            "origin": None if place.is_source else str(place),
            "chain": list(map(self._step, head.chain)),
            "cut": list(map(self._step, head.cut[:_MAX_LISTED])),
            "sentences": list(map(printable, limit_sentences(block))),
            "count": len(block.findings),
            "listed": [self._index.get(path, printable(path)) for path in listed],
            "values": [finding.value for finding in block.findings if finding.block],
            "total": total,
            "tangle": bool(head.members),
            "limit": head.value is not None,
        }

"""The normalized graph, which is also an input."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from incguard.graph.model import FORMAT_VERSION, REACHED, UNNAMED, Include, IncludeGraph, Origin, Suppression
from incguard.graph.unknown import KEPT_BY_FILE, NOT_IN_GRAPH, Cause, Unknown
from incguard.reports.context import json_text


def render_graph(graph: IncludeGraph) -> str:
    paths = graph.paths
    order = sorted(range(len(paths)), key=paths.__getitem__)
    # An include's own fields show the others.
    unknowns: dict[str, list[Unknown]] = defaultdict(list)
    for unknown in graph.completeness.unknowns:
        if unknown.cause in KEPT_BY_FILE:
            unknowns[unknown.path].append(unknown)
    files = [_file(graph, file, unknowns[paths[file]]) for file in order]
    includes = []
    for file in order:
        for include in graph.includes(file):
            includes.append(_include(include, paths[file], paths[include.target]))
        for placeholder, evidence in _unnamed_boxes(graph, file):
            files.append({"path": placeholder, "kind": UNNAMED, "complete": True, "lines": None, "depth": None})
            includes.append(_include(Include(file, file, evidence=evidence), paths[file], placeholder))
    suppressions = sorted(graph.suppressions, key=lambda suppression: (paths[suppression.file], suppression.line))
    return json_text(
        {
            "version": FORMAT_VERSION,
            "whole": graph.whole,
            "narrowed": graph.completeness.narrowed,
            "spellings": graph.completeness.has_spellings,
            "ignore-case": graph.completeness.ignores_case,
            "docs-met-sources": graph.completeness.docs_met_sources,
            "contexts": [{"name": name, "variant": variant} for name, variant in graph.contexts.items()],
            "files": files,
            "includes": includes,
            "suppressions": [_suppression(graph, suppression) for suppression in suppressions],
            "unread": list(graph.completeness.unread),
            "unseen": list(map(_unseen, graph.unknowns(*NOT_IN_GRAPH))),
            "notices": [{"code": notice.code, "message": notice.message} for notice in graph.provenance.notices],
            "failures": list(graph.completeness.failures),
        }
    )


def _file(graph: IncludeGraph, file: int, unknowns: Sequence[Unknown]) -> dict[str, Any]:
    gap = graph.gaps.get(file)
    record: dict[str, Any] = {
        "path": graph.paths[file],
        "kind": graph.kinds[file],
        "complete": gap is None,
        "lines": graph.line_count(file),
        "depth": graph.completeness.depths.get(file),
    }
    others = [each for each in unknowns if each != gap]
    if gap:
        record["gap"] = _gap(gap)
    if gap and others and others[0] == Unknown(others[0].cause, gap.path):
        record["gap"]["also"] = others.pop(0).cause
    if others:
        record["unknowns"] = list(map(_unknown, others))
    origin = graph.provenance.origins.get(file)
    if origin:
        record["origin"] = _origin(origin)
    contexts = graph.file_contexts.get(file)
    if contexts:
        record["contexts"] = sorted(contexts)
    candidates = graph.completeness.candidates.get(file)
    if candidates:
        record["candidates"] = sorted(graph.paths[candidate] for candidate in candidates)
    return record


def _gap(gap: Unknown) -> dict[str, Any]:
    return {"cause": gap.cause, "detail": gap.detail, "line": gap.line}


def _unknown(unknown: Unknown) -> dict[str, Any]:
    if unknown.may_mean is None:
        return _gap(unknown)
    contexts = {"contexts": sorted(unknown.contexts)} if unknown.contexts else {}
    return {**_gap(unknown), "to": unknown.target, "may-mean": unknown.may_mean, **contexts}


def _unseen(unknown: Unknown) -> dict[str, Any]:
    if unknown.cause == Cause.UNSEEN:
        return {"path": unknown.path, "gap": _gap(unknown._replace(cause=Cause.ABSENT))}
    return {"path": unknown.path, "gap": _gap(unknown), "may-mean": unknown.may_mean}


def _include(include: Include, source: str, target: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        "from": source,
        "to": target,
        "line": include.line,
        "spelling": include.spelling,
        "form": include.form,
        "condition": include.condition,
        "evidence": include.evidence,
        "contexts": None,
        "origin": None,
    }
    if include.contexts is not None:
        record["contexts"] = sorted(include.contexts)
    if include.origin:
        record["origin"] = _origin(include.origin)
    if include.problem:
        record["problem"] = include.problem
    if include.outside_docs:
        record["outside-docs"] = True
    if include.follows_definition:
        record["follows-definition"] = True
    if include.follows_code:
        record["follows-code"] = True
    return record


def _origin(origin: Origin) -> dict[str, Any]:
    return {"path": origin.path, "line": origin.line}


def _suppression(graph: IncludeGraph, suppression: Suppression) -> dict[str, Any]:
    record: dict[str, Any] = {
        "path": graph.paths[suppression.file],
        "line": suppression.line,
        "include-line": suppression.include_line,
        "rules": suppression.rules,
        "reason": suppression.reason,
    }
    if suppression.is_for_file:
        record["whole-file"] = True
    return record


def _unnamed_boxes(graph: IncludeGraph, file: int) -> Iterator[tuple[str, str]]:
    """A made-up path for each box with no link in the file's map, and the evidence for the edge to it."""
    boxes = graph.completeness.unnamed.get(file)
    if not boxes:
        return
    evidence_by_box = [boxes.evidence] * boxes.direct + [REACHED] * boxes.indirect
    for number, evidence in enumerate(evidence_by_box, start=1):
        yield f"(unnamed {number} in {graph.paths[file]})", evidence

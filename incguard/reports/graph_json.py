"""The normalized graph, which is also an input."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from incguard.graph.model import FORMAT_VERSION, REACHED, UNNAMED, Include, IncludeGraph
from incguard.reports.wording import json_text


def render_graph(graph: IncludeGraph) -> str:
    paths = graph.paths
    order = sorted(range(len(paths)), key=paths.__getitem__)
    files = [_file(graph, file) for file in order]
    includes = []
    for file in order:
        includes += [_include(each, paths[file], paths[each.target]) for each in graph.includes(file)]
        for placeholder, evidence in _unnamed(graph, file):
            files.append({"path": placeholder, "kind": UNNAMED, "complete": True, "lines": None, "depth": None})
            includes.append(_include(Include(file, file, evidence=evidence), paths[file], placeholder))
    suppressions = [
        {"path": paths[file], "line": line, "include-line": include_line, "rules": rules, "reason": reason}
        for file, line, include_line, rules, reason in sorted(
            graph.suppressions, key=lambda each: (paths[each.file], each.line)
        )
    ]
    return json_text(
        {
            "version": FORMAT_VERSION,
            "whole": graph.whole,
            "narrowed": graph.completeness.narrowed,
            "spellings": graph.completeness.has_spellings,
            "docs-met-sources": graph.completeness.docs_met_sources,
            "contexts": [{"name": name, "variant": variant} for name, variant in graph.contexts.items()],
            "files": files,
            "includes": includes,
            "suppressions": suppressions,
            "unread": graph.completeness.unread,
            "notices": [notice._asdict() for notice in graph.provenance.notices],
            "failures": graph.completeness.failures,
        }
    )


def _file(graph: IncludeGraph, file: int) -> dict[str, Any]:
    gap, origin = graph.completeness.gaps.get(file), graph.provenance.origins.get(file)
    optional = {
        "gap": gap and gap._asdict(),
        "origin": origin and origin._asdict(),
        "contexts": sorted(graph.file_contexts.get(file, ())),
        "candidates": sorted(graph.paths[each] for each in graph.completeness.candidates.get(file, ())),
    }
    return {
        "path": graph.paths[file],
        "kind": graph.kinds[file],
        "complete": gap is None,
        "lines": graph.line_count(file),
        "depth": graph.completeness.depths.get(file),
    } | {name: value for name, value in optional.items() if value}


def _include(include: Include, source: str, target: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        "from": source,
        "to": target,
        "line": include.line,
        "spelling": include.spelling,
        "form": include.form,
        "condition": include.condition,
        "evidence": include.evidence,
        "contexts": None if include.contexts is None else sorted(include.contexts),
        "origin": include.origin and include.origin._asdict(),
    }
    if include.problem:
        record["problem"] = include.problem
    if include.outside_docs:
        record["outside-docs"] = True
    return record


def _unnamed(graph: IncludeGraph, root: int) -> Iterator[tuple[str, str]]:
    if boxes := graph.completeness.unnamed.get(root):
        for number in range(boxes.direct + boxes.indirect):
            yield f"(unnamed {number + 1} in {graph.paths[root]})", boxes.evidence if number < boxes.direct else REACHED

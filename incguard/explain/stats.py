"""What a graph is like: its deepest, heaviest and costliest parts."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from incguard.graph.deepest import DeepestChains
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.graph.names import UNIT_ENDINGS, unnumbered
from incguard.graph.savings import Savings
from incguard.graph.tangles import files_in_cycles, find_tangles
from incguard.graph.view import View


def gather_stats(view: View, count: int) -> dict[str, Any]:
    """In the shape of the JSON report."""
    graph, paths = view.graph, view.paths
    files = sorted(view.files, key=paths.__getitem__)
    line_counts = [graph.line_count(file) for file in range(len(paths))]
    has_lines = any(line_counts)
    weights = [lines or 0 for lines in line_counts] if has_lines else [1] * len(paths)
    # In a header-only library, the headers that nothing includes stand for the users' sources.
    units = [file for file in files if unnumbered(paths[file]).endswith(UNIT_ENDINGS)] or [
        file for file in files if not view.includers[file]
    ]
    savings = Savings(view, units, weights)
    chains = DeepestChains(view)

    def top(candidates: Iterable[int], measure: Callable[[int], int]) -> list[int]:
        return [file for file in heapq.nlargest(count, candidates, key=measure) if measure(file)]

    tangles = sorted(
        find_tangles(view, {file: paths[file] for file in files_in_cycles(view)}, True),
        key=lambda each: (-len(each.members), each.members),
    )
    outside = list(view.includes_of(graph.externals, files))
    problems = Counter(include.problem for include in outside)
    headers = set(files).difference(units)
    return {
        "version": 1,
        "summary": {
            "files": len(files),
            "units": len(units),
            "includes": sum(map(len, view.targets)),
            "external": problems[None],
            "tangles": len(tangles),
            "weight": "lines" if has_lines else "files",
        },
        "deepest": [
            {
                "path": paths[file],
                "depth": chains.depth(file),
                "chain": [paths[each.target] for each in chains.chain(file)],
            }
            for file in top(files, chains.depth)
        ],
        "heaviest": [
            {
                "path": paths[file],
                "files": view.pulled_in_count(file),
                "lines": view.closure_lines[file] if has_lines else None,
            }
            for file in top(files, view.closure_lines.__getitem__ if has_lines else view.pulled_in_count)
        ],
        "rebuilds": [
            {"path": paths[file], "units": savings.unit_counts[file]}
            for file in top(filter(headers.__contains__, files), savings.unit_counts.__getitem__)
        ],
        "savings": [
            {
                "from": paths[include.source],
                "to": paths[include.target],
                "line": include.line,
                "saved": saved,
                "units": affected,
            }
            for include, saved, affected in savings.best(count)
        ],
        "tangles": [{"members": tangle.members, "cut": len(tangle.cut)} for tangle in tangles[:count]],
        "unresolved": {
            "missing": problems[MISSING],
            "ambiguous": problems[AMBIGUOUS],
            "case": problems[WRONG_CASE],
            "incomplete-files": len(graph.completeness.gaps),
        },
    }

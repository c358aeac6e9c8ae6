"""The includes that a baseline records, so that a later run can tell which one raised a value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from incguard.checks.common.contract import Measure
from incguard.engine.runner import RuleResult, measure_of
from incguard.engine.violations import files_by_view
from incguard.graph import walks
from incguard.graph.view import View


def includes_under_limits(results: Sequence[RuleResult]) -> dict[str, frozenset[str]]:
    """For each file in which one new include could raise many recorded values, the paths that it includes."""
    table: dict[str, frozenset[str]] = {}
    for result in results:
        measure = measure_of(result.rule)
        # Under a direct limit, one include raises one value.
        if measure is None or measure.direct:
            continue
        for view, files in files_by_view(result.violations).items():
            graph = view.graph
            for file in _files_that_count(view, files, measure) & graph.own_files:
                table[graph.paths[file]] = frozenset(graph.paths[target] for target in graph.targets[file])
    return table


def _files_that_count(view: View, over: Iterable[int], measure: Measure) -> set[int]:
    if measure.inward:
        return walks.reach(view.includers, over)
    # A file that nothing includes can raise only its own value.
    return view.reach(walks.step(view.targets, over))

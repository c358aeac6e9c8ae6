"""The config's `settled`: what its user has looked at raises no doubt."""

from __future__ import annotations

from incguard.checks.common.gaps import DOUBTED_CAUSES
from incguard.graph.model import Gap, IncludeGraph
from incguard.policy.selectors import Selector


def without_settled(graph: IncludeGraph, settled: Selector | None) -> IncludeGraph:
    """For the rules only. A baseline must still know what the run did not see."""
    if settled is None:
        return graph
    completeness = graph.completeness
    gaps = {}
    for file, gap in completeness.gaps.items():
        if gap.cause not in DOUBTED_CAUSES or not settled.accepts(graph.paths[file]):
            gaps[file] = gap
        elif gap.also:
            gaps[file] = Gap(gap.also)
    # An external's path is its spelling, in angle brackets.
    externals = {file for file in graph.externals if settled.accepts(graph.paths[file][1:-1], spelling=True)}
    graph = graph.with_completeness(
        gaps=gaps,
        unseen=[each for each in completeness.unseen if not settled.accepts(each.path)],
        candidates={file: meant for file, meant in completeness.candidates.items() if file not in externals},
    )
    return graph.with_externals_known(externals)

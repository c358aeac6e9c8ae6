"""Converts a baseline of format 1. It has all the includes of each cycle, where format 2 has only the back edges.

Which those are depends on how a rule groups files, so an entry is converted once its rule has found a cycle.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from incguard.engine.runner import RuleResult
from incguard.graph.cycles import Grouping, feedback_edges
from incguard.past.back_edges import top_first
from incguard.past.baseline_file import Baseline, Section
from incguard.past.entries import BaselineEntry


def converted(baseline: Baseline, results: Sequence[RuleResult]) -> Baseline:
    """It tolerates the same."""
    groupings = {result.rule.id: result.grouping for result in results}

    def convert(section: Section) -> Section:
        entries = []
        orders = dict(section.orders)
        for entry in section.entries:
            grouping = groupings.get(entry.rule)
            if entry.includes and grouping:
                entry, order = _with_back_edges(entry, grouping)
                orders[entry.rule] = list(dict.fromkeys([*orders.get(entry.rule, ()), *order]))
            entries.append(entry)
        return section._replace(entries=entries, orders=orders)

    return baseline.with_sections(convert)


def _with_back_edges(entry: BaselineEntry, grouping: Grouping) -> tuple[BaselineEntry, list[str]]:
    """With the order of its nodes that the back edges go against."""
    node_of = grouping.nodes_of(sorted({path for pair in entry.includes for path in pair}))
    numbers = {name: number for number, name in enumerate(sorted(set(node_of.values())))}
    edge_of = {}
    for source, target in entry.includes:
        if source in node_of and target in node_of and node_of[source] != node_of[target]:
            edge_of[source, target] = (numbers[node_of[source]], numbers[node_of[target]])
    against = set(feedback_edges(len(numbers), Counter(edge_of.values()), thorough=True))
    back_edges = {pair for pair, edge in edge_of.items() if edge in against}
    downward = [(node_of[source], node_of[target]) for source, target in edge_of.keys() - back_edges]
    return entry._replace(includes=frozenset(), back_edges=entry.back_edges | back_edges), top_first(downward, set())

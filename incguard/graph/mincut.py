"""The fewest includes whose removal separates two sets of files."""

from __future__ import annotations

from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from itertools import pairwise

from incguard.graph.model import REACHED, Include

_START, _END = -1, -2
Residual = dict[int, dict[int, int]]


def minimum_cut(
    includes: Sequence[Include], sources: AbstractSet[int], goals: AbstractSet[int]
) -> list[Include] | None:
    """The cut nearest to `goals`, by Dinic's algorithm. None if `reached` edges alone join the two sets."""
    unlimited = len(includes) + 1

    def node(file: int) -> int:
        # The flow runs backward, so that the cut that is found is the one at the goals' end.
        return _START if file in goals else _END if file in sources else file

    residual: Residual = {_START: {}, _END: {}}
    for include in includes:
        head, tail = node(include.target), node(include.source)
        if head != tail:
            edges = residual.setdefault(head, {})
            edges[tail] = edges.get(tail, 0) + (unlimited if include.evidence == REACHED else 1)
            residual.setdefault(tail, {}).setdefault(head, 0)
    flow = 0
    while _END in (level := _levels(residual)):
        flow += _blocking_flow(residual, level)
        if flow >= unlimited:
            return None
    return [each for each in includes if node(each.target) in level and node(each.source) not in level]


def _levels(residual: Residual) -> dict[int, int]:
    level = {_START: 0}
    queue = [_START]
    for node in queue:
        for other, capacity in residual[node].items():
            if capacity and other not in level:
                level[other] = level[node] + 1
                queue.append(other)
    return level


def _blocking_flow(residual: Residual, level: dict[int, int]) -> int:
    untried = {
        node: [other for other in residual[node] if level.get(other) == depth + 1] for node, depth in level.items()
    }
    total = 0
    path = [_START]
    while path:
        node = path[-1]
        if node == _END:
            steps = list(pairwise(path))
            amount = min(residual[head][tail] for head, tail in steps)
            for head, tail in steps:
                residual[head][tail] -= amount
                residual[tail][head] += amount
            total += amount
            path = [_START]
        elif not untried[node]:
            path.pop()
            if path:
                untried[path[-1]].pop()
        elif residual[node][untried[node][-1]]:
            path.append(untried[node][-1])
        else:
            untried[node].pop()
    return total

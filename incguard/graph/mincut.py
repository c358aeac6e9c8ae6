"""The fewest includes whose removal separates two sets of files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from itertools import pairwise

from incguard.graph.model import REACHED, Include

# The flow runs backward, from the goals to the sources, so that the cut that is found is the one at the goals' end.
_GOALS = -1
_SOURCES = -2
# For each node, how much more can flow to each of its neighbours.
Capacities = dict[int, dict[int, int]]


def minimum_cut(
    includes: Sequence[Include], sources: AbstractSet[int], goals: AbstractSet[int]
) -> list[Include] | None:
    """The cut nearest to `goals`, by Dinic's algorithm. None if `reached` edges alone join the two sets."""

    def node_of(file: int) -> int:
        if file in goals:
            return _GOALS
        if file in sources:
            return _SOURCES
        return file

    # A `reached` edge is no line that could be removed, so it costs more than all the others together.
    unlimited = len(includes) + 1
    capacities: Capacities = defaultdict(dict)
    for include in includes:
        capacity = 1
        if include.evidence == REACHED:
            capacity = unlimited
        _add_edge(capacities, node_of(include.target), node_of(include.source), capacity)

    flow = 0
    distances = _distances_from_goals(capacities)
    while _SOURCES in distances:
        flow += _push_blocking_flow(capacities, distances)
        if flow >= unlimited:
            return None
        distances = _distances_from_goals(capacities)

    cut = []
    for include in includes:
        if node_of(include.target) in distances and node_of(include.source) not in distances:
            cut.append(include)
    return cut


def _add_edge(capacities: Capacities, start: int, end: int, capacity: int) -> None:
    if start == end:
        return
    capacities[start][end] = capacities[start].get(end, 0) + capacity
    capacities[end].setdefault(start, 0)


def _distances_from_goals(capacities: Capacities) -> dict[int, int]:
    """Of the nodes that more flow can get to."""
    distances = {_GOALS: 0}
    queue = [_GOALS]
    for node in queue:
        for neighbour, capacity in capacities[node].items():
            if capacity and neighbour not in distances:
                distances[neighbour] = distances[node] + 1
                queue.append(neighbour)
    return distances


def _push_blocking_flow(capacities: Capacities, distances: dict[int, int]) -> int:
    """Fills shortest paths until none is left, and returns the flow that they took."""
    untried = {}
    for node, distance in distances.items():
        untried[node] = [neighbour for neighbour in capacities[node] if distances.get(neighbour) == distance + 1]
    total = 0
    path = [_GOALS]
    while path:
        node = path[-1]
        if node == _SOURCES:
            total += _fill_path(capacities, path)
            path = [_GOALS]
        elif not untried[node]:
            # A dead end, so the step that led here is not tried again.
            path.pop()
            if path:
                untried[path[-1]].pop()
        else:
            neighbour = untried[node][-1]
            if capacities[node][neighbour]:
                path.append(neighbour)
            else:
                untried[node].pop()
    return total


def _fill_path(capacities: Capacities, path: Sequence[int]) -> int:
    amount = min(capacities[start][end] for start, end in pairwise(path))
    for start, end in pairwise(path):
        capacities[start][end] -= amount
        capacities[end][start] += amount
    return amount

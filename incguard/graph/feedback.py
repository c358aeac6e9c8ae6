"""Short cycles in a tangle, and a small set of edges that breaks it. Nodes are 0 to n-1."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Mapping, Sequence

from incguard.graph.components import find_components
from incguard.graph.walks import levels, reverse

Edge = tuple[int, int]
# Edge visits spent on making a cut minimal. Past it the cut still breaks the tangle, but may hold spare edges.
_TRIM_BUDGET = 3_000_000
_CYCLE_TRIALS = 30


def feedback_edges(count: int, weights: Mapping[Edge, int], fixed: Collection[Edge] = ()) -> list[Edge]:
    """Edges, of low total weight, whose removal leaves no cycle but those made of `fixed` edges alone."""
    rank = _greedy_ranks(count, weights)
    if fixed:
        rank = _respecting(rank, fixed)
    kept: list[list[int]] = [[] for _ in range(count)]
    backward = []
    for source, target in sorted(weights):
        if rank[source] < rank[target] or (source, target) in fixed:
            kept[source].append(target)
        else:
            backward.append((source, target))
    cut = []
    budget = _TRIM_BUDGET
    for source, target in sorted(backward, key=lambda edge: -weights[edge]):
        budget -= len(weights)
        if budget < 0 or any(source in ring for ring in levels(kept, [target])):
            cut.append((source, target))
        else:
            kept[source].append(target)
    return sorted(cut)


def _greedy_ranks(count: int, weights: Mapping[Edge, int]) -> list[int]:
    """An order with few backward edges, by the heuristic of Eades, Lin and Smyth."""
    outgoing: list[dict[int, int]] = [{} for _ in range(count)]
    incoming: list[dict[int, int]] = [{} for _ in range(count)]
    surplus = [0] * count
    for (source, target), weight in weights.items():
        if source != target:
            outgoing[source][target] = incoming[target][source] = weight
            surplus[source] += weight
            surplus[target] -= weight

    def priority(node: int) -> tuple[bool, int, int]:
        return bool(outgoing[node] and incoming[node]), -surplus[node], node

    queue = sorted(map(priority, range(count)))
    rank = [-1] * count
    first, last = 0, count - 1
    while queue:
        entry = heapq.heappop(queue)
        node = entry[2]
        if rank[node] >= 0 or entry != priority(node):
            continue
        if outgoing[node]:
            rank[node], first = first, first + 1
        else:
            rank[node], last = last, last - 1
        for neighbours, their_edges, sign in ((outgoing[node], incoming, 1), (incoming[node], outgoing, -1)):
            for other, weight in neighbours.items():
                del their_edges[other][node]
                surplus[other] += sign * weight
                heapq.heappush(queue, priority(other))
    return rank


def _respecting(rank: Sequence[int], fixed: Collection[Edge]) -> list[int]:
    """Much the same order, with every node moved behind those that have a fixed edge to it."""
    earlier: list[list[int]] = [[] for _ in rank]
    for source, target in sorted(fixed):
        earlier[rank[target]].append(rank[source])
    order, leader, _ = find_components(earlier)
    place = {node: index for index, node in enumerate(order)}
    return [place[leader[old]] for old in rank]


def short_cycle(edges: Sequence[Sequence[int]], through: Sequence[Edge]) -> list[int]:
    """The shortest cycle that starts with one of the first few edges of `through`. Its first node is also its last."""
    backward = reverse(edges)
    best: list[int] = []
    for source, target in through[:_CYCLE_TRIALS]:
        rings = []
        for ring in levels(backward, [source]):
            if target in ring:
                break
            rings.append(ring)
        if not best or len(rings) + 2 < len(best):
            best = [source, target]
            for ring in reversed(rings):
                best.append(min(ring.intersection(edges[best[-1]])))
    return best

"""Short cycles in a tangle, and a small set of edges that breaks it. Nodes are 0 to n-1."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Mapping, Sequence

from incguard.graph.components import Edge, find_components
from incguard.graph.sifting import sifted
from incguard.graph.walks import levels, reverse

# Edge visits spent on making a cut minimal. Past it the cut still breaks the tangle, but may hold spare edges.
_TRIM_BUDGET = 3_000_000
_CYCLE_TRIALS = 30


def feedback_edges(
    count: int, weights: Mapping[Edge, int], fixed: Collection[Edge] = (), thorough: bool = False
) -> list[Edge]:
    """Edges, of low total weight, whose removal leaves no cycle but those made of `fixed` edges alone.

    Be `thorough` where the weights differ much. The greedy order alone can put a large module on the wrong side.
    """
    ranks = _greedy_ranks(count, weights)
    if thorough:
        ranks = sifted(ranks, weights)
    if fixed:
        ranks = _with_fixed_edges_forward(ranks, fixed)
    kept: list[list[int]] = [[] for _ in range(count)]
    backward = []
    for source, target in sorted(weights):
        if ranks[source] < ranks[target] or (source, target) in fixed:
            kept[source].append(target)
        else:
            backward.append((source, target))

    # A backward edge may stay if it closes no cycle. The heaviest get the first chance.
    backward.sort(key=lambda edge: -weights[edge])
    cut = []
    budget = _TRIM_BUDGET
    for source, target in backward:
        budget -= len(weights)
        if budget < 0 or _leads_to(kept, target, source):
            cut.append((source, target))
        else:
            kept[source].append(target)
    return sorted(cut)


def _leads_to(edges: Sequence[Sequence[int]], start: int, goal: int) -> bool:
    return any(goal in level for level in levels(edges, [start]))


class _UnrankedNodes:
    """The nodes that have no rank yet, with the weighted edges between them."""

    def __init__(self, count: int, weights: Mapping[Edge, int]) -> None:
        self.outgoing: list[dict[int, int]] = [{} for _ in range(count)]
        self._incoming: list[dict[int, int]] = [{} for _ in range(count)]
        self._surplus = [0] * count  # the weight that goes out, less the weight that comes in
        for (source, target), weight in weights.items():
            if source != target:
                self.outgoing[source][target] = weight
                self._incoming[target][source] = weight
                self._surplus[source] += weight
                self._surplus[target] -= weight

    def priority(self, node: int) -> tuple[bool, int, int]:
        """Sources and sinks come first, then the largest surplus."""
        has_edges_both_ways = bool(self.outgoing[node] and self._incoming[node])
        return has_edges_both_ways, -self._surplus[node], node

    def remove(self, node: int) -> list[int]:
        """Returns the neighbours, whose priorities have changed."""
        for target, weight in self.outgoing[node].items():
            del self._incoming[target][node]
            self._surplus[target] += weight
        for source, weight in self._incoming[node].items():
            del self.outgoing[source][node]
            self._surplus[source] -= weight
        return [*self.outgoing[node], *self._incoming[node]]


def _greedy_ranks(count: int, weights: Mapping[Edge, int]) -> dict[int, int]:
    """Each node's place in an order with few backward edges, by the heuristic of Eades, Lin and Smyth."""
    unranked = _UnrankedNodes(count, weights)
    queue = sorted(map(unranked.priority, range(count)))
    ranks: dict[int, int] = {}
    first_free = 0
    last_free = count - 1
    while queue:
        priority = heapq.heappop(queue)
        _, _, node = priority
        # A node is queued again whenever its priority changes, so its older entries are passed over.
        if node in ranks or priority != unranked.priority(node):
            continue
        if unranked.outgoing[node]:
            ranks[node] = first_free
            first_free += 1
        else:
            ranks[node] = last_free
            last_free -= 1
        for neighbour in unranked.remove(node):
            heapq.heappush(queue, unranked.priority(neighbour))
    return ranks


def _with_fixed_edges_forward(ranks: Mapping[int, int], fixed: Collection[Edge]) -> dict[int, int]:
    """Much the same order, with every node moved behind those that have a fixed edge to it."""
    must_follow: list[list[int]] = [[] for _ in ranks]
    for source, target in sorted(fixed):
        must_follow[ranks[target]].append(ranks[source])
    components = find_components(must_follow)
    new_ranks = {leader: index for index, leader in enumerate(components.order)}
    return {node: new_ranks[components.leader[rank]] for node, rank in ranks.items()}


def short_cycle(edges: Sequence[Sequence[int]], through: Sequence[Edge]) -> list[int]:
    """The shortest cycle that starts with one of the first few edges of `through`. Its first node is also its last."""
    backward = reverse(edges)
    best: list[int] = []
    for source, target in through[:_CYCLE_TRIALS]:
        # The nodes at each distance from `source`, nearer than `target` is.
        way_back = []
        for level in levels(backward, [source]):
            if target in level:
                break
            way_back.append(level)
        if best and len(best) <= len(way_back) + 2:
            continue
        best = [source, target]
        for level in reversed(way_back):
            next_nodes = level.intersection(edges[best[-1]])
            best.append(min(next_nodes))
    return best

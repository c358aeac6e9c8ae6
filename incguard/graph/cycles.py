"""Cycles among nodes, where a node is a file or a set of files, and the includes to cut in each."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from incguard.graph.components import Components, Edge, find_components
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View
from incguard.graph.walks import levels, reverse

IncludesByEdge = dict[Edge, list[Include]]


class NodeGraph(NamedTuple):
    """Nodes are numbered in the order of their names."""

    names: list[str]
    node_of_file: dict[int, int]
    edges: list[set[int]]


class Grouping(NamedTuple):
    """How a rule joins files into units, folders or members."""

    nodes: NodeGraph
    # Gives the node of each path that has one. The files need not exist any more.
    nodes_of: Callable[[Sequence[str]], Mapping[str, str]]


class Cycle:
    """Members that all reach each other, by one loop of includes or many: a strongly connected component.

    The ends of each edge are indexes into `members`. A cycle of files has no `grouping`.
    """

    def __init__(self, members: list[str], includes_by_edge: IncludesByEdge, grouping: Grouping | None = None) -> None:
        self.members = members
        self.grouping = grouping
        self._includes_by_edge = includes_by_edge
        self.includes: list[Include] = []
        for includes in includes_by_edge.values():
            self.includes += includes
        self.cut = self.cut_sparing(())
        self.shortest = self.shortest_through(self.cut or self.includes)

    def ends(self) -> Iterator[tuple[Include, str, str]]:
        """Each include, with the two members that it joins."""
        for (source, target), includes in self._includes_by_edge.items():
            for include in includes:
                yield include, self.members[source], self.members[target]

    def cut_sparing(self, spared: Container[Include]) -> list[Include]:
        """Few includes that break every cycle, but for those whose every step has a spared include."""
        weights = {}
        uncuttable = set()
        for edge, includes in self._includes_by_edge.items():
            weights[edge] = len(includes)
            if any(include.evidence == REACHED or include in spared for include in includes):
                uncuttable.add(edge)
        cut = []
        for edge in feedback_edges(len(self.members), weights, uncuttable, thorough=self.grouping is not None):
            cut += self._includes_by_edge[edge]
        return cut

    def without(self, removed: Container[Include]) -> list[Cycle]:
        """The cycles that are left."""
        left = {}
        edges: list[list[int]] = [[] for _ in self.members]
        for (source, target), includes in self._includes_by_edge.items():
            if kept := [include for include in includes if include not in removed]:
                left[source, target] = kept
                edges[source].append(target)
        parts = find_components(edges).cycles.values()
        return [_cycle_of(members, self.members, left, self.grouping) for members in parts]

    def shortest_through(self, includes: Sequence[Include]) -> list[Include]:
        """A short loop that starts with one of `includes`."""
        wanted = set(includes)
        edges: list[list[int]] = [[] for _ in self.members]
        wanted_edges = []
        for (source, target), edge_includes in self._includes_by_edge.items():
            edges[source].append(target)
            if not wanted.isdisjoint(edge_includes):
                wanted_edges.append((source, target))
        nodes = _short_loop(edges, wanted_edges)
        return [self._include_to_show(edge, wanted) for edge in pairwise(nodes)]

    def _include_to_show(self, edge: Edge, wanted: set[Include]) -> Include:
        includes = self._includes_by_edge[edge]
        for include in includes:
            if include in wanted:
                return include
        return includes[0]


def files_in_cycles(view: View) -> set[int]:
    files = {file for file in view.files if file in view.targets[file]}
    for members in view.components.cycles.values():
        files.update(members)
    return files


def node_graph(view: View, node_of: Mapping[int, str]) -> NodeGraph:
    """`node_of` gives the name of each file's node. Other files are left out."""
    names = sorted(set(node_of.values()))
    numbers = {name: number for number, name in enumerate(names)}
    node_of_file = {file: numbers[name] for file, name in node_of.items()}
    edges: list[set[int]] = [set() for _ in names]
    for file, node in node_of_file.items():
        for target in view.targets[file]:
            if target in node_of_file:
                edges[node].add(node_of_file[target])
    return NodeGraph(names, node_of_file, edges)


def find_cycles(
    view: View, node_of: Mapping[int, str], nodes_of: Callable[[Sequence[str]], Mapping[str, str]] | None = None
) -> Iterator[Cycle]:
    """Without the `nodes_of` of a Grouping each node is a file, and then one that includes itself is a cycle too."""
    nodes = node_graph(view, node_of)
    grouping = Grouping(nodes, nodes_of) if nodes_of else None
    components = find_components([list(targets) for targets in nodes.edges])
    for leader, includes_by_edge in _includes_in_cycles(view, nodes, components, grouping is None).items():
        yield _cycle_of(components.members(leader), nodes.names, includes_by_edge, grouping)


def _cycle_of(
    members: Sequence[int], names: Sequence[str], includes_by_edge: IncludesByEdge, grouping: Grouping | None
) -> Cycle:
    index_of = {member: index for index, member in enumerate(sorted(members))}
    renumbered = {}
    for source, target in sorted(includes_by_edge):
        if source in index_of and target in index_of:
            renumbered[index_of[source], index_of[target]] = includes_by_edge[source, target]
    return Cycle([names[member] for member in index_of], renumbered, grouping)


def _includes_in_cycles(
    view: View, nodes: NodeGraph, components: Components, self_includes: bool
) -> dict[int, IncludesByEdge]:
    """By the leader of their cycle."""
    by_leader: dict[int, IncludesByEdge] = {}
    for file in sorted(nodes.node_of_file, key=view.paths.__getitem__):
        source = nodes.node_of_file[file]
        leader = components.leader[source]
        includes_itself = self_includes and source in nodes.edges[source]
        if leader not in components.cycles and not includes_itself:
            continue
        for include in view.includes(file):
            target = nodes.node_of_file.get(include.target)
            if target is None or components.leader[target] != leader:
                continue
            if target == source and not self_includes:
                continue
            includes_by_edge = by_leader.setdefault(leader, {})
            includes_by_edge.setdefault((source, target), []).append(include)
    return by_leader


# Short ways round a cycle, and a small set of edges that breaks it. Nodes are 0 to n-1.

# Edge visits spent on making a cut minimal. Past it the cut still breaks the cycle, but may hold spare edges.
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
        ranks = _sifted(ranks, weights)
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


def _short_loop(edges: Sequence[Sequence[int]], through: Sequence[Edge]) -> list[int]:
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


# Improves an order of nodes by moving one at a time to where least weight leads backward.

_MAX_PASSES = 20


def _sifted(ranks: Mapping[int, int], weights: Mapping[tuple[int, int], int]) -> dict[int, int]:
    """Edges should lead from lower ranks to higher."""
    # What it saves to put a node before one of its neighbours, and not after.
    gains: dict[int, Counter[int]] = {node: Counter() for node in ranks}
    for (source, target), weight in weights.items():
        if source != target:
            gains[source][target] += weight
            gains[target][source] -= weight

    order = sorted(ranks, key=ranks.__getitem__)
    for _ in range(_MAX_PASSES):
        # A node moves to a place between two others, so that no other has to move.
        places: dict[int, float] = {node: rank for rank, node in enumerate(order)}
        for node in order:
            places[node] = _best_place(node, gains[node], places)
        before = order
        order = sorted(order, key=places.__getitem__)
        if order == before:
            break
    return {node: rank for rank, node in enumerate(order)}


def _best_place(node: int, gains: Mapping[int, int], places: Mapping[int, float]) -> float:
    """Its own, unless another is better."""
    best_place = places[node]
    best_gain = sum(gain for other, gain in gains.items() if places[other] > best_place)
    gain = 0
    later = None
    # From after the last neighbour to before the first.
    for other in sorted(gains, key=places.__getitem__, reverse=True):
        if gain > best_gain:
            best_gain = gain
            best_place = places[other] + 1 if later is None else (places[other] + later) / 2
        gain += gains[other]
        later = places[other]
    if gain > best_gain and later is not None:
        return later - 1
    return best_place

"""Tangles among nodes, where a node is a file or a set of files, and the includes to cut in each."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from incguard.graph.components import Components, Edge, find_components
from incguard.graph.feedback import feedback_edges, short_cycle
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View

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


class Tangle:
    """The ends of each edge are indexes into `members`. A tangle of files has no `grouping`."""

    def __init__(self, members: list[str], includes_by_edge: IncludesByEdge, grouping: Grouping | None = None) -> None:
        self.members = members
        self.grouping = grouping
        self._includes_by_edge = includes_by_edge
        self.includes: list[Include] = []
        for includes in includes_by_edge.values():
            self.includes += includes
        self.cut = self.cut_sparing(())
        self.cycle = self.cycle_through(self.cut or self.includes)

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

    def without(self, removed: Container[Include]) -> list[Tangle]:
        """The tangles that are left."""
        left = {}
        edges: list[list[int]] = [[] for _ in self.members]
        for (source, target), includes in self._includes_by_edge.items():
            if kept := [include for include in includes if include not in removed]:
                left[source, target] = kept
                edges[source].append(target)
        parts = find_components(edges).tangles.values()
        return [_tangle_of(members, self.members, left, self.grouping) for members in parts]

    def cycle_through(self, includes: Sequence[Include]) -> list[Include]:
        """A short cycle that starts with one of `includes`."""
        wanted = set(includes)
        edges: list[list[int]] = [[] for _ in self.members]
        wanted_edges = []
        for (source, target), edge_includes in self._includes_by_edge.items():
            edges[source].append(target)
            if not wanted.isdisjoint(edge_includes):
                wanted_edges.append((source, target))
        nodes = short_cycle(edges, wanted_edges)
        return [self._include_to_show(edge, wanted) for edge in pairwise(nodes)]

    def _include_to_show(self, edge: Edge, wanted: set[Include]) -> Include:
        includes = self._includes_by_edge[edge]
        for include in includes:
            if include in wanted:
                return include
        return includes[0]


def files_in_cycles(view: View) -> set[int]:
    files = {file for file in view.files if file in view.targets[file]}
    for members in view.components.tangles.values():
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


def find_tangles(
    view: View, node_of: Mapping[int, str], nodes_of: Callable[[Sequence[str]], Mapping[str, str]] | None = None
) -> Iterator[Tangle]:
    """Without the `nodes_of` of a Grouping each node is a file, and then one that includes itself is a cycle too."""
    nodes = node_graph(view, node_of)
    grouping = Grouping(nodes, nodes_of) if nodes_of else None
    components = find_components([list(targets) for targets in nodes.edges])
    for leader, includes_by_edge in _includes_in_cycles(view, nodes, components, grouping is None).items():
        yield _tangle_of(components.members(leader), nodes.names, includes_by_edge, grouping)


def _tangle_of(
    members: Sequence[int], names: Sequence[str], includes_by_edge: IncludesByEdge, grouping: Grouping | None
) -> Tangle:
    index_of = {member: index for index, member in enumerate(sorted(members))}
    renumbered = {}
    for source, target in sorted(includes_by_edge):
        if source in index_of and target in index_of:
            renumbered[index_of[source], index_of[target]] = includes_by_edge[source, target]
    return Tangle([names[member] for member in index_of], renumbered, grouping)


def _includes_in_cycles(
    view: View, nodes: NodeGraph, components: Components, self_includes: bool
) -> dict[int, IncludesByEdge]:
    """By the leader of their tangle."""
    by_leader: dict[int, IncludesByEdge] = {}
    for file in sorted(nodes.node_of_file, key=view.paths.__getitem__):
        source = nodes.node_of_file[file]
        leader = components.leader[source]
        includes_itself = self_includes and source in nodes.edges[source]
        if leader not in components.tangles and not includes_itself:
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

"""Tangles among nodes, where a node is a file or a set of files, and the includes to cut in each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from incguard.graph.components import Components, find_components
from incguard.graph.feedback import Edge, feedback_edges, short_cycle
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View

IncludesByEdge = dict[Edge, list[Include]]


class Tangle:
    """The ends of each edge are indexes into `members`."""

    def __init__(self, members: list[str], includes_by_edge: IncludesByEdge) -> None:
        self.members = members
        self._includes_by_edge = includes_by_edge
        self.includes: list[Include] = []
        for includes in includes_by_edge.values():
            self.includes += includes
        self.cut = self._find_cut()
        self.cycle = self.cycle_through(self.cut or self.includes)

    def _find_cut(self) -> list[Include]:
        weights = {}
        uncuttable = set()
        for edge, includes in self._includes_by_edge.items():
            weights[edge] = len(includes)
            if any(include.evidence == REACHED for include in includes):
                uncuttable.add(edge)
        cut = []
        for edge in feedback_edges(len(self.members), weights, uncuttable):
            cut += self._includes_by_edge[edge]
        return cut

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


class NodeGraph(NamedTuple):
    """Nodes are numbered in the order of their names."""

    names: list[str]
    node_of_file: dict[int, int]
    edges: list[set[int]]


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


def find_tangles(view: View, node_of: Mapping[int, str], self_includes: bool) -> Iterator[Tangle]:
    """With `self_includes`, an include from a node to itself is a cycle too."""
    nodes = node_graph(view, node_of)
    components = find_components([list(targets) for targets in nodes.edges])
    for leader, includes_by_edge in _includes_in_cycles(view, nodes, components, self_includes).items():
        members = sorted(components.members(leader))
        index_of = {member: index for index, member in enumerate(members)}
        renumbered = {}
        for source, target in sorted(includes_by_edge):
            renumbered[index_of[source], index_of[target]] = includes_by_edge[source, target]
        yield Tangle([nodes.names[member] for member in members], renumbered)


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

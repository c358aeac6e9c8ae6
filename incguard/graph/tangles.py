"""Tangles among nodes, where a node is a file or a set of files, and the includes to cut in each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from incguard.graph.components import find_components
from incguard.graph.feedback import Edge, feedback_edges, short_cycle
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View


class Tangle:
    """`joins` holds the includes between each pair of members, by their indexes in `members`."""

    def __init__(self, members: list[str], joins: Mapping[Edge, list[Include]]) -> None:
        self.members = members
        self._joins = joins
        self.includes = [include for each in joins.values() for include in each]
        fixed = {edge for edge, each in joins.items() if any(include.evidence == REACHED for include in each)}
        cut = feedback_edges(len(members), {edge: len(each) for edge, each in joins.items()}, fixed)
        self.cut = [include for edge in cut for include in joins[edge]]
        self.cycle = self.cycle_through(self.cut or self.includes)

    def cycle_through(self, includes: Sequence[Include]) -> list[Include]:
        """A short cycle that starts with one of `includes`."""
        wanted = set(includes)
        edges: list[list[int]] = [[] for _ in self.members]
        for source, target in self._joins:
            edges[source].append(target)
        cycle = short_cycle(edges, [edge for edge, each in self._joins.items() if not wanted.isdisjoint(each)])
        return [min(self._joins[edge], key=lambda include: include not in wanted) for edge in pairwise(cycle)]


def files_in_cycles(view: View) -> set[int]:
    files = {file for members in view.components.tangles.values() for file in members}
    return files | {file for file, targets in enumerate(view.targets) if file in targets}


def node_graph(view: View, node_of: Mapping[int, str]) -> tuple[list[str], dict[int, int], list[set[int]]]:
    """The nodes' names in order, each file's node, and each node's edges."""
    names = sorted(set(node_of.values()))
    numbers = {name: number for number, name in enumerate(names)}
    node = {file: numbers[name] for file, name in node_of.items()}
    edges: list[set[int]] = [set() for _ in names]
    for file, number in node.items():
        edges[number].update([node[target] for target in view.targets[file] if target in node])
    return names, node, edges


def find_tangles(view: View, node_of: Mapping[int, str], self_includes: bool) -> Iterator[Tangle]:
    names, node, edges = node_graph(view, node_of)
    components = find_components([list(targets) for targets in edges])
    loops = {number for number, targets in enumerate(edges) if self_includes and number in targets}
    leader = components.leader
    inside: dict[int, dict[Edge, list[Include]]] = {}
    for file in sorted(node, key=view.paths.__getitem__):
        source = node[file]
        if leader[source] in components.tangles or source in loops:
            for include in view.includes(file):
                target = node.get(include.target)
                if target is not None and leader[target] == leader[source] and (self_includes or target != source):
                    inside.setdefault(leader[source], {}).setdefault((source, target), []).append(include)
    for first, includes in inside.items():
        local = {member: index for index, member in enumerate(sorted(components.tangles.get(first, [first])))}
        joins = {(local[source], local[target]): each for (source, target), each in sorted(includes.items())}
        yield Tangle([names[member] for member in local], joins)

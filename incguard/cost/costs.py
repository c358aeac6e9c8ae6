"""The bytes that files and includes cost, over all units."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from incguard.cost.compiler import Compiler
from incguard.cost.reading import Reads, Root, read_units
from incguard.errors import examples, plural
from incguard.fs.snapshot import Tree
from incguard.graph import walks
from incguard.graph.bitsets import fold_masks
from incguard.graph.components import Edge, find_components
from incguard.graph.endings import is_unit
from incguard.graph.model import PROJECT, Include, IncludeGraph
from incguard.graph.names import ancestors, folder_of, unnumbered
from incguard.graph.savings import Removal, Savings, single_edges
from incguard.graph.view import View
from incguard.link.sources import Unit


class IncludeCost(NamedTuple):
    include: Include  # of the project's graph
    bytes: int
    units: int  # that it makes heavier


class FileCost(NamedTuple):
    size: int
    bytes: int  # with all that it pulls in. Where builds differ, the most.
    units: int  # that read it


def units_of(view: View) -> list[int]:
    """By their endings, sorted."""
    files = sorted(view.files, key=view.paths.__getitem__)
    if units := [file for file in files if is_unit(unnumbered(view.paths[file]))]:
        return units
    # In a header-only library, the headers that nothing includes stand for the users' sources.
    return [file for file in files if not view.includers[file]]


def commands_of(graph: IncludeGraph) -> Sequence[Unit]:
    return graph.linking.compilation.sources.units if graph.linking else ()


def compiled_units(view: View) -> list[int]:
    """Those that have a compile command, if any has."""
    paths = sorted({unit.path for unit in commands_of(view.graph)})
    return [view.graph.ids[path] for path in paths] or units_of(view)


def roots_of(graph: IncludeGraph, like: Mapping[str, str]) -> list[Root]:
    """`like` has for each source the one whose command it takes."""
    assert graph.linking
    is_file = cache(graph.linking.compilation.sources.tree.snapshot.is_file)
    in_unity = {unit.path: unit for unit in commands_of(graph) if unit.unity_file and is_file(unit.unity_file)}
    joined = defaultdict(list)
    roots = []
    for path, other in like.items():
        if other in in_unity:
            joined[in_unity[other].unity_file].append(path)
        if other not in in_unity or in_unity[other].is_alone:
            roots.append(Root(path, other))
    return roots + [Root(path, like[sources[0]], sources) for path, sources in joined.items()]


def measure(view: View, compiler: Compiler, twin: IncludeGraph | None = None, deleted: Collection[str] = ()) -> Costs:
    """The graph was read from the sources. `twin` is what it is compared with.

    For a revision, `deleted` has the files that are gone today.
    """
    assert view.graph.linking
    is_excluded = view.graph.linking.compilation.sources.is_excluded
    compiled = [view.paths[file] for file in compiled_units(view)]
    like = {path: path for path in compiled} | _neighbours(view, compiled, deleted)
    roots = [root for root in roots_of(view.graph, like) if not is_excluded(root.path)]
    reads = read_units(view.graph, roots, [view.paths[file] for file in view.files], compiler, twin)
    return Costs(view, reads, compiler)


def _neighbours(view: View, compiled: Sequence[str], deleted: Collection[str]) -> dict[str, str]:
    """Today's database has no command for a deleted source. It takes its nearest neighbours', if those have one."""
    if not deleted:
        return {}
    without_command = {view.paths[file] for file in units_of(view)}.difference(compiled)
    like: dict[str, str | None] = {}  # by folder
    for path in without_command.difference(deleted):
        like.update(dict.fromkeys(ancestors(folder_of(path))))
    for path in compiled:
        like.update(dict.fromkeys(ancestors(folder_of(path)), path))
    like.update({folder_of(path): path for path in compiled})
    neighbours = {}
    for path in sorted(without_command.intersection(deleted)):
        if neighbour := next((like[folder] for folder in ancestors(folder_of(path)) if folder in like), None):
            neighbours[path] = neighbour
    return neighbours


class Costs:
    def __init__(self, view: View, reads: Reads, compiler: Compiler) -> None:
        self.view = view
        self.reads = reads
        self.compiler = compiler
        count = len(reads.paths)
        self._nodes = View(IncludeGraph(reads.paths, [PROJECT] * count, reads.targets, reads, [None] * count))

    @property
    def tree(self) -> Tree:
        assert self.view.graph.linking
        tree: Tree = self.view.graph.linking.compilation.sources.tree
        return tree

    @property
    def caveats(self) -> list[str]:
        """Sentences on what is not counted."""
        caveats = list(self.compiler.caveats)
        if self.compiler.name and (headers := sorted(self.reads.not_found)):
            count = plural(len(headers), "header")
            caveats.append(f"Left out, since not found: {count}, such as {examples(headers)}.")
        if guessed := sorted(self.reads.guessed):
            caveats.append(f"Several files fit {examples(guessed)}, and one of them is counted. Give the search path.")
        notices = self.view.graph.provenance.notices
        return caveats + [f"{each.message} They are left out." for each in notices if each.code == "units-skipped"]

    @cached_property
    def bytes_by_unit(self) -> dict[str, int]:
        return {self.reads.paths[unit]: self._closure_bytes[unit] for unit in self.reads.units}

    @property
    def total(self) -> int:
        return sum(self.bytes_by_unit.values())

    @cached_property
    def by_path(self) -> dict[str, FileCost]:
        costs: dict[str, FileCost] = {}
        for path, size, closure, units in zip(
            self.reads.paths, self.reads.sizes, self._closure_bytes, self._savings.unit_counts
        ):
            other = costs.get(path, FileCost(size, 0, 0))
            costs[path] = FileCost(size, self.bytes_by_unit.get(path, max(closure, other.bytes)), units + other.units)
        return costs

    def ranked(self, is_wanted: Callable[[Include], bool] = lambda _: True) -> Iterator[IncludeCost]:
        """The project's includes whose removal saves something, costliest first."""
        wanted = [edges for include, edges in self._removals.items() if is_wanted(include)]
        for saving in self._savings.ranked(wanted):
            include = self.include_at(saving.include.source, saving.include.line)
            assert include
            yield IncludeCost(include, saving.weight, saving.units)

    def of_include(self, include: Include) -> IncludeCost:
        return IncludeCost(include, *self._savings.of(self._removals.get(include, ())))

    def added_by(self, file: int) -> tuple[int, int]:
        """The bytes that units read only because of this file of the graph, its own too, and the units that read it."""
        path = self.view.paths[file]
        nodes = {node for node, each in enumerate(self.reads.paths) if each == path}
        nodes.update(target for _, target in self._edges_into(file))
        with_it = self.units_reaching(self.reads.targets)
        without = self.units_reaching([[] if node in nodes else row for node, row in enumerate(self.reads.targets)])
        added = 0
        for node in self._nodes.reach(nodes):
            kept = 0 if node in nodes else without[node]
            added += self.reads.sizes[node] * (with_it[node] & ~kept).bit_count()
        reading = 0
        for node in nodes:
            reading |= with_it[node]
        return added, reading.bit_count()

    def units_reading(self, paths: Collection[str]) -> set[str]:
        nodes = [node for node, path in enumerate(self.reads.paths) if path in paths]
        above = walks.reach(self._nodes.includers, nodes)
        return {self.reads.paths[unit] for unit in above.intersection(self.reads.units)}

    def _edges_into(self, file: int) -> Iterator[Edge]:
        for source, targets in enumerate(self.reads.targets):
            for target, line in zip(targets, self.reads.lines[source]):
                include = self.include_at(source, line)
                if include and include.target == file:
                    yield source, target

    def units_reaching(self, targets: Sequence[Sequence[int]], units: Iterable[int] | None = None) -> list[int]:
        """For each node, a mask of the units that reach it by these edges."""
        masks = [0] * len(targets)
        for bit, unit in enumerate(self.reads.units if units is None else units):
            masks[unit] = 1 << bit
        fold_masks(masks, walks.reverse(targets), reversed(find_components(targets).bottom_up()))
        return masks

    def include_at(self, node: int, line: int | None) -> Include | None:
        """The include of the project's graph that a node has on this line."""
        return self._includes_by_place.get((self.reads.paths[node], line))

    @cached_property
    def _includes_by_place(self) -> dict[tuple[str, int | None], Include]:
        includes = [include for include in self.view.includes_in(self.view.files) if include.line]
        return {(self.view.paths[include.source], include.line): include for include in reversed(includes)}

    @cached_property
    def _removals(self) -> dict[Include, Removal]:
        removals: dict[Include, list[Edge]] = defaultdict(list)
        for source, target in single_edges(self.reads.targets):
            line = self.reads.lines[source][self.reads.targets[source].index(target)]
            if include := self.include_at(source, line):
                removals[include].append((source, target))
        return dict(removals)

    @cached_property
    def _closure_bytes(self) -> list[int]:
        return self._nodes.structure.closure_sizes(self.reads.sizes) if self.reads.sizes else []

    @cached_property
    def _savings(self) -> Savings:
        return Savings(self._nodes, self.reads.units, self.reads.sizes)

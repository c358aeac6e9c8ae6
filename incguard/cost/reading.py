"""Which files each unit reads: the project's, its libraries' and the system's.

The include graph has every branch that some build may take. This has those that one machine takes. To be quick, a
header is preprocessed once for all the units that give the same values to the macros that it tests.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from incguard.cost.branches import Directives, live_includes, read_directives
from incguard.cost.builds import Builds, Macros, macros_of
from incguard.cost.compiler import Compiler
from incguard.cost.finding import Finder, Found
from incguard.cost.switches import Switches, SwitchFields
from incguard.cpp.directive import is_literal
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.names import is_absolute
from incguard.link.resolver import Compilation


class Reads(NamedTuple):
    """A graph with a node for each file and build. A path is the project's own, or else absolute."""

    paths: list[str]
    sizes: list[int]
    targets: list[list[int]]
    lines: list[list[int | None]]  # of those includes
    units: list[int]  # nothing leads to these
    not_found: set[str]  # these two as written
    guessed: set[str]

    def of(self, file: int) -> list[Include]:
        return [Include(file, target, line) for target, line in zip(self.targets[file], self.lines[file])]


class Root(NamedTuple):
    """A file that the compiler is given."""

    path: str
    like: str  # the unit whose command it takes
    joined: Sequence[str] = ()  # the sources of a unity build's file, whose own text has only today's names


def read_units(
    graph: IncludeGraph, units: Sequence[Root], others: Iterable[str], compiler: Compiler, twin: IncludeGraph | None
) -> Reads:
    """Those of `others` that no unit reads get a node too.

    `graph` is of sources, and `twin` is what it is compared with.
    """
    assert graph.linking
    reader = _Reader(graph, graph.linking.compilation, compiler, twin)
    if not graph.linking.compilation.sources.units:
        # Every unit, and both sides of a comparison, must leave the same macros to the build.
        reader.know_as_defined(name for each in (graph, twin) if each for name in macros_of(each))
    reader.reads.units.extend(map(reader.read_root, units))
    not_found, guessed = set(reader.reads.not_found), set(reader.reads.guessed)
    unread = set(others).difference(reader.reads.paths)
    for path in sorted(unread):
        reader.read_root(Root(path, like=units[0].like if units else path))
    return reader.reads._replace(not_found=not_found, guessed=guessed)


def read_file(graph: IncludeGraph, path: str, unit: str, compiler: Compiler) -> Reads:
    """As if it were the only unit, and had the command of `unit`."""
    assert graph.linking
    reader = _Reader(graph, graph.linking.compilation, compiler, twin=None)
    reader.reads.units.append(reader.read_root(Root(path, like=unit)))
    return reader.reads


class _Reader:
    def __init__(
        self, graph: IncludeGraph, compilation: Compilation, compiler: Compiler, twin: IncludeGraph | None
    ) -> None:
        self.reads = Reads([], [], [], [], [], set(), set())
        self._snapshot = compilation.sources.tree.snapshot
        self._builds = Builds(graph, compilation, compiler)
        self._finder = Finder(graph, compilation.sources.tree, twin)
        self._scans = compilation.scans
        self._tested = {name for scan in compilation.scans.values() if scan.conditions for name in scan.names_tested}
        self._fields = SwitchFields(sorted(self._tested))
        self._macros = Macros(self._note_test)
        self._file: tuple[int, Directives]  # the one that is being read, by its node
        # A header's nodes, each with the values that its first unit had for the macros that it tests.
        self._nodes: dict[Hashable, dict[int, int]] = defaultdict(dict)
        self._switches: dict[int, Switches] = {}  # by node, with all that it reads
        self._unit_switches = Switches()
        self._closures: dict[int, int] = {}  # by node, a mask of all that it reads
        self._directives_of_header = cache(self._directives)

    def know_as_defined(self, macros: Iterable[str]) -> None:
        self._macros.defined_anywhere.update(macros)

    def read_root(self, file: Root) -> int:
        path, like, joined = file
        directives = self._directives(path)._replace(rows=[]) if joined else self._directives(path)
        self._macros.build = build = self._builds.of(like)
        self._macros.read_so_far = 0
        self._unit_switches = Switches()
        for name, body in build.macros.items():
            self._fields.add(name)
            self._unit_switches = self._unit_switches.then(self._fields.defining(name, body))
        root = self._add_node(path, directives)
        pending = [self._follow(root, Found(path), directives, [*build.forced, *joined])]
        while pending:
            if header := next(pending[-1], None):
                pending.append(header)
            else:
                pending.pop()
        del self._closures[root], self._switches[root]
        return root

    def _directives(self, path: str) -> Directives:
        try:
            directives = read_directives(self._snapshot.read(self._finder.full_path(path)))
        except OSError:
            self.reads.not_found.add(path)
            return Directives(0, [], frozenset())
        self._macros.defined_anywhere.update(directives.defined)
        return directives

    def _add_node(self, path: str, directives: Directives) -> int:
        node = len(self.reads.paths)
        self.reads.paths.append(path)
        self.reads.sizes.append(directives.size)
        self.reads.targets.append([])
        self.reads.lines.append([])
        self._closures[node] = 1 << node
        self._switches[node] = Switches()
        self._macros.read_so_far |= 1 << node
        return node

    def _follow(self, node: int, file: Found, directives: Directives, forced: Sequence[str] = ()) -> _Following:
        """Yields the same for each header that is new, to be run before it goes on. So nothing recurses."""
        build = self._macros.build
        for header in forced:
            found = self._finder.search(build, header, file, is_next=False) if is_literal(header) else Found(header)
            if found:
                yield from self._enter(node, found, line=None)

        def define(name: str, body: str | None) -> None:
            self._macros.definitions[name].append((node, body))
            if name in self._fields and self._is_switch(name, node):
                self._note(node, self._fields.defining(name, body))

        def has_include(header: str) -> bool | None:
            if self._finder.search(build, header, file, is_next=False):
                return True
            return False if build.system else None

        linked = self._finder.linked_by_line(file.path, build.context)
        is_in_project = not is_absolute(file.path)
        self._file, self._macros.is_in_project = (node, directives), is_in_project
        for include in live_includes(directives, self._macros, define, has_include):
            if found := self._finder.resolve(build, include, file, linked.get(include.line, ())):
                if found.is_guess:
                    self.reads.guessed.add(include.header)
                yield from self._enter(node, found, include.line)
                self._file, self._macros.is_in_project = (node, directives), is_in_project
            elif include.is_certain and include.header and is_in_project:
                self.reads.not_found.add(include.header)

    def _enter(self, includer: int, header: Found, line: int | None) -> _Following:
        build = self._macros.build
        nodes = self._nodes[header.path, build.dialect, None if build.is_of_system(header.path) else build.context]
        node = next(filter(self._macros.has_read, nodes), None)
        if node is None:
            seen_by = self._unit_switches.seen_by
            node = next((each for each in nodes if seen_by(self._switches[each]) == nodes[each]), None)
        if node is None:
            directives = self._directives_of_header(header.path)
            node = self._add_node(header.path, directives)
            nodes[node] = 0
            yield self._follow(node, header, directives)
            nodes[node] = self._unit_switches.seen_by(self._switches[node])
        self._note(includer, self._switches[node])
        self.reads.targets[includer].append(node)
        self.reads.lines[includer].append(line)
        self._closures[includer] |= self._closures[node]
        self._macros.read_so_far |= self._closures[node]

    def _note(self, node: int, switches: Switches) -> None:
        self._switches[node] = self._switches[node].then(switches)
        self._unit_switches = self._unit_switches.then(switches)

    def _note_test(self, name: str) -> None:
        node, directives = self._file
        # The scans have shown which of the project's own tests decide an include. Any of a library's may.
        if name not in self._fields and self.reads.paths[node] not in self._scans:
            self._fields.add(name)
            self._note_earlier_definitions(name)
        if name in self._fields:
            self._note(node, self._fields.testing(name, name in directives.defined))

    def _is_switch(self, name: str, definer: int) -> bool:
        """What the system's headers tell each other changes little, but for glibc's `__USE_` macros."""
        is_of_system = self._macros.build.is_of_system(self.reads.paths[definer])
        return not is_of_system or name in self._tested or name.startswith("__USE_")

    def _note_earlier_definitions(self, name: str) -> None:
        for definer, body in self._macros.definitions.get(name, ()):
            if not self._is_switch(name, definer):
                continue
            defining = self._fields.defining(name, body)
            for node, closure in self._closures.items():
                if closure >> definer & 1:
                    self._switches[node] = self._switches[node].then(defining)
            if self._macros.has_read(definer):
                self._unit_switches = self._unit_switches.then(defining)


_Following = Iterator["_Following"]

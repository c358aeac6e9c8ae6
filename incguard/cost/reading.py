"""Which files each unit reads: the project's, its libraries' and the system's.

The include graph has every branch that some build may take. This has those that one machine takes. To be quick, a
header is preprocessed once for all the units that give the same values to the macros that it tests.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from incguard.cost.branches import UNCERTAIN, Directives, LiveInclude, defined_names, live_includes, read_directives
from incguard.cost.compiler import Compiler, System
from incguard.cost.switches import Switches, SwitchFields
from incguard.cpp.directive import is_literal
from incguard.cpp.expression import SOME_VALUE
from incguard.fs.text import source_in_utf_8
from incguard.graph.endings import is_c
from incguard.graph.model import EXTERNAL, Include, IncludeGraph
from incguard.graph.names import ancestors, external_path, folder_of, is_absolute, name_of, normalize_path
from incguard.link.resolver import Compilation
from incguard.link.sources import BuildFlags, Dialect, Unit

_OF_A_PLATFORM = r"_(?!_has_|_cpp_|_STDC)"


class Reads(NamedTuple):
    """A graph with a node for each file and build. A path is the project's own, or else absolute."""

    paths: list[str]
    sizes: list[int]
    targets: list[list[int]]
    lines: list[list[int | None]]  # of those includes
    units: list[int]  # nothing leads to these
    not_found: set[str]  # as written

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
    reader.reads.units.extend(map(reader.read_root, units))
    not_found = set(reader.reads.not_found)
    unread = set(others).difference(reader.reads.paths)
    for path in sorted(unread):
        reader.read_root(Root(path, like=units[0].like if units else path))
    return reader.reads._replace(not_found=not_found)


def read_file(graph: IncludeGraph, path: str, unit: str, compiler: Compiler) -> Reads:
    """As if it were the only unit, and had the command of `unit`."""
    assert graph.linking
    reader = _Reader(graph, graph.linking.compilation, compiler, twin=None)
    reader.reads.units.append(reader.read_root(Root(path, like=unit)))
    return reader.reads


def _macros_of(graph: IncludeGraph) -> Iterator[str]:
    assert graph.linking
    compilation = graph.linking.compilation
    for path in compilation.scans:
        with suppress(OSError):
            yield from defined_names(source_in_utf_8(compilation.sources.tree.read(path)))


class _Build(NamedTuple):
    """How a unit is compiled."""

    dialect: Dialect
    system: System | None
    quote_folders: tuple[str, ...]  # these two as in a SearchPath
    folders: tuple[str, ...]
    macros: Mapping[str, str | None]  # the command's
    is_for_other_target: bool  # than the compiler's
    has_command: bool
    context: str | None


class _Found(NamedTuple):
    path: str
    folder: str = ""  # of the search path, where it was found there


class _Macros(Mapping[str, str | None]):
    """Those in force in the unit that is being read. One that is absent is unknown, as `evaluate` wants it."""

    def __init__(self, on_test: Callable[[str], None]) -> None:
        self._on_test = on_test
        self.build: _Build
        self.read_so_far = 0  # a mask of nodes
        self.is_in_project = True
        self.defined_anywhere: set[str] = set()
        self.definitions: dict[str, list[tuple[int, str | None]]] = defaultdict(list)  # each with its node

    def __getitem__(self, name: str) -> str | None:
        self._on_test(name)
        for node, body in reversed(self.definitions.get(name, ())):
            if self.has_read(node):
                if body == UNCERTAIN:
                    raise KeyError(name)
                return body
        if name in self.build.macros:
            return self.build.macros[name]
        if self.build.is_for_other_target and self.is_in_project and re.match(_OF_A_PLATFORM, name):
            raise KeyError(name)
        if self.build.system and name in self.build.system.macros:
            return self.build.system.macros[name]
        if self._may_be_given(name):
            raise KeyError(name)
        return None

    def has_read(self, node: int) -> bool:
        # A shift of the mask would copy all of it, and the nodes that are asked about most are the first.
        return bool(self.read_so_far & (1 << node))

    def _may_be_given(self, name: str) -> bool:
        """By a compiler that was not asked, or by a command that is not known."""
        if name.startswith("_") and name not in self.defined_anywhere:
            return self.build.system is None
        return not self.build.has_command and self.is_in_project and name not in self.defined_anywhere

    def __iter__(self) -> Iterator[str]:
        of_system = self.build.system.macros if self.build.system else {}
        return filter(self.__contains__, {*self.definitions, *self.build.macros, *of_system})

    def __len__(self) -> int:
        return len(list(self.__iter__()))


class _Reader:
    def __init__(
        self, graph: IncludeGraph, compilation: Compilation, compiler: Compiler, twin: IncludeGraph | None
    ) -> None:
        self.reads = Reads([], [], [], [], [], set())
        self._graph = graph
        self._twin = twin
        self._tree = compilation.sources.tree
        self._flags = compilation.sources.settings.flags[None]
        # A source that has several commands counts once, by its first.
        self._commands = {unit.path: unit for unit in reversed(compilation.sources.units)}
        self._scans = compilation.scans
        self._tested = {name for scan in compilation.scans.values() if scan.conditions for name in scan.names_tested}
        # This changes most what glibc's headers read.
        self._tested.add("__USE_GNU")
        self._fields = SwitchFields(sorted(self._tested))
        self._compiler = compiler
        self._macros = _Macros(self._note_test)
        if not self._commands:
            # Both sides of a comparison must leave the same macros to the build.
            self._macros.defined_anywhere = {name for each in (graph, twin) if each for name in _macros_of(each)}
        self._file: tuple[int, Directives]  # the one that is being read, by its node
        # A header's nodes, each with the values that its first unit had for the macros that it tests.
        self._nodes: dict[Hashable, dict[int, int]] = defaultdict(dict)
        self._switches: dict[int, Switches] = {}  # by node, with all that it reads
        self._unit_switches = Switches()
        self._closures: dict[int, int] = {}  # by node, a mask of all that it reads
        self._directives_of_header = cache(self._directives)
        self._file_at = cache(self._find_file)
        self._real_folder = cache(self._find_real_folder)

    def read_root(self, file: Root) -> int:
        path, like, joined = file
        directives = self._directives(path)._replace(rows=[]) if joined else self._directives(path)
        unit = self._commands.get(like) or Unit(like, BuildFlags(), dialect=Dialect(is_c(like)))
        self._macros.build = self._build(unit)
        self._macros.read_so_far = 0
        self._unit_switches = Switches()
        for name, body in self._macros.build.macros.items():
            self._fields.add(name)
            self._unit_switches = self._unit_switches.then(self._fields.defining(name, body))
        root = self._add_node(path, directives)
        system = self._macros.build.system
        # GCC reads this one before every unit.
        implied = ["<stdc-predef.h>"] if system and "_STDC_PREDEF_H" in system.macros else []
        pending = [self._follow(root, _Found(path), directives, [*implied, *unit.forced, *joined])]
        while pending:
            if header := next(pending[-1], None):
                pending.append(header)
            else:
                pending.pop()
        del self._closures[root], self._switches[root]
        return root

    def _build(self, unit: Unit) -> _Build:
        flags = self._flags.for_command(unit.flags)
        search = flags.search
        system = self._compiler.system(unit.dialect)
        early = [folder for folder in search.folders if folder not in search.late_folders]
        # As for the compiler, -I of one of its own folders does not move that.
        of_system = tuple(map(self._real_folder, system.folders)) if system else ()
        folders = (*(folder for folder in early if folder not in of_system), *of_system, *search.late_folders)

        cplusplus = None if unit.dialect.is_c else (system.macros.get("__cplusplus") if system else None) or SOME_VALUE
        contexts = self._graph.file_contexts.get(self._graph.ids[unit.path], self._graph.contexts)
        context = min((name for name in contexts if self._graph.contexts[name] is None), default=None)
        return _Build(
            dialect=unit.dialect,
            system=system and system._replace(folders=of_system),
            quote_folders=search.quote_folders,
            folders=folders,
            macros={"__cplusplus": cplusplus, "true": cplusplus and "1", **flags.macros},
            is_for_other_target=system is not None and not system.is_for(unit.dialect.target),
            has_command=unit.path in self._commands,
            context=context,
        )

    def _find_real_folder(self, folder: str) -> str:
        return self._tree.snapshot.real_path(folder).replace(os.sep, "/") + "/"

    def _directives(self, path: str) -> Directives:
        try:
            directives = read_directives(self._tree.snapshot.read(self._full_path(path)))
        except OSError:
            self.reads.not_found.add(path)
            return Directives(0, [], frozenset())
        self._macros.defined_anywhere.update(directives.defined)
        return directives

    def _full_path(self, path: str) -> str:
        return path if is_absolute(path) else self._tree.full_path(path)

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

    def _follow(self, node: int, file: _Found, directives: Directives, forced: Sequence[str] = ()) -> _Following:
        """Yields the same for each header that is new, to be run before it goes on. So nothing recurses."""
        for header in forced:
            found = self._search(header, file, is_next=False) if is_literal(header) else _Found(header)
            if found:
                yield from self._enter(node, found, line=None)

        def define(name: str, body: str | None) -> None:
            self._macros.definitions[name].append((node, body))
            if name in self._fields and self._is_switch(name, node):
                self._note(node, self._fields.defining(name, body))

        def has_include(header: str) -> bool | None:
            if self._search(header, file, is_next=False):
                return True
            return False if self._macros.build.system else None

        linked = self._linked_by_line(file.path)
        is_in_project = not is_absolute(file.path)
        self._file, self._macros.is_in_project = (node, directives), is_in_project
        for include in live_includes(directives, self._macros, define, has_include):
            if found := self._resolve(include, file, linked.get(include.line, ())):
                yield from self._enter(node, found, include.line)
                self._file, self._macros.is_in_project = (node, directives), is_in_project
            elif include.is_certain and include.header and is_in_project:
                self.reads.not_found.add(include.header)

    def _enter(self, includer: int, header: _Found, line: int | None) -> _Following:
        build = self._macros.build
        is_of_system = build.system and header.path.startswith(build.system.folders)
        nodes = self._nodes[header.path, build.dialect, None if is_of_system else build.context]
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
        """What the system's headers tell each other depends on their order, and changes little."""
        system = self._macros.build.system
        return name in self._tested or not (system and self.reads.paths[definer].startswith(system.folders))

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

    def _linked_by_line(self, path: str) -> dict[int | None, list[Include]]:
        """The graph's includes of the file, in this unit's build context."""
        by_line = defaultdict(list)
        context = self._macros.build.context
        for include in self._graph.includes(self._graph.ids[path]) if path in self._graph.ids else ():
            if include.contexts is None or context is None or context in include.contexts:
                by_line[include.line].append(include)
        return by_line

    def _resolve(self, include: LiveInclude, includer: _Found, linked: Sequence[Include]) -> _Found | None:
        """The graph knows best where the project's own headers are, since it infers roots."""
        graph = self._graph
        as_written = [each for each in linked if each.spelling == include.header[1:-1]]
        for each in as_written or ([] if include.header else linked):
            if graph.kinds[each.target] != EXTERNAL:
                return _Found(graph.paths[each.target])
        if not include.header:
            return None
        found = self._search(include.header, includer, include.is_next)
        system = self._macros.build.system
        if not found or not (found.path in self._tree.files or (system and found.path.startswith(system.folders))):
            found = self._original(include.header[1:-1]) or found
        if found:
            return found
        # Namesakes, such as those for each platform, tend to be of a size.
        for each in as_written:
            if each.problem and (candidates := graph.completeness.candidates.get(each.target)):
                return _Found(min(graph.paths[file] for file in candidates))
        return None

    def _original(self, spelling: str) -> _Found | None:
        """Of a header that the build copies. Of two sides, only the one that the copy was made from knows it."""
        for graph in filter(None, (self._graph, self._twin)):
            candidates = graph.completeness.candidates.get(graph.ids.get(external_path(spelling), -1), ())
            alike = [path for file in candidates if name_of(path := graph.paths[file]) == name_of(spelling)]
            if len(alike) == 1 and alike[0] in self._tree.files:
                return _Found(alike[0])
        return None

    def _search(self, header: str, includer: _Found, is_next: bool) -> _Found | None:
        build = self._macros.build
        spelling = header[1:-1].replace("\\", "/")
        folders = build.folders
        if is_next and includer.folder in folders:
            folders = folders[folders.index(includer.folder) + 1 :]
        elif header.startswith('"') and not is_next:
            if beside := self._file_at(folder_of(includer.path) + spelling):
                return self._if_counted(_Found(beside, includer.folder))
            folders = build.quote_folders + folders
        if not build.has_command and not is_absolute(includer.path) and not self._is_linked(includer.path):
            # An excluded library has no inferred roots.
            folders += ancestors(folder_of(includer.path))
        for folder in folders:
            path = self._file_at(spelling if is_absolute(spelling) else folder + spelling)
            if path and not (is_next and path == includer.path):
                return self._if_counted(_Found(path, folder))
        return None

    def _is_linked(self, path: str) -> bool:
        return path in self._graph.ids and bool(self._graph.targets[self._graph.ids[path]])

    def _if_counted(self, found: _Found) -> _Found | None:
        return found if self._macros.build.system or not is_absolute(found.path) else None

    def _find_file(self, path: str) -> str | None:
        """Its one name."""
        tree = self._tree
        if listed := tree.real(normalize_path(path)):
            return listed
        full_path = self._full_path(path)
        if "\0" in path or not tree.snapshot.is_file(full_path):
            return None
        real = tree.snapshot.real_path(full_path)
        return tree.real(tree.relative(real) or "") or real.replace(os.sep, "/")


_Following = Iterator["_Following"]

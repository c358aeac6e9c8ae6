"""How a unit is compiled, and which macros are in force as it is read."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from incguard.cost.branches import UNCERTAIN, defined_names
from incguard.cost.compiler import Compiler, System
from incguard.cpp.expression import SOME_VALUE
from incguard.fs.text import source_in_utf_8
from incguard.graph.endings import is_c
from incguard.graph.model import IncludeGraph
from incguard.link.resolver import Compilation
from incguard.link.sources import BuildFlags, Dialect, Unit

_OF_A_PLATFORM = r"_(?!_has_|_cpp_|_STDC)"


class Build(NamedTuple):
    dialect: Dialect
    system: System | None
    quote_folders: tuple[str, ...]  # these two as in a SearchPath
    folders: tuple[str, ...]
    macros: Mapping[str, str | None]  # the command's
    is_for_other_target: bool  # than the compiler's
    has_command: bool
    context: str | None
    forced: Sequence[str]  # the headers that come before its text

    def is_of_system(self, path: str) -> bool:
        return self.system is not None and path.startswith(self.system.folders)


class Builds:
    def __init__(self, graph: IncludeGraph, compilation: Compilation, compiler: Compiler) -> None:
        self._graph = graph
        self._tree = compilation.sources.tree
        self._flags = compilation.sources.settings.flags[None]
        # A source that has several commands counts once, by its first.
        self._commands = {unit.path: unit for unit in reversed(compilation.sources.units)}
        self._compiler = compiler
        self._real_folder = cache(self._find_real_folder)

    def of(self, path: str) -> Build:
        unit = self._commands.get(path) or Unit(path, BuildFlags(), dialect=Dialect(is_c(path)))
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
        # GCC reads this one before every unit.
        implied = ["<stdc-predef.h>"] if system and "_STDC_PREDEF_H" in system.macros else []
        return Build(
            dialect=unit.dialect,
            system=system and system._replace(folders=of_system),
            quote_folders=search.quote_folders,
            folders=folders,
            macros={"__cplusplus": cplusplus, "true": cplusplus and "1", **flags.macros},
            is_for_other_target=system is not None and not system.is_for(unit.dialect.target),
            has_command=unit.path in self._commands,
            context=context,
            forced=[*implied, *unit.forced],
        )

    def _find_real_folder(self, folder: str) -> str:
        return self._tree.snapshot.real_path(folder).replace(os.sep, "/") + "/"


class Macros(Mapping[str, str | None]):
    """Those in force in the unit that is being read. One that is absent is unknown, as `evaluate` wants it."""

    def __init__(self, on_test: Callable[[str], None]) -> None:
        self._on_test = on_test
        self.build: Build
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


def macros_of(graph: IncludeGraph) -> Iterator[str]:
    """All that its files define."""
    assert graph.linking
    compilation = graph.linking.compilation
    for path in compilation.scans:
        with suppress(OSError):
            yield from defined_names(source_in_utf_8(compilation.sources.tree.read(path)))

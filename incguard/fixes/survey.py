"""What all of a project's files say, in every branch and whatever the run was asked to read.

The graph is of one run: it leaves out excluded files and other builds' branches, and picks among namesakes. An edit
must hold for those too, so here an include leads to every file that has its name.
"""

from __future__ import annotations

import os
import posixpath
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property, partial
from itertools import filterfalse
from typing import Any, NamedTuple

from incguard.cpp.directive import QUOTE, is_literal, parse_header_name
from incguard.cpp.guards import Guard, guard_of
from incguard.cpp.lexer import without_comments
from incguard.cpp.outline import WORD, Outline, read_outline
from incguard.cpp.scan import scan
from incguard.declared.project_files import ProjectFiles
from incguard.fixes import Unproven
from incguard.fixes.build_files import FORCED, PRECOMPILED, BuildFiles
from incguard.fs.text import source_in_utf_8
from incguard.graph import walks
from incguard.graph.conventions import SYSTEM_FOLDERS, is_system_header
from incguard.graph.endings import TEMPLATE_ENDINGS, is_source, is_unit, may_be_preprocessed
from incguard.graph.model import AMBIGUOUS, Include, IncludeGraph
from incguard.graph.names import folder_of, name_of, normalize_path, without_ascent
from incguard.link.resolver import Resolvers
from incguard.link.sources import SearchPath

_UNDEFINED = rb"""(?:\#[ \t]*undef[ \t]+|pop_macro[ \t]*\([ \t]*\\?")([\w$]+)"""
_DEFINITION = rb"\#[ \t]*define[ \t]+(\w+)(.*)"
_MACRO_OR_CALL = rf"{WORD}(?: ?\(.*\))?"


class Facts(NamedTuple):
    """Of one file, in built-in types."""

    checksum: int = 0
    includes: Collection[str] = ()  # as written
    computed: Collection[tuple[str, int]] = ()  # the operand and the line of each include through a macro
    in_macros: Collection[str] = ()  # the headers that are its macros' values, as written
    undefined: Collection[str] = ()


class Survey:
    """Files go by their paths. Those outside the project count if an include finds them on the disk."""

    def __init__(self, graph: IncludeGraph, resolvers: Resolvers, project: ProjectFiles) -> None:
        self._lookup = resolvers.lookup
        self.sources = resolvers.sources
        self._graph = graph
        self._project = project
        self._tree = project.list_tree()
        self._searched_for = cache(self._search)
        self.build_files = BuildFiles(project)
        self.outline = cache(self._read_outline)
        self.guard = cache(self._read_guard)

    def is_own(self, path: str) -> bool:
        return path in self._tree.files

    def read(self, path: str) -> bytes:
        """Raises Unproven."""
        try:
            if self.is_own(path):
                return self._tree.read(path)
            # Another machine may have another header there, so this one proves nothing.
            if not path.startswith(SYSTEM_FOLDERS):
                return self._tree.snapshot.read(os.path.join(self._tree.root, path))
        except OSError:
            pass
        raise Unproven(f"{path} was not read, so it may act each time that it is included")

    def _read_outline(self, path: str) -> Outline:
        return read_outline(self.read(path))

    def _read_guard(self, path: str) -> Guard:
        return guard_of(self.outline(path))

    def require_read_once(self, path: str) -> None:
        """That an include of the file does nothing after another."""
        guard = self.guard(path)
        if not guard.is_read_once:
            raise Unproven(f"{path} has no guard that holds in every build, so it may act each time")
        if guard.has_plain_macro and not guard.has_plain_pragma:
            self.require_never_undefined(guard.macro)

    def is_read_once(self, path: str) -> bool:
        try:
            self.require_read_once(path)
        except Unproven:
            return False
        return True

    def require_never_undefined(self, macro: str) -> None:
        if undefiner := self._undefiners.get(macro):
            raise Unproven(f"{undefiner} undefines {macro}, which a second include would define again")

    @cached_property
    def _undefiners(self) -> dict[str, str]:
        return {macro: path for path, facts in sorted(self.facts.items(), reverse=True) for macro in facts.undefined}

    @cached_property
    def facts(self) -> dict[str, Facts]:
        """Of all that a preprocessor may see."""
        listed = sorted(filter(may_be_preprocessed, self._tree.files))
        found = self._project.parse_each(("survey",), _facts_of, listed)
        facts = {path: Facts(*fields) for path, fields in found.items()}
        facts.update({unit.path: self._read_facts(unit.path) for unit in self.sources.unchecked_units})
        pending = list(facts)
        while pending:
            path = pending.pop()
            for literal in facts[path].includes:
                # These are outside the project, or have a name that no source is expected to have.
                for other in filterfalse(facts.__contains__, self.files_named(path, literal)):
                    facts[other] = self._read_facts(other)
                    pending.append(other)
        return facts

    def _read_facts(self, path: str) -> Facts:
        try:
            return Facts(*_facts_of(self.read(path)))
        except Unproven:
            return Facts()

    def files_named(self, includer: str, literal: str) -> frozenset[str]:
        name = parse_header_name(literal)
        if name.form == QUOTE:
            place = normalize_path(posixpath.join(folder_of(includer), name.spelling))
            found = self._lookup.at(place)
            if beside := self._tree.real(place) or (found and (found.path or found.unlisted)):
                return frozenset([beside])
        return self._searched_for(name.spelling)

    def _search(self, spelling: str) -> frozenset[str]:
        tail = without_ascent(spelling)
        namesakes = self._lookup.index.ignoring_case(tail)
        on_disk = [each.path or each.unlisted for each in self._lookup.unlisted_headers.on_disk(tail)]
        if not namesakes and not on_disk and not is_system_header(tail):
            # The build may copy or link headers into folders of other names.
            namesakes = self._lookup.index.ignoring_case(name_of(tail))
        templates = [path for ending in TEMPLATE_ENDINGS for path in self._lookup.index.ignoring_case(tail + ending)]
        files = [*map(self._tree.real, namesakes + templates), *on_disk]
        return frozenset(file for file in files if file and not file.startswith(SYSTEM_FOLDERS))

    @cached_property
    def targets(self) -> Mapping[str, Counter[str]]:
        """For each file, those that it may include, and how many times."""
        targets: dict[str, Counter[str]] = defaultdict(Counter)
        for path, facts in self.facts.items():
            targets[path].update(file for literal in facts.includes for file in self.files_named(path, literal))
        # Only the graph has the includes through prefixes, a build's macros and -include.
        graph = self._graph
        for file in graph.own_files:
            own = [graph.paths[target] for target in graph.targets[file] if target in graph.own_files]
            targets[graph.paths[file]] |= Counter(own)
        return targets

    @cached_property
    def includers(self) -> Mapping[str, list[str]]:
        """A file is listed once for each of its includes."""
        includers: dict[str, list[str]] = defaultdict(list)
        for path, targets in sorted(self.targets.items()):
            for target in targets.elements():
                includers[target].append(path)
        return includers

    def with_includers(self, paths: Iterable[str]) -> set[str]:
        return walks.reach(self.includers, paths)

    def with_included(self, paths: Iterable[str]) -> set[str]:
        return walks.reach(self.targets, paths)

    def read_with(self, paths: Iterable[str]) -> set[str]:
        """The files that share a unit with any of these."""
        return self.with_included(self.with_includers(paths))

    def searches_above(self, path: str) -> list[SearchPath]:
        """Those of the commands that may read the file, be it in a branch that their macros turn off today."""
        return [search for search, reached in self._reached_by_search.items() if path in reached]

    @cached_property
    def _reached_by_search(self) -> dict[SearchPath, set[str]]:
        given = self.sources.settings.flags[None].search
        units: dict[SearchPath, list[str]] = defaultdict(list)
        for unit in (*self.sources.units, *self.sources.unchecked_units):
            units[given.then(unit.flags.search)].append(unit.path)
        return {search: self.with_included(paths) for search, paths in units.items()}

    def files_with_content(self, data: bytes) -> set[str]:
        return self._files_by_checksum.get(_checksum_of(data), set())

    @cached_property
    def _files_by_checksum(self) -> dict[int, set[str]]:
        files: dict[int, set[str]] = {}
        for path, facts in self.facts.items():
            files.setdefault(facts.checksum, set()).add(path)
        return files

    def is_compiled(self, path: str) -> bool:
        """On its own, as a precompiled header may be."""
        return path in self._compiled or self.build_files.file_that_has(path, PRECOMPILED) is not None

    @cached_property
    def _compiled(self) -> set[str]:
        return {unit.path for unit in self.sources.units}

    @cached_property
    def maybe_precompiled(self) -> set[str]:
        """The headers that are forced or compiled, and all that they pull in."""
        forced = {path for unit in self.sources.units for path in unit.forced}
        headers = [path for path in self.facts if not is_unit(path)]
        named = [path for path in headers if self.is_compiled(path) or self.build_files.file_that_has(path, FORCED)]
        return self.with_included([*forced, *named])

    @cached_property
    def unread_headers(self) -> Mapping[str, set[str]]:
        """The spellings that may mean a header which was not read, each with the files that hold it."""
        graph = self._graph
        external = {graph.paths[file][1:-1] for file in graph.externals}
        includers: dict[str, set[str]] = defaultdict(set)
        for path, facts in self.facts.items():
            for literal in facts.includes:
                files = self.files_named(path, literal)
                is_found_outside = not all(map(self.is_own, files))
                if not files or (literal[1:-1] in external and not is_found_outside):
                    includers[literal[1:-1]].add(path)
        return includers

    def finds_no_file(self, path: str, spelling: str) -> bool:
        """Whether the file's include is of none of the project's files, and no choice among them either."""
        spelled = [each for each in self._includes_in_graph(path) if each.spelling == spelling]
        return any(each.target not in self._graph.own_files and each.problem != AMBIGUOUS for each in spelled)

    def lines_including(self, includer: str, path: str) -> list[int]:
        """Only those that this run followed."""
        includes = self._includes_in_graph(includer)
        return [each.line for each in includes if each.line and self._graph.paths[each.target] == path]

    def _includes_in_graph(self, path: str) -> Iterable[Include]:
        graph = self._graph
        return graph.includes(graph.ids[path]) if path in graph.ids else ()

    @cached_property
    def open_includes(self) -> list[tuple[str, int]]:
        """The file and line of each include through a macro that may put together any header's name."""
        plain_macros = {macro for macro, values in self._macro_values.items() if all(map(is_literal, values))}
        return [(path, line) for path, operand, line in self._computed if operand not in plain_macros]

    @cached_property
    def given_include_by_file(self) -> dict[str, str]:
        """For each file that may share a unit with an include through a macro that no source defines, where that is."""
        lines = {path: line for path, operand, line in self._computed if self._macro_values.get(operand) == []}
        places: dict[str, str] = {}
        for includer, line in lines.items():
            for path in self.read_with([includer]):
                places.setdefault(path, f"{includer}:{line}")
        return places

    def unseen_includer(self, path: str) -> str | None:
        """Where a macro or a build's flag has the file's name."""
        if build_file := self.build_files.file_that_has(path, FORCED):
            return f"a flag in {build_file}"
        return self._macros_by_name.get(name_of(path).lower())

    @cached_property
    def _macros_by_name(self) -> Mapping[str, str]:
        places: dict[str, str] = {}
        for path, facts in sorted(self.facts.items(), reverse=True):
            places.update({name_of(header[1:-1]).lower(): f"a macro in {path}" for header in facts.in_macros})
        for macro, values in sorted(self._macro_values.items()):
            places.update({name_of(value[1:-1]).lower(): f"the macro {macro}" for value in filter(is_literal, values)})
        return places

    @cached_property
    def _computed(self) -> list[tuple[str, str, int]]:
        """The file, operand and line of each of the project's includes through a macro."""
        paths = [path for path in self.facts if self.is_own(path) and (is_source(path) or self.includers[path])]
        return [(path, operand, line) for path in sorted(paths) for operand, line in self.facts[path].computed]

    @cached_property
    def _macro_values(self) -> Mapping[str, list[str]]:
        """For each macro that is all of an include's operand, what the sources define it as."""
        macros = sorted({operand for _, operand, _ in self._computed if re.fullmatch(WORD, operand)})
        values: dict[str, list[str]] = {macro: [] for macro in macros}
        if macros:
            search = partial(_definitions_of, frozenset(macros))
            key = ("macro values", *macros)
            for definitions in self._project.parse_each(key, search, filter(self.is_own, self.facts)).values():
                for macro, value in definitions:
                    values[macro].append(value)
        return values


def _checksum_of(data: bytes) -> int:
    return len(data) << 32 | zlib.crc32(data)


def _facts_of(data: bytes) -> tuple[Any, ...]:
    scanned = scan(data)
    operands = list(zip(scanned.operands, scanned.lines))
    facts = Facts(
        checksum=_checksum_of(data),
        includes=[operand for operand, _ in operands if is_literal(operand)],
        computed=[(operand, line) for operand, line in operands if re.fullmatch(_MACRO_OR_CALL, operand)],
        in_macros=[each.body or "" for each in scanned.definitions],
        undefined=sorted({name.decode() for name in re.findall(_UNDEFINED, source_in_utf_8(data))}),
    )
    return tuple(facts)


def _definitions_of(macros: Collection[str], data: bytes) -> list[tuple[str, str]]:
    found = re.findall(_DEFINITION, source_in_utf_8(data))
    return [(name.decode(), without_comments(value)) for name, value in found if name.decode() in macros]

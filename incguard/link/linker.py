"""From one file's scan to its links, for one build."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from incguard.cpp.conditions import both
from incguard.cpp.directive import INCLUDE_NEXT, MACRO, QUOTE, Directive, HeaderName, parse_header_name
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import Scan
from incguard.graph.endings import is_header, is_source
from incguard.graph.names import ancestors, folder_of, name_of, normalize_path
from incguard.link.links import Link, LinkTable
from incguard.link.lookup import Resolution
from incguard.link.resolver import Resolver


class LiveDirectives(NamedTuple):
    """Those that a build may compile."""

    headers: list[Directive]  # with macros expanded
    unexpanded: list[Directive]


class _Regions(NamedTuple):
    """For a name in angles that means different files in different parts of the project."""

    folders: Container[str]
    numbers: dict[str, int]  # of the link, for each of those folders that was asked about


class Linker:
    def __init__(
        self, resolver: Resolver, macros: BuildMacros, table: LinkTable, scan_of: Callable[[str], Scan]
    ) -> None:
        self.table = table
        self._resolver = resolver
        self._macros = macros
        self._scan_of = scan_of
        # Most names in angles mean the same from most folders, so each answer is shared as widely as it holds.
        # The keys are header names as written.
        self._everywhere: dict[str, int] = {}
        self._by_region: dict[str, _Regions] = {}
        self._by_folder: dict[str, dict[str, int]] = defaultdict(dict)

    def link_as_written(self, path: str, scan: Scan) -> list[int] | None:
        """The fast path, for a scan that has only includes. None if some may be dead in this build."""
        if scan.columns.conditions and self._macros.known:
            return None
        folder = folder_of(path)
        known = self._by_folder[folder]
        literals = scan.columns.operands
        for literal in literals:
            if literal not in known:
                known[literal] = self._resolve_shared(literal, folder)
        return list(map(known.__getitem__, literals))

    def live_directives(self, path: str, scan: Scan) -> LiveDirectives:
        live = LiveDirectives([], [])
        for directive in scan.directives:
            if directive.condition and not self._is_possible(directive, path):
                continue
            if directive.names_header:
                live.headers.append(directive)
                continue
            expanded = self._expand(directive, path)
            live.headers.extend(expanded)
            if not expanded and directive.form == MACRO:
                live.unexpanded.append(directive)
        return live

    def link_numbers(self, path: str, directives: Iterable[Directive]) -> list[int]:
        """For directives that name headers. The numbers are those of `table`."""
        folder = folder_of(path)
        numbers = []
        for directive in directives:
            if directive.kind == INCLUDE_NEXT:
                resolution = self._resolver.resolve_next(directive.name, path, self._is_found_beside(path))
                numbers.append(self._number(directive.name, folder, resolution))
            else:
                numbers.append(self._link_in_folder(directive.name.as_written(), folder))
        return numbers

    def link(self, name: HeaderName, folder: str) -> Link:
        return self.table.links[self._resolve(name, folder)]

    def _link_in_folder(self, literal: str, folder: str) -> int:
        in_folder = self._by_folder[folder]
        if literal not in in_folder:
            in_folder[literal] = self._resolve_shared(literal, folder)
        return in_folder[literal]

    def _resolve_shared(self, literal: str, folder: str) -> int:
        if literal in self._everywhere:
            return self._everywhere[literal]
        name = parse_header_name(literal)
        if name.form == QUOTE:
            return self._resolve(name, folder)
        if literal not in self._by_region:
            deciding = self._resolver.deciding_folders(name)
            if deciding is None:
                self._everywhere[literal] = self._resolve(name, folder)
                return self._everywhere[literal]
            self._by_region[literal] = _Regions(deciding, {})
        regions = self._by_region[literal]
        region = _nearest(folder, regions.folders)
        if region not in regions.numbers:
            regions.numbers[region] = self._resolve(name, folder)
        return regions.numbers[region]

    def _resolve(self, name: HeaderName, folder: str) -> int:
        return self._number(name, folder, self._resolver.resolve(name, folder))

    def _number(self, name: HeaderName, folder: str, resolution: Resolution) -> int:
        is_beside = False
        expected_path = None
        if name.form == QUOTE:
            beside = normalize_path(folder + name.spelling)
            is_beside = self._resolver.lookup.tree.real(beside) is not None
            if resolution.problem and not resolution.unlisted:
                expected_path = beside
        link = Link(name.spelling, name.form, *resolution, is_beside, expected_path)
        return self.table.number(link)

    def _is_possible(self, directive: Directive, path: str) -> bool:
        def has_include(literal: str) -> bool:
            found = self._resolver.search.find(parse_header_name(literal), folder_of(path))
            return found is not None and found.path is not None

        return self._macros.is_possible(directive.condition, has_include)

    def _expand(self, directive: Directive, path: str) -> Sequence[Directive]:
        """By the build's macros, or else by the one other file that defines it. Of several, none is known to apply."""
        given = self._macros.given_header(directive.spelling)
        if given:
            return [directive.with_header(given)]
        by_file = self._macros.header_definitions(directive.spelling)
        if directive.form != MACRO or len(by_file) != 1:
            return []
        [(definer, definitions)] = by_file.items()
        if not is_header(definer) and not self._may_include(definer, path):
            return []
        expanded = []
        for definition in definitions:
            condition = both(definition.condition, directive.condition)
            expanded.append(directive.with_header(definition.body or "")._replace(condition=condition))
        return expanded

    def _is_found_beside(self, path: str) -> bool:
        """Whether a file in its own folder includes it in quotes. That matters only where there is a search path."""
        if not self._resolver.search.folders_for(QUOTE):
            return False
        literal = f'"{name_of(path)}"'
        siblings = self._resolver.lookup.files_by_folder[folder_of(path)]
        others = [each for each in siblings if each != path and is_source(each)]
        return any(literal in self._scan_of(each).columns.operands for each in others)

    def _may_include(self, includer: str, path: str) -> bool:
        return any(name_of(each.spelling) == name_of(path) for each in self._scan_of(includer).directives)


def _nearest(folder: str, folders: Container[str]) -> str:
    """The nearest of `folders` at or above `folder`, or else the root."""
    for above in ancestors(folder):
        if above in folders:
            return above
    return ""

"""Which of a file's directives each build may compile."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.conditions import both
from incguard.cpp.directive import MACRO, MODULE, Directive, parse_header_name
from incguard.cpp.expression import names_in
from incguard.cpp.macros import BuildMacros, ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph.bitsets import lowest_bit
from incguard.graph.endings import is_header, may_use_modules
from incguard.graph.names import folder_of, name_of
from incguard.link.builds import Build, MacroGroups
from incguard.link.search_groups import SearchGroups


class Branching(NamedTuple):
    """The directives of a file that not all builds need see alike, each with the builds that may compile it."""

    headers: dict[Directive, int]  # with macros expanded, and with the imports
    unexpanded: dict[Directive, int]


class LiveDirectives(NamedTuple):
    """The same for one build."""

    headers: list[Directive]
    unexpanded: list[Directive]


class Liveness:
    """A file's conditions are judged once for each set of values that they can see."""

    def __init__(
        self,
        builds: Sequence[Build],
        searches: SearchGroups,
        definitions: ProjectDefinitions,
        scans: Mapping[str, Scan],
    ) -> None:
        self._searches = searches
        self._scans = scans
        self._macros = MacroGroups([build.flags.macros for build in builds], definitions)
        # Whether a definition of a macro as a header applies depends on these.
        self._names_around: dict[str, set[str]] = defaultdict(set)
        for in_file in definitions.values():
            for definition in in_file:
                for clause in definition.condition:
                    self._names_around[definition.name].update(names_in(clause.expression))

    def branching(self, path: str) -> Branching:
        names = self._scans[path].names_tested
        names.update(*[self._names_around.get(name, ()) for name in names])
        branching = Branching(defaultdict(int), defaultdict(int))
        remaining = self._searches.all_builds
        while remaining:
            live, alike = self._in_build(path, lowest_bit(remaining), names)
            for directive in live.headers:
                branching.headers[directive] |= alike & remaining
            for directive in live.unexpanded:
                branching.unexpanded[directive] |= alike & remaining
            remaining &= ~alike
        return branching

    def _in_build(self, path: str, build: int, names: set[str]) -> tuple[LiveDirectives, int]:
        """With all the builds that would answer what this one was asked in the same way."""
        alike = self._macros.alike(build, names)
        folder = folder_of(path)

        def has_include(literal: str) -> bool:
            nonlocal alike
            [group] = self._searches.for_name(parse_header_name(literal), folder, 1 << build)
            alike &= group.builds
            return group.resolver.has_include(literal, folder)

        live = live_directives(path, self._scans, self._macros.of_build[build], has_include)
        return live, alike


def live_directives(
    path: str, scans: Mapping[str, Scan], macros: BuildMacros, has_include: Callable[[str], bool]
) -> LiveDirectives:
    """`has_include` takes a header's name as written."""
    live = LiveDirectives([], [])
    for directive in scans[path].directives:
        if directive.condition and not macros.is_possible(directive.condition, has_include):
            continue
        if directive.names_header:
            live.headers.append(directive)
        elif directive.form == MODULE:
            if may_use_modules(path):
                live.headers.append(directive)
        elif expanded := _expanded(directive, path, scans, macros):
            live.headers.extend(expanded)
        elif directive.form == MACRO:
            live.unexpanded.append(directive)
    return live


def _expanded(directive: Directive, path: str, scans: Mapping[str, Scan], macros: BuildMacros) -> list[Directive]:
    """By the build's macros, or else by the one other file that defines it. Of several, none is known to apply."""
    given = macros.given_header(directive.spelling)
    if given:
        return [directive.with_header(given)]
    by_file = macros.header_definitions(directive.spelling)
    if directive.form != MACRO or len(by_file) != 1:
        return []
    [(definer, definitions)] = by_file.items()
    if not is_header(definer) and not _may_include(scans[definer], path):
        return []
    expanded = []
    for definition in definitions:
        condition = both(definition.condition, directive.condition)
        expanded.append(directive.with_header(definition.body or "")._replace(condition=condition))
    return expanded


def _may_include(includer: Scan, path: str) -> bool:
    return any(name_of(each.spelling) == name_of(path) for each in includer.directives)

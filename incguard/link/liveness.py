"""Which of a file's directives each build may compile."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.conditions import both
from incguard.cpp.directive import MACRO, MODULE, OVERRIDDEN_MACRO, Directive, is_literal, parse_header_name
from incguard.cpp.expression import names_in
from incguard.cpp.macros import MAX_ALTERNATIVES, BuildMacros, Definition, ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph import walks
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
        # What a macro of the project comes to depends on these.
        self._names_around: dict[str, set[str]] = defaultdict(set)
        for in_file in definitions.values():
            for definition in in_file:
                self._names_around[definition.name].update(names_in(definition.body or ""))
                for clause in definition.condition:
                    self._names_around[definition.name].update(names_in(clause.expression))

    def branching(self, path: str) -> Branching:
        names = self._scans[path].names_tested
        names = walks.reach(self._names_around, names)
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
        elif directive.form != MODULE:
            _expand(directive, path, scans, macros, live)
        elif may_use_modules(path):
            live.headers.extend(_imports(directive, path, macros))
    return live


def _expand(
    directive: Directive, path: str, scans: Mapping[str, Scan], macros: BuildMacros, live: LiveDirectives
) -> None:
    """Adds an include for each value of its macro: the build's, or else those that the project gives it."""
    pending = [directive]
    for _ in range(MAX_ALTERNATIVES):
        current = pending.pop()
        # It is not known which builds read a header that is not the project's, so its value is no edge in any.
        if any(definer not in scans for definer in macros.definitions_of(current.spelling)):
            live.unexpanded.append(directive)
        if given := macros.given_header(current.spelling):
            live.headers.append(current.with_header(given))
        elif (definitions := _definitions_for(current, path, scans, macros)) is None:
            live.unexpanded.append(directive)
        else:
            for _, body, condition in definitions:
                value = current._replace(spelling=body or "", form=MACRO, condition=both(condition, current.condition))
                if is_literal(value.spelling):
                    live.headers.append(value.with_header(value.spelling))
                else:
                    pending.append(value)
        if not pending:
            return
    live.unexpanded.append(directive)


def _definitions_for(
    directive: Directive, path: str, scans: Mapping[str, Scan], macros: BuildMacros
) -> Sequence[Definition] | None:
    """Those that may apply, besides the file's own. None if that is not known."""
    if macros.given.get(directive.spelling) is not None:
        # The build's value is no header, or the project may change it.
        return None
    by_file = {definer: each for definer, each in macros.definitions_of(directive.spelling).items() if definer in scans}
    if directive.form == OVERRIDDEN_MACRO:
        own = {each.body for each in by_file.get(path, ())}
        others = {definer: [each for each in in_file if each.body not in own] for definer, in_file in by_file.items()}
        by_file = {definer: in_file for definer, in_file in others.items() if in_file}
        if not by_file:
            return ()
    # Files that give it different values are for different units, and an edge for each would join those.
    if len({frozenset(each.body for each in in_file) for in_file in by_file.values()}) != 1:
        return None
    if not any(is_header(definer) or _may_include(scans[definer], path) for definer in by_file):
        return None
    return [each for in_file in by_file.values() for each in in_file]


def _imports(directive: Directive, path: str, macros: BuildMacros) -> list[Directive]:
    """A module's name may be a macro. The file's own have been expanded."""
    first, dot, rest = directive.spelling.partition(".")
    given = macros.given.get(first)
    of_others = [in_file for definer, in_file in macros.definitions_of(first).items() if definer != path]
    values = [given or first, *(each.body or first for in_file in of_others for each in in_file)]
    imports = [directive._replace(spelling=value + dot + rest) for value in dict.fromkeys(values)]
    return [each.with_header(each.spelling) if is_literal(each.spelling) else each for each in imports]


def _may_include(includer: Scan, path: str) -> bool:
    return any(name_of(each.spelling) == name_of(path) for each in includer.directives)

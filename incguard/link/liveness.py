"""Which of a file's directives one build may compile."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.cpp.conditions import both
from incguard.cpp.directive import MACRO, MODULE, Directive
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import Scan
from incguard.graph.endings import is_header, may_use_modules
from incguard.graph.names import name_of


class LiveDirectives(NamedTuple):
    headers: list[Directive]  # with macros expanded, and with the imports
    unexpanded: list[Directive]


class Liveness:
    def __init__(self, macros: BuildMacros, scan_of: Callable[[str], Scan]) -> None:
        self._macros = macros
        self._scan_of = scan_of

    def live_directives(self, path: str, scan: Scan, has_include: Callable[[str], bool]) -> LiveDirectives:
        """`has_include` takes a header's name as written."""
        if scan.columns.is_plain:
            return LiveDirectives(scan.directives, [])
        live = LiveDirectives([], [])
        for directive in scan.directives:
            if directive.condition and not self._macros.is_possible(directive.condition, has_include):
                continue
            if directive.names_header:
                live.headers.append(directive)
                continue
            if directive.form == MODULE:
                if may_use_modules(path):
                    live.headers.append(directive)
                continue
            expanded = self._expand(directive, path)
            live.headers.extend(expanded)
            if not expanded and directive.form == MACRO:
                live.unexpanded.append(directive)
        return live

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

    def _may_include(self, includer: str, path: str) -> bool:
        return any(name_of(each.spelling) == name_of(path) for each in self._scan_of(includer).directives)

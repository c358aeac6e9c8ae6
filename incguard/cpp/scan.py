"""What one source file says about includes, whatever the build."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from incguard.cpp.branches import Branches, MalformedError
from incguard.cpp.conditions import Clause, Condition, parse_clause
from incguard.cpp.definitions import Definition, OwnDefinitions
from incguard.cpp.directive import ANGLE, INCLUDE, INCLUDE_NEXT, MACRO, QUOTE, Directive, is_literal
from incguard.cpp.early_stop import is_rest_irrelevant, most_includes
from incguard.cpp.expansion import SOME_VALUE
from incguard.cpp.lexer import HEADERS, Source, without_comments
from incguard.cpp.suppressions import SuppressionComment, find_suppressions, may_have_suppressions
from incguard.fs.text import to_nfc

_INCLUDE_KINDS = {b"include": INCLUDE, b"import": INCLUDE, b"include_next": INCLUDE_NEXT}
_HEADER_NAME = re.compile(r'"[^"]+\.h(pp|h|xx)?"|<[^<>]+\.h(pp|h|xx)?>')
_MACRO = re.compile(r"(?P<name>[\w$]+)(?P<parameters>\()?\s*(?P<body>.*)", re.DOTALL)


class Fault(NamedTuple):
    message: str
    line: int | None  # None if the file could not be read at all


class Scan(NamedTuple):
    directives: Sequence[Directive] = ()
    definitions: Sequence[Definition] = ()  # of watched macros, and of those whose body names a header
    suppressions: Sequence[SuppressionComment] = ()
    fault: Fault | None = None
    line_count: int | None = None


def scan(data: bytes, watched: frozenset[str] = frozenset(), early_stop: bool = True) -> Scan:
    """`watched` are the macros that a build sets."""
    source = Source(data)
    has_suppressions = may_have_suppressions(source.text)
    include_limit = None
    if early_stop and not has_suppressions:
        include_limit = most_includes(source.text)
    scanner = _Scanner(source, watched)
    scanner.run(include_limit)

    directives = scanner.directives
    definitions = scanner.definitions
    guard = scanner.branches.guard
    if guard:
        directives = [each._replace(condition=_inside(guard, each.condition)) for each in directives]
        definitions = [each._replace(condition=_inside(guard, each.condition)) for each in definitions]
    suppressions = []
    if has_suppressions:
        include_lines = {directive.line for directive in directives}
        suppressions = find_suppressions(source, include_lines, scanner.dead_include_lines)
    return Scan(directives, definitions, suppressions, scanner.fault, source.count_lines())


def _inside(guard: Clause, condition: Condition) -> Condition:
    if condition[:1] == (guard,):
        return condition[1:]
    return condition


class _Scanner:
    def __init__(self, source: Source, watched: frozenset[str]) -> None:
        self._source = source
        self._watched = watched
        self._own_definitions = OwnDefinitions()
        self._includes_seen = 0
        self._follows_if = False
        self.branches = Branches(source.text)
        self.directives: list[Directive] = []
        self.definitions: list[Definition] = []
        self.dead_include_lines: set[int] = set()
        self.fault: Fault | None = None

    def run(self, include_limit: int | None) -> None:
        """Lexing may stop once `include_limit` includes are seen."""
        text = self._source.text
        if include_limit == 0 and is_rest_irrelevant(text, 0, self._watched):
            return
        for piece in self._source.pieces():
            keyword = piece["keyword"]
            if keyword and keyword not in _INCLUDE_KINDS:
                self._read_other_directive(keyword, piece)
                continue
            if piece["run"]:
                self._read_run(piece)
            elif keyword or piece["include"]:
                self._read_single_include(piece)
            else:
                self._check_termination(piece)
                continue
            self._follows_if = False
            if self._includes_seen == include_limit and is_rest_irrelevant(text, piece.end(), self._watched):
                return
        position = self.branches.innermost_position
        if position is not None:
            self._fail("#if without #endif", position)

    def _read_run(self, piece: re.Match[bytes]) -> None:
        headers = HEADERS.findall(to_nfc(piece["run"].decode()))
        lines = self._source.lines_of_run(piece.start("run"), len(headers))
        condition = self.branches.condition
        directives = []
        for header, line in zip(headers, lines):
            form = QUOTE if header[0] == '"' else ANGLE
            directives.append(Directive(INCLUDE, header[1:-1], form, line, condition))
        self._includes_seen += len(headers)
        self._add(directives)

    def _read_single_include(self, piece: re.Match[bytes]) -> None:
        self._includes_seen += 1
        if piece["header"]:
            operand = to_nfc(piece["header"].decode())
        else:
            operand = to_nfc(without_comments(piece["body"]))
        if not operand:
            return
        kind = _INCLUDE_KINDS[piece["include"] or piece["keyword"]]
        line = self._source.line_at(piece.start("hash") - 1)
        directive = Directive(kind, operand, MACRO, line, self.branches.condition)
        if is_literal(operand):
            self._add([directive.with_header(operand)])
        else:
            self._add(self._own_definitions.expand(directive))

    def _add(self, directives: list[Directive]) -> None:
        if self.branches.is_dead:
            self.dead_include_lines.update(directive.line for directive in directives)
            return
        self.branches.include()
        self.directives += directives

    def _read_other_directive(self, keyword: bytes, piece: re.Match[bytes]) -> None:
        branches = self.branches
        try:
            if keyword in (b"define", b"undef"):
                self._read_definition(keyword, piece["body"])
            elif keyword == b"endif":
                branches.leave()
            elif keyword == b"else":
                branches.alternative(None)
            elif keyword in (b"if", b"ifdef", b"ifndef"):
                branches.enter(_clause(keyword, piece["body"]), piece.start("hash") - 1)
            elif keyword in (b"elif", b"elifdef", b"elifndef"):
                branches.alternative(_clause(keyword, piece["body"]))
        except MalformedError as error:
            self._fail(str(error), piece.start("hash") - 1)
        self._follows_if = keyword in (b"if", b"ifndef")

    def _read_definition(self, keyword: bytes, text: bytes) -> None:
        if self.branches.is_dead:
            return
        macro = _name_and_body(keyword, text)
        if macro is None:
            return
        name, body = macro
        self.branches.define(name, body, self._follows_if)
        definition = Definition(name, body, self.branches.condition)
        self._own_definitions.add(definition)
        if name in self._watched or (body and _HEADER_NAME.fullmatch(body)):
            self.definitions.append(definition)

    def _check_termination(self, piece: re.Match[bytes]) -> None:
        if piece["open_comment"]:
            self._fail("unterminated comment", piece.start("open_comment"))
        elif piece["open_raw"] is not None:
            self._fail("unterminated raw string", piece.start("mark"))

    def _fail(self, message: str, position: int) -> None:
        if self.fault is None:
            self.fault = Fault(message, self._source.line_at(position))


@lru_cache(maxsize=1 << 12)
def _name_and_body(keyword: bytes, text: bytes) -> tuple[str, str | None] | None:
    macro = _MACRO.match(to_nfc(without_comments(text)))
    if macro is None:
        return None
    if keyword == b"undef":
        return macro["name"], None
    if macro["parameters"]:
        return macro["name"], SOME_VALUE
    return macro["name"], macro["body"]


@lru_cache(maxsize=1 << 12)
def _clause(keyword: bytes, text: bytes) -> Clause:
    return parse_clause(keyword.decode(), without_comments(text))

"""What one source file says about includes, whatever the build."""

import re
from collections import deque
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from incguard.cpp.branches import Branches, MalformedError
from incguard.cpp.conditions import Clause, parse_clause
from incguard.cpp.definitions import Definition, OwnDefinitions
from incguard.cpp.directive import (
    INCLUDE,
    KIND_BY_KEYWORD,
    MACRO,
    MODULE,
    Directive,
    DirectiveColumns,
    is_literal,
    no_directives,
)
from incguard.cpp.early_stop import find_head
from incguard.cpp.expansion import SOME_VALUE
from incguard.cpp.lexer import HEADERS, Source, as_utf_8, definitions_in, without_comments
from incguard.cpp.modules import DECLARATION, HEADER_IMPORT, IMPORT, ModuleLine, may_have_module_lines, module_lines
from incguard.cpp.plain_head import read_plain_head
from incguard.cpp.suppressions import SuppressionComment, find_suppressions, may_have_suppressions
from incguard.cpp.used_macros import used_macros
from incguard.fs.text import to_nfc
from incguard.graph.names import normalize_path

_HEADER_NAME = r'"[^"]+\.h(pp|h|xx)?"|<[^<>]+\.h(pp|h|xx)?>'
_MACRO = r"(?s)(?P<name>[\w$]+)(?P<parameters>\()?\s*(?P<body>.*)"


class Fault(NamedTuple):
    message: str
    line: int | None  # None if the file could not be read at all


class Scan(NamedTuple):
    columns: DirectiveColumns = no_directives()
    definitions: Sequence[Definition] = ()  # of watched macros, and of those whose body names a header
    suppressions: Sequence[SuppressionComment] = ()
    fault: Fault | None = None
    declared_modules: tuple[str, ...] = ()  # more than one only in different #if branches

    @property
    def uses_modules(self) -> bool:
        return bool(self.declared_modules) or any(form == MODULE for _, form in self.columns.unusual.values())

    @property
    def directives(self) -> list[Directive]:
        return self.columns.directives()

    @property
    def has_only_includes(self) -> bool:
        """True for nearly every file: it has nothing but #includes of headers, none under a __has_include."""
        if self.columns.unusual or self.definitions or self.suppressions or self.fault or self.declared_modules:
            return False
        for condition in self.columns.conditions.values():
            for expression, _ in condition:
                if "__has_include" in expression:
                    return False
        return True


def scan(data: bytes, watched: frozenset[str] = frozenset(), early_stop: bool = True, modules: bool = False) -> Scan:
    """`watched` are the macros that a build sets. `modules` asks for C++20 imports and declarations too."""
    data = as_utf_8(data)
    has_suppressions = may_have_suppressions(data)
    has_modules = modules and may_have_module_lines(data)
    if early_stop and not has_suppressions and not has_modules:
        of_head = _scan_head(data, watched)
        if of_head:
            return of_head

    source = Source(data)
    scanner = _Scanner(source, watched, module_lines(source) if has_modules else ())
    scanner.run()
    scanner.check_every_if_is_closed()
    if not has_suppressions:
        return scanner.result()
    suppressions = find_suppressions(source, set(scanner.columns.lines), scanner.dead_include_lines)
    return scanner.result()._replace(suppressions=suppressions)


def _scan_head(data: bytes, watched: frozenset[str]) -> Scan | None:
    """None if the lines after the last include may matter."""
    columns, plain_head = read_plain_head(data, watched)
    head = find_head(data, watched, plain_head)
    if head is None:
        return None
    if head == plain_head:
        return Scan(columns)
    scanner = _Scanner(Source(data[: head.end]), watched)
    scanner.run()
    if scanner.fault or scanner.branches.depth != head.open_ifs:
        return None
    return scanner.result()


class _Scanner:
    def __init__(self, source: Source, watched: frozenset[str], module_lines: Sequence[ModuleLine] = ()) -> None:
        self._source = source
        self._pieces = list(source.pieces())
        self._watched = watched
        self._module_lines = module_lines
        self._own_definitions = OwnDefinitions()
        self._follows_if = False
        self._definition_places: set[int] = set()  # the indexes of the directives that come right after a #define
        self.branches = Branches(source.text)
        self.columns = no_directives()
        self.definitions: list[Definition] = []
        self.dead_include_lines: set[int] = set()
        self.fault: Fault | None = None
        self._declared_modules: list[str] = []
        self._own_module = ""

    def run(self) -> None:
        waiting = deque(self._module_lines)
        for piece in self._pieces:
            # A piece ends with its directive, so these come before that.
            while waiting and waiting[0].position < piece.end():
                self._read_module_line(waiting.popleft())
            keyword = piece["keyword"]
            if piece["run"]:
                self._read_run(piece)
            elif piece["definitions"]:
                self._read_plain_definitions(piece["definitions"])
            elif piece["include"] or keyword in KIND_BY_KEYWORD:
                self._read_single_include(piece)
            elif keyword:
                self._read_other_directive(keyword, piece)
            else:
                self._check_termination(piece)

    def check_every_if_is_closed(self) -> None:
        position = self.branches.innermost_position
        if position is not None:
            self._fail("#if without #endif", position)

    def result(self) -> Scan:
        guard = self.branches.guard
        if guard:
            self._leave_out_of_conditions(guard)
        if self._definition_places:
            self._mark_repeats_after_definitions()
        return Scan(self.columns, self.definitions, (), self.fault, tuple(dict.fromkeys(self._declared_modules)))

    def _mark_repeats_after_definitions(self) -> None:
        last_definition = 0
        last_by_spelling: dict[str, int] = {}
        first_by_name: dict[str, int] = {}
        for index, operand in enumerate(self.columns.operands):
            if index in self._definition_places:
                last_definition = index
            spelling = normalize_path(operand[1:-1])
            # Another spelling of the same name may be the same file.
            first_namesake = first_by_name.setdefault(spelling.rpartition("/")[2], index)
            if last_by_spelling.get(spelling, first_namesake) < last_definition:
                self.columns.after_definition.append(index)
            last_by_spelling[spelling] = index

    def _leave_out_of_conditions(self, guard: Clause) -> None:
        conditions = self.columns.conditions
        for index, condition in list(conditions.items()):
            if condition == (guard,):
                del conditions[index]
            elif condition[0] == guard:
                conditions[index] = condition[1:]
        for index, definition in enumerate(self.definitions):
            if definition.condition[:1] == (guard,):
                self.definitions[index] = definition._replace(condition=definition.condition[1:])

    def _read_run(self, piece: re.Match[bytes]) -> None:
        headers = HEADERS.findall(to_nfc(piece["run"].decode()))
        lines = self._source.lines_of_run(piece.start("run"), len(headers))
        self._follows_if = False
        if self.branches.is_dead:
            self.dead_include_lines.update(lines)
            return
        self.branches.include()
        self.columns.add_includes(headers, lines, self.branches.condition)

    def _read_single_include(self, piece: re.Match[bytes]) -> None:
        self._follows_if = False
        if piece["header"]:
            operand = to_nfc(piece["header"].decode())
        else:
            operand = to_nfc(without_comments(piece["body"]))
        if not operand:
            return
        kind = KIND_BY_KEYWORD[piece["include"] or piece["keyword"]]
        line = self._source.line_at(piece.start("hash") - 1)
        directive = Directive(kind, operand, MACRO, line, self.branches.condition)
        if is_literal(operand):
            self._add([directive.with_header(operand)])
        else:
            self._add(self._own_definitions.expand(directive))

    def _read_module_line(self, found: ModuleLine) -> None:
        self._follows_if = False
        line = self._source.line_at(found.position)
        directive = Directive(INCLUDE, found.operand, MODULE, line, self.branches.condition)
        if found.kind == HEADER_IMPORT:
            self._add([directive.with_header(found.operand)])
        elif found.kind == IMPORT:
            self._add([self._with_full_name(each) for each in self._own_definitions.expand_import(directive)])
        elif not self.branches.is_dead:
            self._own_module = found.operand.partition(":")[0]
            if found.kind == DECLARATION:
                self._declared_modules.append(found.operand)
            else:
                self._add([directive])

    def _with_full_name(self, directive: Directive) -> Directive:
        if directive.form == MODULE and directive.spelling.startswith(":"):
            return directive._replace(spelling=self._own_module + directive.spelling)
        return directive

    def _add(self, directives: list[Directive]) -> None:
        if self.branches.is_dead:
            self.dead_include_lines.update(directive.line for directive in directives)
            return
        self.branches.include()
        for directive in directives:
            self.columns.add(directive)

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

    def _read_plain_definitions(self, run: bytes) -> None:
        if self.columns.operands and not self.branches.is_dead:
            self._definition_places.add(len(self.columns.operands))
        used = self._used_macros
        for text, name in definitions_in(run):
            if used is None or name in used:
                self._read_definition(b"define", text)
            self._follows_if = False

    @cached_property
    def _used_macros(self) -> set[bytes] | None:
        """None if any may be."""
        if self._module_lines:
            return None
        return used_macros(self._pieces, self._watched)

    def _read_definition(self, keyword: bytes, text: bytes) -> None:
        if self.branches.is_dead:
            return
        macro = _name_and_body(keyword, text)
        if macro is None:
            return
        name, body = macro
        if self.columns.operands:
            self._definition_places.add(len(self.columns.operands))
        self.branches.define(name, body, self._follows_if)
        definition = Definition(name, body, self.branches.condition)
        self._own_definitions.add(definition)
        if name in self._watched or (body and re.fullmatch(_HEADER_NAME, body)):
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
    macro = re.match(_MACRO, to_nfc(without_comments(text)))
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

"""What one source file says about includes, whatever the build."""

from __future__ import annotations

import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from incguard import native
from incguard.cpp.conditions import (
    Branches,
    Clause,
    Condition,
    MalformedError,
    PlainCondition,
    condition_of,
    is_defined,
    parse_clause,
    plain_condition,
)
from incguard.cpp.directive import (
    INCLUDE,
    INCLUDE_NEXT,
    MACRO,
    MODULE,
    OVERRIDDEN_MACRO,
    Directive,
    is_literal,
    parse_header_name,
)
from incguard.cpp.expression import SOME_VALUE, names_in
from incguard.cpp.lexer import (
    DEFINITIONS,
    ELIF_KEYWORDS,
    IF_KEYWORDS,
    INCLUDE_KEYWORDS,
    PLAIN_INCLUDE,
    Fault,
    Lexed,
    Source,
)
from incguard.cpp.macros import Definition, OwnDefinitions
from incguard.cpp.modules import DECLARATION, HEADER_IMPORT, IMPORT, ModuleLine, module_lines
from incguard.cpp.suppressions import SuppressionComment, find_suppressions
from incguard.fs.text import source_in_utf_8
from incguard.graph.names import name_of, normalize_path

# Which definitions to keep unasked. Where an include goes through a macro, the linker asks for its others.
_FILE_ENDING = r"\.(h|hh|hpp|hxx|inc|inl|ipp|tcc|tpp|def)"
_HEADER_NAME = re.compile(rf'"[^"]+{_FILE_ENDING}"|<[^<>]+{_FILE_ENDING}>')
_MACRO = re.compile(r"(?s)(?P<name>[\w$]+)(?P<parameters>\()?\s*(?P<body>.*)")
_RUN_OR_ONE = re.compile(f"{PLAIN_INCLUDE}+|.")
# How the files start that git's filters leave in the place of a source.
_STAND_INS = {
    b"version https://git-lfs": "a Git LFS pointer, for which `git lfs pull` gets the content",
    b"\0GITCRYPT": "encrypted, until `git-crypt unlock`",
}
_NONE: Mapping[int, Any] = MappingProxyType({})


class Scan(NamedTuple):
    """The includes are columns, since an object for each would double the time of a large run."""

    operands: Sequence[str] = ()  # as written: `"a.h"`, `<a.h>`, a macro or a module
    lines: Sequence[int] = ()
    line_count: int | None = None
    conditions: Mapping[int, PlainCondition] = _NONE  # by index, of the includes that have one
    after_definition: Sequence[int] = ()  # the indexes of those that have `follows_definition`
    # Nearly every file has none of the following, and no condition that a build could decide.
    is_plain: bool = True
    unusual: Mapping[int, tuple[str, str]] = _NONE  # the kind and form of each that is not an #include of a header
    definitions: Sequence[Definition] = ()  # of watched macros, and of those whose body names a header
    suppressions: Sequence[SuppressionComment] = ()
    fault: Fault | None = None
    declared_modules: tuple[str, ...] = ()  # more than one only in different #if branches

    @property
    def directives(self) -> list[Directive]:
        directives = []
        for index, operand in enumerate(self.operands):
            kind, form = self.unusual.get(index, (INCLUDE, None))
            spelling = operand
            if form not in (MACRO, OVERRIDDEN_MACRO, MODULE):
                spelling, form = parse_header_name(operand)
            condition = condition_of(self.conditions.get(index, ()))
            directives.append(Directive(kind, spelling, form, self.lines[index], condition))
        for index in self.after_definition:
            directives[index] = directives[index]._replace(follows_definition=True)
        return directives

    @property
    def included_headers(self) -> Sequence[str]:
        """The operands of its #includes of headers."""
        if not self.unusual:
            return self.operands
        return [operand for index, operand in enumerate(self.operands) if index not in self.unusual]

    @property
    def included_macros(self) -> set[str]:
        return {self.operands[index] for index, (_, form) in self.unusual.items() if form in (MACRO, OVERRIDDEN_MACRO)}

    @property
    def has_include_next(self) -> bool:
        return any(kind == INCLUDE_NEXT for kind, _ in self.unusual.values())

    @property
    def uses_modules(self) -> bool:
        return bool(self.declared_modules) or any(form == MODULE for _, form in self.unusual.values())

    @property
    def names_tested(self) -> set[str]:
        """The names in its conditions, and in its includes through macros."""
        conditions = {*self.conditions.values(), *(each.condition for each in self.definitions)}
        texts = [expression for condition in conditions for expression, _ in condition]
        texts += [self.operands[index] for index in self.unusual if not is_literal(self.operands[index])]
        return {name for text in texts for name in names_in(text)}


def packed(scan: Scan) -> tuple[Any, ...]:
    """In built-in types, for the cache."""
    start = (scan.operands, scan.lines, scan.line_count, dict(scan.conditions), scan.after_definition)
    if scan.is_plain:
        return start if scan.conditions or scan.after_definition else start[:3]
    definitions = [(each.name, each.body, plain_condition(each.condition)) for each in scan.definitions]
    suppressions = list(map(tuple, scan.suppressions))
    fault = scan.fault and tuple(scan.fault)
    return (*start, False, dict(scan.unusual), definitions, suppressions, fault, scan.declared_modules)


def unpacked(fields: tuple[Any, ...]) -> Scan:
    scan = Scan(*fields)
    if scan.is_plain:
        return scan
    return scan._replace(
        definitions=[Definition(name, body, condition_of(condition)) for name, body, condition in scan.definitions],
        suppressions=list(map(SuppressionComment._make, scan.suppressions)),
        fault=scan.fault and Fault._make(scan.fault),
    )


def scan(data: bytes, watched: frozenset[str] = frozenset(), modules: bool = False) -> Scan:
    """`watched` are the macros that a build sets. `modules` asks for C++20 imports and declarations too."""
    for start, what in _STAND_INS.items():
        if data.startswith(start):
            return Scan(is_plain=False, fault=Fault(what, 1))
    data = source_in_utf_8(data)
    if native.LIBRARY:
        [scanned] = scans_from(native.lex(data, watched, modules), watched)
        if scanned:
            return scanned
    return scan_in_python(data, watched, modules)


def scan_in_python(data: bytes, watched: frozenset[str], modules: bool) -> Scan:
    """`data` is what `source_in_utf_8` gave."""
    source = Source(data)
    scanner = _Scanner(watched, restores_macros=b"pop_macro" in source.text)
    scanner.read(source.lex(), module_lines(source) if modules else ())
    scanner.fault = scanner.fault or source.fault
    scanner.suppressions = find_suppressions(source, set(scanner.lines), scanner.dead_include_lines)
    return scanner.result()


def scans_from(found: native.Directives, watched: frozenset[str]) -> Iterator[Scan | None]:
    """For each file that the C lexer was given. None if it left that one to Python."""
    texts = found.texts.decode("latin-1").split("\n")
    is_ascii = found.texts.isascii()
    start = 0
    for kinds in found.kinds.split(native.END_OF_FILE)[:-1]:
        end = start + len(kinds)
        # What other bytes mean depends on the whole file's encoding.
        if kinds == native.LEFT_TO_PYTHON or not (is_ascii or "".join(texts[start:end]).isascii()):
            yield None
        elif not kinds.strip(PLAIN_INCLUDE):
            yield Scan(_shared(texts[start:end]), tuple(found.lines[start:end]), found.lines[end])
        else:
            scanner = _Scanner(watched, restores_macros=False)
            scanner.read(Lexed(kinds, texts[start:end], found.lines[start:end], line_count=found.lines[end]))
            yield scanner.result()
        start = end + 1


def _shared(operands: Sequence[str]) -> tuple[str, ...]:
    """Most names are in many files, and one copy of each is enough, in memory and in the cache."""
    return tuple(map(sys.intern, operands))


class _Scanner:
    """Follows a file's directives from the first to the last."""

    def __init__(self, watched: frozenset[str], restores_macros: bool) -> None:
        self.lines: list[int] = []
        self.dead_include_lines: set[int] = set()
        self.suppressions: Sequence[SuppressionComment] = ()
        self.fault: Fault | None = None
        self._watched = watched
        self._branches = Branches(restores_macros)
        self._line_count = 0
        self._operands: list[str] = []
        self._conditions: dict[int, PlainCondition] = {}
        self._unusual: dict[int, tuple[str, str]] = {}
        self._definitions: list[Definition] = []
        self._own_definitions = OwnDefinitions(restores_macros)
        self._follows_if = False
        self._definition_places: set[int] = set()  # the indexes of the includes that come right after a #define
        self._declared_modules: list[str] = []
        self._own_module = ""

    def read(self, lexed: Lexed, of_modules: Sequence[ModuleLine] = ()) -> None:
        self._line_count = lexed.line_count
        waiting = deque(of_modules)
        # Includes in a row are taken at once, unless an import may lie among them.
        pieces = re.finditer(".", lexed.kinds) if waiting else _RUN_OR_ONE.finditer(lexed.kinds)
        for piece in pieces:
            start, end = piece.span()
            while waiting and waiting[0].line < lexed.lines[start]:
                self._read_module_line(waiting.popleft())
            keyword = ""
            if lexed.kinds[start] == PLAIN_INCLUDE:
                self._add_includes(lexed.texts[start:end], lexed.lines[start:end])
            elif lexed.kinds[start] == DEFINITIONS:
                self._note_definition_place()
            else:
                keyword, _, body = lexed.texts[start].partition(" ")
                self._read_directive(keyword, body, lexed.lines[start])
            self._follows_if = keyword in ("if", "ifndef")
        for module_line in waiting:
            self._read_module_line(module_line)

    def result(self) -> Scan:
        if line := self._branches.innermost_line:
            self.fault = self.fault or Fault("#if without #endif", line)
        if self._branches.guard:
            self._leave_out_of_conditions(self._branches.guard)
        scanned = Scan(
            _shared(self._operands),
            tuple(self.lines),
            self._line_count,
            self._conditions,
            self._repeats_after_definitions(),
        )
        rare = (self._unusual, self._definitions, self.suppressions, self.fault, self._declared_modules)
        if not any(rare) and not self._may_be_decided(scanned):
            return scanned
        return scanned._replace(
            is_plain=False,
            unusual=self._unusual,
            definitions=self._definitions,
            suppressions=list(self.suppressions),
            fault=self.fault,
            declared_modules=tuple(dict.fromkeys(self._declared_modules)),
        )

    def _may_be_decided(self, scanned: Scan) -> bool:
        """Whether a build's macros or search path could turn one of its includes off."""
        if not scanned.conditions:
            return False
        names = scanned.names_tested
        return not self._watched.isdisjoint(names) or any("__has_include" in name for name in names)

    def _repeats_after_definitions(self) -> tuple[int, ...]:
        if not self._definition_places:
            return ()
        repeats = []
        last_definition = 0
        last_by_spelling: dict[str, int] = {}
        first_by_name: dict[str, int] = {}
        for index, operand in enumerate(self._operands):
            if index in self._definition_places:
                last_definition = index
            spelling = normalize_path(operand[1:-1])
            # Another spelling of the same name may be the same file.
            first_namesake = first_by_name.setdefault(name_of(spelling), index)
            if last_by_spelling.get(spelling, first_namesake) < last_definition:
                repeats.append(index)
            last_by_spelling[spelling] = index
        return tuple(repeats)

    def _leave_out_of_conditions(self, guard: Clause) -> None:
        for index, condition in list(self._conditions.items()):
            if condition == (guard,):
                del self._conditions[index]
            elif condition[0] == guard:
                self._conditions[index] = condition[1:]
        for index, definition in enumerate(self._definitions):
            # What looks like a guard may be the default of a macro that a build sets.
            may_be_default = guard == is_defined(definition.name).negated()
            if definition.condition[:1] == (guard,) and not may_be_default:
                self._definitions[index] = definition._replace(condition=definition.condition[1:])

    def _read_directive(self, keyword: str, body: str, line: int) -> None:
        try:
            if keyword in ("define", "undef"):
                self._read_definition(keyword, body)
            elif keyword in IF_KEYWORDS:
                self._branches.enter(_clause(keyword, body), line)
            elif keyword == "endif":
                self._branches.leave()
            elif keyword == "else":
                self._branches.alternative(None)
            elif keyword in ELIF_KEYWORDS:
                self._branches.alternative(_clause(keyword, body))
            elif keyword in INCLUDE_KEYWORDS and body:
                self._read_other_include(keyword, body, line)
        except MalformedError as error:
            self.fault = self.fault or Fault(str(error), line)

    def _read_definition(self, keyword: str, text: str) -> None:
        macro = _MACRO.match(text)
        if macro is None or self._branches.is_dead:
            return
        name = macro["name"]
        body: str | None = macro["body"]
        if keyword == "undef":
            body = None
        elif macro["parameters"]:
            body = SOME_VALUE
        self._note_definition_place()
        self._branches.define(name, body, self._follows_if)
        definition = Definition(name, body, self._branches.condition)
        self._own_definitions.add(definition)
        if name in self._watched or (body and _HEADER_NAME.fullmatch(body)):
            self._definitions.append(definition)

    def _note_definition_place(self) -> None:
        if self._operands and not self._branches.is_dead:
            self._definition_places.add(len(self._operands))

    def _read_other_include(self, keyword: str, operand: str, line: int) -> None:
        kind = INCLUDE_NEXT if keyword == "include_next" else INCLUDE
        directive = Directive(kind, operand, MACRO, line, self._branches.condition)
        if is_literal(operand):
            self._add_directives([directive.with_header(operand)])
        else:
            self._add_directives(self._own_definitions.expand(directive))

    def _read_module_line(self, found: ModuleLine) -> None:
        self._follows_if = False
        directive = Directive(INCLUDE, found.operand, MODULE, found.line, self._branches.condition)
        if found.kind == HEADER_IMPORT:
            self._add_directives([directive.with_header(found.operand)])
        elif found.kind == IMPORT:
            self._add_directives(list(map(self._with_full_name, self._own_definitions.expand_import(directive))))
        elif not self._branches.is_dead:
            self._own_module = found.operand.partition(":")[0]
            if found.kind == DECLARATION:
                self._declared_modules.append(found.operand)
            else:
                self._add_directives([directive])

    def _with_full_name(self, directive: Directive) -> Directive:
        if directive.form == MODULE and directive.spelling.startswith(":"):
            return directive._replace(spelling=self._own_module + directive.spelling)
        return directive

    def _add_includes(self, headers: Sequence[str], lines: Sequence[int]) -> None:
        if self._branches.is_dead:
            self.dead_include_lines.update(lines)
            return
        self._branches.include()
        self._add_columns(headers, lines, self._branches.condition)

    def _add_directives(self, directives: Sequence[Directive]) -> None:
        if self._branches.is_dead:
            self.dead_include_lines.update(directive.line for directive in directives)
            return
        self._branches.include()
        for directive in directives:
            if directive.kind != INCLUDE or not directive.names_header:
                self._unusual[len(self._operands)] = (directive.kind, directive.form)
            operand = directive.name.as_written() if directive.names_header else directive.spelling
            self._add_columns([operand], [directive.line], directive.condition)

    def _add_columns(self, operands: Sequence[str], lines: Sequence[int], condition: Condition) -> None:
        if condition:
            indexes = range(len(self._operands), len(self._operands) + len(operands))
            self._conditions.update(dict.fromkeys(indexes, plain_condition(condition)))
        self._operands += operands
        self.lines += lines


_clause = lru_cache(maxsize=1 << 12)(parse_clause)

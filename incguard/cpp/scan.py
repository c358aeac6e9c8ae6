"""What one source file says about includes, whatever the build. This is the unit that is cached."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from incguard.cpp.branches import Branches, Conditions, Malformed
from incguard.cpp.expression import SOME_VALUE
from incguard.cpp.lexer import HEADERS, Source, plain
from incguard.cpp.suppressions import MARKER, Comment, find_suppressions
from incguard.fs.text import to_nfc

# An operand is a header as written, `"a.h"` or `<a.h>`, or a macro's text. These marks may precede it.
NEXT = "+"  # from #include_next
DEFAULTED = "?"  # a macro that this file gives a value in some builds, and that the command line may set instead
MAX_ALTERNATIVES = 64

Definition = tuple[str, str | None, Conditions]


class Scan(NamedTuple):
    operands: tuple[str, ...] = ()
    lines: tuple[int, ...] = ()
    conditions: tuple[Conditions, ...] = ()
    definitions: tuple[Definition, ...] = ()  # of watched macros, and of those whose body names a header
    suppressions: tuple[Comment, ...] = ()
    fault: tuple[str, int | None] | None = None  # with no line, the file could not be read


# Every possible #if, #endif and include, in comments or not.
_MARKS = re.compile(rb"#(?!def)[ \t\f\v]*(if|endif|inc|imp|/\*)")
_DIGRAPH = re.compile(rb"%:[ \t]*(?:if|endif|inc|imp|/\*)")
_HEADER_END = re.compile(rb'\.h(?:pp|h|xx)?[">]')
_HEADER_NAME = re.compile(r'"[^"]+\.h(pp|h|xx)?"|<[^<>]+\.h(pp|h|xx)?>')
_MACRO = re.compile(r"([\w$]+)(\()?\s*(.*)", re.S)
_LONGEST_DEFINE = 400
_LARGE_FILE = 100_000


def is_literal(text: str) -> bool:
    return len(text) > 2 and text[0] + text[-1] in ('""', "<>")


@lru_cache(maxsize=8)
def _definition_of(watched: frozenset[str]) -> re.Pattern[bytes]:
    names = "|".join(map(re.escape, sorted(watched)))
    return re.compile(rf"#[ \t]*(?:define|undef)[ \t]+(?:{names})\b".encode())


def scan(data: bytes, watched: frozenset[str] = frozenset(), early_stop: bool = True) -> Scan:
    """Lexing stops after the last include if cheap searches show that nothing of interest follows."""
    source = Source(data)
    text = source.text
    marks = _MARKS.findall(text)
    opened, closed = marks.count(b"if"), marks.count(b"endif")
    has_suppressions = (len(text) < _LARGE_FILE or b"[" in text) and MARKER in text
    plain_tail = (
        early_stop and opened == closed and not has_suppressions and not (b"%" in text and _DIGRAPH.search(text))
    )
    scanner = _Scanner(source, watched)
    scanner.run(len(marks) - opened - closed if plain_tail else -1)
    conditions = scanner.conditions
    definitions = scanner.definitions
    if guard := scanner.branches.guard:
        conditions = [tests[1:] if tests[:1] == (guard,) else tests for tests in conditions]
        definitions = [(name, body, tests[1:] if tests[:1] == (guard,) else tests) for name, body, tests in definitions]
    comments = find_suppressions(source, set(scanner.lines), scanner.dead_lines) if has_suppressions else ()
    return Scan(
        tuple(scanner.operands), tuple(scanner.lines), tuple(conditions), tuple(definitions), comments, scanner.fault
    )


class _Scanner:
    def __init__(self, source: Source, watched: frozenset[str]) -> None:
        self.source = source
        self.watched = watched
        self.branches = Branches(source.text)
        self.operands: list[str] = []
        self.lines: list[int] = []
        self.conditions: list[Conditions] = []
        self.definitions: list[Definition] = []
        self.dead_lines: set[int] = set()
        self.fault: tuple[str, int] | None = None
        self._history: dict[str, list[tuple[str | None, Conditions]]] = {}

    def run(self, includes_left: int) -> None:
        source, branches = self.source, self.branches
        if includes_left == 0 and self._nothing_after(0):
            return
        follows_if = False
        for piece in source.pieces():
            run, _, include, header, keyword, body, _, open_raw, open_comment = piece.groups()
            if run:
                operands = HEADERS.findall(to_nfc(run.decode()))
                self._include(operands, source.lines_of_run(piece.start("run"), len(operands)))
                includes_left -= len(operands)
            elif include or keyword in (b"include", b"include_next", b"import"):
                operand = to_nfc(header.decode() if header else plain(body))
                self._odd_include(
                    operand, b"include_next" in (include, keyword), source.line_at(piece.start("hash") - 1)
                )
                includes_left -= 1
            elif keyword:
                try:
                    self._directive(keyword, body, piece.start("hash") - 1, follows_if)
                except Malformed as error:
                    self._fail(str(error), piece.start("hash") - 1)
                follows_if = keyword in (b"if", b"ifndef") and bool(branches.open)
                continue
            else:
                if open_comment or open_raw is not None:
                    group, what = ("open_comment", "comment") if open_comment else ("mark", "raw string")
                    self._fail(f"unterminated {what}", piece.start(group))
                continue
            follows_if = False
            if includes_left == 0 and self._nothing_after(piece.end()):
                return
        if branches.open:
            self._fail("#if without #endif", branches.open[-1].position)

    def _nothing_after(self, position: int) -> bool:
        text = self.source.text
        last_comment = text.rfind(b"/*", position)
        if last_comment >= 0 and text.find(b"*/", last_comment + 2) < 0:
            return False
        if self.watched and _definition_of(self.watched).search(text, position):
            return False
        # Searching for one byte is many times as fast as a regex, and most of a kernel's bytes are tables with none.
        if text.find(b'"', position) < 0 and text.find(b">", position) < 0:
            return True
        ends = (match.start() for match in _HEADER_END.finditer(text, position))
        return not any(b"define" in text[max(end - _LONGEST_DEFINE, 0) : end].rpartition(b"\n")[2] for end in ends)

    def _fail(self, message: str, position: int) -> None:
        self.fault = self.fault or (message, self.source.line_at(position))

    def _directive(self, keyword: bytes, body: bytes, position: int, follows_if: bool) -> None:
        branches = self.branches
        if keyword in (b"define", b"undef"):
            if not branches.dead and (macro := _macro(body)):
                name, value = macro[0], None if keyword == b"undef" else macro[1]
                branches.define(name, value, follows_if)
                self._history.setdefault(name, []).append((value, branches.tests))
                if name in self.watched or (value and value[0] in '"<' and _HEADER_NAME.fullmatch(value)):
                    self.definitions.append((name, value, branches.tests))
        elif keyword == b"endif":
            branches.leave()
        elif keyword == b"else":
            branches.alternative(None)
        elif keyword in (b"if", b"ifdef", b"ifndef"):
            branches.enter(_test(keyword, body), position)
        elif keyword in (b"elif", b"elifdef", b"elifndef"):
            branches.alternative(_test(keyword, body))

    def _include(self, operands: list[str], lines: Iterable[int], conditions: list[Conditions] | None = None) -> None:
        branches = self.branches
        if branches.dead:
            self.dead_lines.update(lines)
            return
        if not branches.open:
            branches.guard = None
        # The included file may define anything.
        branches.known.clear()
        self.operands += operands
        self.lines += lines
        self.conditions += conditions or [branches.tests] * len(operands)

    def _odd_include(self, operand: str, is_next: bool, line: int) -> None:
        if operand:
            expansions = [(operand, self.branches.tests)] if is_literal(operand) else self._expand(operand)
            operands = [NEXT + header if is_next and is_literal(header) else header for header, _ in expansions]
            self._include(operands, [line] * len(operands), [tests for _, tests in expansions])

    def _expand(self, macro: str) -> list[tuple[str, Conditions]]:
        """The values that this file's own definitions may have given the macro here."""
        here = self.branches.tests
        expansions = []
        pending = [(macro, here)]
        for _ in range(MAX_ALTERNATIVES):
            name, tests = pending.pop()
            values, is_certain = self._values(name, here)
            if not is_certain:
                expansions.append((DEFAULTED + name if values else name, tests))
            for value, own in values:
                combined = tuple(dict.fromkeys(own + tests))
                (expansions if is_literal(value) else pending).append((value, combined))
            if not pending:
                return expansions
        return [(macro, here)]

    def _values(self, name: str, here: Conditions) -> tuple[list[tuple[str, Conditions]], bool]:
        values: list[tuple[str, Conditions]] = []
        for value, tests in self._history.get(name, [])[: -MAX_ALTERNATIVES - 1 : -1]:
            if value and value != SOME_VALUE:
                values.insert(0, (value, tests))
            if here[: len(tests)] == tests:
                return values, bool(values)
        return values, False


@lru_cache(maxsize=1 << 12)
def _macro(body: bytes) -> tuple[str, str] | None:
    macro = _MACRO.match(to_nfc(plain(body)))
    return (macro[1], SOME_VALUE if macro[2] else macro[3]) if macro else None


@lru_cache(maxsize=1 << 12)
def _test(keyword: bytes, body: bytes) -> str:
    test = plain(body)
    if keyword.endswith(b"def"):
        return f"{'!' * keyword.endswith(b'ndef')}defined({test.partition(' ')[0]})"
    negated = re.fullmatch(r"! ?defined ?\(? ?(\w+) ?\)?", test)
    return f"!defined({negated[1]})" if negated else test

"""A source as its directives, the code between them, and the #if branch that each lies in.

A scan has only what leads to an include. This has all of a file, for guards and for the proofs of fixes.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from incguard.cpp.conditions import Clause, parse_clause
from incguard.cpp.lexer import ELIF_KEYWORDS, IF_KEYWORDS, Source, text_of
from incguard.fs.text import source_in_utf_8

CODE = ""  # in place of a keyword
WHOLE_FILE = 0  # the branch that holds all the others
WORD = r"[\w$]+"

_DIRECTIVE = re.compile(
    rb"""(?x) \n [ ]* (?P<start>) (?:
        (?:\#|%:) [ ]* (?P<keyword>\w*) (?P<text>.*)
        | _Pragma [ ]* \( [ ]* " (?P<operand>_*) " [ ]* \) (?:[ ]*;)?
    )"""
)
_FOR_NEXT_LINE = rb"/[/*]\s*(?:incguard:|NOLINTNEXTLINE)"
# One comment, or // comments on lines in a row.
_COMMENT_BLOCK = rb"(?s:/\*.*?\*/)|//.*(?:\n[ \t]*(?!%s)//.*)*" % _FOR_NEXT_LINE
_ABOUT_FILE = rb"(?i)copyright|SPDX-|[@\\]file\b|-\*-|do not edit"
_NEVER = (Clause("0"), Clause("false"))


class Statement(NamedTuple):
    """A directive other than a conditional, or all the code between two directives. _Pragma("x") is a #pragma."""

    keyword: str
    text: str  # with no comments, and with literals blanked
    line: int
    branch: int

    @property
    def macro(self) -> str:
        """That of a #define or #undef."""
        name = re.match(WORD, self.text)
        return name[0] if name else ""

    @property
    def is_pragma_once(self) -> bool:
        return self.keyword == "pragma" and self.text.rstrip("; ") == "once"


class Branch(NamedTuple):
    """It holds `statements[start:end]`, with those of the branches within it."""

    parent: int
    start: int
    end: int = 0
    line: int = 0  # of the #if, #elif or #else that starts it
    test: Clause | None = None  # it is taken only if this holds. A later branch has the opposite of its #if's.
    own_test: Clause | None = None  # what its own line tests
    is_elif: bool = False  # it, or one before it, is an #elif, so it may be skipped though `test` holds
    opening: Statement | None = None  # the #if
    endif_line: int = 0
    endif_comment: str = ""


class Outline(NamedTuple):
    """What is under `#if 0` is left out."""

    statements: list[Statement]
    branches: list[Branch]
    is_balanced: bool  # each #if has its #endif
    top_line: int  # where a guard would go. It is 0 for a file of nothing but comments.

    def index_at(self, line: int) -> int:
        """Of the statement that holds the line."""
        return bisect_right(self.statements, line, key=lambda statement: statement.line) - 1

    def between(self, first_line: int, last_line: int) -> list[Statement]:
        return self.statements[self.index_at(first_line) + 1 : max(self.index_at(last_line), 0)]

    def is_dead(self, line: int) -> bool:
        """Whether it is under `#if 0`, or after the first branch of an `#if 1`."""
        around = [index for index, each in enumerate(self.branches) if each.line < line < each.endif_line]
        branches = self.branches_around(Statement(CODE, "", line, max(around, default=WHOLE_FILE)))
        return any(each.own_test in _NEVER or each.test == Clause("1", is_negated=True) for each in branches)

    def tests_but(self, if_line: int) -> list[Clause]:
        """Of every #if and #elif but one."""
        return [each.own_test for each in self.branches if each.own_test and each.line != if_line]

    def branches_around(self, statement: Statement) -> Iterator[Branch]:
        """The innermost first, and not the whole file."""
        index = statement.branch
        while index != WHOLE_FILE:
            yield self.branches[index]
            index = self.branches[index].parent

    def are_alternatives(self, first_line: int, second_line: int) -> bool:
        """Whether the lines lie in different branches of one #if."""
        first = self.statements[self.index_at(first_line)]
        second = self.statements[self.index_at(second_line)]
        pairs = product(self.branches_around(first), self.branches_around(second))
        return any(one.opening == other.opening and one.line != other.line for one, other in pairs)

    def always_follows(self, first_line: int, later_line: int) -> bool:
        """Whether the first line is compiled whenever the later one is."""
        branch = self.branches[self.statements[self.index_at(first_line)].branch]
        return self.index_at(later_line) < branch.end


def read_outline(data: bytes) -> Outline:
    source = Source(source_in_utf_8(data))
    text = source.blanked
    top_line = source.line_at(_top(source, text)) if text.strip() else 0
    builder = _Builder()
    for statement, as_written in _statements(source, text):
        if statement.keyword in IF_KEYWORDS:
            builder.enter(statement)
        elif statement.keyword in (*ELIF_KEYWORDS, "else"):
            builder.alternative(statement)
        elif statement.keyword == "endif":
            builder.leave(statement.line, text_of(as_written).strip())
        else:
            builder.add(statement)
    return builder.finish(top_line)


def _statements(source: Source, text: bytes) -> Iterator[tuple[Statement, bytes]]:
    """The conditionals too. Each comes with what is written after its keyword."""
    position = 0
    for match in _DIRECTIVE.finditer(text):
        yield from _code(source, text, position, match.start())
        position = match.end()
        line = source.line_at(match.start("start"))
        if match["operand"] is not None:
            operand = source.text[slice(*match.span("operand"))]
            yield Statement("pragma", operand.decode(errors="replace").strip(), line, WHOLE_FILE), operand
        elif match["keyword"]:
            words = b" ".join(match["text"].split()).decode(errors="replace")
            statement = Statement(match["keyword"].decode(), words, line, WHOLE_FILE)
            yield statement, source.text[match.start("text") : position]
    yield from _code(source, text, position, len(text))


def _code(source: Source, text: bytes, start: int, end: int) -> Iterator[tuple[Statement, bytes]]:
    if code := text[start:end].lstrip():
        line = source.line_at(end - len(code))
        yield Statement(CODE, code.rstrip().decode(errors="replace"), line, WHOLE_FILE), b""


def _top(source: Source, text: bytes) -> int:
    """Below the comments about the file, and above those that belong to its first line."""
    first_code = len(text) - len(text.lstrip())
    top = text.rfind(b"\n", 0, first_code) + 1
    can_be_documented = re.match(rb"(?!#)|# *define", text[first_code : first_code + 80])
    blocks = list(re.finditer(_COMMENT_BLOCK, source.text[:top]))
    for block in reversed(blocks):
        is_attached = source.text[block.end() : top].strip(b" \t") == b"\n"
        is_heading = block is blocks[0] and (not can_be_documented or re.search(rb"(?i)licen[cs]e", block[0]))
        is_about_file = is_heading or re.search(_ABOUT_FILE, block[0])
        if not is_attached or (is_about_file and not re.match(_FOR_NEXT_LINE, block[0])):
            break
        top = text.rfind(b"\n", 0, block.start()) + 1
    return top


class _Builder:
    def __init__(self) -> None:
        self._statements: list[Statement] = []
        self._branches = [Branch(WHOLE_FILE, 0)]
        self._open: list[list[int]] = []  # for each open #if, its branches so far
        self._dead: set[int] = set()
        self._is_balanced = True

    @property
    def _current(self) -> int:
        return self._open[-1][-1] if self._open else WHOLE_FILE

    def add(self, statement: Statement) -> None:
        branch = self._current
        if branch not in self._dead:
            self._statements.append(Statement(statement.keyword, statement.text, statement.line, branch))

    def enter(self, opening: Statement) -> None:
        test = parse_clause(opening.keyword, opening.text)
        start = len(self._statements)
        branch = Branch(self._current, start, line=opening.line, test=test, own_test=test, opening=opening)
        self._open.append([])
        self._begin(branch)

    def alternative(self, statement: Statement) -> None:
        if not self._open:
            self._is_balanced = False
            return
        self._end_current()
        group = self._open[-1]
        first = self._branches[group[0]]
        branch = first._replace(
            start=len(self._statements),
            line=statement.line,
            test=first.test and first.test.negated(),
            own_test=None if statement.keyword == "else" else parse_clause(statement.keyword, statement.text),
            is_elif=statement.keyword != "else" or len(group) > 1,
        )
        self._begin(branch)

    def leave(self, line: int, comment: str) -> None:
        if not self._open:
            self._is_balanced = False
            return
        self._end_current()
        for index in self._open.pop():
            self._branches[index] = self._branches[index]._replace(endif_line=line, endif_comment=comment)

    def finish(self, top_line: int) -> Outline:
        is_balanced = self._is_balanced and not self._open
        while self._open:
            self.leave(0, "")
        self._end_current()
        return Outline(self._statements, self._branches, is_balanced, top_line)

    def _begin(self, branch: Branch) -> None:
        if branch.parent in self._dead or branch.own_test in _NEVER:
            self._dead.add(len(self._branches))
        self._open[-1].append(len(self._branches))
        self._branches.append(branch)

    def _end_current(self) -> None:
        self._branches[self._current] = self._branches[self._current]._replace(end=len(self._statements))

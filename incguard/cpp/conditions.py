"""What must hold for a line to be compiled, and the #if branches that are open there."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from incguard.cpp.expression import Macros, evaluate, names_in

# What must hold for a line to be compiled.

_NOT_DEFINED = r"! ?defined ?\(? ?(\w+) ?\)?"
# A name or a call, perhaps negated, which needs no brackets after a !.
_PRIMARY = r"!?\s*[\w$]+\s*(\([^()]*\))?|!?defined\s+\w+"
_BINDS_LOOSER_THAN_AND = r"\|\||\?|\bor\b"


class Clause(NamedTuple):
    """The test of one #if or #elif.

    An #else negates the value and not the text: with -DM=A==2, `!M` would expand to `!A==2`.
    """

    expression: str
    is_negated: bool = False

    def negated(self) -> Clause:
        return Clause(self.expression, not self.is_negated)

    def evaluate(self, macros: Macros, has_include: Callable[[str], bool] | None = None) -> bool | None:
        """None if it depends on the build."""
        value = evaluate(self.expression, macros, has_include)
        if value is None:
            return None
        return value != self.is_negated

    @property
    def looks_for_header(self) -> bool:
        return "__has_include" in self.expression


# All of the clauses hold. The outermost is first.
Condition = tuple[Clause, ...]
# The same in built-in types, as it is stored.
PlainCondition = tuple[tuple[str, bool], ...]


@lru_cache(maxsize=1 << 12)
def plain_condition(condition: Condition) -> PlainCondition:
    """Cached so that the scans share one copy."""
    return tuple([(clause.expression, clause.is_negated) for clause in condition])


@lru_cache(maxsize=1 << 12)
def condition_of(plain: PlainCondition) -> Condition:
    return tuple(map(Clause._make, plain))


def is_defined(macro: str) -> Clause:
    return Clause(f"defined({macro})")


def parse_clause(keyword: str, text: str) -> Clause:
    """`keyword` is that of any #if or #elif. The ways to ask whether a macro is undefined give one clause."""
    first_word = text.partition(" ")[0]
    if keyword.endswith("ndef"):
        return is_defined(first_word).negated()
    if keyword.endswith("def"):
        return is_defined(first_word)
    not_defined = re.fullmatch(_NOT_DEFINED, text)
    if not_defined:
        return is_defined(not_defined[1]).negated()
    return Clause(text)


def both(first: Condition, second: Condition) -> Condition:
    return tuple(dict.fromkeys(first + second))


@lru_cache(maxsize=1 << 14)
def describe(condition: Condition) -> str | None:
    """For people to read. It is never parsed again."""
    if not condition:
        return None
    texts = [_describe_clause(clause) for clause in condition]
    if len(texts) == 1:
        return texts[0]
    return " && ".join(map(_as_operand_of_and, texts))


def _describe_clause(clause: Clause) -> str:
    text = clause.expression
    if not clause.is_negated:
        return text
    if not re.fullmatch(_PRIMARY, text):
        return f"!({text})"
    if text.startswith("!"):
        return text[1:].lstrip()
    return f"!{text}"


def _as_operand_of_and(text: str) -> str:
    if re.search(_BINDS_LOOSER_THAN_AND, text) and not _is_negated_group(text):
        return f"({text})"
    return text


def _is_negated_group(text: str) -> bool:
    """True for `!(a || b)`, but not for `!(a) || (b)`."""
    if not text.startswith("!("):
        return False
    depth = 0
    for character in text[1:-1]:
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        if depth == 0:
            return False
    return True


# The open #if branches at a point in one file, and what that file's own #defines make certain there.

MAX_DEPTH = 1000
# An #elif repeats the clauses of all those before it, so a longer chain would take quadratic space.
MAX_CLAUSES = 5000

GUARD_NAME = r"(?i)_(H|HH|HPP|HXX|INCLUDED?|INL)_*$|^_*INCLUDED?_"
_CONSTANT = r"(?<![\w$])(\d|false)|'"


class MalformedError(Exception):
    pass


class _Group:
    """One #if, with its #elif and #else."""

    def __init__(self, line: int, outer: Condition, is_in_dead_branch: bool) -> None:
        self.line = line
        self.outer = outer
        self.is_in_dead_branch = is_in_dead_branch
        self.has_else = False
        self.is_decided = False  # some branch so far is taken if those before it are not
        self.none_earlier: Condition = ()  # what must hold for no earlier branch to be taken

        # Of the current branch:
        self.clause: Clause | None = None  # None if its value is known
        self.is_always_taken = False
        self.defined: list[str] = []


class Branches:
    """`condition` holds in the current branch. It `is_dead` if no build takes it."""

    def __init__(self, restores_macros: bool) -> None:
        """In a file with a #pragma pop_macro, the last #define no longer says what a macro is."""
        self._restores_macros = restores_macros
        self._open: list[_Group] = []
        self._groups_seen = 0
        self._known: dict[str, str | None] = {}
        self.condition: Condition = ()
        self.is_dead = False
        # The clause of what may be the include guard, until something follows its #endif.
        self.guard: Clause | None = None

    @property
    def innermost_line(self) -> int | None:
        """Of the #if that is open, if any is."""
        if not self._open:
            return None
        return self._open[-1].line

    def enter(self, clause: Clause, line: int) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise MalformedError(f"#if nested more than {MAX_DEPTH:,} deep")
        if not self._open:
            self.guard = None
        self._groups_seen += 1
        self._open.append(_Group(line, self.condition, self.is_dead))
        self._begin_branch(clause)

    def alternative(self, clause: Clause | None) -> None:
        """An #elif, or with no clause an #else."""
        keyword = "#elif" if clause else "#else"
        if not self._open:
            raise MalformedError(f"{keyword} without #if")
        group = self._open[-1]
        if group.has_else:
            raise MalformedError(f"{keyword} after #else")
        self._end_branch()
        if group.clause and len(group.none_earlier) < MAX_CLAUSES:
            group.none_earlier += (group.clause.negated(),)
        group.has_else = clause is None
        if len(self._open) == 1:
            self.guard = None
        self._begin_branch(clause)

    def leave(self) -> None:
        if not self._open:
            raise MalformedError("#endif without #if")
        self._end_branch()
        group = self._open.pop()
        self.condition = group.outer
        self.is_dead = group.is_in_dead_branch

    def define(self, name: str, body: str | None, follows_if: bool) -> None:
        """A `body` of None undefines it."""
        self._known[name] = body
        if not self._open:
            return
        group = self._open[-1]
        group.defined.append(name)
        if follows_if and body is not None and group.clause == is_defined(name).negated():
            self._note_guard(group, name, body)

    def include(self) -> None:
        if not self._open:
            self.guard = None
        # The included file may define anything.
        self._known.clear()

    def _note_guard(self, group: _Group, name: str, body: str) -> None:
        """Its name may show that it is a guard. Otherwise it is one only if it wraps the whole file."""
        if not body and re.search(GUARD_NAME, name):
            # The group keeps its clause, since an #else is still taken only where the macro is defined.
            self.condition = group.outer
        elif self._groups_seen == 1:
            self.guard = group.clause

    def _begin_branch(self, clause: Clause | None) -> None:
        group = self._open[-1]
        value: bool | None
        if group.is_in_dead_branch or group.is_decided:
            value = False
        elif clause is None:
            value = True
        else:
            value = self._decide(clause)

        self.is_dead = value is False
        self.condition = group.outer + group.none_earlier
        group.clause = None
        if clause and value is None:
            group.clause = clause
            self.condition += (clause,)
        group.is_always_taken = value is True and not group.none_earlier
        if value:
            group.is_decided = True

    def _end_branch(self) -> None:
        """What a branch defined is certain after it only if the branch was."""
        group = self._open[-1]
        if not group.is_always_taken:
            for name in group.defined:
                self._known.pop(name, None)
        elif len(self._open) > 1:
            self._open[-2].defined += group.defined
        group.defined = []

    def _decide(self, clause: Clause) -> bool | None:
        macros = []
        if self._known:
            macros = [(name, self._known[name]) for name in names_in(clause.expression) if name in self._known]
        value = _value(clause, tuple(macros))
        if value is not None and macros and self._restores_macros:
            return _value(clause, ())
        return value


@lru_cache(maxsize=1 << 14)
def _value(clause: Clause, macros: tuple[tuple[str, str | None], ...]) -> bool | None:
    # With no constant and no known macro, nothing could make it certain.
    if not macros and not re.search(_CONSTANT, clause.expression):
        return None
    return clause.evaluate(dict(macros))

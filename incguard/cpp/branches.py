"""The open #if branches at a point in one file, and what that file's own #defines make certain there."""

from __future__ import annotations

import re
from functools import lru_cache

from incguard.cpp.conditions import Clause, Condition, is_defined
from incguard.cpp.expression import names_in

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

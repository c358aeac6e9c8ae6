"""The open #if branches at a point in one file, and what that file's own #defines make certain there."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

from incguard.cpp.expression import evaluate, names_in, negation

MAX_DEPTH = 1000
MAX_TESTS = 5000
Conditions = tuple[str, ...]
_GUARD_NAME = re.compile(r"_(H|HH|HPP|HXX|INCLUDED?|INL)_*$|^_*INCLUDED?_", re.I)


class Malformed(Exception):
    pass


class _Group:
    """One #if, with its #elif and #else."""

    __slots__ = ("certain", "earlier", "has_else", "outer", "outer_dead", "position", "taken", "test", "touched")

    def __init__(self, position: int, outer: Conditions, outer_dead: bool) -> None:
        self.position = position
        self.outer = outer
        self.outer_dead = outer_dead
        self.earlier: Conditions = ()  # what must hold for no earlier branch to be taken
        self.test: str | None = None
        self.taken = self.certain = self.has_else = False
        self.touched: list[str] = []


@lru_cache(maxsize=1 << 14)
def _value(test: str, macros: tuple[tuple[str, str | None], ...]) -> bool | None:
    # With no literal and no known macro, nothing could make it certain.
    return evaluate(test, dict(macros)) if macros or re.search(r"(?<![\w$])(\d|false)|'", test) else None


class Branches:
    """`tests` hold in the current branch. It is `dead` if no build takes it."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self.tests: Conditions = ()
        self.dead = False
        self.open: list[_Group] = []
        self.known: dict[str, str | None] = {}
        # The test of what may be the include guard, until something follows its #endif.
        self.guard: str | None = None
        self._groups_seen = 0

    def enter(self, test: str, position: int) -> None:
        if len(self.open) >= MAX_DEPTH:
            raise Malformed(f"#if nested more than {MAX_DEPTH:,} deep")
        if not self.open:
            self.guard = None
        self._groups_seen += 1
        self.open.append(_Group(position, self.tests, self.dead))
        self._begin(test)

    def alternative(self, test: str | None) -> None:
        if not self.open or self.open[-1].has_else:
            raise Malformed(f"{'#else' if test is None else '#elif'} {'after #else' if self.open else 'without #if'}")
        group = self.open[-1]
        self._forget(group)
        if group.test and len(group.earlier) < MAX_TESTS:
            group.earlier += (negation(group.test),)
        group.has_else = test is None
        if len(self.open) == 1:
            self.guard = None
        self._begin(test)

    def leave(self) -> None:
        if not self.open:
            raise Malformed("#endif without #if")
        group = self.open.pop()
        self._forget(group)
        self.tests, self.dead = group.outer, group.outer_dead

    def define(self, name: str, body: str | None, follows_if: bool) -> None:
        if follows_if and body is not None and (group := self.open[-1]).test == f"!defined({name})":
            if not body and _GUARD_NAME.search(name):
                self.tests, group.test = group.outer, None
            elif self._groups_seen == 1:
                self.guard = group.test
        self.known[name] = body
        if self.open:
            self.open[-1].touched.append(name)

    def _begin(self, test: str | None) -> None:
        group = self.open[-1]
        value = False if group.outer_dead or group.taken else True if test is None else self._decide(test)
        group.test = test if value is None else None
        group.certain = value is True and not group.earlier
        group.taken |= value is True
        self.dead = value is False
        self.tests = group.outer + group.earlier + ((group.test,) if group.test else ())

    def _decide(self, test: str) -> bool | None:
        known = self.known
        macros = tuple([(name, known[name]) for name in names_in(test) if name in known]) if known else ()
        value = _value(test, macros)
        return _value(test, ()) if value is not None and macros and self._restores_macros else value

    @cached_property
    def _restores_macros(self) -> bool:
        return b"pop_macro" in self._text

    def _forget(self, group: _Group) -> None:
        """What a branch defined is certain after it only if the branch was."""
        if not group.certain:
            for name in group.touched:
                self.known.pop(name, None)
        elif outer := next((each for each in reversed(self.open) if each is not group), None):
            outer.touched += group.touched
        group.touched = []

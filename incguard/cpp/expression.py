"""#if expressions in three-valued logic: true, false, or None for "it depends on the build"."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from incguard.cpp import arithmetic
from incguard.cpp.arithmetic import Number
from incguard.cpp.expansion import SOME_VALUE, Macros, UndecidableError, expand

# The parser recurses, so this keeps it within Python's stack.
MAX_NESTING = 100

_UNARY_OPERATORS = ("!", "~", "-", "+")
# The higher binds the tighter.
_PRECEDENCE = {
    "||": 1,
    "&&": 2,
    "|": 3,
    "^": 4,
    "&": 5,
    "==": 6,
    "!=": 6,
    "<": 7,
    ">": 7,
    "<=": 7,
    ">=": 7,
    "<<": 8,
    ">>": 8,
    "+": 9,
    "-": 9,
    "*": 10,
    "/": 10,
    "%": 10,
}
_END = ""


@lru_cache(maxsize=1 << 16)
def names_in(expression: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![\w$])[A-Za-z_$][\w$]*", expression))


def evaluate(expression: str, macros: Macros, has_include: Callable[[str], bool] | None = None) -> bool | None:
    """`has_include` says whether a header, as written, is certain to be found."""
    try:
        tokens = expand(expression, macros, has_include)
        value = _Parser(tokens).parse()
    except UndecidableError:
        return None
    return arithmetic.truth_of(value)


class _Parser:
    """Computes the value as it parses. None is a value that is not known."""

    def __init__(self, tokens: list[str]) -> None:
        # The next token is the last.
        self._pending = [_END, *reversed(tokens)]

    def parse(self) -> Number | None:
        value = self._conditional(depth=0)
        self._expect(_END)
        return value

    def _conditional(self, depth: int) -> Number | None:
        test = self._binary(0, depth)
        if self._pending[-1] != "?":
            return test
        self._expect("?")
        if_true = self._conditional(depth + 1)
        self._expect(":")
        if_false = self._conditional(depth + 1)
        return arithmetic.apply_conditional(test, if_true, if_false)

    def _binary(self, outer_precedence: int, depth: int) -> Number | None:
        """Takes the operators that bind more tightly than the outer one."""
        left = self._unary(depth)
        while _PRECEDENCE.get(self._pending[-1], 0) > outer_precedence:
            symbol = self._pending.pop()
            right = self._binary(_PRECEDENCE[symbol], depth + 1)
            left = arithmetic.apply_binary(symbol, left, right)
        return left

    def _unary(self, depth: int) -> Number | None:
        token = self._pending.pop()
        if token == _END or depth > MAX_NESTING:
            raise UndecidableError
        if token in _UNARY_OPERATORS:
            operand = self._unary(depth + 1)
            return arithmetic.apply_unary(token, operand)
        if token == "(":
            value = self._conditional(depth + 1)
            self._expect(")")
            return value
        return _value_of_literal(token)

    def _expect(self, token: str) -> None:
        if self._pending.pop() != token:
            raise UndecidableError


def _value_of_literal(token: str) -> Number | None:
    if token == SOME_VALUE:
        return None
    integer = arithmetic.parse_integer(token)
    if integer is not None:
        return integer
    if token.endswith("'"):
        return arithmetic.parse_character(token)
    raise UndecidableError

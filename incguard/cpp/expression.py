"""#if expressions in three-valued logic: true, false, or None for "it depends on the build"."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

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
    return truth_of(value)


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
        return apply_conditional(test, if_true, if_false)

    def _binary(self, outer_precedence: int, depth: int) -> Number | None:
        """Takes the operators that bind more tightly than the outer one."""
        left = self._unary(depth)
        while _PRECEDENCE.get(self._pending[-1], 0) > outer_precedence:
            symbol = self._pending.pop()
            right = self._binary(_PRECEDENCE[symbol], depth + 1)
            left = apply_binary(symbol, left, right)
        return left

    def _unary(self, depth: int) -> Number | None:
        token = self._pending.pop()
        if token == _END or depth > MAX_NESTING:
            raise UndecidableError
        if token in _UNARY_OPERATORS:
            operand = self._unary(depth + 1)
            return apply_unary(token, operand)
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
    integer = parse_integer(token)
    if integer is not None:
        return integer
    if token.endswith("'"):
        return parse_character(token)
    raise UndecidableError


# From the text of an #if to tokens that hold no name: macros, `defined` and `__has_include` are replaced.

# A macro's body; None if it is known not to be defined. A macro that is absent is unknown.
Macros = Mapping[str, str | None]
# The body of a macro that is defined, with a value that is not known. Also the token for any unknown value.
SOME_VALUE = "\0"
# Macros that each name the next one twice would otherwise take for ever.
MAX_TOKENS = 10_000

_TOKEN = r"""(?x)
      __has_include \s* \( \s* (?: "[^"]{0,500}" | <[^>]{0,500}> ) \s* \)
    | \d [\w.']*                            # a number
    | \w{0,2} ' (?: [^'\\] | \\. ){1,16} '  # a character, with any prefix
    | [\w$]+                                # a name
    | "[^"]{0,500}"                         # a string
    | && | \|\| | << | >> | [<>=!]=         # an operator of two characters
    | \S
    """
_OPERATOR_WORDS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "not_eq": "!=",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
}


class UndecidableError(Exception):
    """The expression is malformed, or past a limit."""


class _Token(NamedTuple):
    text: str
    # The macros whose expansion it came from, which it must not expand again.
    from_macros: tuple[str, ...]


def expand(expression: str, macros: Macros, has_include: Callable[[str], bool] | None) -> list[str]:
    # The next token is the last.
    pending = _reversed_tokens(expression, ())
    expanded: list[str] = []
    for _ in range(MAX_TOKENS):
        if not pending:
            return expanded
        text, from_macros = pending.pop()
        if text == "defined":
            name = _take_operand_of_defined(pending)
            expanded.append(_value_of_defined(name, macros))
        elif text.startswith("__has_include") and text.endswith(")"):
            expanded.append(_value_of_has_include(text, has_include))
        elif text in _OPERATOR_WORDS:
            expanded.append(_OPERATOR_WORDS[text])
        elif not _is_name(text):
            expanded.append(text)
        else:
            body = _body_of(text, macros)
            if body == SOME_VALUE or text in from_macros:
                _skip_arguments(pending)
                expanded.append(SOME_VALUE)
            else:
                pending += _reversed_tokens(body, (*from_macros, text))
    raise UndecidableError


def _reversed_tokens(source: str, from_macros: tuple[str, ...]) -> list[_Token]:
    texts = re.findall(_TOKEN, source)
    return [_Token(text, from_macros) for text in reversed(texts)]


def _is_name(token: str) -> bool:
    if "'" in token:
        # L'a' starts as a name does.
        return False
    return token[0].isalpha() or token[0] in "_$"


def _body_of(name: str, macros: Macros) -> str:
    if name not in macros:
        # `false` is 0 in both C and C++, but `true` is 1 only where it is a keyword.
        if name == "false":
            return "0"
        return SOME_VALUE
    body = macros[name]
    if body is None:
        return "0"
    return body


def _take_operand_of_defined(pending: list[_Token]) -> str:
    """Takes `NAME` or `(NAME)`."""
    if not pending:
        raise UndecidableError
    first = pending.pop().text
    if first != "(":
        return first

    if len(pending) < 2:
        raise UndecidableError
    name = pending.pop().text
    closing = pending.pop().text
    if closing != ")":
        raise UndecidableError
    return name


def _value_of_defined(name: str, macros: Macros) -> str:
    if name not in macros:
        return SOME_VALUE
    if macros[name] is None:
        return "0"
    return "1"


def _value_of_has_include(token: str, has_include: Callable[[str], bool] | None) -> str:
    argument = token.partition("(")[2]
    header = argument.removesuffix(")").strip()
    if has_include and has_include(header):
        return "1"
    # A header that the project lacks may still be installed.
    return SOME_VALUE


def _skip_arguments(pending: list[_Token]) -> None:
    """An unknown macro may take arguments, and the whole call is then one unknown value."""
    if not pending or pending[-1].text != "(":
        return
    depth = 0
    while pending:
        text = pending.pop().text
        if text == "(":
            depth += 1
        elif text == ")":
            depth -= 1
        if depth == 0:
            return


# The preprocessor's 64-bit integers. A value of None is not known, or is not defined by the standard.

_BITS = 64
_MODULUS = 1 << _BITS
_SIGN_BIT = 1 << (_BITS - 1)

_INTEGER = r"(?P<digits>0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9][0-9]{0,19})(?P<suffix>[ulz]*)"
_SHIFTS = {"<<": operator.lshift, ">>": operator.rshift}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ARITHMETIC = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}


class Number(NamedTuple):
    value: int
    is_unsigned: bool = False


_TRUE = Number(1)
_FALSE = Number(0)


def parse_integer(token: str) -> Number | None:
    """None if the token is no integer literal."""
    if not token[0].isdigit():
        return None
    match = re.fullmatch(_INTEGER, token.replace("'", "").lower())
    if match is None:
        return None

    digits = match["digits"]
    if digits.startswith("0") and digits.isdigit():
        value = int(digits, 8)
    else:
        value = int(digits, 0)
    is_unsigned = "u" in match["suffix"] or value >= _SIGN_BIT
    return _wrap(value, is_unsigned)


def parse_character(token: str) -> Number | None:
    """Only a plain ASCII character is read. The value of some others depends on the compiler."""
    if len(token) == 3 and token.startswith("'") and token.isascii():
        return Number(ord(token[1]))
    return None


def truth_of(number: Number | None) -> bool | None:
    if number is None:
        return None
    return number.value != 0


def apply_unary(symbol: str, operand: Number | None) -> Number | None:
    if operand is None:
        return None
    if symbol == "!":
        return _from_truth(operand.value == 0)
    if symbol == "~":
        return _wrap(~operand.value, operand.is_unsigned)
    if symbol == "-":
        return _wrap(-operand.value, operand.is_unsigned)
    return operand


def apply_binary(symbol: str, left: Number | None, right: Number | None) -> Number | None:
    if symbol == "&&":
        return _logical_and(left, right)
    if symbol == "||":
        return _logical_or(left, right)
    if left is None or right is None:
        return None
    if symbol in _SHIFTS:
        return _shift(symbol, left, right)

    # If either side is unsigned, the other is converted.
    is_unsigned = left.is_unsigned or right.is_unsigned
    left = _wrap(left.value, is_unsigned)
    right = _wrap(right.value, is_unsigned)
    if symbol in _COMPARISONS:
        return _from_truth(_COMPARISONS[symbol](left.value, right.value))
    if symbol in _ARITHMETIC:
        return _wrap(_ARITHMETIC[symbol](left.value, right.value), is_unsigned)
    return _divide(symbol, left, right)


def apply_conditional(test: Number | None, if_true: Number | None, if_false: Number | None) -> Number | None:
    if if_true is None or if_false is None:
        # Even the arm that is not taken decides whether the result is unsigned, which changes how it compares.
        return None
    is_unsigned = if_true.is_unsigned or if_false.is_unsigned
    if if_true.value == if_false.value:
        return _wrap(if_true.value, is_unsigned)
    if test is None:
        return None
    if test.value != 0:
        return _wrap(if_true.value, is_unsigned)
    return _wrap(if_false.value, is_unsigned)


def _logical_and(left: Number | None, right: Number | None) -> Number | None:
    if truth_of(left) is False or truth_of(right) is False:
        return _FALSE
    if left is None or right is None:
        return None
    return _TRUE


def _logical_or(left: Number | None, right: Number | None) -> Number | None:
    if truth_of(left) is True or truth_of(right) is True:
        return _TRUE
    if left is None or right is None:
        return None
    return _FALSE


def _shift(symbol: str, left: Number, right: Number) -> Number | None:
    if not 0 <= right.value < _BITS:
        return None
    return _wrap(_SHIFTS[symbol](left.value, right.value), left.is_unsigned)


def _divide(symbol: str, left: Number, right: Number) -> Number | None:
    if right.value == 0:
        return None
    # C rounds towards zero, where Python rounds down.
    quotient = abs(left.value) // abs(right.value)
    if left.value * right.value < 0:
        quotient = -quotient
    if symbol == "/":
        return _wrap(quotient, left.is_unsigned)
    return _wrap(left.value - quotient * right.value, left.is_unsigned)


def _from_truth(truth: bool) -> Number:
    if truth:
        return _TRUE
    return _FALSE


def _wrap(value: int, is_unsigned: bool) -> Number:
    value %= _MODULUS
    if value >= _SIGN_BIT and not is_unsigned:
        value -= _MODULUS
    return Number(value, is_unsigned)

"""The preprocessor's 64-bit integers. A value of None is not known, or is not defined by the standard."""

import operator
import re
from typing import NamedTuple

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

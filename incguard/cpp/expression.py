"""#if expressions in three-valued logic: true, false, or None for "it depends on the build"."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

# A macro's body; None if it is known not to be defined. A macro that is absent is unknown.
Macros = Mapping[str, str | None]
# The body of a macro that is defined, with a value that is not known.
SOME_VALUE = "\0"
MAX_NESTING = 100
MAX_TOKENS = 10_000

Number = tuple[int, bool]  # the value, and whether it is unsigned
_TOKEN = re.compile(
    r"""__has_include\s*\(\s*(?:"[^"]{0,500}"|<[^>]{0,500}>)\s*\)|\d[\w.']*|\w{0,2}'(?:[^'\\]|\\.){1,16}'|[\w$]+"""
    r"""|"[^"]{0,500}"|&&|\|\||<<|>>|[<>=!]=|\S"""
)
_NUMBER = re.compile(r"(0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9][0-9]{0,19})([ulz]*)")
_WORDS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^", "compl": "~"}
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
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
_TRUE, _FALSE = (1, False), (0, False)


class _Undecidable(Exception):
    pass


@lru_cache(maxsize=1 << 16)
def names_in(expression: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![\w$])[A-Za-z_$][\w$]*", expression))


def evaluate(expression: str, macros: Macros, has_include: Callable[[str], bool] | None = None) -> bool | None:
    """`has_include` says whether a header, as written, is certain to be found."""
    try:
        parser = _Parser(_expand(expression, macros, has_include))
        value = parser.conditional(0)
    except _Undecidable:
        return None
    return None if value is None or parser.tokens else bool(value[0])


def _expand(expression: str, macros: Macros, has_include: Callable[[str], bool] | None) -> list[str]:
    """Tokens with known macros replaced. An unknown value is SOME_VALUE."""
    pending: list[tuple[str, tuple[str, ...]]] = [(token, ()) for token in reversed(_TOKEN.findall(expression))]
    tokens: list[str] = []
    for _ in range(MAX_TOKENS):
        if not pending:
            return tokens
        token, within = pending.pop()
        if token == "defined":
            operand = [text for text, _ in reversed(pending[-3:])]
            size = 3 if operand[:1] == ["("] else 1
            if len(operand) < size or (size == 3 and operand[2] != ")"):
                raise _Undecidable
            del pending[-size:]
            name = operand[size // 2]
            tokens.append(SOME_VALUE if name not in macros else "0" if macros[name] is None else "1")
        elif token.startswith("__has_include") and token.endswith(")"):
            found = has_include and has_include(token[token.index("(") + 1 : -1].strip())
            tokens.append("1" if found else SOME_VALUE)
        elif token in _WORDS or "'" in token or not (token[0].isalpha() or token[0] in "_$"):
            tokens.append(_WORDS.get(token, token))
        else:
            body = macros.get(token, "0" if token == "false" else SOME_VALUE)
            if body == SOME_VALUE or token in within:
                _skip_arguments(pending)
                tokens.append(SOME_VALUE)
            else:
                pending += [
                    (part, (*within, token)) for part in reversed(_TOKEN.findall("0" if body is None else body))
                ]
    raise _Undecidable


def _skip_arguments(pending: list[tuple[str, tuple[str, ...]]]) -> None:
    depth = 0
    while pending and (depth or pending[-1][0] == "("):
        token = pending.pop()[0]
        depth += (token == "(") - (token == ")")
        if not depth:
            break


def _wrap(value: int, unsigned: bool) -> Number:
    value &= (1 << 64) - 1
    return value - (1 << 64) if value >> 63 and not unsigned else value, unsigned


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]

    def _take(self, expected: str | None = None) -> str:
        if not self.tokens or expected not in (None, self.tokens[-1]):
            raise _Undecidable
        return self.tokens.pop()

    def conditional(self, depth: int) -> Number | None:
        test = self._binary(0, depth)
        if self.tokens[-1:] != ["?"]:
            return test
        self._take()
        yes = self.conditional(depth + 1)
        self._take(":")
        no = self.conditional(depth + 1)
        if yes is None or no is None:
            # The other arm decides whether the result is unsigned, which changes what it compares as.
            return None
        chosen = yes if yes[0] == no[0] else None if test is None else yes if test[0] else no
        return chosen and _wrap(chosen[0], yes[1] or no[1])

    def _binary(self, level: int, depth: int) -> Number | None:
        left = self._unary(depth)
        while self.tokens and _PRECEDENCE.get(self.tokens[-1], -1) >= level:
            symbol = self._take()
            left = _apply(symbol, left, self._binary(_PRECEDENCE[symbol] + 1, depth + 1))
        return left

    def _unary(self, depth: int) -> Number | None:
        if depth > MAX_NESTING:
            raise _Undecidable
        token = self._take()
        if token == "(":
            value = self.conditional(depth + 1)
            self._take(")")
            return value
        if token in ("!", "~", "-", "+"):
            value = self._unary(depth + 1)
            if value is None or token == "+":
                return value
            return (
                (int(not value[0]), False)
                if token == "!"
                else _wrap(~value[0] if token == "~" else -value[0], value[1])
            )
        if number := _NUMBER.fullmatch(token.replace("'", "").lower() if token[0].isdigit() else ""):
            digits = number[1]
            literal = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
            return _wrap(literal, "u" in number[2] or literal >= 1 << 63)
        if len(token) == 3 and token[0] == "'" and token.isascii():
            return ord(token[1]), False
        if token == SOME_VALUE or token.endswith("'"):
            return None
        raise _Undecidable


def _apply(symbol: str, left: Number | None, right: Number | None) -> Number | None:
    if symbol in ("&&", "||"):
        truths = {value and bool(value[0]) for value in (left, right)}
        decisive = symbol == "||"
        return (int(decisive), False) if decisive in truths else None if None in truths else (int(not decisive), False)
    if left is None or right is None:
        return None
    if symbol in ("<<", ">>"):
        if not 0 <= right[0] < 64:
            return None
        return _wrap(left[0] << right[0] if symbol == "<<" else left[0] >> right[0], left[1])
    unsigned = left[1] or right[1]
    a, b = _wrap(left[0], unsigned)[0], _wrap(right[0], unsigned)[0]
    if symbol in _COMPARISONS:
        return _TRUE if _COMPARISONS[symbol](a, b) else _FALSE
    if symbol in _ARITHMETIC:
        return _wrap(_ARITHMETIC[symbol](a, b), unsigned)
    if b == 0:
        return None
    quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
    return _wrap(quotient if symbol == "/" else a - quotient * b, unsigned)


def _is_primary(expression: str) -> bool:
    return re.fullmatch(r"!?\s*[\w$]+\s*(\([^()]*\))?|!?defined\s+\w+", expression) is not None


@lru_cache(maxsize=1 << 14)
def negation(expression: str) -> str:
    if not _is_primary(expression):
        return f"!({expression})"
    return expression[1:].lstrip() if expression.startswith("!") else f"!{expression}"


def conjunction(tests: tuple[str, ...]) -> str | None:
    if len(tests) < 2:
        return tests[0] if tests else None
    return " && ".join(
        f"({test})" if re.search(r"\|\||\?|\bor\b", test) and not _is_negated_group(test) else test for test in tests
    )


def _is_negated_group(test: str) -> bool:
    depth = 0
    for character in test[1:-1]:
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return False
    return test.startswith("!(")

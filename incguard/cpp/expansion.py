"""From the text of an #if to tokens that hold no name: macros, `defined` and `__has_include` are replaced."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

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

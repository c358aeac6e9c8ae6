"""Follows one file's directives as a preprocessor would, where some macros are not known."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from incguard import native
from incguard.cpp.conditions import GUARD_NAME
from incguard.cpp.directive import is_literal
from incguard.cpp.expression import SOME_VALUE, Macros, evaluate
from incguard.cpp.lexer import ELIF_KEYWORDS, IF_KEYWORDS, INCLUDE_KEYWORDS, OTHER, PLAIN_INCLUDE, Source
from incguard.fs.text import source_in_utf_8

# Whether a branch is compiled. `min` is their "and", and `max` their "or".
NO, MAYBE, YES = 0, 1, 2
# The body of a macro that a branch which may not be compiled has defined or undefined.
UNCERTAIN = "\0\0"

# A larger file is a table of constants. A kernel's hold millions, and no other file tests them.
_MAX_BYTES_FOR_MACROS = 1 << 19
_MAX_MACRO_STEPS = 16
_MAX_CALL_DEPTH = 4
_CALL = re.compile(r"(\w+)\s*\(([^()]*)\)")
_DEFINED_NAME = re.compile(rb"#[ \t]*(?:define|undef)[ \t]+(\w+)")
_DEFINITION = re.compile(r"(?s)([\w$]*)(\()?\s*(.*)")
_HAS_INCLUDE = re.compile(r"""__has_include(?:_next)?\s*\(\s*("[^"]+"|<[^>]+>)\s*\)""")


class Directives(NamedTuple):
    size: int  # of the file, in bytes
    rows: list[tuple[str, str, int]]  # each one's keyword, text and line
    defined: frozenset[str]  # the macros that it defines, in any branch


class LiveInclude(NamedTuple):
    header: str  # as written, or as its macro gives it. Empty if that is not known.
    line: int
    is_next: bool
    is_certain: bool


def read_directives(data: bytes) -> Directives:
    text = source_in_utf_8(data)
    defined = defined_names(text)
    kinds, texts, lines = _lex(text, defined)
    rows = []
    for kind, directive, line in zip(kinds, texts, lines):
        if kind == PLAIN_INCLUDE:
            rows.append(("include", directive, line))
        elif kind == OTHER:
            keyword, _, rest = directive.partition(" ")
            if defined or keyword not in ("define", "undef"):
                rows.append((keyword, rest, line))
    return Directives(len(data), rows, frozenset(defined))


def defined_names(text: bytes) -> list[str]:
    return list(map(bytes.decode, _DEFINED_NAME.findall(text))) if len(text) <= _MAX_BYTES_FOR_MACROS else []


def _lex(text: bytes, watched: list[str]) -> tuple[str, list[str], list[int]]:
    if native.LIBRARY:
        found = native.lex(text, watched, modules=False)
        if not found.kinds.startswith(native.LEFT_TO_PYTHON):
            return found.kinds, found.texts.decode(errors="replace").split("\n"), found.lines
    return Source(text).lex()[:3]


def live_includes(
    directives: Directives,
    macros: Macros,
    define: Callable[[str, str | None], None],
    has_include: Callable[[str], bool | None],
) -> Iterator[LiveInclude]:
    """The caller reads each before it takes the next, so that `macros` has what the header defines."""
    state = YES
    groups: list[tuple[int, int]] = []  # for each open #if: the state outside it, and whether a branch was taken
    for keyword, text, line in directives.rows:
        if keyword in IF_KEYWORDS:
            value = NO if state == NO else _value(keyword, text, macros, has_include)
            groups.append((state, value))
            state = min(state, value)
        elif keyword == "endif":
            state = groups.pop()[0] if groups else YES
        elif groups and (keyword == "else" or keyword in ELIF_KEYWORDS):
            outside, taken = groups[-1]
            state = min(outside, YES - taken)
            if state != NO:
                value = YES if keyword == "else" else _value(keyword, text, macros, has_include)
                groups[-1] = (outside, max(taken, value))
                state = min(state, value)
        elif state == NO:
            continue
        elif keyword in INCLUDE_KEYWORDS:
            yield LiveInclude(_header_of(text, macros), line, keyword == "include_next", state == YES)
        elif keyword in ("define", "undef"):
            for name, body in _definitions(keyword, text).items():
                define(name, body if state == YES else UNCERTAIN)


def _definitions(keyword: str, text: str) -> dict[str, str | None]:
    match = _DEFINITION.match(text)
    assert match
    name, has_parameters, rest = match.groups()
    if keyword == "undef":
        return {name: None}
    return {name: SOME_VALUE, _key_of(name): rest} if has_parameters else {name: rest}


def _value(keyword: str, text: str, macros: Macros, has_include: Callable[[str], bool | None]) -> int:
    if not keyword.endswith("def"):
        return _value_of_expression(text, macros, has_include)
    name = text.partition(" ")[0]
    is_negated = keyword.endswith("ndef")
    # A file is read only once, so `#ifndef A_H` around an include must not depend on which unit came first.
    if is_negated and re.search(GUARD_NAME, name) and "HAVE_" not in name and "HAS_" not in name:
        return YES
    if name not in macros:
        return MAYBE
    return YES if (macros[name] is None) == is_negated else NO


def _value_of_expression(text: str, macros: Macros, has_include: Callable[[str], bool | None]) -> int:
    def answer(question: re.Match[str]) -> str:
        is_found = has_include(question[1])
        return question[0] if is_found is None else str(int(is_found))

    if "__has_include" in text:
        text = _HAS_INCLUDE.sub(answer, text)
    value = evaluate(_with_calls_expanded(text, macros), macros, lambda header: bool(has_include(header)))
    if value is None:
        return MAYBE
    return YES if value else NO


def _key_of(name: str) -> str:
    """Among the macros, this has the rest of the definition: the parameters, a `)` and the body."""
    return f"{name}("


def _with_calls_expanded(text: str, macros: Mapping[str, str | None], depth: int = 0) -> str:
    """Such as `ENABLE(VIDEO)`. One that is too hard stays, and so is unknown."""

    def expanded(call: re.Match[str]) -> str:
        definition = macros.get(_key_of(call[1])) if call[1] != "defined" else None
        if not definition or not macros.get(call[1]):
            return call[0]
        listed, _, body = definition.partition(")")
        parameters = re.findall(r"\w+", listed)
        arguments = [each.strip() for each in call[2].split(",") if each.strip()]
        # Only the outermost call pastes its arguments as they are written.
        if len(parameters) != len(arguments) or "..." in listed or "#" in (body if depth else body.replace("##", "")):
            return call[0]
        given = dict(zip(parameters, arguments))
        body = re.sub(r"\w+", lambda word: given.get(word[0], word[0]), body)
        return _with_calls_expanded(re.sub(r"\s*##\s*", "", body), macros, depth + 1)

    return _CALL.sub(expanded, text) if depth < _MAX_CALL_DEPTH else text


def _header_of(operand: str, macros: Mapping[str, str | None]) -> str:
    for _ in range(_MAX_MACRO_STEPS):
        if is_literal(operand):
            return operand
        operand = (macros.get(operand) if operand.isidentifier() else None) or ""
    return ""

"""How a header is guarded against being read twice."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from incguard.cpp.branches import GUARD_NAME
from incguard.cpp.lexer import Source, as_utf_8, blank_comments_and_literals

_HASH = rb"\n *(?:#|%:) *"
_PRAGMA_ONCE = _HASH + rb"pragma +once *(?=\n|\Z)"
# For old compilers. It is no guard, and is harmless outside one.
_CONDITIONAL_PRAGMA = _HASH + rb"if.*\s*?" + _PRAGMA_ONCE + rb"\s*?" + _HASH + rb"endif.*"
_BRANCH_OR_DEFINE = _HASH + rb"(?P<keyword>if\w*|el\w+|endif|define)\b(?P<rest>.*)"
_NOT_DEFINED = r"ifndef ([\w$]+)|if \(? ?! ?defined ?\(? ?([\w$]+) ?\)? ?\)?"
_PLAIN_DEFINITION = r"([\w$]+)(?: 1)?"
_LICENCE = rb"(?i)copyright|licen[cs]e"


class Guard(NamedTuple):
    """A line is 0 where there is none."""

    top_line: int = 0  # where a guard would go. A file of nothing but comments has none.
    pragma_line: int = 0
    macro: str = ""
    defined: str = ""  # if it differs from `macro`, that is a slip
    if_line: int = 0
    define_line: int = 0
    endif_line: int = 0
    outside_line: int = 0  # of the first code or directive that the macro does not guard

    @property
    def works(self) -> bool:
        """Whether a second include of the file does nothing."""
        if self.pragma_line or not self.top_line:
            return True
        return bool(self.macro) and self.macro == self.defined and not self.outside_line


class _Directive(NamedTuple):
    keyword: str
    rest: str  # with single spaces
    start: int  # of the newline before it
    end: int


class _Group(NamedTuple):
    """An #if at the top level."""

    opening: _Directive
    inner: list[_Directive]  # those not within another #if
    closing: _Directive


def read_guard(data: bytes) -> Guard:
    source = Source(as_utf_8(data))
    text = blank_comments_and_literals(source.text)
    if not text.strip():
        return Guard()
    guard = Guard(top_line=source.line_at(_top(source.text, text)))
    if b"once" in text:
        text = re.sub(_CONDITIONAL_PRAGMA, _blank, text)
        if pragma := re.search(_PRAGMA_ONCE, text):
            guard = guard._replace(pragma_line=source.line_at(pragma.end() - len(pragma[0].lstrip())))
            text = re.sub(_PRAGMA_ONCE, _blank, text)

    def line_of_code(start: int) -> int:
        return source.line_at(len(text) - len(text[start:].lstrip()))

    for group in _groups(text):
        macro = _tested_macro(group.opening)
        define = _definition_for(macro, group, text)
        outside = _first_outside(group, text)
        if define is None or (outside is not None and _only_gives_a_default(macro, define, group, text)):
            continue
        return guard._replace(
            macro=macro,
            defined=define.rest.partition(" ")[0],
            if_line=line_of_code(group.opening.start),
            define_line=line_of_code(define.start),
            endif_line=line_of_code(group.closing.start),
            outside_line=0 if outside is None else line_of_code(outside),
        )
    return guard


def _top(original: bytes, text: bytes) -> int:
    """Below a licence, and above a comment that belongs to the first declaration."""
    first_code = len(text) - len(text.lstrip())
    line_start = text.rfind(b"\n", 0, first_code) + 1
    empty_lines = re.finditer(rb"\n[ \t]*(?=\n)", original[:line_start])
    between_comments = [line for line in empty_lines if text.startswith(b"\n", line.start())]
    comment_start = between_comments[-1].end() + 1 if between_comments else 1
    if text.startswith(b"#", first_code) or re.search(_LICENCE, original[comment_start:line_start]):
        return line_start
    return comment_start


def _blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def _groups(text: bytes) -> Iterator[_Group]:
    opened: list[_Directive] = []
    inner: list[_Directive] = []
    for match in re.finditer(_BRANCH_OR_DEFINE, text):
        rest = b" ".join(match["rest"].split()).decode(errors="replace")
        directive = _Directive(match["keyword"].decode(), rest, match.start(), match.end())
        if directive.keyword.startswith("if"):
            opened.append(directive)
        elif directive.keyword != "endif":
            if len(opened) == 1:
                inner.append(directive)
        elif len(opened) == 1:
            yield _Group(opened.pop(), inner, directive)
            inner = []
        elif opened:
            opened.pop()


def _tested_macro(opening: _Directive) -> str:
    match = re.fullmatch(_NOT_DEFINED, f"{opening.keyword} {opening.rest}")
    if match is None:
        return ""
    return match[1] or match[2]


def _definition_for(macro: str, group: _Group, text: bytes) -> _Directive | None:
    """Of the macro, or else of what looks like a slip for it."""
    if not macro:
        return None
    for directive in group.inner:
        if directive.keyword != "define":
            break
        if directive.rest.partition(" ")[0] == macro:
            return directive
    first = group.inner[0] if group.inner else None
    if first is None or first.keyword != "define" or text[group.opening.end : first.start].strip():
        return None
    plain = re.fullmatch(_PLAIN_DEFINITION, first.rest)
    if plain is None:
        return None
    are_both_guards = re.search(GUARD_NAME, macro) and re.search(GUARD_NAME, plain[1])
    if are_both_guards or SequenceMatcher(None, macro, plain[1]).ratio() > 0.75:
        return first
    return None


def _first_outside(group: _Group, text: bytes) -> int | None:
    if text[: group.opening.start].strip():
        return 0
    for directive in group.inner:
        if directive.keyword.startswith("el"):
            return directive.start
    if text[group.closing.end :].strip():
        return group.closing.end
    return None


def _only_gives_a_default(macro: str, define: _Directive, group: _Group, text: bytes) -> bool:
    """As `#ifndef NOMINMAX`, `#define NOMINMAX`, `#endif` does."""
    if re.search(GUARD_NAME, macro):
        return False
    others = text[group.opening.end : define.start] + text[define.end : group.closing.start]
    return not others.strip() or not re.fullmatch(_PLAIN_DEFINITION, define.rest)

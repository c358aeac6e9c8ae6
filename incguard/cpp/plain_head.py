"""The fast path of scanning. Most sources have only comments, a guard and a macro or two above their includes."""

from __future__ import annotations

import re
from itertools import accumulate

from incguard.cpp.directive import DirectiveColumns

_COMMENT = r"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
# Up to the end of the line, which a comment may put off.
_REST_OF_LINE = rf"[ \t]*(?:{_COMMENT}[ \t]*)*(?://[^\n]*)?\n"
# A blank line and an #include are the commonest, so those two are settled at once.
_EMPTY_LINES = rf"(?:\n|(?!\n|\#i)(?:\#pragma once)?{_REST_OF_LINE})*"
_IFNDEF_AND_DEFINE = r"\#ifndef[ \t]+(?P<name>\w+)[ \t]*\n\#define[ \t]+(?P=name)(?:[ \t]+1)?[ \t]*(?=\n)"
_GUARD = re.compile(_EMPTY_LINES + _IFNDEF_AND_DEFINE)
# One that can name no header, and can start no comment or raw string.
_DEFINITION = r"""\#define[ \t](?!.*(?:\.h|R"))[^\n/]*\n"""
_DEFINITIONS = rf"(?:{_EMPTY_LINES}{_DEFINITION})+"
# A match starts where the last one ended. What is no include takes all the rest, so that no search goes on from there.
_INCLUDE = re.compile(rf"""({_EMPTY_LINES})\#include[ \t]*(<[^>\n]+>|"[^"\n]+")(?={_REST_OF_LINE})|((?s:.+))""")
_END = re.compile(_REST_OF_LINE)


def read_plain_head(head: bytes, open_ifs: int, watched: frozenset[str]) -> DirectiveColumns | None:
    """None unless it is that plain. `open_ifs` is how many #ifs the rest of the file closes."""
    if open_ifs not in (0, 1) or b"\\" in head or not head.isascii():
        return None
    text = head.decode()
    start = 0
    if open_ifs:
        guard = _GUARD.match(text)
        if guard is None or guard["name"] in watched:
            return None
        start = guard.end()
    if not watched and "#define" in text[start:]:
        start = _end_of_definitions(text, start)

    *includes, (_, _, rest) = _INCLUDE.findall(text, start)
    if not includes or not _END.fullmatch(rest):
        return None
    first_line = 1 + text.count("\n", 0, start)
    _, *lines = accumulate([before.count("\n") for before, _, _ in includes], initial=first_line)
    return DirectiveColumns([header for _, header, _ in includes], lines, {}, {}, [])


def _end_of_definitions(text: str, start: int) -> int:
    """Before the first include, and with no #if after them, they change nothing."""
    definitions = re.compile(_DEFINITIONS).match(text, start)
    return definitions.end() if definitions else start

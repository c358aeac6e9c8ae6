"""The fast path of scanning. Most sources have only comments, a guard and a macro or two above their includes."""

import re

from incguard.cpp.directive import DirectiveColumns, no_directives
from incguard.cpp.early_stop import NO_HEAD, Head

# A file with no include this near its start is more likely a table than plain.
_LONGEST_HEAD = 16 << 10

_COMMENT = r"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
# Up to the end of the line, which a comment may put off.
_REST_OF_LINE = rf"[ \t]*(?:{_COMMENT}[ \t]*)*(?://[^\n]*)?\n"
# A blank line, a line comment and an #include are the commonest, so those are settled at once.
_EMPTY_LINES = rf"(?:\n|//[^\n]*\n|(?!\n|//|\#i)(?:\#pragma once)?{_REST_OF_LINE})*"
_GUARD = r"\#ifndef[ \t]+(?P<guard>\w+)[ \t]*\n\#define[ \t]+(?P=guard)(?:[ \t]+1)?[ \t]*\n"
# One that can name no header, and can start no comment or raw string.
_DEFINITION = r"""\#define[ \t](?!.*(?:\.h|R"))[^\n/]*\n"""

_HEADER = r"""(?:<[^>\n]+>|"[^"\n]+")"""
_BETWEEN_HEADERS = "\n#include "
# Includes on lines in a row.
_INCLUDES = rf"\#include[ \t]*(?P<headers>{_HEADER}(?:{_BETWEEN_HEADERS}{_HEADER})*){_REST_OF_LINE}"
# The next thing that is not empty. It is optional, so that a match never backtracks over a comment.
_NEXT = re.compile(rf"{_EMPTY_LINES}(?:{_INCLUDES}|{_GUARD}|(?P<definition>{_DEFINITION}))?")


def read_plain_head(data: bytes, watched: frozenset[str]) -> tuple[DirectiveColumns, Head]:
    """The file's first includes, for as long as it is that plain, and the lines that they take up."""
    columns = no_directives()
    last_include = data.rfind(b"#include", 0, _LONGEST_HEAD)
    if last_include < 0:
        return columns, NO_HEAD
    head = data[: data.find(b"\n", last_include) + 1]
    if b"\\" in head or not head.isascii():
        return columns, NO_HEAD

    text = head.decode()
    open_ifs = 0
    end = 0
    line = 1
    while end < len(text) and (piece := _NEXT.match(text, end)):
        if piece["headers"]:
            headers = piece["headers"].split(_BETWEEN_HEADERS)
            first_line = line + text.count("\n", end, piece.start("headers"))
            columns.operands.extend(headers)
            columns.lines.extend(range(first_line, first_line + len(headers)))
        elif piece["guard"] and end == 0 and piece["guard"] not in watched:
            open_ifs = 1
        elif piece["definition"] and not columns.operands and not watched:
            # Before the first include, a definition matters only if a build sets the macro.
            pass
        else:
            break
        line += piece[0].count("\n")
        end = piece.end()
    if not columns.operands:
        return columns, NO_HEAD
    return columns, Head(end, open_ifs)

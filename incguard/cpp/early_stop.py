"""Cheap searches that show when the rest of a file need not be lexed. Most of a source's bytes follow its includes."""

from __future__ import annotations

import re
from functools import lru_cache

# Every possible #if, #endif and include, in comments or not.
_MARKS = re.compile(rb"#(?!def)[ \t\f\v]*(if|endif|inc|imp|/\*)")
_DIGRAPH = re.compile(rb"%:[ \t]*(?:if|endif|inc|imp|/\*)")
_HEADER_END = re.compile(rb'\.h(?:pp|h|xx)?[">]')
_LONGEST_DEFINE = 400


def most_includes(text: bytes) -> int | None:
    """No more includes than this are in the text. None if all of it must be lexed, as when an #if is left open."""
    marks = _MARKS.findall(text)
    opened = marks.count(b"if")
    closed = marks.count(b"endif")
    if opened != closed:
        return None
    if b"%" in text and _DIGRAPH.search(text):
        return None
    return len(marks) - opened - closed


def is_rest_irrelevant(text: bytes, position: int, watched: frozenset[str]) -> bool:
    """Whether the text after the last include has no open comment, and no #define that a scan keeps."""
    last_comment = text.rfind(b"/*", position)
    if last_comment >= 0 and text.find(b"*/", last_comment + 2) < 0:
        return False
    if watched and _definition_of(watched).search(text, position):
        return False
    return not _may_define_header(text, position)


def _may_define_header(text: bytes, position: int) -> bool:
    # Searching for one byte is many times as fast as a regex, and most of a kernel's bytes are tables with none.
    if text.find(b'"', position) < 0 and text.find(b">", position) < 0:
        return False
    for header_end in _HEADER_END.finditer(text, position):
        end = header_end.start()
        before = text[max(end - _LONGEST_DEFINE, 0) : end]
        line = before.rpartition(b"\n")[2]
        if b"define" in line:
            return True
    return False


@lru_cache(maxsize=8)
def _definition_of(watched: frozenset[str]) -> re.Pattern[bytes]:
    names = "|".join(map(re.escape, sorted(watched)))
    return re.compile(rf"#[ \t]*(?:define|undef)[ \t]+(?:{names})\b".encode())

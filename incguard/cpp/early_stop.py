"""Cheap searches that show where lexing can stop. Most of a source's bytes follow its last include."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from incguard.cpp.lexer import SPLICE

# Every possible #if, #endif and include, in comments or not. A keyword behind a comment or a splice may be any of them,
# and counts as an include. The group is empty for an include.
_MARKS = re.compile(rb"#(?!define)[ \t\f\v]*(?:(if|endif)|inc|imp|/\*|[a-z]{0,5}\\[ \t]*\n)")
_INCLUDE = b""
_DIGRAPH = rb"%(?:\\[ \t]*\n|:[ \t]*(?:if|endif|inc|imp|def|undef|/\*|[a-z]{0,5}\\))"
_HEADER_END = rb'\.h(?:pp|h|xx)?[">]'
# The name after each #define and #undef. It is empty where a comment or a splice may hide it.
_DEFINED_NAMES = rb"""(?x)
    def (?: ine | (?<=undef) ) [ \t\f\v]*
    (?: ([\w$\x80-\xff]+) (?![\w$\x80-\xff\\]) | [\w$\x80-\xff]* \\ | /\* )
"""
_LONGEST_DEFINE = 400
_NO_DEFINITION = (b"#endif", b"#if", b"#else")


class Head(NamedTuple):
    """The lines up to the last that may be an include."""

    end: int  # It may be inside a comment, which the lexer then finds to be open.
    open_ifs: int  # how many the rest of the file closes


NO_HEAD = Head(end=0, open_ifs=0)


def find_head(data: bytes, watched: frozenset[str], known: Head = NO_HEAD) -> Head | None:
    """None if all of the file must be lexed. `data` is UTF-8, and still has its splices.

    The `known` lines have been read already. They are the answer if no include can follow them.
    """
    # Searching for one byte is many times as fast as a regex, and much code comes after a file's last directive.
    last_hash = data.rfind(b"#")
    marks_end = _end_of_line(data, last_hash)
    marks = _MARKS.findall(data, known.end, marks_end)
    if known.open_ifs + _open_ifs(marks) or _may_have_digraph(data):
        return None

    head = known
    if _INCLUDE in marks:
        while marks[-1] != _INCLUDE:
            marks.pop()
        # findall is quicker than a loop over matches, but gives no positions. So the head is searched again.
        from_last_include = islice(_MARKS.finditer(data, known.end, marks_end), len(marks) - 1, None)
        last_include = next(from_last_include).start()
        end = data.find(b"\n", last_include) + 1
        if not end or _goes_on(data[last_include:end]):
            return None
        head = Head(end, known.open_ifs + _open_ifs(marks))
    if _ends_in_comment(data, head.end) or _has_definition_that_matters(data, head.end, last_hash, watched):
        return None
    return head


def _open_ifs(marks: list[bytes]) -> int:
    return marks.count(b"if") - marks.count(b"endif")


def _may_have_digraph(data: bytes) -> bool:
    first = data.find(b"%")
    if first < 0:
        return False
    end = _end_of_line(data, data.rfind(b"%"))
    return re.compile(_DIGRAPH).search(data, first, end) is not None


def _end_of_line(data: bytes, position: int) -> int:
    """Past its newline. It is 0 for a `position` of -1, which stands for none."""
    if position < 0:
        return 0
    return data.find(b"\n", position) + 1 or len(data)


def _has_definition_that_matters(data: bytes, start: int, last_hash: int, watched: frozenset[str]) -> bool:
    """Whether there may be one, from `start` on, of a watched macro or of one that names a header."""
    while last_hash >= start and data.startswith(_NO_DEFINITION, last_hash):
        last_hash = data.rfind(b"#", 0, last_hash)
    if last_hash < start:
        return False
    end = _end_of_line(data, last_hash)
    if _may_define_header(data, start, end + _LONGEST_DEFINE):
        return True
    return bool(watched) and not _as_found(watched).isdisjoint(re.findall(_DEFINED_NAMES, data[start:end]))


def _goes_on(line: bytes) -> bool:
    """Whether a splice or a comment may carry the directive into the next line."""
    return b"\\" in line or _ends_in_comment(line, 0)


def _ends_in_comment(data: bytes, position: int) -> bool:
    # Searching for one byte is many times as fast as for two, and the largest files are tables with none.
    last_star = data.rfind(b"*", position)
    last_comment = data.rfind(b"/*", position, last_star + 1)
    return last_comment >= 0 and data.find(b"*/", last_comment + 2) < 0


def _may_define_header(data: bytes, start: int, end: int) -> bool:
    # Most of a kernel's bytes are tables with neither.
    if data.find(b'"', start, end) < 0 and data.find(b">", start, end) < 0:
        return False
    for header_end in re.compile(_HEADER_END).finditer(data, start, end):
        dot = header_end.start()
        before = SPLICE.sub(b"", data[max(dot - _LONGEST_DEFINE, 0) : dot])
        line = before.rpartition(b"\n")[2]
        if b"define" in line:
            return True
    return False


@lru_cache(maxsize=8)
def _as_found(watched: frozenset[str]) -> frozenset[bytes]:
    """What `_DEFINED_NAMES` may give for a definition of one of them."""
    return frozenset([b"", *(name.encode(errors="replace") for name in watched)])

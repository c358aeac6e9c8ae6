"""Finds the preprocessing directives in a source file, past comments, literals and line splices."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from incguard.fs.text import decode_source, is_plain_ascii

_COMMENT = rb"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
_BLANK = rb"[ \t\f\v]*(?:" + _COMMENT + rb"[ \t\f\v]*)*"
_RAW_START = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))'
# An unterminated literal ends with its line, as it does for the compiler in `#error can't`.
_LITERAL = (
    rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
    rb"|'(?<=[0-9a-fA-F]')(?<!\Wu8')(?<!\Wcase')(?<!\Welse')(?=\w)"  # a digit separator
    rb"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"
)
_RAW = _RAW_START + rb'(?P<mark>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=mark)"|(?P<open_raw>\Z))'
_OPEN_COMMENT = rb"(?!" + _COMMENT + rb")(?P<open_comment>/\*)(?s:.*)"
_HASH = _BLANK + rb"(?:\#|%:)"
_KEYWORD = rb"(?:include|import|if|el(?:se|if)|endif|define|undef)"
_HEADER = rb"""(?:<[^>\n]+>|"[^"\n]+")"""
# Any piece of a line but a raw string or an open comment.
_PIECE = rb"[^\n/\"']+|" + _COMMENT + rb"|//[^\n]*|/(?!\*)|(?!" + _RAW_START + rb")(?:" + _LITERAL + rb")"
_PLAIN_LINES = rb"[^/\"'#%]*\n(?![ \t\f\v]*[#/%])"

# One match is a stretch of other text, then a directive. The stretch is bounded and nothing after it can fail,
# so the regex engine neither backtracks far nor hoards state.
_NEXT = re.compile(
    rb"(?:" + _PLAIN_LINES + rb"|" + _PIECE + rb"|\n(?!" + _HASH + _BLANK + _KEYWORD + rb")){0,500}"
    rb"(?:(?P<run>(?:\n[ \t]*\#[ \t]*include[ \t]*" + _HEADER + rb"[ \t]*(?=\n)){1,500})"
    rb"|\n" + _HASH + rb"(?P<hash>)" + _BLANK + rb"(?:"
    rb"(?P<include>include_next|include|import)" + _BLANK + rb"(?P<header>" + _HEADER + rb")"
    rb"|(?P<keyword>\w+)(?P<body>(?:" + _PIECE + rb"){0,5000}))"
    rb"|" + _RAW + rb"|" + _OPEN_COMMENT + rb")?"
)
HEADERS = re.compile(_HEADER.decode())
_COMMENTS_AND_LITERALS = re.compile(
    rb"(?P<comment>" + _COMMENT + rb"|//[^\n]*)|" + _RAW + rb"|" + _LITERAL + rb"|" + _OPEN_COMMENT
)
_SPLICE = re.compile(rb"\\[ \t]*\n")


class Source:
    """A file's text as UTF-8, with splices removed and a newline in front."""

    def __init__(self, data: bytes) -> None:
        if b"\r" in data or not is_plain_ascii(data):
            data = decode_source(data).encode(errors="replace")
        self._ends_in_open_line = bool(data) and not data.endswith(b"\n")
        self.text = b"\n" + data
        self._splice_positions: list[int] = []
        if b"\\" in data:
            parts = _SPLICE.split(self.text)
            self._splice_positions = list(accumulate(map(len, parts[:-1])))
            self.text = b"".join(parts)
        # Where counting stopped, and the newlines before that.
        self._counted_to = 0
        self._newlines = 0

    def line_at(self, position: int) -> int:
        """The physical line. Quickest when positions are asked for in order."""
        if position < self._counted_to:
            self._counted_to = 0
            self._newlines = 0
        self._newlines += self.text.count(b"\n", self._counted_to, position)
        self._counted_to = position
        return self._newlines + bisect_right(self._splice_positions, position)

    def count_lines(self) -> int:
        last_line = self.line_at(len(self.text))
        if self._ends_in_open_line:
            return last_line
        return last_line - 1

    def lines_of_run(self, start: int, count: int) -> Iterable[int]:
        """The lines of `count` includes, one on each line after the newline at `start`."""
        if not self._splice_positions:
            first = self.line_at(start + 1)
            return range(first, first + count)
        lines = []
        position = start
        for _ in range(count):
            newline = self.text.find(b"\n", position)
            position = self.text.find(b"#", newline)
            lines.append(self.line_at(position))
        return lines

    def pieces(self) -> Iterator[re.Match[bytes]]:
        """Each ends in a `run` of plain includes, an `include` and `header`, a `keyword` and `body`, or none of them.

        `hash` is just after the #.
        """
        return _NEXT.finditer(self.text)

    def comments(self) -> Iterator[re.Match[bytes]]:
        return (match for match in _COMMENTS_AND_LITERALS.finditer(self.text) if match["comment"])


def without_comments(body: bytes) -> str:
    """A directive's body, with single spaces."""
    if b"/" in body:
        body = _COMMENTS_AND_LITERALS.sub(_blank_if_comment, body)
    return b" ".join(body.split()).decode(errors="replace")


def _blank_if_comment(match: re.Match[bytes]) -> bytes:
    if match["comment"]:
        return b" "
    return match[0]

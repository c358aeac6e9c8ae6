"""Finds the preprocessing directives in a source file, past comments, literals and line splices."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from incguard.fs.text import decode, wide_encoding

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
        if not data.isascii() or wide_encoding(data):
            data = decode(data).encode()
        elif b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        data = b"\n" + data
        self._splices: list[int] = []
        if b"\\" in data and len(parts := _SPLICE.split(data)) > 1:
            self._splices = list(accumulate(map(len, parts[:-1])))
            data = b"".join(parts)
        self.text = data
        self._position = self._line = 0

    def line_at(self, position: int) -> int:
        """The physical line. Quickest when positions are asked for in order."""
        if position < self._position:
            self._position = self._line = 0
        self._line += self.text.count(b"\n", self._position, position)
        self._position = position
        return self._line + bisect_right(self._splices, position) if self._splices else self._line

    def lines_of_run(self, start: int, count: int) -> Iterable[int]:
        """The lines of `count` includes, one on each line after the newline at `start`."""
        if not self._splices:
            return range(first := self.line_at(start + 1), first + count)
        lines = []
        for _ in range(count):
            start = self.text.find(b"#", self.text.find(b"\n", start))
            lines.append(self.line_at(start))
        return lines

    def pieces(self) -> Iterator[re.Match[bytes]]:
        """Each ends in a `run` of plain includes, an `include` and `header`, a `keyword` and `body`, or none of them.

        `hash` is just after the #.
        """
        return _NEXT.finditer(self.text)

    def comments(self) -> Iterator[re.Match[bytes]]:
        return (match for match in _COMMENTS_AND_LITERALS.finditer(self.text) if match["comment"])


def plain(body: bytes) -> str:
    """A directive's body without comments, and with single spaces."""
    if b"/" in body:
        body = _COMMENTS_AND_LITERALS.sub(lambda match: b" " if match["comment"] else match[0], body)
    return b" ".join(body.split()).decode(errors="replace")


def count_lines(data: bytes) -> int:
    if b"\r" in data or wide_encoding(data):
        data = decode(data).encode()
    return data.count(b"\n") + (data[-1:] not in (b"", b"\n"))

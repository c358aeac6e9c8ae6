"""Finds the preprocessing directives in a source file, past comments, literals and line splices.

A loop in Python over tokens, or even over lines, would be many times too slow. So one regex, `_NEXT`, skips all that
lies between two directives. It is put together from the named parts below, and works on `Source.text`: splices are
gone there, and every line, even the first, follows a newline.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from incguard.fs.text import decode_source, is_plain_ascii

# Comments and literals. A pattern of the form a*(?:b a*)* takes the plain characters in bulk, which (?:a|b)* does not.

# /* ... */
_COMMENT = rb"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
_LINE_COMMENT = rb"//[^\n]*"
# A /* that is never closed takes the rest of the file.
_OPEN_COMMENT = rb"(?!" + _COMMENT + rb")(?P<open_comment>/\*)(?s:.*)"

# The closing quote is optional: an open literal ends with its line, as it does for the compiler in `#error can't`.
_STRING = rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_CHARACTER = rb"'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"
# The ' in 1'000 or 0xff'ff. It follows what looks like a digit in u8'a', case'a' and else'a' too.
_DIGIT_SEPARATOR = rb"'(?<=[0-9a-fA-F]')(?<!\Wu8')(?<!\Wcase')(?<!\Welse')(?=\w)"
_LITERAL = b"|".join([_STRING, _DIGIT_SEPARATOR, _CHARACTER])

# The quote of R", uR", UR", LR" or u8R", but not of FOR". Looking back from it spares a stop at every letter R.
_RAW_START = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))'
# R"mark( ... )mark". One that is never closed takes the rest of the file.
_RAW_STRING = _RAW_START + rb'(?P<mark>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=mark)"|(?P<open_raw>\Z))'

# Any piece of a line but a raw string or an open comment. `_NEXT` takes those two itself, to report an open one.
_PIECE = b"|".join(
    [
        rb"[^\n/\"']+",  # code
        _COMMENT,
        _LINE_COMMENT,
        rb"/(?!\*)",  # a division
        rb"(?!" + _RAW_START + rb")(?:" + _LITERAL + rb")",
    ]
)

# Directives. Each starts with the newline before it.

# A comment counts as a space, even if it spans lines.
_BLANK = rb"[ \t\f\v]*(?:" + _COMMENT + rb"[ \t\f\v]*)*"
_HASH = _BLANK + rb"(?:\#|%:)"
# How the keywords that matter start. Any other directive, such as #pragma, is skipped like code.
_KEYWORD_START = rb"(?:include|import|if|el(?:se|if)|endif|define|undef)"
_HEADER = rb"""(?:<[^>\n]+>|"[^"\n]+")"""

# Lines in a row that each hold a plain #include and nothing else. Most includes are so, and one match takes them all.
_INCLUDE_RUN = rb"(?P<run>(?:\n[ \t]*\#[ \t]*include[ \t]*" + _HEADER + rb"[ \t]*(?=\n)){1,500})"
# A #define that can name no header and open no literal. The groups are its text and its name.
_PLAIN_DEFINITION = (
    rb"""\n+[ \t]*\#[ \t]*define[ \t]+((\w+)[ \t(][^\n/"'.]*)(?:""" + _COMMENT + rb"|" + _LINE_COMMENT + rb")?"
)
_DEFINITION_RUN = rb"(?P<definitions>(?:" + _PLAIN_DEFINITION + rb"(?=\n)){2,500})"
# A header's name is not lexed as pieces, since // and ' mean nothing in it.
_INCLUDE_AND_HEADER = rb"(?P<include>include_next|include|import)" + _BLANK + rb"(?P<header>" + _HEADER + rb")"
_KEYWORD_AND_BODY = rb"(?P<keyword>\w+)(?P<body>(?:" + _PIECE + rb"){0,5000})"
_DIRECTIVE = (
    rb"\n" + _HASH + rb"(?P<hash>)" + _BLANK + rb"(?:" + _INCLUDE_AND_HEADER + rb"|" + _KEYWORD_AND_BODY + rb")"
)

# The text between directives.

# Only a short cut: many lines of plain code at once, up to a newline that no directive can follow.
_PLAIN_LINES = rb"[^/\"'#%]*\n(?![ \t\f\v]*[#/%])"
_NEWLINE_WITHOUT_DIRECTIVE = rb"\n(?!" + _HASH + _BLANK + _KEYWORD_START + rb")"
_SKIPPED = b"|".join([_PLAIN_LINES, _PIECE, _NEWLINE_WITHOUT_DIRECTIVE])
_WANTED = b"|".join([_INCLUDE_RUN, _DEFINITION_RUN, _DIRECTIVE, _RAW_STRING, _OPEN_COMMENT])

# One match is a stretch of skipped text, then what stopped it. The engine keeps state for each repeat of a group, so
# the stretch is bounded, and the next match goes on from there. The ending is optional, so it never backtracks into it.
_NEXT = rb"(?:" + _SKIPPED + rb"){0,500}(?:" + _WANTED + rb")?"

# For the headers in a `run`.
HEADERS = re.compile(_HEADER.decode())
# Literals are matched only so that a // or /* inside one is passed over.
_CLOSED_COMMENT = rb"(?P<comment>" + _COMMENT + rb"|" + _LINE_COMMENT + rb")"
_COMMENTS_AND_LITERALS = b"|".join([_CLOSED_COMMENT, _RAW_STRING, _LITERAL, _OPEN_COMMENT])
_TABS_TO_SPACES = bytes.maketrans(b"\t\f\v", b"   ")
# As gcc and clang do, it allows spaces after the backslash.
SPLICE = re.compile(rb"\\[ \t]*\n")


def as_utf_8(data: bytes) -> bytes:
    """With \\n line ends."""
    if b"\r" in data or not is_plain_ascii(data):
        return decode_source(data).encode(errors="replace")
    return data


def grammar_as_c(data: bytes) -> bytes:
    """In a lexer's patterns, such as [-+/*], nothing opens a comment or a string. A directive may follow `%code {`."""

    def defused(match: re.Match[bytes]) -> bytes:
        if match["pattern"] is None:
            return match[0]
        return re.sub(rb"(?<=/)\*|[\"']", b" ", match[0])

    directive_or_string = rb'^[ \t]*#.*|"(?:\\.|[^"\\\n])*"'
    escape_or_class = rb"(?P<pattern>\\/\*|\\.|\[(?:\\.|[^\]\\\n])*\])"
    data = re.sub(rb"(?m)^%[\w \t]*\{(?=[ \t]*#)", b"", as_utf_8(data))
    return re.sub(b"(?m)%b|%b" % (directive_or_string, escape_or_class), defused, data)


def count_lines(data: bytes) -> int:
    data = as_utf_8(data)
    newlines = data.count(b"\n")
    if data and not data.endswith(b"\n"):
        return newlines + 1
    return newlines


class Source:
    """The text of `as_utf_8`, with splices removed and a newline in front."""

    def __init__(self, data: bytes) -> None:
        self.text = b"\n" + data
        # Where in `text` a newline was taken out, so that lines can be counted as an editor shows them.
        self._splice_positions: list[int] = []
        if b"\\" in data:
            parts = SPLICE.split(self.text)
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
        """Each may end in a `run` of includes, `definitions`, an `include` and `header`, or a `keyword` and `body`.

        `hash` is just after the #. An `open_comment` or an `open_raw` says that the file ends inside one.
        """
        return re.finditer(_NEXT, self.text)

    def comments(self) -> Iterator[re.Match[bytes]]:
        return (match for match in re.finditer(_COMMENTS_AND_LITERALS, self.text) if match["comment"])


def definitions_in(run: bytes) -> list[tuple[bytes, bytes]]:
    """The text and the name of each of a piece's `definitions`."""
    return re.findall(_PLAIN_DEFINITION, run)


def blank_comments_and_literals(text: bytes) -> bytes:
    """Every position stays. A comment becomes spaces, and a literal keeps only its quotes."""
    return re.sub(_COMMENTS_AND_LITERALS, _blanked, text).translate(_TABS_TO_SPACES)


def code_of(text: bytes) -> bytes:
    """As `blank_comments_and_literals`, with the directives blanked too."""
    return re.sub(rb"\n *(?:#|%:).*", lambda line: b"\n".ljust(len(line[0])), blank_comments_and_literals(text))


def _blanked(match: re.Match[bytes]) -> bytes:
    if match["comment"] or match["open_comment"]:
        return b" " * len(match[0])
    return match[0][:1] + b"_" * (len(match[0]) - 2) + match[0][1:][-1:]


def without_comments(body: bytes) -> str:
    """A directive's body, with single spaces."""
    if b"/" in body:
        body = re.sub(_COMMENTS_AND_LITERALS, _blank_if_comment, body)
    return b" ".join(body.split()).decode(errors="replace")


def _blank_if_comment(match: re.Match[bytes]) -> bytes:
    if match["comment"]:
        return b" "
    return match[0]

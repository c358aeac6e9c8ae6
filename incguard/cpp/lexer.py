"""Finds the comments, literals and directives in a source's bytes.

native/lexer.c finds the directives of most files sooner. This is the reference that it is tested against.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from incguard.fs.text import to_nfc

# The kinds of directive in a `Lexed`.
PLAIN_INCLUDE = "i"  # an #include or #import of a header. Its text is the header as written.
OTHER = "d"  # its text is its keyword and the rest, with no comments and with single spaces
DEFINITIONS = "m"  # stands for #defines and #undefs that no directive can refer to

INCLUDE_KEYWORDS = ("include", "include_next", "import")
IF_KEYWORDS = ("if", "ifdef", "ifndef")
ELIF_KEYWORDS = ("elif", "elifdef", "elifndef")
_KEYWORDS = (*INCLUDE_KEYWORDS, *IF_KEYWORDS, *ELIF_KEYWORDS, "else", "endif", "define", "undef")

# A pattern of the form a*(?:b a*)* takes the plain characters in bulk, which (?:a|b)* does not.
_BLOCK_COMMENT = rb"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
# A comment counts as a space, even if it spans lines.
_BLANK = rb"[ \t\f\v]*(?:%b[ \t\f\v]*)*" % _BLOCK_COMMENT
_HEADER = rb"""(?:<[^>\n]+>|"[^"\n]+")"""
# The quote of R", uR", UR", LR" or u8R", but not of FOR". Looking back from it spares a stop at every letter R.
_RAW_QUOTE = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))'
# Each alternative starts with a plain character, so that the search passes quickly over all others.
_TOKENS = (
    _BLOCK_COMMENT,
    rb"//[^\n]*",
    # A comment or a raw string that is never closed takes the rest of the file.
    rb"/\*(?P<open_comment>)(?s:.*)",
    _RAW_QUOTE + rb'(?P<mark>[^\s()\\\x80-\xff]{0,16})\((?s:.*?)(?:\)(?P=mark)"|(?P<open_raw>\Z))',
    # The closing quote is optional: an open literal ends with its line, as it does for the compiler in `#error can't`.
    rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?',
    # The ' in 1'000 or 0xff'ff. It follows what looks like a digit in u8'a', case'a' and else'a' too.
    rb"'(?<=[0-9a-fA-F]')(?<!\Wu8')(?<!\Wcase')(?<!\Welse')(?=\w)",
    rb"'[^'\\\n]*(?:\\.[^'\\\n]*)*'?",
    # In a header's name, // and ' mean nothing.
    rb"\n%b(?:#|%%:)%b(?:include_next|include|import)%b(?P<header>%b)" % (_BLANK, _BLANK, _BLANK, _HEADER),
)
_TOKEN = re.compile(b"|".join(_TOKENS))
_DIRECTIVE = re.compile(rb"\n *(?P<hash>#|%%:) *(?P<keyword>%b)\b *(?P<body>.*)" % "|".join(_KEYWORDS).encode())
# As gcc and clang do, it allows spaces after the backslash.
_SPLICE = re.compile(rb"\\[ \t]*\n")
_TABS_TO_SPACES = bytes.maketrans(b"\t\f\v", b"   ")


class Lexed(NamedTuple):
    """A file's directives, as columns."""

    kinds: str
    texts: list[str]
    lines: list[int]
    line_count: int


class Fault(NamedTuple):
    message: str
    line: int | None  # None if the file could not be read at all


def text_of(piece: bytes) -> str:
    return to_nfc(piece.decode(errors="replace"))


def grammar_as_c(data: bytes) -> bytes:
    """In a lexer's patterns, such as [-+/*], nothing opens a comment or a string. A directive may follow `%code {`."""

    def defused(match: re.Match[bytes]) -> bytes:
        if match["pattern"] is None:
            return match[0]
        return re.sub(rb"(?<=/)\*|[\"']", b" ", match[0])

    directive_or_string = rb'^[ \t]*#.*|"(?:\\.|[^"\\\n])*"'
    escape_or_class = rb"(?P<pattern>\\/\*|\\.|\[(?:\\.|[^\]\\\n])*\])"
    data = re.sub(rb"(?m)^%[\w \t]*\{(?=[ \t]*#)", b"", data)
    return re.sub(b"(?m)%b|%b" % (directive_or_string, escape_or_class), defused, data)


class Source:
    """`text` is what `source_in_utf_8` gave, with splices removed and a newline in front. Positions are in that."""

    def __init__(self, data: bytes) -> None:
        parts = _SPLICE.split(b"\n" + data)
        self.text = b"".join(parts)
        self._data = data
        # Where a newline was taken out, so that lines can be counted as an editor shows them.
        self._splice_positions = list(accumulate(map(len, parts[:-1])))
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

    def comments(self) -> Iterator[re.Match[bytes]]:
        return (token for token in _tokens(self.text) if token[0].startswith(b"/") and token["open_comment"] is None)

    @property
    def blanked(self) -> bytes:
        """Every position stays. Comments and tabs become spaces, and a literal keeps only its quotes."""
        return self._blanking.blanked

    @cached_property
    def code(self) -> bytes:
        """As `blanked`, with the directives blanked too."""
        return re.sub(rb"\n *(?:#|%:).*", lambda line: b"\n".ljust(len(line[0])), self.blanked)

    @property
    def fault(self) -> Fault | None:
        """Why it may have directives that were not found."""
        if trigraph := re.search(rb"\n *\?\?=", self.blanked):
            return Fault("a directive that starts with the trigraph ??=", self.line_at(trigraph.end()))
        token = self._blanking.last_token
        if token and token["open_comment"] is not None:
            return Fault("unterminated comment", self.line_at(token.start()))
        if token and token["open_raw"] is not None:
            return Fault("unterminated raw string", self.line_at(token.start()))
        return None

    def lex(self) -> Lexed:
        kinds = []
        texts = []
        lines = []
        for directive in _DIRECTIVE.finditer(self.blanked):
            keyword = directive["keyword"].decode()
            body = self._blanking.uncommented[directive.start("body") : directive.end()]
            header = None
            if keyword in INCLUDE_KEYWORDS:
                # As it is written, since a comment that spans lines ends a header's name.
                header = re.match(_HEADER, self.text[directive.start("body") : directive.end()])
            if header and keyword != "include_next":
                kinds.append(PLAIN_INCLUDE)
                texts.append(text_of(header[0]))
            else:
                kinds.append(OTHER)
                words = [header[0]] if header else body.split()
                texts.append(text_of(b" ".join([directive["keyword"], *words])))
            lines.append(self.line_at(directive.start("hash")))
        has_open_line = bool(self._data) and not self._data.endswith(b"\n")
        return Lexed("".join(kinds), texts, lines, self._data.count(b"\n") + has_open_line)

    @cached_property
    def _blanking(self) -> _Blanking:
        return _blank(self.text)


class _Blanking(NamedTuple):
    uncommented: bytes
    blanked: bytes
    last_token: re.Match[bytes] | None


def _blank(text: bytes) -> _Blanking:
    uncommented = bytearray(text)
    blanked = bytearray(text)
    token = None
    for token in _tokens(text):
        start, end = token.span()
        if text.startswith(b"/", start):
            uncommented[start:end] = blanked[start:end] = b" " * (end - start)
        elif end - start > 2:
            blanked[start + 1 : end - 1] = b"_" * (end - start - 2)
    return _Blanking(bytes(uncommented), bytes(blanked.translate(_TABS_TO_SPACES)), token)


def _tokens(text: bytes) -> Iterator[re.Match[bytes]]:
    """The comments and the literals."""
    for token in _TOKEN.finditer(text):
        if token["header"] is None:
            yield token
        elif b"/" in token[0]:
            yield from _TOKEN.finditer(text, token.start() + 1, token.start("header"))


def without_comments(text: bytes) -> str:
    """With single spaces."""
    return text_of(b" ".join(_blank(text).uncommented.split()))

"""A source as its user saved it, for edits that leave every other byte alone."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable
from functools import cached_property

from incguard.cpp.lexer import Source
from incguard.engine.result import Edit
from incguard.fs.text import SOURCE_ENCODINGS, encoding_of, source_in_utf_8

# Marks a comment that acts on its line, or on the next.
FOR_A_TOOL = r"NOLINT|COV_EXCL|GCOVR_EXCL|IWYU|incguard:|clang-format|cppcheck-suppress"
_LINE_END = r"\r\n|\r|\n"
_BYTE_ORDER_MARK = "\ufeff"


class SourceText:
    """Raises UnicodeError if the text would not give the same bytes back. Lines count from 1."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.encoding = _exact_encoding(data)
        self.text = data.decode(self.encoding)
        if self.text.encode(self.encoding) != data:
            raise UnicodeError
        line_ends = list(re.finditer(_LINE_END, self.text))
        self.newline = line_ends[0][0] if line_ends else "\n"
        self._starts = [int(self.text.startswith(_BYTE_ORDER_MARK)), *(end.end() for end in line_ends)]

    @property
    def line_count(self) -> int:
        """What follows the last line end counts as a line, even if it is empty."""
        return len(self._starts)

    def line(self, number: int) -> str:
        """Without its end. It is empty for one that the file does not have."""
        if not 1 <= number <= self.line_count:
            return ""
        return self.text[self._offset(number, 0) : self._offset(number + 1, 0)].rstrip("\r\n")

    def replacing(self, number: int, start: int, end: int, text: str) -> Edit:
        """Between two columns of a line."""
        return Edit(number, start, number, end, text.replace("\n", self.newline))

    def removing(self, number: int, start: int, end: int) -> Edit:
        """The whole line goes if nothing else is on it."""
        line = self.line(number)
        if line[end:].strip():
            return self.replacing(number, start, len(line) - len(line[end:].lstrip()), "")
        if line[:start].strip() or number == self.line_count:
            return self.replacing(number, len(line[:start].rstrip()), len(line), "")
        return Edit(number, 0, number + 1, 0, "")

    def require_can_hold(self, edits: Iterable[Edit]) -> None:
        """Raises UnicodeError if the file's encoding lacks a character, as of another file's name."""
        for edit in edits:
            edit.text.encode(self.encoding)

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """They must not overlap."""
        pieces = []
        position = 0
        for edit in sorted(edits):
            pieces += [self.text[position : self._offset(edit.line, edit.column)], edit.text]
            position = self._offset(edit.end_line, edit.end_column)
        return "".join([*pieces, self.text[position:]]).encode(self.encoding)

    def is_spliced(self, number: int) -> bool:
        """Whether a backslash joins the line to the one before or after it."""
        return any(self.line(each).rstrip().endswith("\\") for each in (number - 1, number))

    def comments_on(self, number: int) -> list[str]:
        """Those that start on the line, as the lexer finds them."""
        return self._comments.get(number, [])

    @property
    def comment_openings(self) -> set[str]:
        """Which of // and /* it uses."""
        return {comment[:2] for on_line in self._comments.values() for comment in on_line}

    @cached_property
    def _comments(self) -> dict[int, list[str]]:
        source = Source(source_in_utf_8(self.text.encode()))
        comments: dict[int, list[str]] = {}
        for comment in source.comments():
            comments.setdefault(source.line_at(comment.start()), []).append(comment[0].decode(errors="replace"))
        return comments

    def _offset(self, number: int, column: int) -> int:
        if number > self.line_count:
            return len(self.text)
        return self._starts[number - 1] + column


def _exact_encoding(data: bytes) -> str:
    """One that keeps the order of the bytes, and gives a byte-order mark as a character."""
    encoding = encoding_of(data.removeprefix(codecs.BOM_UTF8), SOURCE_ENCODINGS)
    if encoding not in ("utf-16", "utf-32"):
        return encoding
    is_big_endian = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return f"{encoding}-be" if is_big_endian else f"{encoding}-le"

"""The line on which each key of a TOML text stands. The parser keeps no positions."""

import re
import sys
from typing import NamedTuple

from incguard.shapes import Key

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_TOKEN = r"""(?sx)
      \# [^\n]*                         # a comment
    | "{3} (?: \\. | [^\\] )*? "{3,5}   # the four kinds of string
    | '{3} .*? '{3,5}
    | " (?: \\. | [^"\\] )* "
    | ' [^']* '
    | [\w-]+                            # a bare key, or a piece of a number or a date
    | [^ \t]                            # punctuation, or a line end
"""
_CLOSERS = ("]", "}")
_SEPARATORS = (",", "\n")


class _Token(NamedTuple):
    text: str
    line: int


def key_lines(text: str) -> dict[Key, int]:
    """For every table, key and list entry, in the order of the text, which must be valid TOML."""
    reader = _Reader(_tokens(text + "\n"))
    reader.read_file()
    return reader.lines


def _tokens(text: str) -> list[_Token]:
    tokens = []
    line = 1
    for token in re.findall(_TOKEN, text):
        if not token.startswith("#"):
            tokens.append(_Token(token, line))
        line += token.count("\n")
    return tokens


def _key_name(token: str) -> str:
    """Without its quotes and escapes."""
    [name] = tomllib.loads(f"{token} = 0")
    return name


class _Reader:
    def __init__(self, tokens: list[_Token]) -> None:
        self.lines: dict[Key, int] = {}
        self._tokens = tokens
        self._position = 0
        self._last_index: dict[Key, int] = {}  # of each [[array of tables]] so far

    def read_file(self) -> None:
        table: Key = ()
        while self._position < len(self._tokens):
            if self._skip("\n"):
                continue
            if self._skip("["):
                table = self._read_header()
            else:
                key = self._read_key(table)
                self._read_value(key)

    def _read_header(self) -> Key:
        is_array = self._skip("[")
        key = self._read_key(())
        if not is_array:
            return key
        index = self._last_index.get(key, -1) + 1
        self._last_index[key] = index
        self._record((*key, index))
        self._skip("]")
        return (*key, index)

    def _read_key(self, table: Key) -> Key:
        """Reads a key, dotted or not, and the `=` or `]` after it."""
        key = table
        while True:
            key = (*key, _key_name(self._current))
            self._record(key)
            self._position += 1
            if not self._skip("."):
                break
            if key in self._last_index:
                key = (*key, self._last_index[key])
        self._position += 1
        return key

    def _read_value(self, key: Key) -> None:
        if self._skip("["):
            index = 0
            while self._has_entry():
                self._record((*key, index))
                self._read_value((*key, index))
                index += 1
        elif self._skip("{"):
            while self._has_entry():
                self._read_value(self._read_key(key))
        else:
            while self._current not in _SEPARATORS + _CLOSERS:
                self._position += 1

    def _has_entry(self) -> bool:
        """Moves to the next entry of a list or an inline table, or else past its end."""
        while self._current in _SEPARATORS:
            self._position += 1
        if self._current in _CLOSERS:
            self._position += 1
            return False
        return True

    @property
    def _current(self) -> str:
        return self._tokens[self._position].text

    def _skip(self, text: str) -> bool:
        if self._current != text:
            return False
        self._position += 1
        return True

    def _record(self, key: Key) -> None:
        self.lines.setdefault(key, self._tokens[self._position].line)

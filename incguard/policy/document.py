"""One config file: its parsed TOML, and errors that point at a line of it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.shapes import Key

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PYPROJECT = "pyproject.toml"


class Document:
    """`name` is what messages call the file. `data` is the [tool.incguard] table, if there is one, or else it all."""

    def __init__(self, text: str, path: str, name: str, real_path: str | None = None, is_pack: bool = False) -> None:
        self.path = os.path.abspath(path)
        self.real_path = real_path or self.path
        self.name = name
        self.is_pack = is_pack
        self.text = text
        self._whole_file = parse_toml(text, name)
        self._table_key: Key = ()
        if isinstance(tool_section(self._whole_file), dict):
            self._table_key = ("tool", "incguard")
        elif os.path.basename(path) == PYPROJECT:
            raise IncguardError(f"{name}: it has no [tool.incguard] table")
        self.data: dict[str, Any] = self._value_at(self._table_key)

    def error(self, key: Key, message: str) -> IncguardError:
        return IncguardError(f"{self.name}:{self.line_of(key)}: {message}")

    def line_of(self, key: Key, value: str | None = None) -> int:
        """The line of `key` in `data`, or of the nearest table around it that is written.

        With `value`, it is the first line from there on that has this pattern, if one does.
        """
        key = self._table_key + key
        while key and key not in self._lines:
            key = key[:-1]
        key_line = self._lines.get(key, 1)
        if value is None:
            return key_line
        for later_key, line in self._lines.items():
            if line >= key_line and self._value_at(later_key) in (value, f"!{value}"):
                return line
        return key_line

    def value_of(self, key: Key) -> Any:
        return self._value_at(self._table_key + key)

    @cached_property
    def _lines(self) -> dict[Key, int]:
        return key_lines(self.text)

    def _value_at(self, key: Key) -> Any:
        value: Any = self._whole_file
        for part in key:
            value = value[part]
        return value


def tool_section(data: dict[str, Any]) -> object:
    """The value of `tool.incguard`, or None."""
    tools = data.get("tool")
    if not isinstance(tools, dict):
        return None
    return tools.get("incguard")


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise _syntax_error(name, "nested too deeply") from None
    except ValueError as error:
        raise _syntax_error(name, str(error)) from None


def _syntax_error(name: str, cause: str) -> IncguardError:
    place = name
    # Before Python 3.14, the parser gives the line only in its message.
    line = re.search(r"at line (\d+)", cause)
    if line:
        place = f"{name}:{line[1]}"
    message = f"{place}: not valid TOML: {cause}."
    if "escape" in cause or "hex value" in cause:
        message += " Write paths with / or in 'single quotes'."
    return IncguardError(message)


# The line on which each key of a TOML text stands. The parser keeps no positions.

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


# Where something is written in a config file.


class Declaration(NamedTuple):
    """A file and a line. The line is worked out on demand, because that takes a second parse of the file."""

    document: Document
    key: Key

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def line(self) -> int:
        return self.document.line_of(self.key)

    @property
    def value(self) -> Any:
        """As it is written."""
        return self.document.value_of(self.key)

    @property
    def is_in_pack(self) -> bool:
        return self.document.is_pack

    def line_of_pattern(self, pattern: str | None) -> int:
        """In a list that spans lines, each pattern has a line of its own."""
        return self.document.line_of(self.key, pattern)

    def error(self, message: str) -> IncguardError:
        return self.document.error(self.key, message)

    def child(self, part: str | int) -> Declaration:
        """Of one key of the table, or one item of the array, that is declared here."""
        return Declaration(self.document, (*self.key, part))

    def values_of(self, table: Mapping[str, Any]) -> dict[str, ConfigValue]:
        """Gives each value of the table that is declared here its own place."""
        return {name: ConfigValue(value, self.child(name)) for name, value in table.items()}


class ConfigValue(NamedTuple):
    value: Any
    declared_at: Declaration

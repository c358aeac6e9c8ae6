"""One config file: its parsed TOML, and errors that point at a line of it."""

from __future__ import annotations

import os
import re
import sys
from functools import cached_property
from typing import Any

from incguard.errors import IncguardError
from incguard.policy.key_lines import key_lines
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

"""Config files: finding them, parsing their TOML, and pointing at a line in them."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from typing import Any

from incguard.errors import IncguardError, did_you_mean
from incguard.fs.text import read_text
from incguard.policy.options import Key

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CONFIG_NAMES = ("incguard.toml", ".incguard.toml", "pyproject.toml")
MAX_CONFIG_BYTES = 4 << 20


class Document:
    """One TOML file. `name` is how messages call it."""

    def __init__(self, path: str, name: str, is_pack: bool = False, text: str | None = None) -> None:
        self.path = os.path.abspath(path)
        self.name = name
        self.is_pack = is_pack
        self.text = read_text(path, MAX_CONFIG_BYTES) if text is None else text
        try:
            self.data: dict[str, Any] = tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
            line = re.search(r"at line (\d+)", cause)
            hint = " Write paths with / or in 'single quotes'." if re.search("escape|hex value", cause) else ""
            raise IncguardError(f"{name}{':' + line[1] if line else ''}: not valid TOML: {cause}.{hint}") from None
        tool = self.data.get("tool")
        section = tool.get("incguard") if isinstance(tool, dict) else None
        self._nested = isinstance(section, dict)
        if isinstance(section, dict):
            self.data = section
        elif os.path.basename(path) == "pyproject.toml":
            raise IncguardError(f"{name}: it has no [tool.incguard] table")

    def line_of(self, key: Key, value: str | None = None) -> int:
        """tomllib keeps no positions, so this follows the key's parts through the text."""
        text = re.sub(r"(?m)^[ \t]*#.*", "", self.text)
        start = re.search(r"tool\s*\.\s*incguard", text) if self._nested else None
        position = start.start() if start else 0
        for index, part in enumerate(key):
            if isinstance(part, str):
                found = re.compile(rf"""(?<![\w/@-])["']?{re.escape(part)}["']?[ \t]*[=\].]""").search(text, position)
            elif key[:index] == ("rule",):
                headers = list(re.finditer(r"(?m)^[ \t]*\[\[[ \t]*(?:tool\.incguard\.)?rule[ \t]*\]\]", text))
                found = headers[part] if part < len(headers) else None
            else:
                tables = list(re.compile(r"\{\s*[\w-]+\s*=|\[\[[^\n\"']*\]\]").finditer(text, position))
                found = tables[part] if key[index - 1] == "except" and part < len(tables) else None
            position = found.start() if found else position
        if value is not None and (at := text.find(value, position)) >= 0:
            position = at
        return text.count("\n", 0, position) + 1

    def error(self, key: Key, message: str) -> IncguardError:
        return IncguardError(f"{self.name}:{self.line_of(key)}: {message}")


def _pack_folder() -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    shipped = os.path.join(package, "rules")
    return shipped if os.path.isdir(shipped) else os.path.join(os.path.dirname(package), "rules")


def pack_names() -> list[str]:
    return sorted(name.removesuffix(".toml") for name in os.listdir(_pack_folder()) if name.endswith(".toml"))


def open_pack(name: str) -> Document:
    return Document(os.path.join(_pack_folder(), f"{name}.toml"), f"pack {name}", is_pack=True)


def open_document(reference: str, folder: str = "") -> Document:
    """A config file, relative to `folder`, or a pack."""
    path = os.path.join(folder, reference)
    if reference in pack_names():
        return open_pack(reference)
    if os.path.exists(path):
        return Document(path, os.path.normpath(path))
    hint = did_you_mean(reference, pack_names(), 0.6) or f" The packs are: {', '.join(pack_names())}."
    raise IncguardError(f"{reference}: no such config file or pack.{hint}")


def is_config(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    if os.path.basename(path) != "pyproject.toml":
        return True
    return (
        re.search(r"(?m)^[ \t]*(\[+[ \t]*)?(tool[ \t]*\.[ \t]*)?\"?incguard\"?[ \t]*[\].]", read_text(path)) is not None
    )


def find_config(folder: str) -> str | None:
    """The nearest config at or above `folder`."""
    while True:
        for name in CONFIG_NAMES:
            if is_config(path := os.path.join(folder, name)):
                return path
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent


def configs_among(root: str, paths: Iterable[str]) -> list[str]:
    named = (path for path in paths if path.endswith(CONFIG_NAMES) and os.path.basename(path) in CONFIG_NAMES)
    return sorted(path for path in named if is_config(os.path.join(root, path)))

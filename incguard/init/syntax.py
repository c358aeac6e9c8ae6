"""Writing values as TOML, and paths as patterns."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

_MAX_LIST_WIDTH = 85


def toml_value(value: object) -> str:
    """A long list has a line for each entry."""
    if not isinstance(value, list):
        return inline_toml(value)
    one_line = inline_toml(value)
    if len(one_line) < _MAX_LIST_WIDTH:
        return one_line
    entries = "".join(f"    {inline_toml(item)},\n" for item in value)
    return f"[\n{entries}]"


def inline_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {inline_toml(item)}" for key, item in value.items())
        return "{ " + pairs + " }"
    if isinstance(value, list):
        entries = ", ".join(inline_toml(item) for item in value)
        return f"[{entries}]"
    # JSON's strings are TOML's, except that TOML wants DEL escaped too.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def literal_pattern(path: str) -> str:
    """A pattern that matches this path, whatever characters it has."""
    pattern = re.sub(r"[*?\[{}]|^[@<]", r"[\g<0>]", path)
    if pattern.startswith("!"):
        # [!] is no set, but a leading slash changes nothing.
        return "/" + pattern
    return pattern


def any_of(alternatives: Sequence[str]) -> str:
    """A piece of a pattern."""
    if len(alternatives) == 1:
        return alternatives[0]
    return "{" + ",".join(alternatives) + "}"

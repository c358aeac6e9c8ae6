"""Writing values as TOML, and paths as patterns. The layout is ours, since a TOML writer has no lists that wrap."""

from __future__ import annotations

import re
from collections.abc import Sequence

import tomli_w

_MAX_LIST_WIDTH = 85
_MAX_ROW_WIDTH = 100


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
        pairs = ", ".join(f"{toml_key(key)} = {inline_toml(item)}" for key, item in value.items())
        return "{ " + pairs + " }"
    if isinstance(value, list):
        entries = ", ".join(inline_toml(item) for item in value)
        return f"[{entries}]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").removesuffix("\n")


def toml_key(name: str) -> str:
    return tomli_w.dumps({name: True}).removesuffix(" = true\n")


def toml_row(name: str, names: Sequence[str], more_lines: Sequence[str] = ()) -> str:
    """A key with a list of short texts, on as few lines as are easy to read. `more_lines` end the list."""
    one_line = f"{toml_key(name)} = {inline_toml(list(names))}"
    if len(one_line) <= _MAX_ROW_WIDTH and not more_lines:
        return one_line
    lines: list[str] = []
    for entry in map(inline_toml, names):
        if lines and len(f"    {lines[-1]} {entry},") <= _MAX_ROW_WIDTH:
            lines[-1] += f" {entry},"
        else:
            lines.append(f"{entry},")
    body = "".join(f"    {line}\n" for line in [*lines, *more_lines])
    return f"{toml_key(name)} = [\n{body}]"


def toml_pair(includers: Sequence[str], targets: Sequence[str]) -> str:
    """An entry of a list, with its indent and its comma. Only the lists in an inline table may span lines."""
    entry = f"{{ {toml_row('from', includers)}, {toml_row('to', targets)} }},"
    return "\n".join(f"    {line}" for line in entry.split("\n"))


def literal_pattern(path: str) -> str:
    """A pattern that matches this path, whatever characters it has."""
    pattern = re.sub(r"[*?\[{}]|^[@<]", r"[\g<0>]", path)
    if pattern.startswith("!"):
        # [!] is no set, but a leading slash changes nothing.
        return "/" + pattern
    return pattern


def exact_pattern(path: str) -> str:
    """For one file. A bare name would match in every folder."""
    return literal_pattern(path if "/" in path else f"/{path}")


def any_of(alternatives: Sequence[str]) -> str:
    """A piece of a pattern."""
    if len(alternatives) == 1:
        return alternatives[0]
    return "{" + ",".join(alternatives) + "}"

"""The line on which a value of a JSON text stands. The parser keeps no positions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from incguard.shapes import Key

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def line_of(text: str, key: Key) -> int:
    """Or of the nearest value around it that is there. The text must be valid JSON."""
    position = _skip(text, 0)
    for step in key:
        position = dict(_children(text, position)).get(step, position)
    return text.count("\n", 0, position) + 1


def _children(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    """The key or index of each value in the object or list at `start`, with where the value starts."""
    if text[start] not in "{[":
        return
    decoder = json.JSONDecoder()
    position = _skip(text, start + 1)
    index = 0
    while text[position] not in "}]":
        key: str | int = index
        if text[start] == "{":
            key, end = decoder.raw_decode(text, position)
            position = _skip(text, end)
        yield key, position
        _, end = decoder.raw_decode(text, position)
        position = _skip(text, end)
        index += 1


def _skip(text: str, position: int) -> int:
    match = _BETWEEN_VALUES.match(text, position)
    assert match is not None
    return match.end()

"""Expands the calls of macros in an #if, such as `ENABLE(VIDEO)`. One that is too hard stays, and so is unknown."""

from __future__ import annotations

import re
from collections.abc import Mapping

_MAX_DEPTH = 4
_CALL = re.compile(r"(\w+)\s*\(([^()]*)\)")


def key_of(name: str) -> str:
    """Among the macros, this has the rest of the definition: the parameters, a `)` and the body."""
    return f"{name}("


def with_calls_expanded(text: str, macros: Mapping[str, str | None], depth: int = 0) -> str:
    def expanded(call: re.Match[str]) -> str:
        definition = macros.get(key_of(call[1])) if call[1] != "defined" else None
        if not definition or not macros.get(call[1]):
            return call[0]
        listed, _, body = definition.partition(")")
        parameters = re.findall(r"\w+", listed)
        arguments = [each.strip() for each in call[2].split(",") if each.strip()]
        # Only the outermost call pastes its arguments as they are written.
        if len(parameters) != len(arguments) or "..." in listed or "#" in (body if depth else body.replace("##", "")):
            return call[0]
        given = dict(zip(parameters, arguments))
        body = re.sub(r"\w+", lambda word: given.get(word[0], word[0]), body)
        return with_calls_expanded(re.sub(r"\s*##\s*", "", body), macros, depth + 1)

    return _CALL.sub(expanded, text) if depth < _MAX_DEPTH else text

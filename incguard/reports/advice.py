"""What an include is used for, and what things cost, in words and in JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from incguard.errors import examples
from incguard.names.use import FORWARD_DECLARE, NEEDED, UNUSED, Use

_SIZES = ((10**9, "GB"), (10**6, "MB"), (10**3, "kB"))


def size(count: int, sign: str = "-") -> str:
    """Of a number of bytes. With a `sign` of `+`, a positive one has its sign too."""
    for scale, unit in _SIZES:
        if abs(count) >= scale * 0.99995:
            return f"{count / scale:{sign},.1f} {unit}"
    return f"{count:{sign}} B"


def counted_with(compiler: str | None, caveats: Sequence[str]) -> list[str]:
    """The sentences that say which files the bytes are of."""
    if compiler is None:
        return list(caveats)
    return [f"Bytes count third-party headers, and the system headers of {compiler}.", *caveats]


def advice_sentence(use: Use, quoted: Callable[[str], str] = str) -> str:
    """Empty if there is no advice."""
    names = examples(map(quoted, use.names))
    if use.advice == NEEDED:
        return f"It is needed for {names}."
    if use.advice == UNUSED:
        advice = "Nothing of this header is used here"
    elif use.advice == FORWARD_DECLARE:
        advice = f"This file only points to {names}, so declare {'it' if len(use.names) == 1 else 'them'} forward"
    else:
        return ""
    if not use.relying:
        return f"{advice}. No other file seems to rely on this include."
    relying = examples(map(quoted, use.relying))
    if len(use.relying) == 1:
        return f"{advice}. {relying} seems to rely on this include, and must first get one of its own."
    return f"{advice}. {relying} seem to rely on this include, and must first get their own."


def use_json(use: Use) -> dict[str, Any]:
    return {"names": use.names, "advice": use.advice, "relying": use.relying}

"""The one exception that users see, and the wording helpers that messages share."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class IncguardError(Exception):
    """The check could not be made. The message names the file, the cause and, where known, the remedy."""


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def examples(names: Iterable[str], shown: int = 3) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    text = ", ".join(listed[:shown])
    if len(listed) > shown:
        text += f" and {len(listed) - shown:,} more"
    return text


def did_you_mean(word: str, choices: Iterable[str], cutoff: float = 0.5) -> str:
    """A sentence to add to a message, with its leading space. It is empty if no choice is near."""
    nearest = difflib.get_close_matches(word, sorted(choices), n=1, cutoff=cutoff)
    if not nearest:
        return ""
    return f" Did you mean '{nearest[0]}'?"

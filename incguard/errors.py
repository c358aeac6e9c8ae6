"""The one exception that users see, and the wording helpers that messages share."""

from __future__ import annotations

from collections.abc import Iterable


class IncguardError(Exception):
    """The check could not be made. The message names the file, the cause and, where known, the remedy."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def examples(names: Iterable[str], shown: int = 3) -> str:
    listed = list(names)
    rest = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + rest


def did_you_mean(word: str, choices: Iterable[str], cutoff: float = 0.5) -> str:
    import difflib

    nearest = difflib.get_close_matches(word, sorted(choices), 1, cutoff)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""

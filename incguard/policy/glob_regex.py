"""Globs as regexes that cannot run away.

Every wildcard but the last commits to its first fit, as in fnmatch, so that matching never backtracks far. Only
those that decide a capture which comes again may have to try another.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from incguard.policy.globs import (
    Glob,
    Segment,
    capture_name,
    is_capture,
    is_set,
    parse_set,
    repeated_captures,
)

# A capture {x} is the regex group `c_x`.
CAPTURE_PREFIX = "c_"

# NUL stands for unknown folders, which only `**` may match.
_CHARACTER = "[^/\0]"
_ANY_FOLDERS = "(?:[^/]*/)*?"


def translate(globs: Sequence[Glob], end: str) -> list[str]:
    """A regex for each glob. `end` is the regex for what follows the last segment.

    The regexes of globs with no capture can be joined with `|`.
    """
    translator = _Translator()
    return [translator.glob(glob, end) for glob in globs]


class _Translator:
    def __init__(self) -> None:
        self._atomic_groups = 0
        self._seen_captures: set[str] = set()
        self._repeated_groups: tuple[str, ...] = ()  # how those of the repeated captures start

    def glob(self, glob: Glob, end: str) -> str:
        self._seen_captures.clear()
        self._repeated_groups = tuple(f"(?P<{_group_name(token)}>" for token in repeated_captures(glob))
        runs = [""]  # the regexes of what lies between one `**` and the next
        for segment in glob:
            if segment == ["**"]:
                runs.append("")
            else:
                runs[-1] += self._segment(segment) + "/"
        if runs[-1]:
            runs[-1] = runs[-1].removesuffix("/") + end

        pieces = [runs[0]] + [_ANY_FOLDERS + run for run in runs[1:]]
        if not runs[-1]:
            # A `**` at the end matches whatever is left.
            pieces[-1] = ""
        return self._join(pieces)

    def _segment(self, segment: Segment) -> str:
        pieces = [""]
        for token in segment:
            if token.startswith("*"):
                pieces.append(f"{_CHARACTER}*?")
            elif is_capture(token) and token not in self._seen_captures:
                self._seen_captures.add(token)
                pieces.append(f"(?P<{_group_name(token)}>{_CHARACTER}+?)")
            else:
                pieces[-1] += _fixed_token(token)
        return self._join(pieces)

    def _join(self, pieces: list[str]) -> str:
        """Each piece but the first starts with a wildcard."""
        if len(pieces) == 1:
            return pieces[0]
        regex = pieces[0]
        for piece, following in pairwise(pieces[1:]):
            decides_repeat = any(group in piece or following.startswith(group) for group in self._repeated_groups)
            regex += piece if decides_repeat else self._atomic(piece)
        return regex + pieces[-1]

    def _atomic(self, regex: str) -> str:
        """Python 3.10 has no `(?>...)`. A lookahead does the same, since it is never entered again."""
        name = f"a{self._atomic_groups}"
        self._atomic_groups += 1
        return f"(?=(?P<{name}>{regex}))(?P={name})"


def _fixed_token(token: str) -> str:
    """A token that can match in only one way."""
    if is_capture(token):
        return f"(?P={_group_name(token)})"
    if is_set(token):
        return _character_set(token)
    if token == "?":
        return _CHARACTER
    return re.escape(token)


def _group_name(token: str) -> str:
    return CAPTURE_PREFIX + capture_name(token)


def _character_set(token: str) -> str:
    character_set = parse_set(token)
    members = "".join(f"{re.escape(first)}-{re.escape(last)}" for first, last in character_set.ranges)
    if character_set.negated:
        members = "^" + members
    return f"(?![/\0])[{members}]"

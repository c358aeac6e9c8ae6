"""Paths and commands as output gives them and as shells take them, the same on every system."""

from __future__ import annotations

import glob
import os
import re
import shlex
from collections.abc import Iterable

# Paths as output and messages give them, the same on every system.

_MAX_SHOWN_ASCENTS = 3


def relative_path(path: str, start: str = os.curdir) -> str:
    """With `/`. On Windows no relative path leads to another drive, so a file there keeps its full path."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")


def shown_path(path: str) -> str:
    """From the working folder, unless that makes it harder to read."""
    relative = relative_path(path)
    if relative.count("..") > _MAX_SHOWN_ASCENTS:
        return path
    return relative


# What Windows' shells do in another way than a POSIX shell: wildcards and quotes.

# Neither cmd.exe nor PowerShell gives any of these a meaning.
_PLAIN_ON_WINDOWS = r"[\w+=:./\\-]+"


def expand_wildcards(names: Iterable[str]) -> list[str]:
    """cmd.exe and PowerShell leave `*` and `?` to the program. A name that exists, or matches nothing, stays."""
    return [match for name in names for match in _matches(name) or [name]]


def expand_to_one(name: str) -> str:
    """For an argument that takes a single name."""
    matches = _matches(name)
    if len(matches) == 1:
        return matches[0]
    return name


def _matches(name: str) -> list[str]:
    has_wildcard = "*" in name or "?" in name
    if not has_wildcard or os.path.lexists(name):
        return []
    # On Windows a bracket is an ordinary character.
    pattern = name.replace("[", "[[]")
    return sorted(match.replace(os.sep, "/") for match in glob.glob(pattern, recursive=True))


def command_line(*words: str) -> str:
    """A command for the user to paste."""
    if os.name == "nt":
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """cmd.exe takes a single quote for a part of the word."""
    if re.fullmatch(_PLAIN_ON_WINDOWS, word):
        return word
    return f'"{word}"'

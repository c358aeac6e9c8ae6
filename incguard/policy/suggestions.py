"""Patterns to suggest: for one that matches nothing, and for a folder whose files share a prefix."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from incguard.errors import did_you_mean
from incguard.graph.endings import is_unit
from incguard.graph.names import ancestors, folder_name, folder_of, name_of, without_ending
from incguard.policy.patterns import Pattern

# What a pattern that matches nothing was probably meant to be.


def nearest_path(pattern: Pattern, paths: Sequence[str]) -> str:
    """A sentence to add to a message, with its leading space. It is empty if nothing is near."""
    folders = _all_folders(paths)
    everything = [*folders, *paths]
    if not pattern.anchored:
        names = {name_of(path.rstrip("/")) for path in everything}
        return did_you_mean(pattern.text, names, cutoff=0.7)

    text = _comparable_part(pattern)
    # A pattern with a slash is anchored, so the commonest slip is to leave out the folders above.
    deeper = [path for path in everything if path.endswith(f"/{text}")]
    if deeper:
        shortest = min(sorted(deeper), key=len)
        return f" Did you mean '{shortest}'?"
    if text in folders:
        return ""
    if text.endswith("/"):
        return did_you_mean(text, folders)
    return did_you_mean(text, everything)


def _comparable_part(pattern: Pattern) -> str:
    has_wildcard = "*" in pattern.text or "{" in pattern.text
    if has_wildcard and not pattern.folder_only:
        return pattern.literal_folder
    return pattern.text


def _all_folders(paths: Sequence[str]) -> set[str]:
    folders: set[str] = set()
    for folder in {folder_of(path) for path in paths}:
        folders.update(ancestors(folder))
    folders.discard("")
    return folders


# The prefix that a folder's files share, as `Neon` in neon/. It tells the folder of a file that docs only name.

_WORD = r"[-_]?(?:[A-Z]+(?![a-z])|[A-Z]?[a-z]+)[0-9]*"
_MAX_WORDS = 3
# Fewer files may start alike by chance, unless they start as their folder does.
_MIN_NAMES = 3


class Prefix(NamedTuple):
    pattern: str
    fits_every_header: bool  # so a header without it is presumably not the folder's


def find_prefix(folder: str, own: Collection[str], others: Collection[str]) -> Prefix | None:
    """`own` are the paths of the folder's files. Most of them have the prefix, and none of the `others`."""
    stems = {without_ending(name_of(path)) for path in own}
    counts = Counter(start for stem in stems for start in _starts(stem))
    for start in sorted(counts, key=lambda each: (len(each), each)):
        is_meant = counts[start] >= _MIN_NAMES or _is_named_after(start, folder)
        if not is_meant or 2 * counts[start] < len(stems):
            continue
        pattern = _pattern_for(start)
        if any(pattern.match(path) is not None for path in others if start in path):
            continue
        headers = [name_of(path) for path in own if not is_unit(path)]
        return Prefix(pattern.text, all(pattern.match(name) is not None for name in headers))
    return None


def names_like(folder: str, paths: Collection[str]) -> list[str]:
    """Those of `paths` that start with the folder's name, as NeonId.hpp does for neon/."""
    return [path for path in paths if any(_is_named_after(start, folder) for start in _starts(name_of(path)))]


def _starts(name: str) -> list[str]:
    """Its first word, its first two, and so on."""
    matches = [re.match(f"(?![-_])(?:{_WORD}){{{count}}}(?![a-z0-9])", name) for count in range(1, _MAX_WORDS + 1)]
    return list(dict.fromkeys(match[0] for match in matches if match))


def _is_named_after(start: str, folder: str) -> bool:
    """As Ref is for reference/, and GpuFsa for gpu_fsa/."""
    name = _letters(folder_name(folder))
    return name == _letters(start) or (len(start) > 2 and name.startswith(_letters(start)))


def _letters(text: str) -> str:
    return re.sub("[-_]", "", text).lower()


def _pattern_for(start: str) -> Pattern:
    """The word must end there, so that `Cl` does not take Clock.h, nor `Be1` take Be12.h."""
    if start[-1].isdigit():
        return Pattern(f"{start}[!a-z0-9]*")
    return Pattern(f"{start}[!a-z]*")

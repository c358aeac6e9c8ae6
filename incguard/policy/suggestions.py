"""What a pattern that matches nothing was probably meant to be."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.errors import did_you_mean
from incguard.graph.names import ancestors, folder_of, name_of
from incguard.policy.patterns import Pattern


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

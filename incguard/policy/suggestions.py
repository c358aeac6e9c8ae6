"""What a pattern that matches nothing was probably meant to be."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.errors import did_you_mean
from incguard.graph.names import name_of
from incguard.policy.patterns import Pattern


def nearest_path(pattern: Pattern, paths: Sequence[str]) -> str:
    folders = {path[: index + 1] for path in paths for index, mark in enumerate(path) if mark == "/"}
    if not pattern.anchored:
        return did_you_mean(pattern.text, {name_of(path.rstrip("/")) for path in (*folders, *paths)}, 0.7)
    text = (
        pattern.text
        if pattern.folder_only or not any(mark in pattern.text for mark in "*{")
        else pattern.literal_folder
    )
    # A pattern with a slash is anchored, so the commonest slip is to leave out the folders above.
    if deeper := [path for path in (*folders, *paths) if path.endswith(f"/{text}")]:
        return f" Did you mean '{min(deeper, key=lambda path: (len(path), path))}'?"
    return did_you_mean(text, folders if text.endswith("/") else [*folders, *paths]) if text not in folders else ""

"""Which files have moved since a commit."""

from __future__ import annotations

from collections.abc import Iterable

from incguard.fs import git
from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree


def renamed_files(old: Tree, commit: str, today: Tree, endings: tuple[str, ...]) -> dict[str, str]:
    """Old paths to new ones: what git sees, and files with these endings that were moved without telling it."""
    renames = {to_nfc(before): to_nfc(after) for before, after in git.renames(today.root, commit).items()}
    added = today.files.keys() - old.files.keys() - set(renames.values())
    added_by_content = _by_content(today, [path for path in added if path.endswith(endings)])
    if not added_by_content:
        return renames
    gone = old.files.keys() - today.files.keys() - renames.keys()
    for content, before in _by_content(old, gone).items():
        if content in added_by_content:
            renames[before] = added_by_content[content]
    return renames


def _by_content(tree: Tree, paths: Iterable[str]) -> dict[bytes, str]:
    """Empty files are left out, since they are all alike."""
    by_content: dict[bytes, str] = {}
    for path in sorted(paths):
        try:
            content = tree.read(path)
        except OSError:
            continue
        if content:
            by_content.setdefault(content, path)
    return by_content

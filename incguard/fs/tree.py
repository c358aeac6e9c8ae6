"""A snapshot as one project sees it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from incguard.fs.snapshot import Snapshot


class Tree:
    """The files under `root`, by the paths of a `Listing`."""

    def __init__(self, snapshot: Snapshot, root: str) -> None:
        self.snapshot = snapshot
        self.root = root
        listing = snapshot.list_files(root)
        self.files = listing.versions
        self.aliases = listing.aliases
        self.unreadable = listing.unreadable
        self.absent = listing.absent
        self.has_links = bool(listing.links)
        self.uses_git = listing.uses_git
        self.git_failure = listing.git_failure
        self._stored_names = listing.stored_names

    def real(self, path: str) -> str | None:
        """The file that `path` is, or leads to through links. None if it is not listed."""
        if path in self.files:
            return path
        return self.aliases.get(path)

    def full_path(self, path: str) -> str:
        return f"{self.root}/{self._stored_names.get(path, path)}"

    def relative(self, full_path: str) -> str | None:
        """Empty for the root, and None outside it. The file need not exist."""
        return self.snapshot.relative(full_path, self.root)

    def read(self, path: str) -> bytes:
        """Raises OSError."""
        return self.snapshot.read(self.full_path(path))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        if not self.uses_git:
            return set()
        inside = [path for path in paths if not is_outside(path)]
        return self.snapshot.ignored(self.root, sorted(inside))


def is_outside(path: str) -> bool:
    """For a normalized path from the root."""
    return path.startswith(("../", "/")) or os.path.isabs(path)

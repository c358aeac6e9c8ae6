"""The files under a project root."""

from __future__ import annotations

import os
from bisect import bisect_left

from incguard.fs.text import read_regular_file, to_nfc

UNSETTLED = 0  # the stamp of a file that may change unnoticed, and so is always read


class Tree:
    """Paths are relative, with `/` and composed accents.

    `stamps` has one entry per real file, which changes when the file does. `aliases` maps each path through a
    symlink to the real one.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.stamps: dict[str, int] = {}
        self.aliases: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self.contents: dict[str, bytes] = {}  # files that are not read from disk
        self.names_on_disk: dict[str, str] = {}
        self.uses_git = False

    def on_disk(self, path: str) -> str:
        return f"{self.root}/{self.names_on_disk.get(path, path)}"

    def read(self, path: str) -> bytes:
        """Raises OSError."""
        return self.contents[path] if path in self.contents else read_regular_file(self.on_disk(path))

    def put(self, path: str, data: bytes) -> None:
        self.stamps[path] = UNSETTLED
        self.contents[path] = data

    def real(self, path: str) -> str | None:
        return path if path in self.stamps else self.aliases.get(path)

    def relative(self, path: str) -> str | None:
        """`path`, a place on disk, as a path in this tree; empty for the root, None outside."""
        try:
            forms = os.path.realpath(path), os.path.abspath(path)
        except ValueError:  # no file can have this name
            return None
        for full in forms:
            if f"{full}{os.sep}".startswith(os.path.join(self.root, "")):
                return to_nfc(full[len(os.path.join(self.root, "")) :].replace(os.sep, "/"))
        return None

    def expand_links(self) -> None:
        """Links are followed one level, so a link to a folder above it cannot loop."""
        ordered = sorted(self.stamps) if self.links else []
        for link, target in self.links.items():
            if target in self.stamps:
                self.aliases[link] = target
                continue
            prefix = f"{target}/" if target else ""
            end = bisect_left(ordered, f"{target}0") if target else len(ordered)
            for path in ordered[bisect_left(ordered, prefix) : end]:
                self.aliases[f"{link}/{path[len(prefix) :]}"] = path

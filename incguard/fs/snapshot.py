"""The files as of one moment."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from incguard.fs.text import read_regular_file


class Folder(NamedTuple):
    """The names in one folder, sorted. A link counts as what it leads to."""

    subfolders: list[str]
    files: list[str]


class Snapshot:
    """The disk as it is. Paths are absolute, or relative to the working folder."""

    def read(self, path: str) -> bytes:
        """Raises OSError."""
        return read_regular_file(path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def real_path(self, path: str) -> str:
        """Absolute, with every link followed. Raises ValueError if no file can have this name."""
        return os.path.realpath(path)

    def list_folder(self, path: str) -> Folder:
        """Raises OSError."""
        folder = Folder([], [])
        with os.scandir(path) as entries:
            for entry in entries:
                names = folder.subfolders if entry.is_dir() else folder.files
                names.append(entry.name)
        folder.subfolders.sort()
        folder.files.sort()
        return folder

    def walk(self, top: str) -> Iterator[tuple[str, Folder]]:
        """Each folder at or below `top` once, under a path without links where it has one. Raises OSError.

        As with os.walk, the caller may remove subfolders to leave them out.
        """
        real_top = self.real_path(top)
        seen = set()
        pending = [top]
        links: list[str] = []
        while pending or links:
            path = pending.pop() if pending else links.pop(0)
            real = self.real_path(path)
            # A link to a folder above the top would bring in everything beside it.
            is_above = real != real_top and real_top.startswith(os.path.join(real, ""))
            if real in seen or is_above:
                continue
            seen.add(real)
            folder = self.list_folder(path)
            yield path, folder
            for name in reversed(folder.subfolders):
                subfolder = os.path.join(path, name)
                if self.real_path(subfolder) == os.path.join(real, name):
                    pending.append(subfolder)
                else:
                    links.append(subfolder)

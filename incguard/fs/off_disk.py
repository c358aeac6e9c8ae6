"""Tracked files that are not on the disk, though nobody deleted them. They are read from git's objects."""

from __future__ import annotations

import errno
import os
from typing import NamedTuple

from incguard.fs.files import MAX_FILE_BYTES, too_large
from incguard.fs.git import GitError
from incguard.fs.objects import ObjectStore

MAX_LINKS = 40


class _Blob(NamedTuple):
    store: ObjectStore
    id: str


class OffDiskFiles:
    """Paths are absolute. `folders` is empty in nearly every checkout, and then nothing else need be asked."""

    def __init__(self) -> None:
        self.files: dict[str, _Blob] = {}
        self.links: dict[str, str] = {}  # what each says
        self.folders: set[str] = set()  # all that are above those

    def add_file(self, path: str, store: ObjectStore, blob: str) -> None:
        self.files[self._add_path(path)] = _Blob(store, blob)

    def add_link(self, path: str, target: str) -> None:
        self.links[self._add_path(path)] = target

    def read(self, real_path: str) -> bytes:
        """Raises OSError."""
        store, blob = self.files[real_path]
        try:
            data = store.read(blob)
        except GitError as error:
            raise OSError(errno.EIO, f"git failed ({error.reason}): {error.remedy}") from None
        if len(data) > MAX_FILE_BYTES:
            raise too_large(MAX_FILE_BYTES)
        return data

    def real_path(self, path: str) -> str:
        """Follows the links that are on the disk, and these."""
        real = os.path.realpath(path)
        for _ in range(MAX_LINKS):
            link = self._link_on_the_way(real)
            if link is None:
                break
            target = os.path.join(os.path.dirname(link), self.links[link])
            real = os.path.realpath(target + real.removeprefix(link))
        return real

    def _link_on_the_way(self, path: str) -> str | None:
        while self.links and path != os.path.dirname(path):
            if path in self.links:
                return path
            path = os.path.dirname(path)
        return None

    def _add_path(self, path: str) -> str:
        path = os.path.normpath(path)
        folder = os.path.dirname(path)
        while folder not in self.folders:
            self.folders.add(folder)
            folder = os.path.dirname(folder)
        return path

"""Notices changes made outside the editor, such as a checkout. Not every client offers to watch files."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping

from incguard.errors import IncguardError
from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import Folder, Snapshot
from incguard.graph.endings import may_be_preprocessed

# Listing a large tree takes a second, so it is done this many times as seldom as it takes.
_REST_FOR_WORK = 20


class WatchedDisk(DiskSnapshot):
    """Notes what a check looks for and reads, since a build folder is not in the project's listing."""

    def __init__(self, jobs: int) -> None:
        super().__init__(may_be_preprocessed, jobs)
        self.times: dict[str, int | None] = {}

    def read(self, path: str) -> bytes:
        self.times.setdefault(path, self.modified_at(path))
        return super().read(path)

    def is_file(self, path: str) -> bool:
        self.times.setdefault(path, self.modified_at(path))
        return super().is_file(path)

    def list_folder(self, path: str) -> Folder:
        self.times.setdefault(path, self.modified_at(path))
        return super().list_folder(path)

    def is_folder(self, path: str) -> bool:
        self._note_if_missing(path)
        return super().is_folder(path)

    def exists(self, path: str) -> bool:
        self._note_if_missing(path)
        return super().exists(path)

    def _note_if_missing(self, path: str) -> None:
        """The time of a folder such as .git changes with all that happens in it."""
        if self.modified_at(path) is None:
            self.times.setdefault(path, None)


class DiskState:
    """Of one project, as a check saw it. Making one with `disk` is cheap if that has listed the root already."""

    def __init__(self, disk: WatchedDisk, root: str | None, times: Mapping[str, int | None]) -> None:
        """`times` are from before the check, of the files that the listing may not cover."""
        self._root = root
        self._times = times
        self._disk = disk
        self._versions = _versions(disk, root)
        self._next_listing = 0.0

    def has_changed(self, is_urgent: bool) -> bool:
        if times_of(self._times) != self._times:
            return True
        start = time.monotonic()
        if start < self._next_listing and not is_urgent:
            return False
        versions = _versions(DiskSnapshot(may_be_preprocessed), self._root)
        looked_for = dict(self._disk.times)  # a check may be adding to them
        has_changed = versions != self._versions or times_of(looked_for) != looked_for
        self._next_listing = start + (time.monotonic() - start) * _REST_FOR_WORK
        return has_changed


def times_of(paths: Iterable[str]) -> dict[str, int | None]:
    disk = DiskSnapshot()
    return {path: disk.modified_at(path) for path in paths}


def git_files(disk: Snapshot, root: str) -> list[str]:
    """They change with a checkout, which can so be seen at once."""
    top = disk.repository_top(root)
    if top is None:
        return []
    return [os.path.join(top, ".git", "HEAD"), os.path.join(top, ".git", "logs", "HEAD")]


def _versions(disk: Snapshot, root: str | None) -> object:
    if root is None:
        return None
    try:
        listing = disk.list_files(root)
    except (IncguardError, OSError) as error:
        return str(error)
    return listing.versions, listing.aliases

"""Notices changes made outside the editor, such as a checkout. Not every client offers to watch files."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping

from incguard.errors import IncguardError
from incguard.fs.disk import DiskSnapshot
from incguard.fs.snapshot import Snapshot
from incguard.graph.endings import may_be_preprocessed

# Listing a large tree takes a second, so it is done this many times as seldom as it takes.
_REST_FOR_WORK = 20


class DiskState:
    """Of one project, as a check saw it. Making one with `disk` is cheap if that has listed the root already."""

    def __init__(self, disk: Snapshot, root: str | None, times: Mapping[str, int | None]) -> None:
        """`times` are from before the check, of the files that the listing may not cover."""
        self._root = root
        self._times = times
        self._versions = _versions(disk, root)
        self._next_listing = 0.0

    def has_changed(self, is_urgent: bool) -> bool:
        if times_of(self._times) != self._times:
            return True
        start = time.monotonic()
        if start < self._next_listing and not is_urgent:
            return False
        versions = _versions(DiskSnapshot(may_be_preprocessed), self._root)
        self._next_listing = start + (time.monotonic() - start) * _REST_FOR_WORK
        return versions != self._versions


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

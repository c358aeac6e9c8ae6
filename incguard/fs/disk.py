"""The disk as it is now."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

from incguard.fs.files import cause_of, read_in_pieces, read_regular_file, read_with_status
from incguard.fs.finding import DiskFinder, is_settled, settling_time
from incguard.fs.listing import build_listing
from incguard.fs.snapshot import Folder, Listing, Parse, Parsed, Snapshot, path_below
from incguard.fs.workers import Workers

_FILES_IN_A_BATCH = 128


class DiskSnapshot(Snapshot):
    """Listings and git's answers are slow to get, so they are kept: take a new snapshot to see a change.

    Outside git, only files with one of the `versioned_endings` get a version, which costs a `stat` for each.
    """

    def __init__(self, versioned_endings: tuple[str, ...] = ()) -> None:
        self._versioned_endings = versioned_endings
        self._settled_before = settling_time()
        self._listings: dict[str, Listing] = {}
        self._is_ignored: dict[str, dict[str, bool]] = {}

    def __reduce__(self) -> tuple[type[DiskSnapshot], tuple[()]]:
        """A worker process needs nothing of what is kept."""
        return DiskSnapshot, ()

    def read(self, path: str) -> bytes:
        return read_regular_file(path)

    def read_pieces(self, path: str) -> Iterator[bytes]:
        return read_in_pieces(path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def link_target(self, path: str) -> str | None:
        if not os.path.islink(path):
            return None
        return os.readlink(path)

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def list_folder(self, path: str) -> Folder:
        folder = Folder([], [])
        with os.scandir(path) as entries:
            for entry in entries:
                if entry.is_dir():
                    folder.subfolders.append(entry.name)
                else:
                    folder.files.append(entry.name)
        folder.subfolders.sort()
        folder.files.sort()
        return folder

    def list_files(self, root: str) -> Listing:
        if root not in self._listings:
            finder = DiskFinder(root, self._versioned_endings, self._settled_before)
            found = finder.find(in_checkout=self.repository_top(root) is not None)
            self._listings[root] = build_listing(self, root, found, finder.walk)
        return self._listings[root]

    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        from incguard.fs import git  # a run on docs is spared it

        is_ignored = self._is_ignored.setdefault(root, {})
        real_paths = {path: _past_links(root, path) for path in paths if path not in is_ignored}
        ignored = git.ignored(root, [real for real in real_paths.values() if real])
        for path, real in real_paths.items():
            is_ignored[path] = real in ignored
        return {path for path in paths if is_ignored[path]}

    def parse_files(self, parse: Parse, paths: Sequence[str], workers: Workers) -> list[Parsed]:
        parse_one = partial(_parse_settled, parse, self._settled_before)
        return list(map(Parsed._make, workers.map(parse_one, paths, "Reading sources", _FILES_IN_A_BATCH)))


def _past_links(root: str, path: str) -> str | None:
    """None if it leads out of the root. At a path through a link, git would give up on all the others too."""
    if "\0" in path:
        return None
    folder, name = os.path.split(path)
    real_folder = path_below(os.path.realpath(os.path.join(root, folder)), root)
    if real_folder is None:
        return None
    return f"{real_folder}/{name}".lstrip("/")


def _parse_settled(parse: Parse, settled_before: int, path: str) -> tuple[Any, str, bool]:
    """The fields of a Parsed. A plain tuple is several times quicker to send from a worker."""
    try:
        data, status = read_with_status(path)
    except OSError as error:
        return None, cause_of(error), False
    # An edit since the listing would otherwise be stored under git's id for the old content, and outlive an undo.
    return parse(data), "", is_settled(status, settled_before)

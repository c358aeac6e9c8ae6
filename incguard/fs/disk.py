"""The disk as it is now."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from typing import Any

from incguard.fs import git
from incguard.fs.checkout import CheckoutFinder, OffDiskFiles
from incguard.fs.files import cause_of, read_in_pieces, read_regular_file, read_with_status
from incguard.fs.listing import DiskFinder, FoundFiles, build_listing, is_settled, settling_time
from incguard.fs.snapshot import DiskFiles, Folder, Listing, Parse, Parsed, Snapshot, parse_file, path_below
from incguard.fs.workers import READING_SOURCES, Workers

_FILES_IN_A_BATCH = 128


class DiskSnapshot(Snapshot):
    """Listings and git's answers are slow to get, so they are kept: take a new snapshot to see a change.

    Outside git, only the files whose names `is_versioned` accepts get a version, which costs a `stat` for each.
    With several `jobs`, that function must be picklable.

    Once a root is listed, its files that git left off the disk are there too, except to `list_folder`.
    """

    def __init__(self, is_versioned: Callable[[str], bool] = lambda _: False, jobs: int = 1) -> None:
        self._is_versioned = is_versioned
        self._jobs = jobs
        self._settled_before = settling_time()
        self._listings: dict[str, Listing] = {}
        self._is_ignored: dict[str, dict[str, bool]] = {}
        self._off_disk = OffDiskFiles()

    def __reduce__(self) -> tuple[type[DiskSnapshot], tuple[()]]:
        """A worker process needs nothing of what is kept."""
        return DiskSnapshot, ()

    def read(self, path: str) -> bytes:
        if self._off_disk.folders:
            real = self._real_if_off_disk(path)
            if real in self._off_disk.files:
                return self._off_disk.read(real)
            path = real or path
        return read_regular_file(path)

    def read_pieces(self, path: str) -> Iterator[bytes]:
        if self._real_if_off_disk(path):
            return super().read_pieces(path)
        return read_in_pieces(path)

    def is_file(self, path: str) -> bool:
        real = self._real_if_off_disk(path)
        return real in self._off_disk.files or os.path.isfile(real or path)

    def is_folder(self, path: str) -> bool:
        real = self._real_if_off_disk(path)
        return real in self._off_disk.folders or os.path.isdir(real or path)

    def exists(self, path: str) -> bool:
        if os.path.exists(path):
            return True
        return bool(self._off_disk.folders) and (self.is_file(path) or self.is_folder(path))

    def modified_at(self, path: str) -> int | None:
        try:
            return os.stat(path).st_mtime_ns
        except (OSError, ValueError):
            return None

    def link_target(self, path: str) -> str | None:
        if os.path.islink(path):
            return os.readlink(path)
        return self._off_disk_link_target(path)

    def real_path(self, path: str) -> str:
        return self._off_disk.real_path(path)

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
            finder = DiskFinder(root, self._is_versioned, self._settled_before, self._jobs)
            self._listings[root] = build_listing(self, root, self._find(root, finder), finder.walk)
        return self._listings[root]

    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        is_ignored = self._is_ignored.setdefault(root, {})
        real_folder = cache(lambda folder: path_below(self.real_path(os.path.join(root, folder)), root))
        real_paths = {path: _past_links(path, real_folder) for path in paths if path not in is_ignored}
        ignored = git.ignored(root, [real for real in real_paths.values() if real])
        for path, real in real_paths.items():
            is_ignored[path] = real in ignored
        return {path for path in paths if is_ignored[path]}

    def parse_files(self, parse: Parse, paths: Sequence[str], workers: Workers) -> Iterator[Parsed]:
        if not self._off_disk.folders:
            return self._parse_on_disk(parse, paths, workers)
        on_disk = dict.fromkeys(filter(os.path.exists, paths))
        parsed = self._parse_on_disk(parse, list(on_disk), workers)
        return (next(parsed) if path in on_disk else parse_file(self.read, parse, path) for path in paths)

    def on_disk(self, paths: Sequence[str]) -> DiskFiles:
        return DiskFiles(paths, self._settled_before // 10**9)

    def _parse_on_disk(self, parse: Parse, paths: Sequence[str], workers: Workers) -> Iterator[Parsed]:
        parse_one = partial(_parse_settled, parse, self._settled_before)
        return map(Parsed._make, workers.map(parse_one, paths, READING_SOURCES, _FILES_IN_A_BATCH))

    def _find(self, root: str, finder: DiskFinder) -> FoundFiles:
        if self.repository_top(root) is None:
            return finder.walk("")
        return CheckoutFinder(root, finder, self._off_disk).find()

    def _real_if_off_disk(self, path: str) -> str:
        """Empty unless the path may lead to, or through, something that is not on the disk."""
        if not self._off_disk.folders or "\0" in path:
            return ""
        # A link that was checked out as a file exists, and leads elsewhere all the same.
        if os.path.exists(path) and self._off_disk_link_target(path) is None:
            return ""
        return self.real_path(path)

    def _off_disk_link_target(self, path: str) -> str | None:
        if not self._off_disk.links or "\0" in path:
            return None
        folder, name = os.path.split(os.path.abspath(path))
        return self._off_disk.links.get(os.path.join(self.real_path(folder), name))


def _past_links(path: str, real_folder: Callable[[str], str | None]) -> str | None:
    """What to ask git about. At a path through a link, it would give up on all the others too."""
    if "\0" in path:
        return None
    folder, _, name = path.rpartition("/")
    # Where a link leads out of the root, the question is whether the link is ignored.
    while folder and real_folder(folder) is None:
        folder, _, name = folder.rpartition("/")
    if name == "..":
        return None
    return f"{real_folder(folder) or ''}/{name}".lstrip("/")


def _parse_settled(parse: Parse, settled_before: int, path: str) -> tuple[Any, str, bool]:
    """The fields of a Parsed. A plain tuple is several times quicker to send from a worker."""
    try:
        data, status = read_with_status(path)
    except OSError as error:
        return None, cause_of(error), False
    # An edit since the listing would otherwise be stored under git's id for the old content, and outlive an undo.
    return parse(data), "", is_settled(status, settled_before)

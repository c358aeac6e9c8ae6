"""Finding the files under a root on the disk, with their versions."""

from __future__ import annotations

import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterable

from incguard.fs.files import cause_of
from incguard.fs.listing import FoundFiles
from incguard.fs.snapshot import NO_VERSION, Version
from incguard.fs.workers import Workers

NEVER_WALKED = frozenset({".git", ".hg", ".svn", "CMakeFiles"})
# A file written this recently could change again without its time changing. FAT's tick is the coarsest.
TICK_NS = 2_100_000_000
# A `stat` for each file is most of a warm run outside git. Only a large tree repays the start of workers for it.
_FILES_WALKED_ALONE = 8000
_FOLDERS_IN_A_BATCH = 4


def settling_time() -> int:
    return time.time_ns() - TICK_NS


def is_settled(status: os.stat_result, settled_before: int) -> bool:
    return status.st_ctime_ns < settled_before and status.st_mtime_ns < settled_before


def has_content_of(version: Version, blob: str) -> bool:
    """Whether a file with this version is git's object, checked out."""
    return isinstance(version, str) and version.startswith(blob)


class DiskFinder:
    def __init__(self, root: str, is_versioned: Callable[[str], bool], settled_before: int, jobs: int) -> None:
        self._prefix = f"{root}/"
        self._is_versioned = is_versioned
        self._settled_before = settled_before
        self._workers = Workers(jobs)

    def walk(self, top: str) -> FoundFiles:
        """`top` is empty, or ends in `/`."""
        found = FoundFiles()
        folders = deque([top])
        while folders and len(found.versions) < _FILES_WALKED_ALONE:
            folders += self._read_folder(folders.popleft(), found)
        for below in self._workers.map(self._walk_alone, sorted(folders), "Listing files", _FOLDERS_IN_A_BATCH):
            found.add(below)
        return found

    def _walk_alone(self, top: str) -> FoundFiles:
        found = FoundFiles()
        folders = deque([top])
        while folders:
            folders += self._read_folder(folders.popleft(), found)
        # The whole listing is sorted more than once, and that is several times quicker if its parts are in order.
        found.versions = {path: found.versions[path] for path in sorted(found.versions)}
        return found

    def _read_folder(self, folder: str, found: FoundFiles) -> list[str]:
        """Returns the subfolders."""
        subfolders = []
        to_inspect = []
        try:
            with os.scandir(self._prefix + folder) as entries:
                for entry in entries:
                    name = entry.name
                    if name in NEVER_WALKED:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        subfolders.append(f"{folder}{name}/")
                    elif self._is_versioned(name) or entry.is_symlink():
                        to_inspect.append(folder + name)
                    else:
                        found.versions[folder + name] = NO_VERSION
        except OSError as error:
            found.unreadable[folder or "./"] = cause_of(error)
            return []
        self.inspect(to_inspect, found)
        return subfolders

    def inspect(self, paths: Iterable[str], found: FoundFiles) -> list[str]:
        """Adds the files and links, and returns the folders."""
        folders = []
        for path in paths:
            try:
                status = os.lstat(self._prefix + path)
            except (FileNotFoundError, NotADirectoryError):
                found.deleted.append(path)
                continue
            except OSError:
                # Reading it will name the cause.
                found.versions[path] = NO_VERSION
                continue
            if stat.S_ISREG(status.st_mode):
                found.versions[path] = self._version(status)
            elif stat.S_ISLNK(status.st_mode):
                found.links.append(path)
            elif stat.S_ISDIR(status.st_mode):
                folders.append(path)
        return folders

    def _version(self, status: os.stat_result) -> Version:
        if not is_settled(status, self._settled_before):
            return NO_VERSION
        return hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_dev, status.st_ino))

    def filtered_version(self, path: str, blob: str) -> Version:
        try:
            stamp = self._version(os.lstat(self._prefix + path))
        except OSError:
            stamp = NO_VERSION
        # The time makes a version that is never seen again, and that still names the object.
        return f"{blob}:{stamp or time.time_ns()}"

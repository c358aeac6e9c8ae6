"""Finding the files under a root, with their versions, and making a Listing of them."""

from __future__ import annotations

import heapq
import os
import stat
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from itertools import filterfalse

from incguard.fs.files import cause_of
from incguard.fs.snapshot import NO_VERSION, Listing, Snapshot, Version, path_below
from incguard.fs.text import to_nfc
from incguard.fs.workers import Workers

# From the files and links that were found under a root to a Listing, for the disk and for a revision alike.


class FoundFiles:
    """Paths are from the root, as they are stored. The fields are those of a Listing."""

    def __init__(self) -> None:
        self.versions: dict[str, Version] = {}
        self.links: list[str] = []
        self.unreadable: dict[str, str] = {}
        self.absent: dict[str, str] = {}
        self.deleted: list[str] = []
        self.uses_git = False
        self.git_failure = ""

    def add(self, other: FoundFiles) -> None:
        self.versions.update(other.versions)
        self.unreadable.update(other.unreadable)
        self.absent.update(other.absent)
        self.deleted += other.deleted
        for link in other.links:
            heapq.heappush(self.links, link)


def build_listing(snapshot: Snapshot, root: str, found: FoundFiles, walk: Callable[[str], FoundFiles]) -> Listing:
    """`walk` finds what is below a link to a folder outside the root. `found` is used up."""
    links, adopted = _follow_links(snapshot, root, found, walk)
    stored_names = _compose_accents(found.versions)
    return Listing(
        versions=found.versions,
        aliases=_aliases(links, found.versions),
        links=links,
        adopted=adopted,
        unreadable=found.unreadable,
        absent={to_nfc(path): cause for path, cause in found.absent.items()},
        stored_names=stored_names,
        deleted=found.deleted,
        uses_git=found.uses_git,
        git_failure=found.git_failure,
    )


def with_files(listing: Listing, changed: Mapping[str, Version]) -> Listing:
    versions = {**listing.versions, **changed}
    absent = {path: cause for path, cause in listing.absent.items() if path not in changed}
    return listing._replace(versions=versions, absent=absent, aliases=_aliases(listing.links, versions))


def listed_paths(real: str, root: str, adopted: Mapping[str, str]) -> list[str]:
    """What a listing calls a real path. It has two names if it was adopted before the folder that holds it."""
    inside = path_below(real, root)
    if inside is not None:
        return [to_nfc(inside)]
    paths = []
    for place, link in adopted.items():
        below = path_below(real, place)
        if below is not None:
            paths.append(to_nfc(f"{link}/{below}".rstrip("/")))
    return paths


def _follow_links(
    snapshot: Snapshot, root: str, found: FoundFiles, walk: Callable[[str], FoundFiles]
) -> tuple[dict[str, str], dict[str, str]]:
    """A listing's `links` and `adopted`. What lies outside the root joins the project, under the first link to it."""
    links = {}
    adopted: dict[str, str] = {}
    heapq.heapify(found.links)
    while found.links:
        link = heapq.heappop(found.links)
        real = snapshot.real_path(f"{root}/{link}")
        targets = listed_paths(real, root, adopted)
        if targets:
            links[to_nfc(link)] = targets[0]
            continue
        is_above_root = path_below(root, real) is not None
        if is_above_root or _is_bazels_output(link, real):
            continue
        # A link that leads nowhere is adopted too, since an unsaved buffer may be there.
        adopted[real] = link
        if snapshot.is_file(real):
            found.versions[link] = NO_VERSION
        elif snapshot.is_folder(real):
            found.add(walk(f"{link}/"))
    return links, adopted


def _is_bazels_output(link: str, real: str) -> bool:
    """Bazel leaves links to its output, and to a tree that has the whole workspace again, with other repositories."""
    return link.rpartition("/")[2].startswith("bazel-") and "execroot" in real.split(os.sep)


def _compose_accents(versions: dict[str, Version]) -> dict[str, str]:
    """Renames the files in place, and returns the stored name of each that was renamed."""
    stored_names = {}
    for stored in list(filterfalse(str.isascii, versions)):
        path = to_nfc(stored)
        if path not in versions:
            versions[path] = versions.pop(stored)
            stored_names[path] = stored
    return stored_names


def _aliases(links: Mapping[str, str], files: Mapping[str, Version]) -> dict[str, str]:
    """Links are followed one level, so a link to a folder above it cannot loop."""
    aliases = {}
    ordered: list[str] = []
    for link, target in links.items():
        if target in files:
            aliases[link] = target
            continue
        ordered = ordered or sorted(files)
        for path in _paths_below(target, ordered):
            below = path.removeprefix(f"{target}/")
            aliases[f"{link}/{below}"] = path
    return aliases


def _paths_below(folder: str, ordered: list[str]) -> list[str]:
    if not folder:
        return ordered
    # "0" is the character after "/".
    return ordered[bisect_left(ordered, f"{folder}/") : bisect_left(ordered, f"{folder}0")]


# Finding the files under a root on the disk, with their versions.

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

"""The results of stages, each with what it read: in memory, and in the user's cache folder."""

from __future__ import annotations

import marshal
import os
import re
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from incguard.fs.disk import DiskSnapshot
from incguard.fs.files import read_own_file, read_regular_file, write_atomically
from incguard.fs.reads import Reads, digest_of_value
from incguard.fs.snapshot import path_below

MAX_CACHE_BYTES = 512 << 20
# Doing the work for this many files again on each run is quicker than writing a large tree's results.
MAX_STALE_FILES = 200

_ENDING = ".incguard"
_OWN_FILE = r"[0-9a-f]+\.incguard(\.\d+\.tmp)?"
# Not `*`, which would hide any source that is put there later.
_GIT_IGNORE = b"/.gitignore\n/*.incguard\n/*.incguard.*.tmp\n"
_CHECKSUM_BYTES = 4
_ABANDONED_SECONDS = 3600
# CI would otherwise carry the entries of old versions from run to run.
_UNUSED_SECONDS = 30 * 24 * 3600

Key = tuple[Any, ...]


class Stage(NamedTuple):
    """Both hold only built-in types, so nothing in the cache is ever run. Neither is changed once it is stored."""

    result: Any
    reads: Reads


class Cache:
    """With no `find_folder`, or if that gives None, it is in memory only. Any fault on the disk is a miss."""

    def __init__(self, find_folder: Callable[[], str | None] | None = None, parent: Cache | None = None) -> None:
        self._find_folder = find_folder
        self._parent = parent
        self.is_written = True
        self._in_memory: dict[str, Stage] = {}

    @cached_property
    def _folder(self) -> str | None:
        """Found at the first use, since most runs on docs have none."""
        if self._find_folder is None:
            return None
        return self._find_folder()

    def branch(self) -> Cache:
        """Starts with this cache's contents and leaves them as they are. For a revision."""
        return Cache(parent=self)

    def load(self, key: Key) -> Stage | None:
        name = digest_of_value(key)
        if name in self._in_memory:
            return self._in_memory[name]
        if self._parent:
            return self._parent.load(key)
        if self._folder is None:
            return None
        stage = _read_stage(_path_of(self._folder, name))
        if stage:
            self._in_memory[name] = stage
        return stage

    def store(self, key: Key, stage: Stage, on_disk: bool = True) -> None:
        name = digest_of_value(key)
        self._in_memory[name] = stage
        if not on_disk or not self.is_written or self._folder is None:
            return
        with suppress(OSError):
            _make_folder(self._folder)
            _write_stage(_path_of(self._folder, name), stage)
            _evict(self._folder)


def is_worth_writing(redone: int, total: int) -> bool:
    """For a stage that did the work for `redone` of its `total` files."""
    return redone > min(MAX_STALE_FILES, total // 2)


def cache_folder(root: str) -> str | None:
    """None where a pull request could have planted entries."""
    chosen = os.environ.get("INCGUARD_CACHE_DIR")
    if chosen:
        folder = os.path.realpath(chosen)
    else:
        import platformdirs  # a tenth of a small run's time

        folder = os.path.realpath(platformdirs.user_cache_dir("incguard", appauthor=False))
        if path_below(folder, root) is not None:
            return None
    if _has_committed_entries(folder):
        return None
    return folder


def _has_committed_entries(folder: str) -> bool:
    """Some CI systems keep only folders inside the checkout from one job to the next."""
    if not os.path.isdir(folder) or DiskSnapshot().repository_top(folder) is None:
        return False
    from incguard.fs import git

    try:
        return any(name.endswith(_ENDING) for name in git.run(folder, "ls-files", "-z").names())
    except git.NoCheckoutError:
        return False
    except git.GitError:
        return True


def _make_folder(folder: str) -> None:
    """In a checkout, git must not offer the entries for a commit, nor list them among the project's files."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if not os.listdir(folder):
        write_atomically(os.path.join(folder, ".gitignore"), _GIT_IGNORE)


def _path_of(folder: str, name: str) -> str:
    return os.path.join(folder, digest_of_value((_program(), name)) + _ENDING)


@cache
def _program() -> str:
    """Identifies this very code, so that no other version's entries are found. CI installs it anew for each run."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    checksums = []
    folders = [package]
    # The list grows as subfolders are found.
    for folder in folders:
        for entry in sorted(os.scandir(folder), key=attrgetter("name")):
            if entry.is_file():
                checksums.append(zlib.crc32(read_own_file(entry.path)))
            elif entry.is_dir() and entry.name != "__pycache__":
                folders.append(entry.path)
    return digest_of_value((sys.implementation.cache_tag, checksums))


def _read_stage(path: str) -> Stage | None:
    try:
        data = memoryview(read_regular_file(path, MAX_CACHE_BYTES))
    except OSError:
        return None
    checksum = data[:_CHECKSUM_BYTES]
    content = data[_CHECKSUM_BYTES:]
    if checksum != _checksum(path, content):
        return None
    # Eviction goes by the time of the last use.
    with suppress(OSError):
        os.utime(path)
    return Stage(*marshal.loads(content))


def _write_stage(path: str, stage: Stage) -> None:
    # Later versions look for shared objects, which takes a third of their time.
    content = marshal.dumps(tuple(stage), 2)
    write_atomically(path, _checksum(path, content), content)


def _checksum(path: str, content: bytes | memoryview) -> bytes:
    """It covers the name, so that an entry copied to another name is a miss."""
    of_name = zlib.crc32(os.path.basename(path).encode())
    return zlib.crc32(content, of_name).to_bytes(_CHECKSUM_BYTES, "big")


def _evict(folder: str) -> None:
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if re.fullmatch(_OWN_FILE, entry.name)]
    entries.sort(key=lambda entry: entry.stat().st_mtime, reverse=True)
    total_bytes = 0
    for entry in entries:
        status = entry.stat()
        total_bytes += status.st_size
        lifetime = _ABANDONED_SECONDS if entry.name.endswith(".tmp") else _UNUSED_SECONDS
        if total_bytes > MAX_CACHE_BYTES or status.st_mtime < time.time() - lifetime:
            os.unlink(entry.path)

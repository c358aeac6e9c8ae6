"""The only cache: from a file's content to what a scan found in it, in memory and in the user's cache folder.

A content is known by its version. With git's ids as versions, other branches, revisions and clones share the scans.
All that follows from the scans is worked out afresh in each run, so nothing else can be stale.
"""

from __future__ import annotations

import hashlib
import marshal
import os
import re
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import platformdirs

from incguard.fs import git
from incguard.fs.files import read_regular_file, write_atomically
from incguard.fs.git import top_level
from incguard.fs.snapshot import NO_VERSION, Parsed, Tree, Version, path_below

MAX_CACHE_BYTES = 512 << 20
# Scanning this many files again on each run is quicker than writing a large tree's table.
MAX_UNSAVED = 200

_ENDING = ".incguard"
_OWN_FILE = r"[0-9a-f]+\.incguard(\.\d+\.tmp)?"
# Not `*`, which would hide any source that is put there later.
_GIT_IGNORE = b"/.gitignore\n/*.incguard\n/*.incguard.*.tmp\n"
_CHECKSUM_BYTES = 4
_ABANDONED_SECONDS = 3600
# CI would otherwise carry the entries of old versions from run to run.
_UNUSED_SECONDS = 30 * 24 * 3600

# Names a kind of scan, with all that it depends on but the content.
Key = tuple[str, ...]
# Scans the files at these full paths. Its values hold only built-in types, so nothing in the cache is ever run.
ScanAll = Callable[[Sequence[str]], Iterable[Parsed]]


class _Table:
    """One project's scans of one kind."""

    def __init__(self, path: str | None) -> None:
        self.path = path
        self.by_version = _read_table(path) if path else {}
        self.unsaved = 0


class Cache:
    """With no `root`, it is in memory only. Any fault on the disk is a miss."""

    def __init__(self, root: str | None = None) -> None:
        self.is_written = True
        self._root = root
        self._tables: dict[Key, _Table] = {}
        self._project_name = ""

    def scans(
        self, key: Key, tree: Tree, paths: Sequence[str], scan_all: ScanAll, effort: int = 1
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """By path: the scan of each file that can be read, and the cause for each that cannot.

        `effort` is how many times longer such a scan takes than one of includes. A slow one is saved sooner.
        """
        if not paths:
            return {}, {}
        table = self._table(key, tree)
        scans = dict(zip(paths, map(table.by_version.get, map(tree.files.__getitem__, paths))))
        missing = [path for path, scan in scans.items() if scan is None]
        errors = {}
        for path, parsed in zip(missing, scan_all(list(map(tree.full_path, missing))), strict=True):
            scans[path] = parsed.value
            if parsed.error:
                errors[path] = parsed.error
                del scans[path]
            elif parsed.matches_version and tree.files[path] != NO_VERSION:
                table.by_version[tree.files[path]] = parsed.value
                table.unsaved += 1
        if table.unsaved > min(MAX_UNSAVED // effort, len(table.by_version) // 2):
            self._save(table, tree)
        return scans, errors

    @cached_property
    def _folder(self) -> str | None:
        """Found at the first use, since most runs on docs have none."""
        return self._root and cache_folder(self._root)

    def _table(self, key: Key, tree: Tree) -> _Table:
        if key not in self._tables:
            path = None
            if self._folder:
                self._project_name = self._project_name or _project_name(tree)
                path = os.path.join(self._folder, _file_name((_program(), self._project_name, *key)))
            self._tables[key] = _Table(path)
        return self._tables[key]

    def _save(self, table: _Table, tree: Tree) -> None:
        table.unsaved = 0
        # Up to that size, what other branches have is kept too.
        if len(table.by_version) > 2 * len(tree.files):
            current = table.by_version.keys() & tree.files.values()
            table.by_version = {version: table.by_version[version] for version in current}
        if not (self.is_written and self._folder and table.path):
            return
        with suppress(OSError):
            _make_folder(self._folder)
            _write_table(table.path, table.by_version)
            _evict(self._folder)


def cache_folder(root: str) -> str | None:
    """None where a pull request could have planted entries."""
    chosen = os.environ.get("INCGUARD_CACHE_DIR")
    if chosen:
        folder = os.path.realpath(chosen)
    else:
        folder = os.path.realpath(platformdirs.user_cache_dir("incguard", appauthor=False))
        if path_below(folder, root) is not None:
            return None
    if _has_committed_entries(folder):
        return None
    return folder


def _has_committed_entries(folder: str) -> bool:
    """Some CI systems keep only folders inside the checkout from one job to the next."""
    if not os.path.isdir(folder) or top_level(folder) is None:
        return False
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


def _file_name(key: Key) -> str:
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:24] + _ENDING


def _project_name(tree: Tree) -> str:
    """Keeps projects' tables apart, so that a small one does not load a large one's. A clash would only cost time."""
    if not tree.uses_git:
        return tree.root
    # Two clones agree on this unless they differ in that very path, and a shallow clone has no first commit to go by.
    paths = "\0".join(tree.files).encode(errors="replace").split(b"\0")
    return str(min(map(zlib.crc32, paths)))


@cache
def _program() -> str:
    """Identifies this very code, so that no other version's entries are found. CI installs it anew for each run."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(package) for name in names]
    sources = sorted(path for path in paths if path.endswith((".py", ".c", ".h")))
    return str([sys.implementation.cache_tag, *(zlib.crc32(read_regular_file(path)) for path in sources)])


def _read_table(path: str) -> dict[Version, Any]:
    try:
        data = memoryview(read_regular_file(path, MAX_CACHE_BYTES))
    except OSError:
        return {}
    checksum = data[:_CHECKSUM_BYTES]
    content = data[_CHECKSUM_BYTES:]
    if checksum != _checksum(path, content):
        return {}
    # Eviction goes by the time of the last use.
    with suppress(OSError):
        os.utime(path)
    table: dict[Version, Any] = marshal.loads(content)
    return table


def _write_table(path: str, by_version: dict[Version, Any]) -> None:
    content = marshal.dumps(by_version)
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

"""A bounded store of plain values in the user's cache folder. Any fault in it is a miss."""

from __future__ import annotations

import marshal
import os
import sys
import time
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

from incguard.fs.text import read_regular_file, write_atomically

MAX_CACHE_BYTES = 512 << 20
_ENDING = ".incguard"
_CHECKSUM_BYTES = 4
_ABANDONED_SECONDS = 3600


def cache_folder() -> str:
    if chosen := os.environ.get("INCGUARD_CACHE_DIR"):
        return chosen
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        base = "~/Library/Caches"
    else:
        base = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return os.path.join(os.path.expanduser(base), "incguard")


def digest(*parts: Any) -> str:
    import hashlib

    # Version 2 writes equal values as equal bytes; later ones record which objects are shared.
    return hashlib.sha256(marshal.dumps(parts, 2)).hexdigest()[:40]


@cache
def _program() -> str:
    """Identifies this very code, so that no other version's entries are found."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    stamps = []
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            status = os.stat(os.path.join(folder, name))
            stamps.append((name, status.st_size, status.st_mtime_ns))
    return digest(sys.version, stamps)


class Cache:
    """Holds strings, numbers, bytes and containers of them. Nothing in it is ever run."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def _path(self, key: object) -> str:
        return os.path.join(self._folder, digest(_program(), key) + _ENDING)

    def load(self, key: object) -> Any:
        path = self._path(key)
        try:
            data = memoryview(read_regular_file(path, MAX_CACHE_BYTES))
        except OSError:
            return None
        if data[:_CHECKSUM_BYTES] != self._checksum(path, data[_CHECKSUM_BYTES:]):
            return None
        with suppress(OSError):
            os.utime(path)
        return marshal.loads(data[_CHECKSUM_BYTES:])

    def store(self, key: object, value: Any) -> None:
        path, data = self._path(key), marshal.dumps(value, 2)
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            write_atomically(path, self._checksum(path, data), data)
            self._evict()

    @staticmethod
    def _checksum(path: str, data: bytes | memoryview) -> bytes:
        return zlib.crc32(data, zlib.crc32(os.path.basename(path).encode())).to_bytes(_CHECKSUM_BYTES, "big")

    def _evict(self) -> None:
        with os.scandir(self._folder) as listing:
            entries = [(entry.stat(), entry.path) for entry in listing if _ENDING in entry.name]
        total = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            abandoned = path.endswith(".tmp") and status.st_mtime < time.time() - _ABANDONED_SECONDS
            if total > MAX_CACHE_BYTES or abandoned:
                os.unlink(path)


def open_cache(root: str) -> Cache | None:
    """None if the default folder is inside the checkout, where a pull request could plant entries."""
    folder = os.path.realpath(cache_folder())
    inside = os.path.join(folder, "").startswith(os.path.join(root, ""))
    return None if inside and not os.environ.get("INCGUARD_CACHE_DIR") else Cache(folder)

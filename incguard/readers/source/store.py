"""The scans of a tree's files: made in parallel, and kept in the cache."""

from __future__ import annotations

import marshal
from collections.abc import Iterable
from functools import partial

from incguard.files.cache import Cache
from incguard.files.text import cause_of, read_regular_file
from incguard.files.tree import UNSETTLED, Tree
from incguard.files.workers import Workers
from incguard.readers.source.scan import Scan, scan


def _packed(result: Scan) -> bytes:
    # Version 2 writes equal scans as equal bytes.
    return marshal.dumps(tuple(result), 2)


def _scan_file(watched: frozenset[str], item: str | bytes) -> tuple[bytes, bool]:
    """`item` is a path, or the content itself. Gives the packed scan, and whether the file could be read."""
    try:
        return _packed(scan(item if isinstance(item, bytes) else read_regular_file(item), watched)), True
    except OSError as error:
        return _packed(Scan(fault=(cause_of(error), None))), False


class ScanStore:
    """Scans stay packed: a kernel's take 20 MB so, and several times that as objects."""

    def __init__(self, tree: Tree, watched: frozenset[str], workers: Workers, cache: Cache | None) -> None:
        self._tree = tree
        self._watched = watched
        self._workers = workers
        self._cache = cache
        self._key = ("scans", tree.root, sorted(watched))
        self._stored: dict[str, tuple[int, bytes]] = (cache and cache.load(self._key)) or {}
        self._changed = False
        self.packed: dict[str, bytes] = {}

    def require(self, paths: Iterable[str]) -> None:
        tree, stored, packed = self._tree, self._stored, self.packed
        stamps = tree.stamps
        stale = []
        for path in paths:
            entry = stored.get(path)
            if entry and entry[0] == stamps[path]:
                packed[path] = entry[1]
            elif path not in packed:
                stale.append(path)
        items = [tree.contents[path] if path in tree.contents else tree.on_disk(path) for path in stale]
        outcomes = self._workers.map(partial(_scan_file, self._watched), items, "Reading sources", 128)
        for path, (result, readable) in zip(stale, outcomes):
            packed[path] = result
            if readable and stamps[path] != UNSETTLED:
                stored[path] = stamps[path], result
                self._changed = True

    def __getitem__(self, path: str) -> Scan:
        if path not in self.packed:
            self.require([path])
        return Scan._make(marshal.loads(self.packed[path]))

    def save(self) -> None:
        if self._cache and self._changed and not self._tree.contents:
            stamps = self._tree.stamps
            self._cache.store(self._key, {path: entry for path, entry in self._stored.items() if path in stamps})
            self._changed = False

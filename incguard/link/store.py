"""The scans of a tree's files: made in parallel, and kept in the cache."""

from __future__ import annotations

import marshal
import os
from array import array
from collections.abc import Iterable
from functools import partial
from itertools import accumulate, compress, count, filterfalse
from operator import ne

from incguard.cpp.scan import Scan, scan
from incguard.fs.cache import Cache
from incguard.fs.text import cause_of, read_regular_file
from incguard.fs.tree import UNSETTLED, Tree
from incguard.fs.workers import Workers

# Up to this many files are scanned again on each run, since that is quicker than storing all the scans.
MAX_STALE = 200
_NEVER_EQUAL = -1  # a stamp is a hash, and no hash is -1


def unpacked(data: bytes) -> Scan:
    return Scan._make(marshal.loads(data))


def _scan_file(watched: frozenset[str], item: str | bytes) -> bytes:
    """`item` is a path, or the content itself."""
    try:
        result = scan(item if isinstance(item, bytes) else read_regular_file(item), watched)
    except OSError as error:
        result = Scan(fault=(cause_of(error), None))
    # Version 2 writes equal scans as equal bytes.
    return marshal.dumps(tuple(result), 2)


class ScanStore:
    """Scans stay packed: a kernel's take 15 MB so, and several times that as objects.

    `generation` names the stored scans, and `changed` holds the stored scan of each file whose scan now differs.
    """

    def __init__(self, tree: Tree, watched: frozenset[str], workers: Workers, cache: Cache | None, scope: str) -> None:
        self._tree = tree
        self._watched = watched
        self._workers = workers
        self._cache = cache
        self._key = ("scans", tree.root, sorted(watched), scope)
        stored: tuple[str, str, bytes, bytes, bytes] = (cache and cache.load(self._key)) or ("", "", b"", b"", b"")
        self.generation, names, stamps, ends, self._stored = stored
        paths = names.split("\0") if names else []
        self._ends = array("q", ends)
        self._index = dict(zip(paths, count()))
        self._fresh: dict[str, bytes] = {}
        self.changed: dict[str, bytes | None] = {}
        self._rescanned = 0
        stale = list(compress(paths, map(ne, array("q", stamps), map(tree.stamps.get, paths))))
        self._stale = {path: self.packed(path) for path in stale}
        for path in stale:
            del self._index[path]
        self.require([path for path in stale if path in tree.stamps])

    def packed(self, path: str) -> bytes | None:
        index = self._index.get(path)
        return self._fresh.get(path) if index is None else self._stored[self._ends[index] : self._ends[index + 1]]

    def require(self, paths: Iterable[str]) -> None:
        tree = self._tree
        wanted = [path for path in filterfalse(self._index.__contains__, paths) if path not in self._fresh]
        items = [tree.contents[path] if path in tree.contents else tree.on_disk(path) for path in wanted]
        results = self._workers.map(partial(_scan_file, self._watched), items, "Reading sources", 128)
        self._fresh.update(zip(wanted, results))
        if self.generation:
            pairs = zip(wanted, results)
            self.changed.update({path: old for path, new in pairs if (old := self._stale.get(path)) != new})
            self._rescanned += sum(tree.stamps[path] != UNSETTLED for path in wanted)

    def __getitem__(self, path: str) -> Scan:
        while (packed := self.packed(path)) is None:
            self.require([path])
        return unpacked(packed)

    @property
    def is_mostly_stored(self) -> bool:
        """Whether there are stored scans, and few enough of them are stale to leave them as they are."""
        allowed = min(MAX_STALE, (len(self._index) + len(self._fresh)) // 2)
        return bool(self.generation) and max(self._rescanned, len(self.changed)) <= allowed

    def save(self, unreadable: Iterable[str]) -> None:
        if self._cache and not self._tree.contents:
            paths = [*self._index, *self._fresh]
            packed = [*(self.packed(path) or b"" for path in self._index), *self._fresh.values()]
            stamps = self._tree.stamps | dict.fromkeys(unreadable, UNSETTLED)
            trusted = array("q", [stamps[path] or _NEVER_EQUAL for path in paths])
            ends = array("q", accumulate(map(len, packed), initial=0))
            self.generation = os.urandom(16).hex()
            columns = "\0".join(paths), trusted.tobytes(), ends.tobytes(), b"".join(packed)
            self._cache.store(self._key, (self.generation, *columns))
            self.changed, self._stale, self._rescanned = {}, {}, 0

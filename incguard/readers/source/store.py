"""The scans of a tree's files: made in parallel, and kept in the cache."""

from __future__ import annotations

import marshal
from collections.abc import Iterable
from functools import partial

from incguard.files.cache import Cache, digest
from incguard.files.text import cause_of, read_regular_file
from incguard.files.tree import UNSETTLED, Tree
from incguard.files.workers import Workers
from incguard.readers.source.scan import Scan, scan

# Up to this many files are scanned again on each run, since that is quicker than storing all the scans.
MAX_STALE = 200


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
        stored: tuple[str, str, list[int], list[bytes]] = (cache and cache.load(self._key)) or ("", "", [], [])
        self.generation: str = stored[0]
        paths = stored[1].split("\0") if stored[1] else []
        self.packed: dict[str, bytes] = dict(zip(paths, stored[3]))
        now = map(tree.stamps.get, paths)
        stale = [path for path, old, new in zip(paths, stored[2], now) if old != new or not old]
        self._stale = {path: self.packed.pop(path) for path in stale}
        self.changed: dict[str, bytes | None] = {}
        self._rescanned = 0
        self.require([path for path in stale if path in tree.stamps])

    def require(self, paths: Iterable[str]) -> None:
        tree, packed = self._tree, self.packed
        wanted = [path for path in paths if path not in packed]
        items = [tree.contents[path] if path in tree.contents else tree.on_disk(path) for path in wanted]
        results = self._workers.map(partial(_scan_file, self._watched), items, "Reading sources", 128)
        packed.update(zip(wanted, results))
        self.changed.update({path: old for path, new in zip(wanted, results) if (old := self._stale.get(path)) != new})
        self._rescanned += sum(tree.stamps[path] != UNSETTLED for path in wanted)

    def __getitem__(self, path: str) -> Scan:
        if path not in self.packed:
            self.require([path])
        return unpacked(self.packed[path])

    @property
    def is_worth_saving(self) -> bool:
        return max(self._rescanned, len(self.changed)) > min(MAX_STALE, len(self.packed) // 2)

    def save(self, unreadable: Iterable[str]) -> None:
        if self._cache and not self._tree.contents:
            paths, packed = "\0".join(self.packed), list(self.packed.values())
            stamps = self._tree.stamps | dict.fromkeys(unreadable, UNSETTLED)
            self.generation = digest(paths, packed)
            self._cache.store(self._key, (self.generation, paths, list(map(stamps.__getitem__, self.packed)), packed))
            self.changed, self._stale, self._rescanned = {}, {}, 0

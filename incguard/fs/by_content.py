"""A cached stage that gives one value for each file, from its content alone.

Its key is what it read: the file's version. With git's ids as versions, other branches, revisions and clones reuse it.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import Any

from incguard.fs.cache import Cache, Key, Stage, is_worth_writing
from incguard.fs.snapshot import NO_VERSION, Parse, Version
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers


class ContentTable:
    """`values` has those of the files that have been required, by path. They are of built-in types, and not None."""

    def __init__(
        self, tree: Tree, key: Key, parse: Parse, on_error: Callable[[str], Any], workers: Workers, cache: Cache
    ) -> None:
        self.values: dict[str, Any] = {}
        self._tree = tree
        self._key = (*key, _project_name(tree, cache))
        self._parse = parse
        self._on_error = on_error
        self._workers = workers
        self._cache = cache
        self._new: dict[Version, Any] = {}
        self._stored: dict[Version, Any] = {}
        stored = cache.load(self._key)
        if stored:
            self._stored = stored.result

    def require(self, paths: Iterable[str]) -> None:
        """Reads those that have no value yet, all at once, so that workers can share them."""
        wanted = list(filterfalse(self.values.__contains__, paths))
        versions = self._tree.files
        stored = list(map(self._stored.get, map(versions.__getitem__, wanted)))
        self.values.update(zip(wanted, stored))
        missing = [path for path, value in zip(wanted, stored) if value is None]

        full_paths = [self._tree.full_path(path) for path in missing]
        for path, parsed in zip(missing, self._tree.snapshot.parse_files(self._parse, full_paths, self._workers)):
            if parsed.error:
                self.values[path] = self._on_error(parsed.error)
                continue
            self.values[path] = parsed.value
            if parsed.matches_version and versions[path] != NO_VERSION:
                self._new[versions[path]] = parsed.value

    def save(self) -> None:
        if not self._new:
            return
        self._stored = self._stored | self._new
        # Up to that size, what other branches have is kept too.
        if len(self._stored) > 2 * len(self._tree.files):
            current = self._stored.keys() & self._tree.files.values()
            self._stored = {version: self._stored[version] for version in current}
        on_disk = is_worth_writing(len(self._new), len(self.values))
        self._cache.store(self._key, Stage(self._stored, {}), on_disk)
        self._new = {}


def _project_name(tree: Tree, cache: Cache) -> object:
    """Keeps projects' tables apart, so that a small one does not load a large one's. A clash would only cost time."""
    if not tree.uses_git:
        return tree.root
    key = ("project name", tree.root)
    stored = cache.load(key)
    if stored:
        return stored.result
    # Two clones agree on this unless they differ in that very path, and a shallow clone has no first commit to go by.
    name = min((zlib.crc32(path.encode(errors="replace")) for path in tree.files), default=0)
    cache.store(key, Stage(name, {}))
    return name

"""A cached stage that gives one value for each file, from its content alone.

Its key is what it read: the file's version. With git's ids as versions, other branches, revisions and clones reuse it.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from incguard.fs.cache import Cache, Key, Stage, is_worth_writing
from incguard.fs.snapshot import NO_VERSION, Parse, Version
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers


class ContentTable:
    """Values are of built-in types, and not None."""

    def __init__(
        self, tree: Tree, key: Key, parse: Parse, on_error: Callable[[str], Any], workers: Workers, cache: Cache
    ) -> None:
        self._tree = tree
        self._key = (*key, project_name(tree, cache))
        self._parse = parse
        self._on_error = on_error
        self._workers = workers
        self._cache = cache
        self._parsed: dict[str, Any] = {}  # by path, of the files that this run had to read
        self._saved = 0  # how many of the new values
        self._new: dict[Version, Any] = {}
        # The files that this run read, and whose versions say nothing of what it found in them.
        self.unversioned: set[str] = set()

    @cached_property
    def _stored(self) -> dict[Version, Any]:
        stored = self._cache.load(self._key)
        if stored is None:
            return {}
        table: dict[Version, Any] = stored.result
        return table

    def get(self, path: str) -> Any:
        """None if the file has yet to be read."""
        value = self._parsed.get(path)
        if value is None:
            return self._stored.get(self._tree.files[path])
        return value

    def items(self, paths: Sequence[str]) -> Iterator[tuple[str, Any]]:
        """Each path with its value. Workers share those that have to be read, which come last."""
        files = self._tree.files
        unread = []
        for path in paths:
            value = self._parsed.get(path)
            # A large table is slow to load, and has nothing for a file that was written a moment ago.
            if value is None and files[path] != NO_VERSION:
                value = self._stored.get(files[path])
            if value is None:
                unread.append(path)
            else:
                yield path, value
        yield from self._read(unread)

    def _read(self, paths: Sequence[str]) -> Iterator[tuple[str, Any]]:
        full_paths = [self._tree.full_path(path) for path in paths]
        all_parsed = self._tree.snapshot.parse_files(self._parse, full_paths, self._workers)
        for path, parsed in zip(paths, all_parsed, strict=True):
            value = self._on_error(parsed.error) if parsed.error else parsed.value
            self._parsed[path] = value
            version = self._tree.files[path]
            if parsed.matches_version and version != NO_VERSION:
                self._new[version] = value
            else:
                self.unversioned.add(path)
            yield path, value

    def save(self) -> None:
        if len(self._new) == self._saved:
            return
        self._saved = len(self._new)
        table = self._stored | self._new
        # Up to that size, what other branches have is kept too.
        if len(table) > 2 * len(self._tree.files):
            current = table.keys() & self._tree.files.values()
            table = {version: table[version] for version in current}
        self._cache.store(self._key, Stage(table, {}), is_worth_writing(len(self._new), len(table)))


def project_name(tree: Tree, cache: Cache) -> object:
    """Keeps projects' tables apart, so that a small one does not load a large one's. A clash would only cost time."""
    if not tree.uses_git:
        return tree.root
    key = ("project name", tree.root)
    stored = cache.load(key)
    if stored:
        return stored.result
    # Two clones agree on this unless they differ in that very path, and a shallow clone has no first commit to go by.
    paths = "\0".join(tree.files).encode(errors="replace").split(b"\0")
    name = min(map(zlib.crc32, paths))
    cache.store(key, Stage(name, {}))
    return name

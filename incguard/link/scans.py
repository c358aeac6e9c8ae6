"""The first cached stage: the scan of each file, which is reused while the file's version is the same."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE, HeaderName
from incguard.cpp.packing import pack, unpack
from incguard.cpp.scan import Fault, Scan, scan
from incguard.fs.cache import Cache, Stage, is_worth_writing
from incguard.fs.reads import Answers, Topic, changed_questions, digest
from incguard.fs.snapshot import NO_VERSION, Version
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers

# What later stages record of a file, in place of its content.
SCAN = "scan"
LINE_COUNT = "line_count"
_VERSIONS = ("version",)


class ScanOptions(NamedTuple):
    watched_macros: tuple[str, ...]  # those that some build sets
    scope: str  # runs on different parts of a project keep tables of their own


class _Columns(NamedTuple):
    """By path. Columns load several times as fast as a record for each file."""

    packed: dict[str, bytes]
    digests: dict[str, str]
    line_counts: dict[str, int | None]


class ScanTable:
    def __init__(self, tree: Tree, options: ScanOptions, workers: Workers, cache: Cache) -> None:
        self._tree = tree
        self._workers = workers
        self._cache = cache
        self._scan_bytes = partial(_scan_and_pack, frozenset(options.watched_macros))
        self.topic: Topic = (SCAN, *options)
        self._line_count_topic: Topic = (LINE_COUNT, *options)
        self._key = (*self.topic, tree.root)
        self._columns = _Columns({}, {}, {})
        self._versions: dict[str, Version] = {}
        self._newly_versioned = 0
        stored = cache.load(self._key)
        if stored:
            self._reuse(stored)

    def require(self, paths: Iterable[str]) -> None:
        """Scans those that have no scan yet, all at once, so that workers can share them."""
        wanted = list(filterfalse(self._columns.packed.__contains__, paths))
        full_paths = [self._tree.full_path(path) for path in wanted]
        results = self._tree.snapshot.parse_files(self._scan_bytes, full_paths, self._workers)
        for path, parsed in zip(wanted, results):
            packed, line_count = parsed.value or (pack(Scan(fault=Fault(parsed.error, None))), None)
            self._columns.packed[path] = packed
            self._columns.digests[path] = digest(packed)
            self._columns.line_counts[path] = line_count
            version = self._tree.files[path]
            if parsed.matches_version and version != NO_VERSION:
                self._versions[path] = version
                self._newly_versioned += 1

    def scan(self, path: str) -> Scan:
        """The caller notes `digests` under `topic`."""
        if path not in self._columns.packed:
            self.require([path])
        return unpack(self._columns.packed[path])

    def includes_name(self, path: str, name: HeaderName) -> bool:
        # Few files do, and this spares unpacking the others.
        if name.spelling.encode(errors="surrogatepass") not in self._columns.packed[path]:
            return False
        return any(each.name == name and each.kind == INCLUDE for each in self.scan(path).directives)

    def line_count(self, path: str) -> int | None:
        """Of a file that has been scanned."""
        count = self._columns.line_counts[path]
        self._tree.snapshot.note(self._line_count_topic, {path: count})
        return count

    def digests(self, paths: Collection[str]) -> dict[str, str]:
        """Of the scans of those files that exist."""
        existing = self._require_existing(paths)
        return dict(zip(existing, map(self._columns.digests.__getitem__, existing)))

    def ask_again(self, topic: Topic, paths: Collection[str]) -> Answers:
        """For the topics SCAN and LINE_COUNT."""
        if topic[0] == SCAN:
            return self.digests(paths)
        return {path: self._columns.line_counts[path] for path in self._require_existing(paths)}

    def save(self) -> None:
        columns = [self._only_versioned(column) for column in self._columns]
        stage = Stage(columns, {_VERSIONS: dict(self._versions)})
        self._cache.store(self._key, stage, is_worth_writing(self._newly_versioned, len(self._versions)))
        self._newly_versioned = 0

    def _reuse(self, stored: Stage) -> None:
        self._columns = _Columns(*map(dict, stored.result))
        self._versions = dict(stored.reads[_VERSIONS])
        changed = changed_questions(stored.reads, lambda _topic, _paths: self._tree.files)
        for path in changed.get(_VERSIONS, ()):
            del self._versions[path]
            for column in self._columns:
                del column[path]

    def _require_existing(self, paths: Iterable[str]) -> list[str]:
        existing = list(filter(self._tree.files.__contains__, paths))
        self.require(existing)
        return existing

    def _only_versioned(self, column: Answers) -> Answers:
        kept = dict(column)
        if len(kept) > len(self._versions):
            for path in column.keys() - self._versions.keys():
                del kept[path]
        return kept


def _scan_and_pack(watched: frozenset[str], data: bytes) -> tuple[bytes, int | None]:
    result = scan(data, watched)
    return pack(result), result.line_count

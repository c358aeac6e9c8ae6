"""The first cached stage: the scan of each file, and its number of lines."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE, HeaderName
from incguard.cpp.lexer import count_lines
from incguard.cpp.packing import pack, pack_outline, unpack
from incguard.cpp.scan import Fault, Scan, scan
from incguard.fs.by_content import ContentTable
from incguard.fs.cache import Cache
from incguard.fs.reads import DIGEST_BYTES, Answers, Topic, digest
from incguard.fs.text import is_binary
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers

# What later stages record of a file, in place of its content.
SCAN = "scan"  # the digest of the outline, which is all that edges depend on
INCLUDE_LINES = "include_lines"
LINE_COUNT = "line_count"
FIRST_INCLUDE = "first_include"
SCAN_TOPICS = (SCAN, INCLUDE_LINES, LINE_COUNT, FIRST_INCLUDE)

_UNKNOWN_COUNT = -1
# Also in UTF-16.
_MAY_BE_INCLUDE = re.compile(rb"#[\0 \t]*i\0?(?:n\0?c|m\0?p)")


class ScanOptions(NamedTuple):
    watched_macros: tuple[str, ...]  # those that some build sets


class ScanTable:
    def __init__(self, tree: Tree, options: ScanOptions, workers: Workers, cache: Cache) -> None:
        self._tree = tree
        self._options = options
        self._workers = workers
        self._cache = cache
        self.topic: Topic = (SCAN, *options)
        scan_bytes = partial(_scan_to_record, frozenset(options.watched_macros))
        self._records = ContentTable(tree, self.topic, scan_bytes, _unreadable_record, workers, cache)

    def require(self, paths: Collection[str]) -> None:
        self._tree.snapshot.rely_on(map(self._tree.full_path, paths))
        self._records.require(paths)

    def scan(self, path: str) -> Scan:
        """The caller notes `digests` under `topic`."""
        if path not in self._records.values:
            self.require([path])
        return unpack(self._records.values[path][DIGEST_BYTES:])

    def includes_name(self, path: str, name: HeaderName) -> bool:
        # Few files do, and this spares unpacking the others.
        if name.spelling.encode(errors="surrogatepass") not in self._records.values[path]:
            return False
        return any(each.name == name and each.kind == INCLUDE for each in self.scan(path).directives)

    def note_include_lines(self, path: str) -> None:
        """For a stage that shows where a file's includes are."""
        self._tree.snapshot.note((INCLUDE_LINES, *self._options), {path: self.scan(path).columns.lines})

    def line_count(self, path: str) -> int | None:
        """Few runs ask, so scans do not wait for it. A run that asks for one file is likely to ask for all."""
        if path not in self._line_counts.values:
            self._count_lines([path, *self._records.values])
        count: int = self._line_counts.values[path]
        self._tree.snapshot.note((LINE_COUNT, *self._options), {path: count})
        if count == _UNKNOWN_COUNT:
            return None
        return count

    def first_include_lines(self, paths: Collection[str]) -> Mapping[str, int]:
        """For files that may be anything, even binary. The line is 0 for one with no include."""
        if not paths:
            return {}
        table = ContentTable(self._tree, (FIRST_INCLUDE,), _first_include_line, lambda _: 0, self._workers, self._cache)
        table.require(paths)
        table.save()
        self._tree.snapshot.note((FIRST_INCLUDE, *self._options), table.values)
        return table.values

    def digests(self, paths: Collection[str]) -> dict[str, bytes]:
        """Of the scans of those files that exist."""
        existing = self._existing(paths)
        self.require(existing)
        records = self._records.values
        return {path: records[path][:DIGEST_BYTES] for path in existing}

    def ask_again(self, topic: Topic, paths: Collection[str]) -> Answers:
        """For the SCAN_TOPICS."""
        if topic[0] == SCAN:
            return self.digests(paths)
        existing = self._existing(paths)
        if topic[0] == INCLUDE_LINES:
            return {path: self.scan(path).columns.lines for path in existing}
        if topic[0] == FIRST_INCLUDE:
            return self.first_include_lines(existing)
        self._count_lines(existing)
        return self._line_counts.values

    def save(self) -> None:
        self._records.save()

    @cached_property
    def _line_counts(self) -> ContentTable:
        return ContentTable(
            self._tree, (LINE_COUNT,), count_lines, lambda _: _UNKNOWN_COUNT, self._workers, self._cache
        )

    def _count_lines(self, paths: Iterable[str]) -> None:
        self._line_counts.require(paths)
        self._line_counts.save()

    def _existing(self, paths: Iterable[str]) -> list[str]:
        return list(filter(self._tree.files.__contains__, paths))


def _first_include_line(data: bytes) -> int:
    is_script = data.startswith(b"#!")
    if is_script or not _MAY_BE_INCLUDE.search(data) or is_binary(data):
        return 0
    lines = [directive.line for directive in scan(data).directives if directive.names_header]
    return min(lines, default=0)


def _scan_to_record(watched: frozenset[str], data: bytes) -> bytes:
    return _record(scan(data, watched))


def _unreadable_record(cause: str) -> bytes:
    return _record(Scan(fault=Fault(cause, None)))


def _record(result: Scan) -> bytes:
    """The digest, and then the scan. One object for each file is quickest to load."""
    return digest(pack_outline(result)) + pack(result)

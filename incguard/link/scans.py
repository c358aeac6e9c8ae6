"""The first cached stage: the scan of each file, and its number of lines."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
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
# The digests of outlines, which are all that edges depend on. One question names many files, joined by zeros, and its
# answer is a list: that is several times quicker to store and to compare.
SCAN = "scan"
INCLUDE_LINES = "include_lines"
LINE_COUNT = "line_count"
FIRST_INCLUDE = "first_include"
SCAN_TOPICS = (SCAN, INCLUDE_LINES, LINE_COUNT, FIRST_INCLUDE)

_UNKNOWN_COUNT = -1
# Also in UTF-16.
_MAY_BE_INCLUDE = re.compile(rb"#[\0 \t]*i\0?(?:n\0?c|m\0?p)")


class ScanOptions(NamedTuple):
    watched_macros: tuple[str, ...]  # those that some build sets


class _Outlines(NamedTuple):
    paths: Sequence[str]
    digests: list[bytes]


class ScanTable:
    def __init__(self, tree: Tree, options: ScanOptions, workers: Workers, cache: Cache) -> None:
        self._tree = tree
        self._options = options
        self._workers = workers
        self._cache = cache
        self._required: list[str] = []
        self._last_outlines = _Outlines([], [])
        self.topic: Topic = (SCAN, *options)
        scan_bytes = partial(_scan_to_record, frozenset(options.watched_macros))
        self._records = ContentTable(tree, self.topic, scan_bytes, _unreadable_record, workers, cache)

    def require(self, paths: Collection[str]) -> None:
        """Reads those that the cache lacks all at once, so that workers can share them."""
        self._read(paths)

    def scan(self, path: str) -> Scan:
        """The caller notes the `outlines` under `topic`."""
        if not self._records.has(path):
            self.require([path])
        return unpack(self._records.value(path)[DIGEST_BYTES:])

    def includes_name(self, path: str, name: HeaderName) -> bool:
        # Few files do, and this spares unpacking the others.
        if name.spelling.encode(errors="surrogatepass") not in self._records.value(path):
            return False
        return any(each.name == name and each.kind == INCLUDE for each in self.scan(path).directives)

    def note_outlines(self, paths: Sequence[str]) -> None:
        """For a stage that looks at scans which linking does not go by."""
        self._tree.snapshot.note(self.topic, {question_about(paths): self.outlines(paths)})

    def note_include_lines(self, path: str) -> None:
        """For a stage that shows where a file's includes are."""
        self._tree.snapshot.note((INCLUDE_LINES, *self._options), {path: self.scan(path).columns.lines})

    def line_count(self, path: str) -> int | None:
        """Few runs ask, so scans do not wait for it. A run that asks for one file is likely to ask for all."""
        if not self._line_counts.has(path):
            self._count_lines({path, *self._required})
        count: int = self._line_counts.value(path)
        self._tree.snapshot.note((LINE_COUNT, *self._options), {path: count})
        if count == _UNKNOWN_COUNT:
            return None
        return count

    def first_include_lines(self, paths: Collection[str]) -> Mapping[str, int]:
        """For files that may be anything, even binary. The line is 0 for one with no include."""
        if not paths:
            return {}
        table = ContentTable(self._tree, (FIRST_INCLUDE,), _first_include_line, lambda _: 0, self._workers, self._cache)
        lines = dict(zip(paths, table.values(paths)))
        table.save()
        self._tree.snapshot.note((FIRST_INCLUDE, *self._options), lines)
        return lines

    def outlines(self, paths: Sequence[str]) -> list[bytes]:
        """The digest for each file. It is empty for one that does not exist."""
        # The link index asks before and after linking, and nearly always about the same files.
        if paths != self._last_outlines.paths:
            self._last_outlines = _Outlines(paths, self._read_outlines(paths))
        return self._last_outlines.digests

    def ask_again(self, topic: Topic, questions: Collection[str]) -> Answers:
        """For the SCAN_TOPICS."""
        if topic[0] == SCAN:
            return {question: self.outlines(paths_in(question)) for question in questions}
        existing = self._existing(questions)
        if topic[0] == INCLUDE_LINES:
            return {path: self.scan(path).columns.lines for path in existing}
        if topic[0] == FIRST_INCLUDE:
            return self.first_include_lines(existing)
        return dict(zip(existing, self._count_lines(existing)))

    def save(self) -> None:
        self._records.save()

    @cached_property
    def _line_counts(self) -> ContentTable:
        return ContentTable(
            self._tree, (LINE_COUNT,), count_lines, lambda _: _UNKNOWN_COUNT, self._workers, self._cache
        )

    def _read_outlines(self, paths: Sequence[str]) -> list[bytes]:
        existing = self._existing(paths)
        digests = [record[:DIGEST_BYTES] for record in self._read(existing)]
        if len(existing) == len(paths):
            return digests
        by_path = dict(zip(existing, digests))
        return [by_path.get(path, b"") for path in paths]

    def _read(self, paths: Collection[str]) -> list[bytes]:
        self._tree.snapshot.rely_on(map(self._tree.full_path, paths))
        self._required += paths
        return self._records.values(paths)

    def _count_lines(self, paths: Collection[str]) -> list[int]:
        counts = self._line_counts.values(paths)
        self._line_counts.save()
        return counts

    def _existing(self, paths: Iterable[str]) -> list[str]:
        return list(filter(self._tree.files.__contains__, paths))


def question_about(paths: Iterable[str]) -> str:
    return "\0".join(paths)


def paths_in(question: str) -> list[str]:
    if not question:
        return []
    return question.split("\0")


def _first_include_line(data: bytes) -> int:
    is_script = data.startswith(b"#!")
    if is_script or not _MAY_BE_INCLUDE.search(data) or is_binary(data):
        return 0
    lines = [directive.line for directive in scan(data).directives if directive.names_header]
    return min(lines, default=0)


def _scan_to_record(watched: frozenset[str], data: bytes) -> bytes:
    return _record(scan(data, watched, modules=True))


def _unreadable_record(cause: str) -> bytes:
    return _record(Scan(fault=Fault(cause, None)))


def _record(result: Scan) -> bytes:
    """The digest, and then the scan. One object for each file is quickest to load."""
    return digest(pack_outline(result)) + pack(result)

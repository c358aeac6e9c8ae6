"""The first cached stage: the scan of each file, and its number of lines."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE, HeaderName
from incguard.cpp.lexer import count_lines
from incguard.cpp.plain_head import read_plain_head
from incguard.cpp.scan import Scan, scan
from incguard.fs.by_content import ContentTable
from incguard.fs.cache import Cache
from incguard.fs.reads import Answers, Topic
from incguard.fs.snapshot import NO_VERSION, Version
from incguard.fs.text import is_binary
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers
from incguard.link.scan_records import ScanRecords, fixed_includes_in, outline_in, scan_in

# What later stages record of a file, in place of its content.
# The digests of outlines, which are all that edges depend on. One question names many files, joined by zeros, and its
# answer is their `Outlines`: that is several times quicker to store and to compare.
SCAN = "scan"
INCLUDE_LINES = "include_lines"  # the answer is an `_IncludeLines`
LINE_COUNT = "line_count"
FIRST_INCLUDE = "first_include"
SCAN_TOPICS = (SCAN, INCLUDE_LINES, LINE_COUNT, FIRST_INCLUDE)

_UNKNOWN_COUNT = -1
# Also in UTF-16.
_MAY_BE_INCLUDE = rb"#[\0 \t]*i\0?(?:n\0?c|m\0?p)"


class ScanOptions(NamedTuple):
    watched_macros: tuple[str, ...]  # those that some build sets


class Outlines(NamedTuple):
    """For a list of files. While a file keeps its version, its scan need not even be looked up."""

    versions: list[Version]  # NO_VERSION where the version says nothing of the content that was scanned
    digests: list[bytes]  # empty for a file that does not exist


class _IncludeLines(NamedTuple):
    version: Version  # as in Outlines
    lines: list[int]


class ScanTable:
    def __init__(self, tree: Tree, options: ScanOptions, workers: Workers, cache: Cache) -> None:
        self._tree = tree
        self._options = options
        self._workers = workers
        self._cache = cache
        self._required: list[str] = []
        self._last_paths: Sequence[str] = []
        self._last_outlines = Outlines([], [])
        self.topic: Topic = (SCAN, *options)
        self._records = ScanRecords(tree, self.topic, frozenset(options.watched_macros), workers, cache)

    def scan_all(self, paths: Collection[str]) -> Iterator[tuple[str, list[str] | None]]:
        """Each path with its `fixed_includes`, in any order. Workers go on while the caller takes these."""
        self._rely_on(paths)
        for path, record in self._records.items(paths):
            yield path, fixed_includes_in(record)

    def fixed_includes(self, path: str) -> list[str] | None:
        return fixed_includes_in(self._record(path))

    def scan(self, path: str) -> Scan:
        """The caller notes the `outlines` under `topic`."""
        return scan_in(self._record(path))

    def includes_name(self, path: str, name: HeaderName) -> bool:
        # Few files do, and this spares unpacking the others.
        if name.spelling.encode(errors="surrogatepass") not in self._record(path):
            return False
        return any(each.name == name and each.kind == INCLUDE for each in self.scan(path).directives)

    def note_outlines(self, paths: Sequence[str]) -> None:
        """For a stage that looks at scans which linking does not go by."""
        self._tree.snapshot.note(self.topic, self.outlines_as_answers(paths))

    def outlines_as_answers(self, paths: Sequence[str]) -> Answers:
        """What to record under `topic`."""
        return {"\0".join(paths): tuple(self.outlines(paths))}

    def note_include_lines(self, path: str) -> None:
        """For a stage that shows where a file's includes are."""
        lines = self.scan(path).columns.lines
        answer = _IncludeLines(self._records.version_of(path), lines)
        self._tree.snapshot.note((INCLUDE_LINES, *self._options), {path: tuple(answer)})

    def line_count(self, path: str) -> int | None:
        """Few runs ask, so scans do not wait for it. A run that asks for one file is likely to ask for all."""
        if self._line_counts.get(path) is None:
            self._count_lines(self._existing({path, *self._required}))
        count: int = self._line_counts.get(path)
        self._tree.snapshot.note((LINE_COUNT, *self._options), {path: count})
        if count == _UNKNOWN_COUNT:
            return None
        return count

    def first_include_lines(self, paths: Sequence[str]) -> Mapping[str, int]:
        """For files that may be anything, even binary. The line is 0 for one with no include."""
        if not paths:
            return {}
        table = ContentTable(self._tree, (FIRST_INCLUDE,), _first_include_line, lambda _: 0, self._workers, self._cache)
        lines = dict(table.items(paths))
        table.save()
        self._tree.snapshot.note((FIRST_INCLUDE, *self._options), lines)
        return lines

    def outlines(self, paths: Sequence[str], earlier: Outlines | None = None) -> Outlines:
        """`earlier` are those of the same paths in another run."""
        # The link index asks before and after linking, and nearly always about the same files.
        if paths != self._last_paths:
            unknown = Outlines([NO_VERSION] * len(paths), [b""] * len(paths))
            self._rely_on(paths)
            self._last_outlines = self._updated(paths, earlier or unknown)
            self._last_paths = paths
        return self._last_outlines

    def ask_again(self, topic: Topic, old_answers: Answers) -> Answers:
        """For the SCAN_TOPICS."""
        if topic[0] == SCAN:
            return {question: self._answer_again(question, Outlines(*old)) for question, old in old_answers.items()}
        existing = self._existing(old_answers)
        if topic[0] == INCLUDE_LINES:
            return {path: self._include_lines_again(path, _IncludeLines(*old_answers[path])) for path in existing}
        if topic[0] == FIRST_INCLUDE:
            return self.first_include_lines(existing)
        return self._count_lines(existing)

    def save(self) -> None:
        self._records.save()

    @cached_property
    def _line_counts(self) -> ContentTable:
        return ContentTable(
            self._tree, (LINE_COUNT,), count_lines, lambda _: _UNKNOWN_COUNT, self._workers, self._cache
        )

    def _record(self, path: str) -> bytes:
        record = self._records.get(path)
        if record is None:
            self._rely_on([path])
            [(_, record)] = self._records.items([path])
        return record

    def _answer_again(self, question: str, old: Outlines) -> tuple[object, ...]:
        """A new version is no change as long as the outline is the same."""
        new = self.outlines(paths_in(question), old)
        return tuple(old._replace(digests=new.digests))

    def _include_lines_again(self, path: str, old: _IncludeLines) -> tuple[object, ...]:
        if old.version != NO_VERSION and old.version == self._tree.files[path]:
            return tuple(old)
        return tuple(old._replace(lines=self.scan(path).columns.lines))

    def _updated(self, paths: Sequence[str], earlier: Outlines) -> Outlines:
        versions = list(map(self._tree.files.get, paths, repeat(NO_VERSION)))
        stale = [index for index, old in enumerate(earlier.versions) if old == NO_VERSION or old != versions[index]]
        existing = self._existing(map(paths.__getitem__, stale))
        records = dict(self._records.items(existing))
        unversioned = self._records.unversioned()

        digests = list(earlier.digests)
        for index in stale:
            path = paths[index]
            digests[index] = outline_in(records.get(path, b""))
            if path in unversioned:
                versions[index] = NO_VERSION
        return Outlines(versions, digests)

    def _rely_on(self, paths: Collection[str]) -> None:
        self._tree.snapshot.rely_on(map(self._tree.full_path, paths))
        self._required += paths

    def _count_lines(self, paths: Sequence[str]) -> dict[str, int]:
        counts = dict(self._line_counts.items(paths))
        self._line_counts.save()
        return counts

    def _existing(self, paths: Iterable[str]) -> list[str]:
        return list(filter(self._tree.files.__contains__, paths))


def paths_in(question: str) -> list[str]:
    if not question:
        return []
    return question.split("\0")


def _first_include_line(data: bytes) -> int:
    is_script = data.startswith(b"#!")
    first = re.search(_MAY_BE_INCLUDE, data)
    if is_script or first is None or is_binary(data):
        return 0
    # Where the lines up to it are plain, the rest need not be scanned. Other line ends need decoding first.
    head = data[: data.find(b"\n", first.end()) + 1]
    if b"\r" not in head:
        columns, _ = read_plain_head(head, watched=frozenset())
        if columns.lines:
            return columns.lines[0]
    lines = [directive.line for directive in scan(data).directives if directive.names_header]
    return min(lines, default=0)

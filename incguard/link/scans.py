"""The first step of reading sources: a scan of each file that may be linked."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from incguard import native
from incguard.cpp.directive import INCLUDE_NEXT
from incguard.cpp.lexer import Fault, grammar_as_c, normalized
from incguard.cpp.scan import Scan, packed, scan_in_python, scans_from, unpacked
from incguard.fs.cache import Cache
from incguard.fs.snapshot import Parsed, Snapshot
from incguard.fs.workers import Workers
from incguard.graph.endings import GRAMMAR_ENDINGS, is_source
from incguard.graph.names import folder_of
from incguard.link.modules import unread_declarers, uses_modules
from incguard.link.sources import Sources

# One call of the C lexer takes this much: enough that Python's lock is seldom passed on, and little enough to hold.
_BYTES_IN_A_BATCH = 2 << 20
_FILES_IN_A_BATCH = 256


class _Language(NamedTuple):
    """One content can have a scan for each, so each has its own table in the cache."""

    name: str
    prepare: Callable[[bytes], bytes]
    has_modules: bool


def _grammar(data: bytes) -> bytes:
    return grammar_as_c(normalized(data))


def _unless_script_or_binary(data: bytes) -> bytes:
    data = normalized(data)
    return b"" if data.startswith(b"#!") or b"\0" in data else data


_C = _Language("C", normalized, has_modules=False)
_CPP = _Language("C++", normalized, has_modules=True)
_GRAMMAR = _Language("grammar", _grammar, has_modules=False)
_ANYTHING = _Language("anything", _unless_script_or_binary, has_modules=False)


def scan_sources(sources: Sources, paths: Iterable[str], cache: Cache, workers: Workers) -> dict[str, Scan]:
    """Of these files, and of all that their includes may lead to. Only linking can tell which of those they do."""
    scans = _scan_files(sources, paths, cache, workers)
    unscanned = _UnscannedFiles(sources, scans)
    found = scans
    while needed := unscanned.take_those_needed_for(found):
        found = _scan_files(sources, needed, cache, workers)
        scans.update(found)
    return scans


def _scan_files(sources: Sources, paths: Iterable[str], cache: Cache, workers: Workers) -> dict[str, Scan]:
    by_language: dict[_Language, list[str]] = {_C: [], _GRAMMAR: [], _CPP: []}
    for path in paths:
        by_language[_C if path.endswith(".c") else _GRAMMAR if path.endswith(GRAMMAR_ENDINGS) else _CPP].append(path)
    scans = {}
    for language, of_language in by_language.items():
        scans.update(_scan(sources, of_language, language, cache, workers))
    return scans


def scan_others(sources: Sources, cache: Cache, workers: Workers) -> dict[str, Scan]:
    """The files that have no source's ending, and may have includes all the same."""
    return _scan(sources, sources.others(), _ANYTHING, cache, workers)


class _UnscannedFiles:
    def __init__(self, sources: Sources, scanned: Collection[str]) -> None:
        self._sources = sources
        tree = sources.tree
        self._paths = set(filterfalse(scanned.__contains__, tree.files))
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name, path in chain(zip(self._paths, self._paths), tree.aliases.items()):
            self._by_name[name.rpartition("/")[2].lower()].append(path)

    def take_those_needed_for(self, scans: Mapping[str, Scan]) -> list[str]:
        """To link these: all that have the name of one of their includes, in any letter case, and a few more."""
        special = {path: scan for path, scan in scans.items() if not scan.is_plain}
        literals = set(chain.from_iterable([scan.operands for scan in scans.values()]))
        literals.update(each.body or "" for scan in special.values() for each in scan.definitions)
        names = {literal[1:-1].replace("\\", "/").rpartition("/")[2].lower() for literal in literals}
        needed = {path for name in names & self._by_name.keys() for path in self._by_name[name]}

        # What an #include_next means depends on whether a file beside it includes its file.
        folders = {folder_of(path) for path, scan in special.items() if _has_include_next(scan)}
        if folders:
            needed.update(path for path in self._paths if folder_of(path) in folders and is_source(path))
        needed = set(filterfalse(self._sources.is_excluded, needed))
        if uses_modules(special):
            needed.update(unread_declarers(self._sources))
        needed &= self._paths
        self._paths -= needed
        return sorted(needed)


def _has_include_next(scan: Scan) -> bool:
    return any(kind == INCLUDE_NEXT for kind, _ in scan.unusual.values())


def _scan(sources: Sources, paths: list[str], language: _Language, cache: Cache, workers: Workers) -> dict[str, Scan]:
    watched = sources.watched_macros
    scan_with = _scan_on_threads if native.LIBRARY else _scan_in_processes
    scan_all = partial(scan_with, sources.tree.snapshot, language, watched, workers)
    found, errors = cache.scans(("includes", language.name, *sorted(watched)), sources.tree, paths, scan_all)
    scans = dict(zip(found, map(unpacked, found.values())))
    scans.update({path: Scan(is_plain=False, fault=Fault(cause, None)) for path, cause in errors.items()})
    return scans


def _scan_in_processes(
    snapshot: Snapshot, language: _Language, watched: frozenset[str], workers: Workers, paths: Sequence[str]
) -> Iterator[Parsed]:
    return snapshot.parse_files(partial(_scan_one, language, watched), paths, workers)


def _scan_one(language: _Language, watched: frozenset[str], data: bytes) -> tuple[Any, ...]:
    return packed(scan_in_python(language.prepare(data), watched, language.has_modules))


def _scan_on_threads(
    snapshot: Snapshot, language: _Language, watched: frozenset[str], workers: Workers, paths: Sequence[str]
) -> Iterator[Parsed]:
    """This thread reads the files and makes their scans, while others run the C lexer on the batches in between."""

    def finish(batch: list[Parsed], contents: list[bytes], found: Future[native.Directives]) -> list[Parsed]:
        scans = scans_from(found.result(), contents, watched, language.has_modules)
        return [Parsed(packed(scan), file.error, file.matches_version) for file, scan in zip(batch, scans)]

    threads = max(workers.jobs - 1, 1)
    under_way: deque[Callable[[], list[Parsed]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in _batches(snapshot.parse_files(language.prepare, paths, workers._replace(jobs=1))):
            contents = [file.value or b"" for file in batch]
            found = pool.submit(native.lex, contents, watched, language.has_modules)
            under_way.append(partial(finish, batch, contents, found))
            if len(under_way) > 2 * threads:
                yield from under_way.popleft()()
        while under_way:
            yield from under_way.popleft()()


def _batches(files: Iterable[Parsed]) -> Iterator[list[Parsed]]:
    batch = []
    size = 0
    for file in files:
        batch.append(file)
        size += len(file.value or b"")
        if size >= _BYTES_IN_A_BATCH or len(batch) >= _FILES_IN_A_BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch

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


class FolderScans(NamedTuple):
    """Of the plain files in one folder, which can be linked together."""

    files: list[int]  # their positions among the starts
    includes: list[Sequence[str]]
    distinct: Collection[str]  # each of those includes once


class ProjectScans(NamedTuple):
    by_path: Mapping[str, Scan]
    special: Mapping[str, Scan]  # those of them that are not plain
    plain_starts: Mapping[str, FolderScans]  # by folder
    outside: Mapping[str, Scan]  # of the files that matter only if they declare a module


def scan_sources(sources: Sources, cache: Cache, workers: Workers, more: Sequence[str] = ()) -> ProjectScans:
    """The starts, and all that their includes may lead to. Only linking can tell which of those they do."""
    by_path = _scan_files(sources, [*sources.starts, *more], cache, workers)
    plain_starts = _by_folder(sources.starts, by_path)
    special = {path: scan for path, scan in by_path.items() if not scan.is_plain}

    unscanned = _UnscannedFiles(sources, by_path)
    not_in_folders = special | {path: by_path[path] for path in more}
    needed = unscanned.take(not_in_folders, set().union(*(each.distinct for each in plain_starts.values())))
    while needed:
        found = _scan_files(sources, needed, cache, workers)
        by_path.update(found)
        special.update({path: scan for path, scan in found.items() if not scan.is_plain})
        needed = unscanned.take(found)

    outside = _scan_files(sources, unread_declarers(sources) if uses_modules(special) else (), cache, workers)
    return ProjectScans(by_path, special, plain_starts, outside)


def _by_folder(starts: Sequence[str], scans: Mapping[str, Scan]) -> dict[str, FolderScans]:
    files: dict[str, list[int]] = defaultdict(list)
    of_starts = list(map(scans.__getitem__, starts))
    for file, path in enumerate(starts):
        if of_starts[file].is_plain:
            files[path[: path.rfind("/") + 1]].append(file)
    by_folder = {}
    for folder, in_folder in files.items():
        includes = [of_starts[file].operands for file in in_folder]
        by_folder[folder] = FolderScans(in_folder, includes, list(dict.fromkeys(chain.from_iterable(includes))))
    return by_folder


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

    def take(self, scans: Mapping[str, Scan], more_literals: Iterable[str] = ()) -> list[str]:
        """Those that linking the scans may need: mostly, all that have the name of an include in any letter case."""
        literals = [*more_literals, *chain.from_iterable(scan.operands for scan in scans.values())]
        literals += [each.body or "" for scan in scans.values() for each in scan.definitions]
        names = {literal[1:-1].replace("\\", "/").rpartition("/")[2].lower() for literal in literals}
        needed = {path for name in names & self._by_name.keys() for path in self._by_name[name]}
        # What an #include_next means depends on whether a file beside it includes its file.
        if folders := {folder_of(path) for path, scan in scans.items() if _has_include_next(scan)}:
            needed.update(path for path in self._paths if folder_of(path) in folders and is_source(path))
        needed &= self._paths
        self._paths -= needed
        return sorted(filterfalse(self._sources.is_excluded, needed))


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

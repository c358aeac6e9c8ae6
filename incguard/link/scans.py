"""The first step of reading sources: a scan of each file that may be linked."""

from __future__ import annotations

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from incguard import native
from incguard.cpp.lexer import Fault, grammar_as_c
from incguard.cpp.scan import Scan, packed, scan, scans_from, unpacked
from incguard.fs.cache import Cache
from incguard.fs.snapshot import DiskFiles, Parsed, Snapshot
from incguard.fs.text import source_in_utf_8
from incguard.fs.workers import READING_SOURCES, Workers
from incguard.graph.endings import GRAMMAR_ENDINGS, is_source
from incguard.graph.names import folder_of
from incguard.link.modules import unread_declarers, uses_modules
from incguard.link.sources import Sources

# For one call of the C lexer. After each, its thread has to wait for Python's lock.
_FILES_IN_A_BATCH = 512


class _Language(NamedTuple):
    """One content can have a scan for each, so each has its own table in the cache."""

    name: str
    prepare: Callable[[bytes], bytes]  # the C lexer leaves scripts and binary files to Python
    has_modules: bool


def _grammar(data: bytes) -> bytes:
    return grammar_as_c(source_in_utf_8(data))


def _only_c(data: bytes) -> bytes:
    """Only a mark tells UTF-16 from other data with zeros in it."""
    is_binary = b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_binary or data.startswith(b"#!"):
        return b""
    # Other languages have imports too, as in `import "a.proto";`.
    return data if b"export module" in data else re.sub(rb"(?m)^([ \t]*)import\b", rb"\1_", data)


_C = _Language("C", bytes, has_modules=False)
_CPP = _Language("C++", bytes, has_modules=True)
_GRAMMAR = _Language("grammar", _grammar, has_modules=False)
_ANYTHING = _Language("anything", _only_c, has_modules=True)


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
    excluded: Mapping[str, Scan]  # of those that an include may name. They may define a macro that others use.

    def replacing(self, scans: Mapping[str, Scan], sources: Sources) -> ProjectScans:
        """None of `scans` is plain."""
        if not scans:
            return self
        by_path = {**self.by_path, **scans}
        plain_starts = dict(self.plain_starts)
        for folder in plain_starts.keys() & map(folder_of, scans):
            files = [file for file in plain_starts[folder].files if sources.starts[file] not in scans]
            plain_starts[folder] = _of_folder(files, [by_path[sources.starts[file]] for file in files])
        return self._replace(by_path=by_path, special={**self.special, **scans}, plain_starts=plain_starts)


def scan_sources(sources: Sources, cache: Cache, workers: Workers, more: Sequence[str] = ()) -> ProjectScans:
    """The starts, and all that their includes may lead to. Only linking can tell which of those they do."""
    by_path = _scan_files(sources, [*sources.starts, *more], cache, workers)
    plain_starts = _by_folder(sources.starts, by_path)
    special = {path: each for path, each in by_path.items() if not each.is_plain}

    not_in_folders = special | {path: by_path[path] for path in more}
    needed = _files_needed(
        sources, not_in_folders, chain.from_iterable(each.distinct for each in plain_starts.values())
    )
    excluded: dict[str, Scan] = {}
    macros_matter = sources.watched_macros or any(each.included_macros for each in special.values())
    while paths := [
        each for each in sorted(needed.difference(by_path, excluded)) if macros_matter or not sources.is_excluded(each)
    ]:
        found = _scan_files(sources, paths, cache, workers)
        for path, each in found.items():
            (excluded if sources.is_excluded(path) else by_path)[path] = each
        special.update({path: each for path, each in found.items() if not each.is_plain and path in by_path})
        needed = _files_needed(sources, found)

    outside = _scan_files(sources, unread_declarers(sources) if uses_modules(special) else (), cache, workers)
    return ProjectScans(by_path, special, plain_starts, outside, excluded)


def scan_for_macros(
    sources: Sources, paths: Iterable[str], macros: AbstractSet[str], cache: Cache, workers: Workers
) -> dict[str, Scan]:
    """These have every definition of the macros, whatever its value."""
    return _scan_files(sources, paths, cache, workers, macros)


def _by_folder(starts: Sequence[str], scans: Mapping[str, Scan]) -> dict[str, FolderScans]:
    files: dict[str, list[int]] = defaultdict(list)
    of_starts = list(map(scans.__getitem__, starts))
    for file, path in enumerate(starts):
        if of_starts[file].is_plain:
            files[folder_of(path)].append(file)
    return {folder: _of_folder(each, list(map(of_starts.__getitem__, each))) for folder, each in files.items()}


def _of_folder(files: list[int], scans: Sequence[Scan]) -> FolderScans:
    includes = [each.operands for each in scans]
    return FolderScans(files, includes, list(dict.fromkeys(chain.from_iterable(includes))))


def _scan_files(
    sources: Sources, paths: Iterable[str], cache: Cache, workers: Workers, macros: AbstractSet[str] = frozenset()
) -> dict[str, Scan]:
    by_language: dict[_Language, list[str]] = {_C: [], _GRAMMAR: [], _CPP: []}
    for path in paths:
        by_language[_language_of(path)].append(path)
    scans = {}
    for language, of_language in by_language.items():
        scans.update(_scan(sources, of_language, language, cache, workers, macros))
    return scans


def _language_of(path: str) -> _Language:
    if path.endswith(".c"):
        return _C
    return _GRAMMAR if path.endswith(GRAMMAR_ENDINGS) else _CPP


def scan_others(sources: Sources, cache: Cache, workers: Workers) -> dict[str, Scan]:
    """The files that have no source's ending, and may have includes all the same."""
    return _scan(sources, sources.others(), _ANYTHING, cache, workers)


def _files_needed(sources: Sources, scans: Mapping[str, Scan], more_literals: Iterable[str] = ()) -> set[str]:
    """For linking the scans: all that have the name of one of their includes, and a few more."""
    literals = {*more_literals, *chain.from_iterable(each.operands for each in scans.values())}
    literals.update(macro.body or "" for each in scans.values() for macro in each.definitions)
    spellings = [literal[1:-1].replace("\\", "/") for literal in literals]
    paths = set(chain.from_iterable(map(sources.index.with_name_of, spellings)))
    # What an #include_next means depends on whether a file beside it includes its file.
    if folders := {folder_of(path) for path, each in scans.items() if each.has_include_next}:
        paths.update(path for path in sources.tree.files if folder_of(path) in folders and is_source(path))
    aliases = sources.tree.aliases
    return (paths - aliases.keys()).union(map(aliases.__getitem__, paths & aliases.keys()))


def _scan(
    sources: Sources,
    paths: list[str],
    language: _Language,
    cache: Cache,
    workers: Workers,
    macros: AbstractSet[str] = frozenset(),
) -> dict[str, Scan]:
    watched = sources.watched_macros | macros
    scan_all = partial(_scan_all, sources.tree.snapshot, language, watched, workers)
    found, errors = cache.scans(("includes", language.name, *sorted(watched)), sources.tree, paths, scan_all)
    scans = dict(zip(found, map(unpacked, found.values())))
    scans.update({path: Scan(is_plain=False, fault=Fault(cause, None)) for path, cause in errors.items()})
    return scans


def _scan_all(
    snapshot: Snapshot, language: _Language, watched: frozenset[str], workers: Workers, paths: Sequence[str]
) -> list[Parsed]:
    scans = {}
    if native.LIBRARY and language != _GRAMMAR:
        scans = dict(_scan_on_threads(snapshot.on_disk(paths), language, watched, workers))
    rest = [path for path in paths if path not in scans]
    scans.update(zip(rest, snapshot.parse_files(partial(_scan_content, language, watched), rest, workers), strict=True))
    return list(map(scans.__getitem__, paths))


def _scan_content(language: _Language, watched: frozenset[str], data: bytes) -> tuple[Any, ...]:
    return packed(scan(language.prepare(data), watched, language.has_modules))


def _scan_on_threads(
    files: DiskFiles, language: _Language, watched: frozenset[str], workers: Workers
) -> Iterator[tuple[str, Parsed]]:
    """Other threads read and lex the files in C, and this one makes the scans. A file left to Python is skipped."""
    batches = [
        files.paths[start : start + _FILES_IN_A_BATCH] for start in range(0, len(files.paths), _FILES_IN_A_BATCH)
    ]
    lex = partial(native.lex_files, watched=watched, modules=language.has_modules)
    pool = ThreadPoolExecutor(workers.jobs)
    try:
        for count, (batch, (found, changed_at)) in enumerate(zip(batches, pool.map(lex, batches)), 1):
            for path, scanned, second in zip(batch, scans_from(found, watched), changed_at, strict=True):
                if scanned:
                    yield path, Parsed(packed(scanned), "", second < files.settled_second)
            if workers.progress:
                workers.progress(READING_SOURCES, min(count * _FILES_IN_A_BATCH, len(files.paths)), len(files.paths))
    finally:
        pool.shutdown(cancel_futures=True)

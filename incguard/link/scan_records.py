"""Each file's scan as the cache holds it, in one object of bytes.

A record is the digest of the scan's outline, a byte that says whether its includes are fixed, and the packed scan.
"""

from collections.abc import Collection, Iterator
from functools import partial

from incguard.cpp.lexer import grammar_as_c
from incguard.cpp.macros import names_tested
from incguard.cpp.packing import pack, pack_outline, unpack, unpack_operands
from incguard.cpp.scan import Fault, Scan, scan
from incguard.fs.by_content import ContentTable
from incguard.fs.cache import Cache, Key
from incguard.fs.reads import DIGEST_BYTES, digest
from incguard.fs.snapshot import NO_VERSION, Version
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers
from incguard.graph.endings import GRAMMAR_ENDINGS

_C, _GRAMMAR, _OTHER = "c", "grammar", "other"
_SCAN_START = DIGEST_BYTES + 1


class ScanRecords:
    """One content can have a scan for each language, so each has a table. C is spared the search for imports."""

    def __init__(self, tree: Tree, key: Key, watched: frozenset[str], workers: Workers, cache: Cache) -> None:
        def new_table(language: str) -> ContentTable:
            scan_bytes = partial(_scan_to_record, watched, language)
            return ContentTable(tree, (*key, language), scan_bytes, _unreadable_record, workers, cache)

        self._tree = tree
        self._tables = {language: new_table(language) for language in (_C, _GRAMMAR, _OTHER)}

    def get(self, path: str) -> bytes | None:
        """None if the file has yet to be read."""
        record: bytes | None = self._table_for(path).get(path)
        return record

    def version_of(self, path: str) -> Version:
        """Of the content that the file's record is from. NO_VERSION if that is not known."""
        if path in self._table_for(path).unversioned:
            return NO_VERSION
        return self._tree.files[path]

    def items(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with its record, in any order. Workers share those that have to be scanned."""
        by_language: dict[str, list[str]] = {language: [] for language in self._tables}
        for path in paths:
            by_language[_language_of(path)].append(path)
        for language, table in self._tables.items():
            yield from table.items(by_language[language])

    def unversioned(self) -> set[str]:
        return set().union(*(table.unversioned for table in self._tables.values()))

    def save(self) -> None:
        for table in self._tables.values():
            table.save()

    def _table_for(self, path: str) -> ContentTable:
        return self._tables[_language_of(path)]


def _language_of(path: str) -> str:
    if path.endswith(".c"):
        return _C
    return _GRAMMAR if path.endswith(GRAMMAR_ENDINGS) else _OTHER


def scan_in(record: bytes) -> Scan:
    return unpack(record[_SCAN_START:])


def fixed_includes_in(record: bytes) -> list[str] | None:
    """The includes as written, if every build compiles them all and the scan says nothing else. Most files' are."""
    are_fixed = record[DIGEST_BYTES]
    if are_fixed:
        return unpack_operands(record[_SCAN_START:])
    return None


def outline_in(record: bytes) -> bytes:
    return record[:DIGEST_BYTES]


def _scan_to_record(watched: frozenset[str], language: str, data: bytes) -> bytes:
    if language == _GRAMMAR:
        data = grammar_as_c(data)
    result = scan(data, watched, modules=language == _OTHER)
    tests_watched_macro = bool(watched) and not watched.isdisjoint(names_tested(result))
    return _record(result, are_fixed=result.has_only_includes and not tests_watched_macro)


def _unreadable_record(cause: str) -> bytes:
    return _record(Scan(fault=Fault(cause, None)), are_fixed=False)


def _record(result: Scan, are_fixed: bool) -> bytes:
    return b"%b%c%b" % (digest(pack_outline(result)), are_fixed, pack(result))

"""Each file's scan as the cache holds it, in one object of bytes.

A record is the digest of the scan's outline, a byte that says whether its includes are fixed, and the packed scan.
"""

from collections.abc import Collection, Iterator
from functools import partial

from incguard.cpp.macros import names_tested
from incguard.cpp.packing import pack, pack_outline, unpack, unpack_operands
from incguard.cpp.scan import Fault, Scan, scan
from incguard.fs.by_content import ContentTable
from incguard.fs.cache import Cache, Key
from incguard.fs.reads import DIGEST_BYTES, digest
from incguard.fs.snapshot import NO_VERSION, Version
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers

_C_ENDING = ".c"
_SCAN_START = DIGEST_BYTES + 1


class ScanRecords:
    """Files in C are spared the search for imports. So one content can have two scans, and there are two tables."""

    def __init__(self, tree: Tree, key: Key, watched: frozenset[str], workers: Workers, cache: Cache) -> None:
        def new_table(modules: bool) -> ContentTable:
            scan_bytes = partial(_scan_to_record, watched, modules)
            return ContentTable(tree, (*key, modules), scan_bytes, _unreadable_record, workers, cache)

        self._tree = tree
        self._of_c = new_table(modules=False)
        self._of_others = new_table(modules=True)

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
        yield from self._of_c.items([path for path in paths if path.endswith(_C_ENDING)])
        yield from self._of_others.items([path for path in paths if not path.endswith(_C_ENDING)])

    def unversioned(self) -> set[str]:
        return self._of_c.unversioned | self._of_others.unversioned

    def save(self) -> None:
        self._of_c.save()
        self._of_others.save()

    def _table_for(self, path: str) -> ContentTable:
        if path.endswith(_C_ENDING):
            return self._of_c
        return self._of_others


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


def _scan_to_record(watched: frozenset[str], modules: bool, data: bytes) -> bytes:
    result = scan(data, watched, modules=modules)
    tests_watched_macro = bool(watched) and not watched.isdisjoint(names_tested(result))
    return _record(result, are_fixed=result.has_only_includes and not tests_watched_macro)


def _unreadable_record(cause: str) -> bytes:
    return _record(Scan(fault=Fault(cause, None)), are_fixed=False)


def _record(result: Scan, are_fixed: bool) -> bytes:
    return b"%b%c%b" % (digest(pack_outline(result)), are_fixed, pack(result))

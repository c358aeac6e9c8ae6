"""Each file's scan as the cache holds it: the digest of its outline, and then the scan, in one object of bytes."""

from collections.abc import Collection, Iterator
from functools import partial

from incguard.cpp.packing import pack, pack_outline, unpack
from incguard.cpp.scan import Fault, Scan, scan
from incguard.fs.by_content import ContentTable
from incguard.fs.cache import Cache, Key
from incguard.fs.reads import DIGEST_BYTES, digest
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers

_C_ENDING = ".c"


class ScanRecords:
    """Files in C are spared the search for imports. So one content can have two scans, and there are two tables."""

    def __init__(self, tree: Tree, key: Key, watched: frozenset[str], workers: Workers, cache: Cache) -> None:
        def new_table(modules: bool) -> ContentTable:
            scan_bytes = partial(_scan_to_record, watched, modules)
            return ContentTable(tree, (*key, modules), scan_bytes, _unreadable_record, workers, cache)

        self._of_c = new_table(modules=False)
        self._of_others = new_table(modules=True)

    def get(self, path: str) -> bytes | None:
        """None if the file has yet to be read."""
        table = self._of_c if path.endswith(_C_ENDING) else self._of_others
        record: bytes | None = table.get(path)
        return record

    def items(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with its record, in any order. Workers share those that have to be scanned."""
        yield from self._of_c.items([path for path in paths if path.endswith(_C_ENDING)])
        yield from self._of_others.items([path for path in paths if not path.endswith(_C_ENDING)])

    def unversioned(self) -> set[str]:
        return self._of_c.unversioned | self._of_others.unversioned

    def save(self) -> None:
        self._of_c.save()
        self._of_others.save()


def scan_in(record: bytes) -> Scan:
    return unpack(record[DIGEST_BYTES:])


def outline_in(record: bytes) -> bytes:
    return record[:DIGEST_BYTES]


def _scan_to_record(watched: frozenset[str], modules: bool, data: bytes) -> bytes:
    return _record(scan(data, watched, modules=modules))


def _unreadable_record(cause: str) -> bytes:
    return _record(Scan(fault=Fault(cause, None)))


def _record(result: Scan) -> bytes:
    return digest(pack_outline(result)) + pack(result)

"""Whether the lexers in C and in Python give the same scan, for every file of Linux and of Boost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks import trees
from incguard import native
from incguard.cpp.scan import packed, scan_in_python, scans_from
from incguard.fs.text import source_in_utf_8
from incguard.fs.workers import Workers, default_jobs

COLUMNS = ["Project", "Files", "The same", "Left to Python", "Different"]
# Both projects test and define these.
_WATCHED = frozenset({"DEBUG", "NDEBUG", "MODULE", "pr_fmt", "BOOST_NO_EXCEPTIONS", "BOOST_HAS_THREADS"})


def rows(work: Path) -> Iterator[list[str]]:
    if native.LIBRARY is None:
        raise SystemExit("the C part is not built")
    for name, root in (("Linux", trees.linux(work)), ("Boost", trees.package(work, "libboost1.81-dev"))):
        paths = [path for path in root.rglob("*") if path.is_file()]
        outcomes = Counter(Workers(default_jobs()).map(_compare, paths, "Comparing", batch_size=64))
        yield [name, f"{len(paths):,}", *(f"{outcomes[column]:,}" for column in COLUMNS[2:])]


def _compare(path: Path) -> str:
    """Gives the column to count it in. It is read both as C, and as C++ with macros that a build sets."""
    outcome = "The same"
    for watched, modules in ((frozenset[str](), False), (_WATCHED, True)):
        found, _ = native.lex_files([str(path)], watched, modules)
        [scanned] = scans_from(found, watched)
        if scanned is None:
            outcome = "Left to Python"
        elif packed(scanned) != packed(scan_in_python(source_in_utf_8(path.read_bytes()), watched, modules)):
            print(f"{path}: the scans differ")
            return "Different"
    return outcome

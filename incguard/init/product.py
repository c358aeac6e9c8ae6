"""Tells a project's product from its tests, examples and the like."""

import fnmatch
import re
from collections.abc import Sequence
from typing import NamedTuple

from incguard.policy.selectors import parse_selector
from incguard.policy.writing import any_of

_TEST_FOLDER = re.compile(
    r"(unit_?|integration_)?tests?|testing|examples?|samples?|demos?|bench(marks?)?|fuzz(ing|ers?)?|docs?", re.I
)
_TEST_FILES = ("*_test.*", "*_unittest.*", "*_benchmark.*", "test_*.*", "testutil*.*", "*Test.c*", "*Tests.c*")


class Product(NamedTuple):
    paths: list[str]
    test_patterns: list[str]  # for the other files

    @property
    def without_tests(self) -> list[str]:
        """Patterns to end a list with."""
        return [f"!{pattern}" for pattern in self.test_patterns]


def find_product(paths: list[str]) -> Product:
    patterns = _test_patterns(paths)
    tests = parse_selector(patterns, {})
    product = [path for path in paths if not tests.accepts(path)]
    if not product:
        # The tests are the product.
        return Product(paths, [])
    return Product(product, patterns)


def _test_patterns(paths: Sequence[str]) -> list[str]:
    test_folders: set[str] = set()
    names_elsewhere = set()
    for path in paths:
        *folders, name = path.split("/")
        own_test_folders = [folder for folder in folders if _TEST_FOLDER.fullmatch(folder)]
        test_folders.update(own_test_folders)
        if not own_test_folders:
            names_elsewhere.add(name)

    patterns = []
    if test_folders:
        patterns.append(f"**/{any_of(sorted(test_folders))}/")
    for glob in _TEST_FILES:
        if any(fnmatch.fnmatchcase(name, glob) for name in names_elsewhere):
            patterns.append(glob)
    return patterns

"""Tells a project's product from its tests, examples and the like: by their names, and by what they include."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.conventions import is_test_folder, is_test_word, words_of
from incguard.graph.endings import is_unit
from incguard.graph.names import ancestors, folder_of, name_of, without_ending
from incguard.graph.view import View
from incguard.policy.selectors import parse_selector
from incguard.policy.writing import any_of, exact_pattern, literal_pattern

# gtest_prod.h is for the product.
_FRAMEWORK_HEADER = (
    r"(^|[/<])(gtest/gtest\.h|gmock/gmock\.h|catch2?/|catch\.hpp|doctest\.h|boost/test/|benchmark/benchmark\.h"
    r"|cppunit/|CppUTest/|CUnit/|cmocka\.h|criterion/|QtTest\b|QTest>)"
)
# The word that ends a name, with the mark before it.
_LAST_WORD = r"(?<=.)(?:[-_.][A-Za-z]+|[A-Z][a-z]+)$"
_FIRST_WORD = r"(?:test|tests|testutil|Test)(?=[-_A-Z]|$)[-_]?"
# In a file's name these are as often the product's.
_FOR_FOLDERS_ONLY = r"examples?|samples?|demos?"
_MAX_LISTED_FILES = 12


class Product(NamedTuple):
    paths: list[str]
    test_patterns: list[str]  # for the other files


def find_product(view: View, paths: list[str]) -> Product:
    patterns = list(_folder_patterns(paths))
    patterns += _name_patterns(_unselected(paths, patterns))
    rest = _unselected(paths, patterns)
    tests = _framework_users(view, rest)
    patterns += _patterns_for(tests, rest, _used_by_other_units(view, rest, tests))
    product = _unselected(paths, patterns)
    if not product:
        # The tests are the product.
        return Product(paths, [])
    return Product(product, patterns)


def _unselected(paths: list[str], patterns: list[str]) -> list[str]:
    tests = parse_selector(patterns, {})
    return [path for path in paths if not tests.accepts(path)]


def _folder_patterns(paths: Sequence[str]) -> Iterator[str]:
    names = set()
    for folder in set(map(folder_of, paths)):
        # What lies in a folder of tests needs no pattern of its own.
        names.update([name for name in folder.split("/") if is_test_folder(name) or name in ("doc", "docs")][:1])
    for name in sorted(names):
        yield f"**/{literal_pattern(name)}/"


def _name_patterns(paths: Sequence[str]) -> list[str]:
    endings = set()
    starts = set()
    for stem in {without_ending(name_of(path)) for path in paths}:
        last = re.search(_LAST_WORD, stem)
        first = re.match(_FIRST_WORD, stem)
        if last and _marks_a_test(last[0]):
            endings.add(last[0])
        elif first:
            starts.add(first[0] + _rest_after(first[0], stem))
    patterns = [f"{start}.*" for start in sorted(starts)]
    if endings:
        patterns.insert(0, f"*{any_of(sorted(endings))}.*")
    return patterns


def _rest_after(start: str, stem: str) -> str:
    """A pattern for it, which `testament` does not match."""
    if start == stem:
        return ""
    if start[-1].isalpha():
        return "[A-Z]*"
    return "*"


def _marks_a_test(ending: str) -> bool:
    word = words_of(ending)[-1]
    return is_test_word(word) and not re.fullmatch(_FOR_FOLDERS_ONLY, word)


def _framework_users(view: View, paths: Sequence[str]) -> set[str]:
    """Those that pull in a test framework. If most do, the tests are written in the product's own files."""
    headers = [file for file, path in enumerate(view.paths) if re.search(_FRAMEWORK_HEADER, path)]
    users = {view.paths[file] for file in walks.reach(view.includers, headers)}.intersection(paths)
    if 2 * len(users) > len(paths):
        return set()
    return users


def _used_by_other_units(view: View, paths: Sequence[str], tests: Collection[str]) -> set[str]:
    units = [view.graph.ids[path] for path in paths if is_unit(path) and path not in tests]
    return {view.paths[file] for file in walks.reach(view.targets, units)}


def _patterns_for(tests: set[str], paths: Sequence[str], used_by_product: set[str]) -> list[str]:
    """The folders and the endings of names that only tests have, and then the other tests one by one."""
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        for folder in ancestors(folder_of(path))[:-1]:
            groups[literal_pattern(folder)].append(path)
        if last := re.search(_LAST_WORD, without_ending(name_of(path))):
            groups[f"*{last[0]}.*"].append(path)
    patterns = []
    left = set(tests)
    for pattern in sorted(groups, key=lambda each: (-len(groups[each]), each)):
        # A header-only library's only units are its tests.
        if not used_by_product.isdisjoint(groups[pattern]):
            continue
        if not left.isdisjoint(groups[pattern]) and _are_all_tests(groups[pattern], tests, pattern.endswith("/")):
            patterns.append(pattern)
            left.difference_update(groups[pattern])
    if len(left) <= _MAX_LISTED_FILES:
        patterns += map(exact_pattern, sorted(left))
    return patterns


def _are_all_tests(paths: Collection[str], tests: Collection[str], is_folder: bool) -> bool:
    """A folder of tests may have headers that need no framework."""
    if is_folder:
        paths = list(filter(is_unit, paths))
        return bool(paths) and all(path in tests for path in paths)
    return len(paths) > 1 and all(path in tests for path in paths)

"""The parts of a product: what is not a test, its components, and the folders that stand side by side."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.explain.uses import Patterns
from incguard.graph import walks
from incguard.graph.conventions import is_test_folder, is_test_word, words_of
from incguard.graph.endings import is_unit
from incguard.graph.names import ancestors, folder_name, folder_of, folders_above, name_of, without_ending
from incguard.graph.view import View
from incguard.policy.selectors import parse_selector
from incguard.policy.suggestions import names_like
from incguard.policy.writing import any_of, exact_pattern, literal_pattern

# The level of folders at which a project's components are, as the `members` of a rule.

ROOT_GROUP = "top-level"
ROOT_FILES = ["**", "!*/"]

_HEADER_CONTAINERS = ("include", "inc")
_CONTAINERS = ("src", "source", "sources", "lib", "libs", "libraries", "modules", "components", *_HEADER_CONTAINERS)
# With fewer folders at the top than this, each is listed, and a new one is not taken for a component.
_MIN_CAPTURED_AT_TOP = 3
# So many folders side by side are components, however small a share of the project they are.
_MANY_SUBFOLDERS = 8


class _Folders:
    def __init__(self, paths: Sequence[str]) -> None:
        self.loose = Counter(map(folder_of, paths))  # the files directly in each
        self.size: Counter[str] = Counter()
        self.children: dict[str, list[str]] = {}
        for folder, count in self.loose.items():
            for above in ancestors(folder):
                self.size[above] += count
        for folder in sorted(self.size):
            self.children[folder] = []
            if folder:
                self.children[ancestors(folder)[1]].append(folder)


def find_members(paths: Sequence[str], containers: Sequence[str]) -> list[Patterns]:
    """`paths` are the product's. Each folder in one of the `containers` is a component."""
    folders = _Folders(paths)
    members: list[Patterns] = []
    container_of_name: dict[str, str] = {}
    for container in containers:
        own = [child for child in folders.children[container] if child not in containers]
        # Equal captured values join, which is right for include/x/ and src/x/ alone.
        listed = [child for child in own if not _may_join(container, container_of_name.get(folder_name(child)))]
        if not container and len(containers) > 1 and len(own) < _MIN_CAPTURED_AT_TOP:
            listed = own
        captured = [child for child in own if child not in listed]
        if captured:
            others = [each for each in (*containers, *listed) if _is_below(each, container, containers)]
            members.append(_with_exclusions(literal_pattern(container) + "{name}/", others))
            container_of_name.update(dict.fromkeys(map(folder_name, captured), container))
        members += map(literal_pattern, listed)
        if folders.loose[container] and container:
            members.append([literal_pattern(container), f"!{literal_pattern(container)}*/"])
    if folders.loose[""] and members:
        members.append(f"@{ROOT_GROUP}")
    return members


def find_containers(paths: Sequence[str]) -> list[str]:
    return _containers(_Folders(paths))


def _containers(folders: _Folders) -> list[str]:
    """The root, and the folders below it that only hold components. The higher come first."""
    containers = [""]
    # The list grows as containers are found.
    for container in containers:
        for child in sorted(folders.children[container], key=lambda each: -folders.size[each]):
            if _is_container(folders, child, container):
                containers.append(child)
    return containers


def _is_container(folders: _Folders, folder: str, parent: str) -> bool:
    size = folders.size[folder]
    in_subfolders = 1 - folders.loose[folder] / size
    if folder_name(folder).lower() in _CONTAINERS:
        return in_subfolders > 1 / 3
    share = size / folders.size[""]
    # As with include/acme/, which has a folder for each component.
    is_namespace = folder_name(parent).lower() in _HEADER_CONTAINERS and len(folders.children[parent]) == 1
    if share > 3 / 4 or is_namespace:
        return in_subfolders > 1 / 2
    children = folders.children[folder]
    holds_libraries = len(children) > 1 and all(_is_laid_out_as_one(folders, child) for child in children)
    is_large = len(children) >= _MANY_SUBFOLDERS or (share > 1 / 3 and len(children) > 2)
    return (is_large or holds_libraries) and in_subfolders > 0.95 and not _is_laid_out_as_one(folders, folder)


def _is_laid_out_as_one(folders: _Folders, folder: str) -> bool:
    """As a library is, with its own src/ or include/."""
    return any(folder_name(child).lower() in _CONTAINERS for child in folders.children[folder])


def _may_join(container: str, earlier: str | None) -> bool:
    return earlier is None or holds_headers(container) != holds_headers(earlier)


def holds_headers(folder: str) -> bool:
    return any(name in _HEADER_CONTAINERS for name in folder.lower().split("/"))


def _is_below(folder: str, container: str, containers: Collection[str]) -> bool:
    """Whether `container` is the nearest one above it."""
    return bool(folder) and next(above for above in ancestors(folder)[1:] if above in containers) == container


def _with_exclusions(pattern: str, folders: Collection[str]) -> Patterns:
    if not folders:
        return pattern
    return [pattern, *(f"!{literal_pattern(folder)}" for folder in sorted(folders))]


# A project's files, grouped into parts, and how often each part uses another.


class Use(NamedTuple):
    user: str
    used: str


def subfolder_by_path(paths: Sequence[str], parent: str) -> dict[str, str]:
    """For each file in or below a subfolder of `parent`, that subfolder."""
    subfolders = {}
    for path in paths:
        if path.startswith(parent):
            slash = path.find("/", len(parent))
            if slash >= 0:
                subfolders[path] = path[: slash + 1]
    return subfolders


def count_uses(view: View, part_of: Mapping[str, str]) -> Counter[Use]:
    """The includes from each part to each other one. `part_of` gives the part of a path."""
    uses: Counter[Use] = Counter()
    for path, part in part_of.items():
        for target in view.targets[view.graph.ids[path]]:
            used = part_of.get(view.paths[target])
            if used is not None and used != part:
                uses[Use(part, used)] += 1
    return uses


# Folders that stand side by side and should keep apart, such as backends.

_PARENT_NAME = re.compile(
    r"backends?|drivers|plug-?ins|modules|platforms?|ports?|arch|targets|codecs|providers|adapters|hal", re.I
)
_BACKEND_NAME = re.compile(
    r"(open)?[cg]l|gles|neon|sve|avx\w*|sse\w*|cuda|hip|rocm|sycl|metal|vulkan|d3d\d*|dx\d+|[cgn]pu|ref(erence)?", re.I
)
_SHARED_FOLDER = re.compile(r"(common|core|base|shared|utils?|include|generic)/$", re.I)
# A folder with one of these is one backend, and not the parent of several.
_PART_OF_ONE = re.compile(r"/(impl|details?|src)/$", re.I)
_MAX_PARENTS = 3


class Siblings(NamedTuple):
    parent: str
    shared: list[str]  # the folders that the others build on

    def keeps_apart(self, folder: str) -> bool:
        return ancestors(folder)[1:2] == (self.parent,) and folder not in self.shared


def find_siblings(view: View, paths: Sequence[str], more_parents: Collection[str] = ()) -> Iterator[Siblings]:
    likely = _likely_parents(paths)[:_MAX_PARENTS]
    for parent in [*likely, *sorted(set(more_parents).difference(likely))]:
        part_of = subfolder_by_path(paths, parent)
        folders = set(part_of.values())
        if any(map(_PART_OF_ONE.search, folders)):
            continue
        users = Counter(use.used for use in count_uses(view, part_of))
        shared = sorted(folder for folder in folders if _is_shared(folder, users[folder], len(folders)))
        if len(folders) - len(shared) > 1:
            yield Siblings(parent, shared)


def parents_of_backends(paths: Sequence[str]) -> set[str]:
    """Those with two folders such as cl/ and neon/."""
    return _parents_of_several(
        folder for folder in folders_above(paths) if _BACKEND_NAME.fullmatch(folder_name(folder))
    )


def parents_of_prefixed_folders(paths: Sequence[str]) -> set[str]:
    """Those with two folders whose files are named after them, as cl/Cl* and neon/Neon*."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        for folder in ancestors(folder_of(path))[:-1]:
            by_folder.setdefault(folder, []).append(path)
    prefixed = [folder for folder, own in by_folder.items() if 2 * len(names_like(folder, own)) > len(own)]
    return _parents_of_several(prefixed)


def _parents_of_several(folders: Iterable[str]) -> set[str]:
    counts = Counter(ancestors(folder)[1] for folder in folders)
    return {parent for parent, count in counts.items() if count > 1}


def _likely_parents(paths: Sequence[str]) -> list[str]:
    """The highest first."""
    parents = [folder for folder in folders_above(paths) if _PARENT_NAME.fullmatch(folder_name(folder))]
    return sorted(parents, key=lambda folder: (folder.count("/"), folder))


def _is_shared(folder: str, users: int, siblings: int) -> bool:
    """One user is enough for a folder that is named so. Any other needs two, and over a third of its siblings."""
    if _SHARED_FOLDER.search(folder):
        return users > 0
    return users > max(siblings // 3, 1)


# Tells a project's product from its tests, examples and the like: by their names, and by what they include.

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

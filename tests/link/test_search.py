"""The search that a compiler makes."""

import pytest
from link_support import lookup_of, search_path

from incguard.cpp.directive import parse_header_name
from incguard.graph.model import AMBIGUOUS
from incguard.link.lookup import EXTERNAL_HEADER, Resolution
from incguard.link.search import Search

FILES = ["x.h", "src/x.h", "one/x.h", "two/x.h", "two/sub/y.h", "three/x.h"]


def find(literal, path, folder="src/"):
    return Search(lookup_of(FILES), path).find(parse_header_name(literal), folder)


# An include in src/, the search path, and the file that is found.
FOUND = {
    "quotes look beside the includer first": ('"x.h"', search_path("one/"), "src/x.h"),
    "quotes go on to the search path": ('"sub/y.h"', search_path("two/"), "two/sub/y.h"),
    "angles skip the includer's folder": ("<x.h>", search_path("one/"), "one/x.h"),
    "the first folder wins": ("<x.h>", search_path("two/", "one/"), "two/x.h"),
    "a folder without the file is passed": ("<sub/y.h>", search_path("one/", "two/"), "two/sub/y.h"),
    "the root as a folder": ("<x.h>", search_path(""), "x.h"),
    "angles skip the folders for quotes": ("<x.h>", search_path("two/", quote_folders=("one/",)), "two/x.h"),
    "up from the includer": ('"../one/x.h"', search_path(), "one/x.h"),
    "up from a search folder": ("<../x.h>", search_path("two/sub/"), "two/x.h"),
    "backslashes": ("<sub\\y.h>", search_path("two/"), "two/sub/y.h"),
    "a prefix": ("<lib/y.h>", search_path(prefixes=(("lib/", "two/sub/"),)), "two/sub/y.h"),
    "a prefix comes before the folders": ("<one/x.h>", search_path("", prefixes=(("one/", "two/"),)), "two/x.h"),
    "pooled folders with one hit": ("<sub/y.h>", search_path("one/", "two/", unordered=True), "two/sub/y.h"),
    "pooled folders with one file": ("<../x.h>", search_path("one/", "two/", unordered=True), "x.h"),
}


@pytest.mark.parametrize(("literal", "path", "expected"), FOUND.values(), ids=FOUND)
def test_found(literal, path, expected):
    assert find(literal, path) == Resolution(expected)


NOT_FOUND = {
    "angles with no search path": ("<x.h>", search_path()),
    "only deeper in a search folder": ("<y.h>", search_path("two/")),
    "another letter case": ('"X.h"', search_path("one/")),
    "a longer name than the prefix": ("<library/y.h>", search_path(prefixes=(("lib/", "two/sub/"),))),
    "an absolute path is not joined to a folder": ("</x.h>", search_path("one/")),
}


@pytest.mark.parametrize(("literal", "path"), NOT_FOUND.values(), ids=NOT_FOUND)
def test_not_found(literal, path):
    assert find(literal, path) is None


def test_the_folders_for_quotes_come_first():
    path = search_path("two/", quote_folders=("one/",))
    assert find('"x.h"', path, folder="elsewhere/") == Resolution("one/x.h")


def test_two_hits_in_pooled_folders_are_ambiguous():
    path = search_path("two/", "one/", unordered=True)
    assert find("<x.h>", path) == Resolution(None, AMBIGUOUS, ("one/x.h", "two/x.h"))


def test_an_earlier_answer_is_not_given_for_another_folder():
    search = Search(lookup_of(FILES), search_path("one/"))
    name = parse_header_name('"x.h"')
    assert search.find(name, "elsewhere/").path == "one/x.h"
    assert search.find(name, "src/").path == "src/x.h"


def test_a_generated_file_ends_the_search():
    lookup = lookup_of(FILES, is_generated=lambda path, _is_spelling: path.startswith("one/"))
    search = Search(lookup, search_path("one/", "two/"))
    assert search.find(parse_header_name("<x.h>"), "src/") == EXTERNAL_HEADER


# The includer, the search folders, and what its `#include_next <x.h>` finds.
NEXT = {
    "from the first folder": ("one/x.h", ["one/", "two/", "three/"], Resolution("two/x.h")),
    "never an earlier folder": ("two/x.h", ["one/", "two/", "three/"], Resolution("three/x.h")),
    "from the last folder": ("three/x.h", ["one/", "two/", "three/"], None),
    "from a file off the search path": ("src/x.h", ["one/", "two/"], Resolution("one/x.h")),
    "from a file of another name": ("two/sub/y.h", ["", "two/", "three/"], Resolution("three/x.h")),
}


@pytest.mark.parametrize(("includer", "folders", "expected"), NEXT.values(), ids=NEXT)
def test_include_next(includer, folders, expected):
    search = Search(lookup_of(FILES), search_path(*folders))
    assert search.find_next("x.h", includer) == expected

"""What an include means when the compiler's search does not find it."""

from itertools import product

import pytest
from link_support import inferring_resolver, lookup_of, search_path

from incguard.cpp.directive import ANGLE, QUOTE, HeaderName, parse_header_name
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.link.lookup import EXTERNAL_HEADER, Resolution
from incguard.link.resolver import Resolver


def resolve(resolver, literal):
    return resolver.resolve(parse_header_name(literal), "src/")


# An include in src/, the project's files, and the answer.
WITH_A_SEARCH_PATH = {
    "found": ("<a.h>", ["inc/a.h"], Resolution("inc/a.h")),
    "nowhere, in quotes": ('"a.h"', [], Resolution(None, MISSING)),
    "nowhere, in angles": ("<l/a.h>", [], EXTERNAL_HEADER),
    "off the path, in quotes": ('"a.h"', ["include/a.h"], Resolution(None, MISSING, ("include/a.h",))),
    "off the path, with a folder": ("<l/a.h>", ["x/l/a.h"], Resolution(None, MISSING, ("x/l/a.h",))),
    "off the path, with no folder": ("<a.h>", ["x/a.h"], Resolution(None, MISSING, ("x/a.h",))),
    "a system header with a namesake": ("<sys/types.h>", ["x/sys/types.h"], EXTERNAL_HEADER),
    "a system header in quotes": ('"stdio.h"', [], EXTERNAL_HEADER),
    "another letter case": ('"A.h"', ["src/a.h"], Resolution(None, WRONG_CASE, ("src/a.h",))),
    "a template": ('"a.h"', ["src/a.h.in"], Resolution(unlisted="src/a.h.in")),
    "a CMake template": ('"a.h"', ["src/a.h.cmake.in"], Resolution(unlisted="src/a.h.cmake.in")),
    "a file beats a template": ('"a.h"', ["src/a.h.in", "inc/a.h"], Resolution("inc/a.h")),
}


@pytest.mark.parametrize(("literal", "files", "expected"), WITH_A_SEARCH_PATH.values(), ids=WITH_A_SEARCH_PATH)
def test_with_a_search_path(literal, files, expected):
    resolver = Resolver(lookup_of(files), search_path("inc/"), roots=None)
    assert resolve(resolver, literal) == expected


def test_a_compilers_own_search_path_leaves_no_doubt_about_angles():
    resolver = Resolver(lookup_of(["x/l/a.h", "inc/b.h"]), search_path("inc/", exact=True), roots=None)
    assert resolve(resolver, "<l/a.h>") == EXTERNAL_HEADER


WITH_NO_SEARCH_PATH = {
    "beside the includer": ('"a.h"', ["src/a.h", "include/a.h"], Resolution("src/a.h")),
    "an inferred root": ("<l/a.h>", ["include/l/a.h"], Resolution("include/l/a.h", inferred_root="include/")),
    "the top as a root": ('"./l/a.h"', ["l/a.h"], Resolution("l/a.h", inferred_root="")),
    "a tie": ('"a.h"', ["y/a.h", "x/a.h"], Resolution(None, AMBIGUOUS, ("x/a.h", "y/a.h"))),
    "a vetoed root": ("<zlib.h>", ["stubs/zlib.h"], Resolution(None, AMBIGUOUS, ("stubs/zlib.h",))),
    "only the base name matches": ('"l/a.h"', ["m/a.h", "xl/a.h"], Resolution(None, MISSING)),
    "a system header": ("<time.h>", [], EXTERNAL_HEADER),
    "a system header with a namesake": ("<time.h>", ["include/time.h"], Resolution(has_project_namesake=True)),
    "a template beats a namesake": ('"a.h"', ["src/a.h.in", "include/a.h"], Resolution(unlisted="src/a.h.in")),
}


@pytest.mark.parametrize(("literal", "files", "expected"), WITH_NO_SEARCH_PATH.values(), ids=WITH_NO_SEARCH_PATH)
def test_with_no_search_path(literal, files, expected):
    resolver = inferring_resolver(lookup_of(files), included=[literal])
    assert resolve(resolver, literal) == expected


def test_a_name_may_climb_from_a_proven_root_only():
    lookup = lookup_of(["lib/include/l/a.h", "lib/private/b.h"])
    name = parse_header_name('"../private/b.h"')
    assert inferring_resolver(lookup, included=["<l/a.h>"]).resolve(name, "lib/src/deep/").path == "lib/private/b.h"
    assert inferring_resolver(lookup).resolve(name, "lib/src/deep/").problem == AMBIGUOUS


def test_a_hint_outranks_inference_but_not_the_search_path():
    hints = {("src/", parse_header_name("<a.h>")): "hinted/a.h"}
    lookup = lookup_of(["include/a.h", "hinted/a.h"], hints=hints)
    assert resolve(inferring_resolver(lookup), "<a.h>").path == "hinted/a.h"
    assert resolve(Resolver(lookup, search_path("include/"), roots=None), "<a.h>").path == "include/a.h"


@pytest.mark.parametrize("files", [[], ["gen/a.h"]], ids=["not built", "built"])
@pytest.mark.parametrize("generated", [("a.h", True), ("gen/a.h", False)], ids=["by spelling", "by path"])
def test_a_generated_header_is_external(files, generated):
    lookup = lookup_of(files, is_generated=lambda *question: question == generated)
    assert resolve(Resolver(lookup, search_path("gen/"), roots=None), '"a.h"') == EXTERNAL_HEADER


def test_the_fast_path_answers_as_resolve_does_or_declines():
    files = ["src/a.h", "src/sub/a.h", "inc/a.h", "a.h", "src/stdio.h", "src/x\\a.h", "src/x/a.h"]
    spellings = ["a.h", "sub/a.h", "./a.h", "../a.h", "sub//a.h", "A.h", "stdio.h", "x\\a.h", "none.h"]
    names = [HeaderName(spelling, form) for spelling in spellings for form in (QUOTE, ANGLE)]
    lookups = [
        lookup_of(files),
        lookup_of(files, is_generated=lambda path, _is_spelling: path == "src/a.h"),
        lookup_of(files, hints={("src/", HeaderName("a.h", QUOTE)): "inc/a.h"}),
    ]
    searches = [search_path("inc/"), search_path("inc/", searches_beside=False), search_path(ignores_case=True)]
    answered = set()
    for lookup, search, name in product(lookups, searches, names):
        resolver = Resolver(lookup, search, roots=None)
        if path := resolver.plainly_beside(name, "src/"):
            assert resolver.resolve(name, "src/") == Resolution(path)
            answered.add(path)
    assert answered == {"src/a.h", "src/sub/a.h", "src/stdio.h"}


# The name that wrap/ passes on, the other files, and the answer.
NEXT = {
    "no other file": ("a.h", [], EXTERNAL_HEADER),
    "another file is only a candidate": ("a.h", ["real/a.h"], Resolution(None, AMBIGUOUS, ("real/a.h",))),
    "a system header": ("stdio.h", ["other/stdio.h"], EXTERNAL_HEADER),
}


@pytest.mark.parametrize(("spelling", "others", "expected"), NEXT.values(), ids=NEXT)
def test_include_next_with_no_search_path(spelling, others, expected):
    wrapper = f"wrap/{spelling}"
    resolver = inferring_resolver(lookup_of([wrapper, *others]))
    assert resolver.resolve_next(parse_header_name(f"<{spelling}>"), wrapper) == expected

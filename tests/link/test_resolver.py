"""What an include means when the compiler's search does not find it."""

import pytest
from link_support import OUTSIDE, Meaning, database, meaning_of, meanings_in
from support import ODD_NAME, check, toml

from incguard.cpp.directive import parse_header_name
from incguard.fs.cache import Cache
from incguard.fs.memory import MemorySnapshot
from incguard.fs.snapshot import Tree
from incguard.fs.workers import Workers
from incguard.link.reader import read_sources
from incguard.link.sources import BuildFlags, SearchPath, Sources, SourceSettings

# An include in src/, the project's files, and the answer.
WITH_A_SEARCH_PATH = {
    "found": ("<a.h>", ["inc/a.h"], Meaning("inc/a.h")),
    "nowhere, in quotes": ('"a.h"', [], Meaning(None, "missing")),
    "nowhere, in angles": ("<l/a.h>", [], OUTSIDE),
    "off the path, in quotes": ('"a.h"', ["include/a.h"], Meaning(None, "missing", ("include/a.h",))),
    "off the path, with a folder": ("<l/a.h>", ["x/l/a.h"], Meaning(None, "missing", ("x/l/a.h",))),
    "off the path, with no folder": ("<a.h>", ["x/a.h"], Meaning(None, "missing", ("x/a.h",))),
    "a system header with a namesake": ("<sys/types.h>", ["x/sys/types.h"], OUTSIDE),
    "a system header in quotes": ('"stdio.h"', [], OUTSIDE),
    "another letter case": ('"A.h"', ["src/a.h"], Meaning(None, "case", ("src/a.h",))),
    "a template": ('"a.h"', ["src/a.h.in"], OUTSIDE),
    "a CMake template": ('"a.h"', ["src/a.h.cmake.in"], OUTSIDE),
    "a file beats a template": ('"a.h"', ["src/a.h.in", "inc/a.h"], Meaning("inc/a.h")),
}


@pytest.mark.parametrize(("literal", "files", "expected"), WITH_A_SEARCH_PATH.values(), ids=WITH_A_SEARCH_PATH)
def test_with_a_search_path(box, literal, files, expected):
    assert meaning_of(box, literal, [*files, "inc/other.h"], "-Iinc") == expected


def test_a_compilers_own_search_path_leaves_no_doubt_about_angles(box):
    assert meaning_of(box, "<l/a.h>", ["x/l/a.h", "inc/b.h"], database(box, {"src/main.c": "-Iinc"})) == OUTSIDE


WITH_NO_SEARCH_PATH = {
    "beside the includer": ('"a.h"', ["src/a.h", "include/a.h"], Meaning("src/a.h")),
    "an inferred root": ("<l/a.h>", ["include/l/a.h"], Meaning("include/l/a.h")),
    "the top as a root": ('"./l/a.h"', ["l/a.h"], Meaning("l/a.h")),
    "a tie": ('"a.h"', ["y/a.h", "x/a.h"], Meaning(None, "ambiguous", ("x/a.h", "y/a.h"))),
    "a vetoed root": ("<zlib.h>", ["stubs/zlib.h"], Meaning(None, "ambiguous", ("stubs/zlib.h",))),
    "only the base name matches": ('"l/a.h"', ["m/a.h", "xl/a.h"], Meaning(None, "missing")),
    "a system header": ("<time.h>", [], OUTSIDE),
    "a system header with a namesake": ("<time.h>", ["include/time.h"], OUTSIDE),
    "a template beats a namesake": ('"a.h"', ["src/a.h.in", "include/a.h"], OUTSIDE),
}


@pytest.mark.parametrize(("literal", "files", "expected"), WITH_NO_SEARCH_PATH.values(), ids=WITH_NO_SEARCH_PATH)
def test_with_no_search_path(box, literal, files, expected):
    assert meaning_of(box, literal, files) == expected


def test_the_notes_name_the_inferred_roots_and_the_namesakes_of_system_headers(box):
    box.write(dict.fromkeys(["lib/include/l/a.h", "l/b.h", "x/time.h"], ""))
    box.write({"src/main.c": '#include <l/a.h>\n#include "./l/b.h"\n#include <time.h>\n#include <stdio.h>\n'})
    notices = check().notices
    assert notices["inferred-roots"].endswith(": ./, lib/include/.")
    assert notices["system-namesake"].endswith(": <time.h>.")


def test_a_name_may_climb_from_a_proven_root_only(box):
    files = ["lib/include/l/a.h", "lib/private/b.h"]
    assert meaning_of(box, '"../private/b.h"', files, includer="lib/src/deep/a.c").problem == "ambiguous"
    box.write({"proof.c": "#include <l/a.h>\n"})
    assert meanings_in("lib/src/deep/a.c") == [Meaning("lib/private/b.h")]


@pytest.mark.parametrize(("folders", "expected"), [((), "hinted/a.h"), (("include/",), "include/a.h")])
def test_doxygens_link_outranks_inference_but_not_the_search_path(folders, expected):
    files = {"src/a.c": b"#include <a.h>\n", "include/a.h": b"", "hinted/a.h": b""}
    flags = {None: BuildFlags(SearchPath(folders, inferred=not folders))}
    settings = SourceSettings(flags, hints={("src/", parse_header_name("<a.h>")): "hinted/a.h"})
    read = read_sources(Sources(Tree(MemorySnapshot(files), MemorySnapshot.ROOT), [""], settings), Cache(), Workers())
    assert read.targets[read.ids["src/a.c"]] == [read.ids[expected]]


@pytest.mark.parametrize("files", [["gen/other.txt"], ["gen/a.h"]], ids=["not built", "built"])
@pytest.mark.parametrize("generated", ["<a.h>", "gen/a.h"], ids=["by spelling", "by path"])
def test_a_generated_header_is_external(box, files, generated):
    box.write(config=f"generated = {toml(generated)}\n")
    assert meaning_of(box, '"a.h"', files, "-Igen") == OUTSIDE


def test_a_generated_header_is_external_beside_its_includer_too(box):
    box.write(config='generated = "src/a.h"\n')
    assert meaning_of(box, '"a.h"', ["src/a.h"]) == OUTSIDE


def test_a_compiler_may_be_told_not_to_look_beside_the_includer(box):
    assert (
        meaning_of(box, '"a.h"', ["src/a.h", "inc/a.h"], database(box, {"src/main.c": "-I- -Iinc"})).path == "inc/a.h"
    )


@ODD_NAME
def test_a_backslash_stands_for_a_slash_even_if_a_file_has_it_in_its_name(box):
    assert meaning_of(box, '"x\\a.h"', ["src/x\\a.h", "src/x/a.h"]) == Meaning("src/x/a.h")


# The name that wrap/ passes on, the other files, and the answer.
NEXT = {
    "no other file": ("a.h", [], OUTSIDE),
    "another file is only a candidate": ("a.h", ["real/a.h"], Meaning(None, "ambiguous", ("real/a.h",))),
    "a system header": ("stdio.h", ["other/stdio.h"], OUTSIDE),
}


@pytest.mark.parametrize(("spelling", "others", "expected"), NEXT.values(), ids=NEXT)
def test_include_next_with_no_search_path(box, spelling, others, expected):
    box.write(dict.fromkeys(others, "") | {f"wrap/{spelling}": f"#include_next <{spelling}>\n"})
    assert meanings_in(f"wrap/{spelling}") == [expected]

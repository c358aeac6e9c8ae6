"""From the scans to the edges: branches, includes through macros, and answers that folders share."""

import random

import pytest
from link_support import Meaning, meanings_in
from support import check, graph, includes_of, rule, symlink

import incguard
from incguard.cpp.directive import parse_header_name
from incguard.link.resolver import Resolvers


def includes_in_a(box, source, others, macros):
    box.write({"a.c": source, "one/other.h": ""} | others)
    flags = [f"-U{name}" if value is None else f"-D{name}={value}" for name, value in macros.items()]
    return [include for include in graph("-Ione", *flags)["includes"] if include["from"] == "a.c"]


def spellings(includes):
    return [include["spelling"] for include in includes]


# The test of an #if with an #else, the other files, the build's macros, and the branches that it may compile.
BRANCHES = {
    "an unknown macro": ("M", {}, {}, ["if", "else"]),
    "a true macro": ("M", {}, {"M": "1"}, ["if"]),
    "an undefined macro": ("M", {}, {"M": None}, ["else"]),
    "a macro that is a comparison": ("M", {}, {"M": "A==2", "A": "1"}, ["else"]),
    "a macro that a header changes": ("M", {"b.h": "#define M 0\n"}, {"M": "1"}, ["if", "else"]),
    "a macro with a default": ("M", {"b.h": "#pragma once\n#ifndef M\n#define M 1\n#endif\n"}, {"M": "0"}, ["else"]),
    "a header that is there": ("__has_include(<x.h>)", {"one/x.h": ""}, {}, ["if"]),
    "a header that the system may have": ("__has_include(<x.h>)", {}, {}, ["if", "else"]),
}


@pytest.mark.parametrize(("test", "others", "macros", "expected"), BRANCHES.values(), ids=BRANCHES)
def test_the_branches_that_a_build_may_compile(box, test, others, macros, expected):
    source = f"#if {test}\n#include <if>\n#else\n#include <else>\n#endif\n"
    assert spellings(includes_in_a(box, source, others, macros)) == expected


DEFINES_X = '#define H "x.h"\n'
# For `#include H` in a.c: the other files, the build's macros, and the headers. With none, it stays unexpanded.
MACROS = {
    "defined nowhere": ({}, {}, []),
    "by the build": ({}, {"H": "<x.h>"}, ["x.h"]),
    "by the build, through another macro": ({}, {"H": "G", "G": "<x.h>"}, ["x.h"]),
    "by the build, in a loop": ({}, {"H": "G", "G": "H"}, []),
    "by the build, over a default": ({"b.h": '#ifndef H\n#define H "y.h"\n#endif\n'}, {"H": "<x.h>"}, ["x.h"]),
    "by one header": ({"b.h": DEFINES_X}, {}, ["x.h"]),
    "by two headers": ({"b.h": DEFINES_X, "c.h": '#define H "y.h"\n'}, {}, []),
    "by an unrelated source": ({"b.c": DEFINES_X}, {}, []),
    "by a source that includes it": ({"b.c": DEFINES_X + '#include "a.c"\n'}, {}, ["x.h"]),
    "in a branch that the build leaves out": ({"b.h": f"#ifdef M\n{DEFINES_X}#endif\n"}, {"M": None}, []),
}


@pytest.mark.parametrize(("others", "macros", "expected"), MACROS.values(), ids=MACROS)
def test_an_include_through_a_macro(box, others, macros, expected):
    assert spellings(includes_in_a(box, "#include H\n", others, macros)) == expected
    flags = [f"-U{name}" if value is None else f"-D{name}={value}" for name, value in macros.items()]
    assert ("macro-include" in check(*flags).notices) == (not expected)


def test_an_expanded_include_keeps_its_line_and_has_both_conditions(box):
    [include] = includes_in_a(box, "\n\n#if B\n#include H\n#endif\n", {"b.h": f"#if A\n{DEFINES_X}#endif\n"}, {})
    assert (include["line"], include["condition"]) == (4, "A && B")


def test_include_next_does_not_share_the_answer_of_an_include(box):
    box.write({"one/x.h": "#include <x.h>\n#include_next <x.h>\n#include <x.h>\n", "two/x.h": ""})
    assert includes_of("one/x.h", "-Ione", "-Itwo") == [("one/x.h", 1), ("two/x.h", 2), ("one/x.h", 3)]


def test_a_header_is_yet_to_be_made_only_where_git_would_ignore_it(box):
    source = '#include "version.h"\n'
    box.write({"a/x.c": source, "b/x.c": source, "c/x.c": source, ".gitignore": "/b/version.h\n"}, rule("unresolved"))
    box.commit()
    assert check().places == [("a/x.c", 1), ("c/x.c", 1)]


def test_an_ignored_header_is_found_only_beside_its_own_includer(box):
    source = '#include "x.h"\n'
    box.write({"a/a.c": source, "b/b.c": source, "b/x.h": "", "inc/x.h": "", ".gitignore": "/b/x.h\n"}).commit()
    assert [meanings_in(path, "-Iinc") for path in ("a/a.c", "b/b.c")] == [[Meaning("inc/x.h")], [Meaning()]]


LAST = {"last.h": "", "data/table.txt": '#include "../last.h"\n'}


@pytest.mark.parametrize("way", ["its name", "a macro of the build", "a link in a build folder"])
def test_a_file_of_any_name_is_read_once_an_include_leads_to_it(box, way):
    literal = {"its name": '"../data/table.txt"', "a macro of the build": "TABLE"}.get(way, "<made.h>")
    box.write(LAST | {"src/a.c": f"#include {literal}\n", ".gitignore": "/build/\n", "build/other": ""}).commit()
    if way == "a link in a build folder":
        symlink("../data/table.txt", "build/made.h")
    assert includes_of("data/table.txt", "src", "-Ibuild", '-DTABLE="../data/table.txt"') == [("last.h", 1)]


PARTS = ["", "tools/", "lib/", "arch/x/", "arch/y/"]
FOLDERS = [part + folder for part in PARTS for folder in ("", "include/", "src/", "src/deep/")]
SPELLINGS = ["a.h", "b.h", "l/c.h", "l/d.h", "l/e.h", "l/f.h"]


@pytest.mark.parametrize("seed", range(40))
def test_an_answer_is_shared_only_with_folders_that_would_get_it_alone(box, seed):
    chance = random.Random(seed)
    roots = chance.sample(FOLDERS, 5)
    box.write({root + spelling: "" for root in roots for spelling in SPELLINGS if chance.random() < 0.5})
    box.write({f"{chance.choice(FOLDERS)}{chance.choice(SPELLINGS)}.in": ""})
    literals = [form.format(spelling) for spelling in SPELLINGS for form in ("<{}>", "<../{}>", '"{}"')]
    literals = chance.sample(literals, 12)
    box.write({f"{folder}main.c": "".join(f"#include {literal}\n" for literal in literals) for folder in FOLDERS})
    box.write(config=f"ignore-case = {'true' if seed % 4 == 0 else 'false'}\n")
    loaded = incguard.load()
    resolver = Resolvers(loaded.linking.compilation).of_default_build()

    for folder in FOLDERS:
        alone = [resolver.resolve(parse_header_name(literal), folder) for literal in literals]
        expected = [(each.path or f"<{literal[1:-1]}>", each.problem) for each, literal in zip(alone, literals)]
        includes = loaded.includes(loaded.ids[f"{folder}main.c"])
        assert [(loaded.paths[each.target], each.problem) for each in includes] == expected

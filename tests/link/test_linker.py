"""From one file's scan to its links, for one build."""

import random

import pytest
from link_support import inferring_resolver, lookup_of, search_path

from incguard.cpp.conditions import Clause
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import scan
from incguard.link.linker import Linker
from incguard.link.links import LinkTable
from incguard.link.resolver import Resolver


def linker_of(scans, macros):
    resolver = Resolver(lookup_of(scans), search_path("one/", "two/"), roots=None)
    definitions = {path: each.definitions for path, each in scans.items()}
    return Linker(resolver, BuildMacros(macros, definitions), {}, LinkTable(), scans.__getitem__)


def scans_of(files, watched=()):
    return {path: scan(text.encode(), frozenset(watched)) for path, text in files.items()}


def live_in(source, others, macros):
    scans = scans_of({"a.c": source} | others, watched=macros)
    return linker_of(scans, macros).live_directives("a.c", scans["a.c"])


def spellings(directives):
    return [directive.spelling for directive in directives]


# The test of an #if with an #else, the other files, the build's macros, and the branches that it may compile.
BRANCHES = {
    "an unknown macro": ("M", {}, {}, ["if", "else"]),
    "a true macro": ("M", {}, {"M": "1"}, ["if"]),
    "an undefined macro": ("M", {}, {"M": None}, ["else"]),
    "a macro that is a comparison": ("M", {}, {"M": "A==2", "A": "1"}, ["else"]),
    "a macro that a header changes": ("M", {"b.h": "#define M 0\n"}, {"M": "1"}, ["if", "else"]),
    "a header that is there": ("__has_include(<x.h>)", {"one/x.h": ""}, {}, ["if"]),
    "a header that the system may have": ("__has_include(<x.h>)", {}, {}, ["if", "else"]),
}


@pytest.mark.parametrize(("test", "others", "macros", "expected"), BRANCHES.values(), ids=BRANCHES)
def test_the_branches_that_a_build_may_compile(test, others, macros, expected):
    source = f"#if {test}\n#include <if>\n#else\n#include <else>\n#endif\n"
    assert spellings(live_in(source, others, macros).headers) == expected


DEFINES_X = '#define H "x.h"\n'
# For `#include H` in a.c: the other files, the build's macros, and the headers. With none, it stays unexpanded.
MACROS = {
    "defined nowhere": ({}, {}, []),
    "by the build": ({}, {"H": "<x.h>"}, ["x.h"]),
    "by the build, through another macro": ({}, {"H": "G", "G": "<x.h>"}, ["x.h"]),
    "by the build, in a loop": ({}, {"H": "G", "G": "H"}, []),
    "by one header": ({"b.h": DEFINES_X}, {}, ["x.h"]),
    "by two headers": ({"b.h": DEFINES_X, "c.h": '#define H "y.h"\n'}, {}, []),
    "by an unrelated source": ({"b.c": DEFINES_X}, {}, []),
    "by a source that includes it": ({"b.c": DEFINES_X + '#include "a.c"\n'}, {}, ["x.h"]),
    "in a branch that the build leaves out": ({"b.h": f"#ifdef M\n{DEFINES_X}#endif\n"}, {"M": None}, []),
}


@pytest.mark.parametrize(("others", "macros", "expected"), MACROS.values(), ids=MACROS)
def test_an_include_through_a_macro(others, macros, expected):
    live = live_in("#include H\n", others, macros)
    assert spellings(live.headers) == expected
    assert spellings(live.unexpanded) == ([] if expected else ["H"])


def test_an_expanded_include_keeps_its_line_and_has_both_conditions():
    live = live_in("\n\n#if B\n#include H\n#endif\n", {"b.h": f"#if A\n{DEFINES_X}#endif\n"}, {})
    [directive] = live.headers
    assert directive.line == 4
    assert directive.condition == (Clause("A"), Clause("B"))


def links_of(linker, path, directives):
    return [linker.table.links[number] for number in linker.link_numbers(path, directives)]


def test_include_next_does_not_share_the_answer_of_an_include():
    scans = scans_of({"one/x.h": "#include <x.h>\n#include_next <x.h>\n#include <x.h>\n", "two/x.h": ""})
    links = links_of(linker_of(scans, {}), "one/x.h", scans["one/x.h"].directives)
    assert [link.path for link in links] == ["one/x.h", "two/x.h", "one/x.h"]


def test_a_link_says_whether_it_is_beside_its_includer_or_where_it_would_be():
    source = '#include "near.h"\n#include "far.h"\n#include "../gone.h"\n'
    scans = scans_of({"src/a.c": source, "src/near.h": "", "one/far.h": ""})
    links = links_of(linker_of(scans, {}), "src/a.c", scans["src/a.c"].directives)
    assert [link.is_beside_includer for link in links] == [True, False, False]
    assert [link.expected_path for link in links] == [None, None, "gone.h"]


PARTS = ["", "tools/", "lib/", "arch/x/", "arch/y/"]
FOLDERS = [part + folder for part in PARTS for folder in ("", "include/", "src/", "src/deep/")]
SPELLINGS = ["a.h", "b.h", "l/c.h", "l/d.h", "l/e.h", "l/f.h"]


@pytest.mark.parametrize("seed", range(40))
def test_an_answer_is_shared_only_with_folders_that_would_get_it_alone(seed):
    chance = random.Random(seed)
    roots = chance.sample(FOLDERS, 5)
    files = [root + spelling for root in roots for spelling in SPELLINGS if chance.random() < 0.5]
    literals = [form.format(spelling) for spelling in SPELLINGS for form in ("<{}>", "<../{}>", '"{}"')]
    directives = scan("".join(f"#include {literal}\n" for literal in literals).encode()).directives
    resolver = inferring_resolver(lookup_of(files), chance.sample(literals, 12))
    linker = Linker(resolver, BuildMacros({}, {}), {}, LinkTable(), scan_of=None)

    for folder in chance.sample(FOLDERS, len(FOLDERS)):
        links = links_of(linker, f"{folder}main.c", directives)
        alone = [resolver.resolve(directive.name, folder) for directive in directives]
        assert [(link.path, link.problem) for link in links] == [(each.path, each.problem) for each in alone]

"""What --fix makes of one file, and what it leaves alone."""

import json

import pytest
from rule_cases import case
from support import check, rule, run

PATH = 'include-dirs = ["include"]\n'
ANGLE = PATH + rule("spelling", form="angle")
NO_DOTS = PATH + rule("spelling", relative=False)
ONCE = PATH + rule("spelling", duplicates=False)
MACRO = rule("guards", files="src/", style="macro", name="P_{NAME}_H")
PRAGMA = rule("guards", files="src/", style="pragma")
BANS = PATH + rule("forbidden", from_="src/", to="<net/**>") + rule("forbidden", "s", from_="src/", to="<db/**>")
OTHERS = {
    "include/lib/x.h": "#pragma once\nint x;\n",
    "include/lib/list.h": "X(a)\n",
    "include/near.h": "",
    "src/near.h": "",
    "other/hidden.h": "",
}
GUARDED = "#ifndef P_A_H\n#define P_A_H\nint a;\n#endif // P_A_H\n"

FIXED = [
    case("to angles", ANGLE, ' #  include /* a */ "lib/x.h" // b\n', " #  include /* a */ <lib/x.h> // b\n"),
    case("a standard header", ANGLE, '#include "stdio.h"', "#include <stdio.h>"),
    case("to quotes", PATH + rule("spelling", form="quote"), "#include <lib/x.h>\n", '#include "lib/x.h"\n'),
    case("dots", NO_DOTS, '#include "../include/lib/x.h"\n', '#include "lib/x.h"\n'),
    case("the letter case", PATH + rule("unresolved"), '#include "Lib/X.h"\n', '#include "lib/x.h"\n'),
    case("the case, under include/", rule("unresolved"), '#include "Lib/X.h"\n', '#include "lib/x.h"\n'),
    case(
        "the case, then the form",
        ANGLE + rule("unresolved", "u"),
        '#include "Lib/X.h"\n',
        "#include <lib/x.h>\n",
    ),
    case("a repeat", ONCE, '#include <lib/x.h>\n#include "lib/x.h"\nint a;\n', "#include <lib/x.h>\nint a;\n"),
    case("a repeat's comment", ONCE, "#include <map>\n#include <map> // why\n", "#include <map>\n// why\n"),
    case("a repeated import", ONCE, "import std;\nimport std;\n", "import std;\n"),
    case("a suppression", BANS, "#include <map>  // incguard: ignore[r] old\n", "#include <map>\n"),
    case("a suppression above", BANS, "/* incguard: ignore[r, s] old */\n#include <map>\n", "#include <map>\n"),
    case(
        "one rule of a suppression",
        BANS,
        "#include <db/a.h> // incguard: ignore[r, s] old\n",
        "#include <db/a.h> // incguard: ignore[s] old\n",
    ),
    case(
        "a guard, below the licence and above the docs",
        MACRO,
        "// Copyright\n\n// The answer.\nint a;",
        "// Copyright\n\n#ifndef P_A_H\n#define P_A_H\n\n// The answer.\nint a;\n\n#endif // P_A_H\n",
    ),
    case("a pragma", PRAGMA, "/* a\n\n b */\n#include <map>\n", "/* a\n\n b */\n#pragma once\n\n#include <map>\n"),
    case("a guard's name", MACRO, GUARDED.replace("P_A_H", "OLD"), GUARDED),
    case("a slip", rule("guards", files="src/"), GUARDED.replace("define P_A_H", "define P_AH"), GUARDED),
    case("a macro to a pragma", PRAGMA, GUARDED, "#pragma once\nint a;\n"),
    case("a pragma to a macro", MACRO, "#pragma once\nint a;\n", GUARDED.replace(";\n", ";\n\n")),
]
LEFT = [
    case("angles that find another file", ANGLE, '#include "near.h"\n', {}),
    case("quotes that find another file", PATH + rule("spelling", form="quote"), "#include <near.h>\n", {}),
    case("a header that the build may write", ANGLE, '#include "config.h"\n', {}),
    case("a file on no search path", NO_DOTS, '#include "../other/hidden.h"\n', {}),
    case("a root that is only a guess", rule("spelling", relative=False), '#include "../include/lib/x.h"\n', {}),
    case(
        "a library's header, whose name a far one has in another case",
        rule("unresolved"),
        '#include "bench/bench.h"\n',
        {"far/include/Acme/Bench/Bench.h": ""},
    ),
    case("an include through a macro", ANGLE, '#define X "lib/x.h"\n#include X\n', {}),
    case("a repeat of an unguarded file", ONCE, "#include <lib/list.h>\n#include <lib/list.h>\n", {}),
    case("a repeat of assert.h", ONCE, "#include <assert.h>\n#include <assert.h>\n", {}),
    case("a repeat that exports", ONCE, "export module a;\nimport std;\nexport import std;\n", {}),
    case("a repeat in another #if", ONCE, "#if A\n#include <map>\n#endif\n#if A\n#include <map>\n#endif\n", {}),
    case("a banned include", BANS, "#include <net/a.h>\n", {}),
    case("a guard that another file tests", MACRO, GUARDED.replace("P_A_H", "OLD"), {"b.c": "#ifdef OLD\n#endif\n"}),
    case("a guard that the build sets", PRAGMA, GUARDED, {"CMakeLists.txt": "add_definitions(-DP_A_H)\n"}),
    case("a guard that its header uses", PRAGMA, GUARDED.replace("int a", "int a = P_A_H + 0"), {}),
    case("a name that is taken", MACRO, "int a;\n", {"b.c": "#define P_A_H\n"}),
    case("code outside the guard", MACRO, GUARDED + "int b;\n", {}),
    case("a list of X macros", PRAGMA, "X(a)\n", {"b.c": '#define X(a) int a;\n#include "src/a.h"\n'}),
    case("a piece of code", PRAGMA, "1, 2\n", {"b.c": 'int b[] = {\n#include "src/a.h"\n};\n'}),
    case("no name to give", rule("guards", files="src/", style="macro"), "int a;\n", {}),
]


@pytest.mark.parametrize(("config", "before", "after"), FIXED)
def test_fixed(box, config, before, after):
    box.write(OTHERS | {"src/a.h": before}, config)
    assert any(finding["fixable"] for finding in check().findings)
    assert check("--fix").findings == []
    assert box.read("src/a.h") == after


@pytest.mark.parametrize(("config", "text", "others"), LEFT)
def test_left_alone(box, config, text, others):
    box.write(OTHERS | others | {"src/a.h": text}, config)
    assert [finding["fixable"] for finding in check("--fix").rule_findings] == [False]
    assert box.read("src/a.h") == text


def test_a_root_that_a_neighbour_needs_is_trusted(box):
    files = {"src/a.c": '#include "../include/lib/x.h"\n', "src/b.c": '#include "lib/list.h"\n'}
    box.write(OTHERS | files, rule("spelling", relative=False))
    run("check", "--fix", expect=0)
    assert box.read("src/a.c") == '#include "lib/x.h"\n'


@pytest.mark.parametrize(("second_flags", "is_fixed"), [("-Iinclude -Iother", True), ("-Iother -Iinclude", False)])
def test_an_include_must_mean_the_same_in_every_context(box, second_flags, is_fixed):
    files = {"src/a.h": '#include "../include/x.h"\n', "include/x.h": "", "other/x.h": ""}
    files |= {"src/one.c": '#include "a.h"\n', "src/two.c": '#include "a.h"\n'}
    commands = [
        {"directory": str(box.root), "file": "src/one.c", "command": "cc -Iinclude -c src/one.c"},
        {"directory": str(box.root), "file": "src/two.c", "command": f"cc {second_flags} -c src/two.c"},
    ]
    box.write(files | {"commands.json": json.dumps(commands)}, rule("spelling", relative=False))
    run("check", "--fix", "commands.json")
    assert (box.read("src/a.h") == '#include "x.h"\n') == is_fixed


def test_two_headers_are_not_given_one_name(box):
    box.write({"src/a/x.h": "int a;\n", "src/b/x.h": "int b;\n"}, MACRO)
    assert [finding["fixable"] for finding in check().findings] == [False, False]


def test_rules_that_disagree_change_nothing(box):
    box.write(OTHERS | {"src/a.c": "#include <map>\n"}, ANGLE + rule("spelling", "q", form="quote"))
    assert "two rules want it written in different ways" in run("check", "--fix", expect=1).err
    assert box.read("src/a.c") == "#include <map>\n"

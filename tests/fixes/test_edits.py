"""What --fix makes of one file, and what it leaves alone."""

import json
import subprocess

import pytest
from rule_cases import case
from support import check, need, rule, run, symlink

from incguard.fixes import guard_macros

PATH = 'include-dirs = ["include"]\n'
ANGLE = PATH + rule("spelling", form="angle")
NO_DOTS = PATH + rule("spelling", relative=False)
ONCE = PATH + rule("spelling", duplicates=False)
MACRO = rule("guards", files="src/", style="macro", name="P_{NAME}_H")
PRAGMA = rule("guards", files="src/", style="pragma")
BOTH = rule("guards", files="src/", style="both", name="P_{NAME}_H")
LABELLED = rule("guards", files="src/", endif="// {GUARD}")
BARE = rule("guards", files="src/", name="{NAME}_H")
BANS = PATH + rule("forbidden", from_="src/", to="<net/**>") + rule("forbidden", "s", from_="src/", to="<db/**>")
OTHERS = {
    "include/lib/x.h": "#pragma once\nint x;\n",
    "include/lib/list.h": "X(a)\n",
    "include/near.h": "",
    "src/near.h": "",
    "other/hidden.h": "",
}
GUARDED = "#ifndef P_A_H\n#define P_A_H\nint a;\n#endif // P_A_H\n"
WRAPPER = "#include <lib.h>\nint a;\n"
EXPORT = "#ifdef _WIN32\n#define API __declspec(dllexport)\n#else\n#define API\n#endif\n"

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
    case("an export header", PRAGMA, EXPORT, f"#pragma once\n\n{EXPORT}"),
    case("initializers in braces", PRAGMA, "V::V() : a{1}, b{2} {}\n", "#pragma once\n\nV::V() : a{1}, b{2} {}\n"),
    case(
        "a guard that is defined as itself",
        MACRO,
        "#ifndef OLD_H\n#define OLD_H OLD_H\nint a;\n#endif\n",
        "#ifndef P_A_H\n#define P_A_H P_A_H\nint a;\n#endif\n",
    ),
    case("a reminder at an #endif", PRAGMA, GUARDED.replace("// P_A_H", "// TODO"), "#pragma once\nint a;\n// TODO\n"),
    case(
        "the empty line that ends a macro",
        PRAGMA,
        "#ifndef A_H\n#define A_H\n#define OPS(X) \\\n  X(add) \\\n\n\n#endif\n",
        "#pragma once\n#define OPS(X) \\\n  X(add) \\\n\n",
    ),
    case("a guard's name", MACRO, GUARDED.replace("P_A_H", "OLD"), GUARDED),
    *(
        case(old, PRAGMA, f"#ifndef {old}\n#define {old}\n{WRAPPER}#endif\n", f"#pragma once\n{WRAPPER}")
        for old in ("__Game__a__", "P_HEADER_A", "A_DEFINED")
    ),
    case("a slip", rule("guards", files="src/"), GUARDED.replace("define P_A_H", "define P_AH"), GUARDED),
    case(
        "a wrapper of a library's namesake",
        PRAGMA,
        GUARDED.replace("int", "#include <lib/a.h>\nint"),
        "#pragma once\n#include <lib/a.h>\nint a;\n",
    ),
    case("a macro to a pragma", PRAGMA, GUARDED, "#pragma once\nint a;\n"),
    case("a pragma to a macro", MACRO, "#pragma once\nint a;\n", GUARDED.replace(";\n", ";\n\n")),
    case("a _Pragma to a macro", MACRO, '_Pragma("once")\nint a;\n', GUARDED.replace(";\n", ";\n\n")),
    case("a pragma, for both", BOTH, GUARDED, f"#pragma once\n{GUARDED}"),
    case("a macro, for both", BOTH, "#pragma once\nint a;\n", "#pragma once\n" + GUARDED.replace(";\n", ";\n\n")),
    case(
        "a reserved name", rule("guards", files="src/", reserved=False), GUARDED.replace("P_A_H", "__P_A_H__"), GUARDED
    ),
    case("a comment for the #endif", LABELLED, GUARDED.replace(" // P_A_H", ""), GUARDED),
    case("the space before it", LABELLED, GUARDED.replace("// P_A_H", " /* x */"), GUARDED.replace("//", " //")),
    case(
        "the name of a guard in an #else",
        MACRO,
        "#ifdef OLD_H\n#else\n#define OLD_H\nint a;\n#endif\n",
        "#ifdef P_A_H\n#else\n#define P_A_H\nint a;\n#endif\n",
    ),
    case(
        "a guard, above a suppression",
        PRAGMA + rule("forbidden", "s", from_="src/", to="<db/**>"),
        "// incguard: ignore[s] old\n#include <db/b.h>\nint a;\n",
        "#pragma once\n\n// incguard: ignore[s] old\n#include <db/b.h>\nint a;\n",
    ),
    case(
        "a repeat after code", ONCE, "#include <lib/x.h>\nint a;\n#include <lib/x.h>\n", "#include <lib/x.h>\nint a;\n"
    ),
    case(
        "the label and the empty lines of an #endif",
        PRAGMA,
        "#ifndef A_H\n#define A_H\n\nint a;\n\n\n#endif /* not a.h */\n",
        "#pragma once\n\nint a;\n",
    ),
    case(
        "a remark at an #endif that goes",
        PRAGMA,
        GUARDED.replace("// P_A_H", "// add nothing below this"),
        "#pragma once\nint a;\n// add nothing below this\n",
    ),
    case(
        "a remark at an #endif that is labelled",
        LABELLED,
        GUARDED.replace("// P_A_H", "// add nothing below this"),
        GUARDED.replace("#endif", "// add nothing below this\n#endif"),
    ),
    case(
        "the end of a Doxygen group",
        LABELLED,
        GUARDED.replace("// P_A_H", "/** @} */"),
        GUARDED.replace("#endif", "/** @} */\n#endif"),
    ),
    case(
        "the case, after dots", rule("unresolved"), '#include "../other/Hidden.h"\n', '#include "../other/hidden.h"\n'
    ),
]
INFERRED_DOTS = rule("spelling", relative=False)
OLD = GUARDED.replace("P_A_H", "OLD")
USE = '#include "src/a.h"\n'


def setting(macro, rest="#include <lib.h>\n"):
    return f"#ifndef {macro}\n#define {macro}\n{rest}#endif\n"


# Each has the text of src/a.h, other files, and a part of the reason.
INCLUDES_LEFT = [
    case("angles that find another file", ANGLE, '#include "near.h"\n', {}, "would find include/near.h"),
    case(
        "quotes that find another file", PATH + rule("spelling", form="quote"), "#include <near.h>\n", {}, "find src/"
    ),
    case("a neighbour in another case", ANGLE, '#include "math.h"\n', {"src/Math.h": ""}, "letter case"),
    case(
        "a neighbour that would take the new spelling, where case is ignored",
        NO_DOTS,
        '#include "../include/top.h"\n',
        {"include/top.h": "", "src/Top.h": ""},
        "finds src/Top.h",
    ),
    case("a header that the build may write", ANGLE, '#include "config.h"\n', {}, "only quotes search"),
    case("one in a folder", ANGLE, '#include "proto/a.pb.h"\n', {}, "only quotes search"),
    case("one that a template may hide", ANGLE, '#include "lib/x.h"\n', {"gen/lib/x.h.in": ""}, "gen/lib/x.h.in"),
    case("a file on no search path", NO_DOTS, '#include "../other/hidden.h"\n', {}, "no spelling without"),
    case("a root that is only a guess", INFERRED_DOTS, '#include "../include/lib/x.h"\n', {}, "Set include-dirs"),
    case(
        "a root that only a neighbour needs",
        INFERRED_DOTS,
        '#include "../include/lib/x.h"\n',
        {"src/b.c": '#include "lib/list.h"\n'},
        "Set include-dirs",
    ),
    case(
        "a root that a generated header's namesake suggests",
        INFERRED_DOTS,
        '#include "config.h"\n#include "../win/compat.h"\n',
        {"win/config.h": "", "win/compat.h": ""},
        "Set include-dirs",
    ),
    case(
        "a root that a library's copy suggests",
        INFERRED_DOTS,
        '#include <json/json.h>\n#include "../third/stb/stb.h"\n',
        {"third/json/json.h": "", "third/stb/stb.h": ""},
        "Set include-dirs",
    ),
    case(
        "a folder in lower case",
        PATH + rule("unresolved"),
        '#include "json/v.h"\n',
        {"include/Json/V.h": ""},
        "a library's",
    ),
    case(
        "namesakes under an inferred path",
        INFERRED_DOTS,
        '#include "lib/list.h"\n#include "../include/lib/x.h"\n',
        {"win/lib/x.h": ""},
        "Set include-dirs",
    ),
    case(
        "a namesake in a variant that this run did not use",
        NO_DOTS + '[variants.win]\ninclude-dirs = ["win"]\n',
        '#include "../include/lib/x.h"\n',
        {"win/lib/x.h": ""},
        "may mean include/lib/x.h or win/lib/x.h",
    ),
    case(
        "a header that goes on to the next of its name",
        NO_DOTS,
        '#include "../include/next.h"\n',
        {"include/next.h": "#include_next <next.h>\n"},
        "#include_next",
    ),
    case(
        "a library's header, whose name a far one has in another case",
        rule("unresolved"),
        '#include "Bench/bench.h"\n',
        {"far/include/Acme/Bench/Bench.h": ""},
        "search path",
    ),
    case(
        "a bare name in another case",
        PATH + rule("unresolved"),
        '#include "zlib.h"\n',
        {"src/Zlib.h": ""},
        "a library's",
    ),
    case(
        "a library's header, beside its wrapper",
        PATH + rule("unresolved", files="src/"),
        '#include "json/json.h"\n',
        {"include/Json/Json.h": "#include <json/json.h>\n"},
        "a library's",
    ),
    case(
        "a repeat that a tool is told of", ONCE, "#include <map>\n#include <map> // IWYU pragma: export\n", {}, "a tool"
    ),
    case("an include through a macro", ANGLE, '#define X "lib/x.h"\n#include X\n', {}, "no plain #include"),
    case("a repeat of an unguarded file", ONCE, "#include <lib/list.h>\n" * 2, {}, "has no guard"),
    case("a repeat of assert.h", ONCE, "#include <assert.h>\n" * 2, {}, "was not read"),
    case("a repeat of an outside header", ONCE, "#include <pshpack1.h>\n" * 2, {}, "was not read"),
    case("the rest of stddef.h", ONCE, "#define __need_size_t\n" + "#include <stddef.h>\n" * 2, {}, "only a part"),
    case(
        "a repeat whose guard is undefined",
        ONCE,
        '#include "g.h"\n#include "reset.h"\n#include "g.h"\n',
        {"src/g.h": GUARDED, "src/reset.h": "#undef P_A_H\n"},
        "src/reset.h undefines P_A_H",
    ),
    case(
        "a repeat whose guard waits for a macro",
        ONCE,
        '#include "g.h"\n#include "on.h"\n#include "g.h"\n',
        {"src/g.h": f"#ifdef ON\n{GUARDED}#endif\n", "src/on.h": "#define ON\n"},
        "in every build",
    ),
    case(
        "a repeat that may be of a namesake",
        rule("spelling", duplicates=False),
        '#include "../include/c.h"\n#include <c.h>\n',
        {"include/c.h": "#pragma once\n", "other/c.h": "#pragma once\n"},
        "may mean include/c.h or other/c.h",
    ),
    case(
        "a repeat that may be of the system's namesake",
        rule("spelling", duplicates=False),
        '#include "linux/input.h"\n#include <linux/input.h>\n',
        {"src/linux/input.h": "#pragma once\n"},
        "may mean a library's header",
    ),
    case(
        "quotes that find the project's file, where angles may find the system's",
        rule("spelling", form="quote"),
        "#include <linux/input.h>\n",
        {"src/linux/input.h": ""},
        "may mean a library's header",
    ),
    case(
        "a root that only an include in angles suggests",
        INFERRED_DOTS,
        '#include <linux/joystick.h>\n#include "../port/linux/input.h"\n',
        {"port/linux/joystick.h": "", "port/linux/input.h": ""},
        "Set include-dirs",
    ),
    case(
        "a root that the file's other include suggests, which may be a library's",
        INFERRED_DOTS,
        '#include "lib/list.h"\n#include "../include/lib/x.h"\n',
        {},
        "Set include-dirs",
    ),
    case("a repeat that exports", ONCE, "export module a;\nimport std;\nexport import std;\n", {}, "no plain import"),
    case("a repeat in another #if", ONCE, "#if A\n#include <map>\n#endif\n" * 2, {}, "another #if block"),
]
MACROS_LEFT = [
    case("a guard that another file tests", MACRO, OLD, {"b.c": "#ifdef OLD\n#endif\n"}, "b.c names OLD"),
    case(
        "a guard that the build sets", PRAGMA, GUARDED, {"CMakeLists.txt": "add_definitions(-DP_A_H)\n"}, "CMakeLists"
    ),
    case("a guard that its header uses", PRAGMA, GUARDED.replace("int a", "int a = P_A_H + 0"), {}, "itself"),
    case("a guard with a value", PRAGMA, GUARDED.replace("define P_A_H", "define P_A_H 2024"), {}, "has a value"),
    case("a guard that is defined late", PRAGMA, "#ifndef A_H\nint a;\n#define A_H\n#endif\n", {}, "at once"),
    case("a name that is taken", MACRO, "int a;\n", {"b.c": "#define P_A_H\n"}, "b.c names P_A_H"),
    case("the name of an export header", MACRO, OLD, {"CMakeLists.txt": "EXPORT_MACRO_NAME P_A\n"}, "generates"),
    case("a bare word", rule("guards", files="src/", reserved=False), GUARDED.replace("P_A_H", "__A__"), {}, "prefix"),
    case("code outside the guard", MACRO, GUARDED + "int b;\n", {}, "each time"),
    case("no name to give", rule("guards", files="src/", style="macro"), "int a;\n", {}, "no `name`"),
    case("a feature's macro", PRAGMA, setting("_POSIX_C_SOURCE", "#include <stdio.h>\nint a;\n"), {}, "a setting"),
    case("NDEBUG", MACRO, setting("NDEBUG", ""), {}, "a setting"),
    case("a library's setting", MACRO, setting("LIB_STATIC", "#include <lib.h>\nint a;\n"), {}, "a setting"),
    case("settings alone", MACRO, setting("NOMINMAX", "#define STRICT\n"), {}, "a setting"),
    case("a guard that keeps a library's header out", MACRO, setting("__glext_h_"), {}, "a setting"),
    case("an old name that a library may have", MACRO, setting("LIB_H", "#include <lib.h>\nint a;\n"), {}, "<lib.h>"),
    case("a new name that a library may have", BARE, OLD, {"b.c": "#include <x/a.h>\n"}, "<x/a.h>"),
    case("a bare name beside any library", BARE, OLD, {"b.c": "#include <lib.h>\n" + USE}, "prefix"),
    case(
        "a name that the system may have",
        rule("guards", files="src/", name="_{PATH}_H"),
        OLD,
        {"b.c": "#include <stdio.h>\n" + USE},
        "prefix",
    ),
    case("a guard that is no name", MACRO, GUARDED.replace("P_A_H", "P-A_H"), {}, "may change what is compiled"),
    case(
        "a library's settings",
        PRAGMA,
        setting("A_H", "#define FAST 1\n"),
        {"b.c": "#include <lib.h>\n"},
        "a library may",
    ),
    case(
        "a header that Make precompiles", PRAGMA, GUARDED, {"Makefile": "a.h.gch: src/a.h\n\t$(CC) $<\n"}, "on its own"
    ),
    case("the C library's mark for a type", PRAGMA, setting("__a_defined", "int a;\n"), {}, "a setting"),
    case("Windows' mark for a type", PRAGMA, setting("_A_DEFINED", "int a;\n"), {}, "a setting"),
    case("one that Make has in a variable", PRAGMA, GUARDED, {"Makefile": "PCH := src/a.h\n"}, "on its own"),
    case("a guard that an .ini sets", PRAGMA, GUARDED, {"platformio.ini": "build_flags = -DP_A_H\n"}, "platformio"),
    case("one in any variable", PRAGMA, GUARDED, {"Makefile": "HDR = src/a.h\n$(HDR).gch: $(HDR)\n"}, "on its own"),
    case("a header that Make copies", PRAGMA, GUARDED, {"Makefile": "all:\n\tcp src/*.h build/\n"}, "may copy"),
    case(
        "a byte-order mark in a precompiled header",
        PRAGMA,
        f"\ufeff{GUARDED}",
        {"pch.h": USE, "CMakeLists.txt": "target_precompile_headers(m PRIVATE pch.h)\n"},
        "byte-order mark",
    ),
    case(
        "a header that a copied one includes",
        PRAGMA,
        GUARDED,
        {"src/b.h": '#pragma once\n#include "a.h"\n', "b.c": "#include <installed/b.h>\n"},
        "a copy of src/b.h",
    ),
    case("a header that a script joins to others", PRAGMA, GUARDED, {"one.sh": "cat src/*.h > one.c\n"}, "may copy"),
    case("a compiler's setting", PRAGMA, setting("_A", "int a;\n"), {}, "a setting"),
    case("a switch", PRAGMA, "#ifndef P_NO_LOGGING\n#define P_LOGGING\nint a;\n#endif\n", {}, "a switch"),
    case("a header that the build copies", PRAGMA, GUARDED, {"b.c": "#include <installed/a.h>\n"}, "a copy"),
    case(
        "a guard of the system's", MACRO, GUARDED.replace("P_A_H", "_ELF_H"), {"b.c": "#include <link.h>\n"}, "<elf.h>"
    ),
    case("a comment for a tool", LABELLED, GUARDED.replace("// P_A_H", "// NOLINT"), {}, "a tool"),
    case("a twin", PRAGMA, "int a;\n", {"other/a.h": "#pragma once\n\nint a;\n"}, "one file"),
]
FIRST_GUARDS_LEFT = [
    case("a list of X macros", "X(a)\n", {}, "whole declarations"),
    case("a list with semicolons", "X(a);\n", {}, "whole declarations"),
    case("a piece of code", "1, 2\n", {}, "whole declarations"),
    case("a namespace that is opened", "namespace a {\n", {}, "whole declarations"),
    case("packing", "#pragma pack(push, 1)\n", {}, "#pragma"),
    case("packing by an operator", 'int a; _Pragma("pack(push, 1)") int b;\n', {}, "whole declarations"),
    case("packing by an include", "#include <pshpack1.h>\n", {}, "no code of its own"),
    case("a default", "#ifndef N\n#define N 1\n#endif\n#ifndef M\n#define M 1\n#endif\n", {}, "under an #if"),
    case("macros that are taken back", "#define EXPORT\n", {"end.h": "#undef EXPORT\n"}, "end.h undefines"),
    case("members", "int a;\n", {"b.c": f"struct b {{\n{USE}}};\n"}, "inside other code"),
    case("a template", "T largest(T a, T b);\n", {"b.c": f"#define T int\n{USE}"}, "it uses T"),
    case("two includes", "int a();\n", {"b.c": USE * 2}, "b.c has two ways"),
    case("a slip, read twice", GUARDED.replace("define P_A_H", "define P_AH"), {"b.c": USE * 2}, "twice"),
    case(
        "two guarded ways",
        "int a();\n",
        {"b.h": f"#pragma once\n{USE}", "c.h": f"#pragma once\n{USE}", "m.c": '#include "b.h"\n#include "c.h"\n'},
        "m.c has two ways",
    ),
    case("one way, taken twice", "int a();\n", {"b.inc": USE, "m.c": '#include "b.inc"\n' * 2}, "m.c has two ways"),
    case("a name that may mean it", "int a();\n", {"b.c": f"{USE}#include <a.h>\n", "x/a.h": ""}, "b.c has two ways"),
    case("a macro that names it", "int a();\n", {"b.c": f'#define AGAIN "src/a.h"\n{USE}'}, "a macro in b.c"),
    case("a macro that may build its name", "int a();\n", {"b.c": f"{USE}#include PATH(a)\n"}, "macro at b.c:2"),
    case(
        "a list of precompiled headers",
        "int a();\n",
        {"b.c": USE, "CMakeLists.txt": "target_precompile_headers(b PRIVATE\n  p.h\n  q.h\n  src/a.h\n)\n"},
        "CMakeLists.txt",
    ),
    case("a macro that a build may set to it", "int a();\n", {"b.c": f"{USE}#include USER_CONFIG\n"}, "may set to it"),
    case("macros that depend on others", "#ifdef VERBOSE\n#define LOG 1\n#endif\n", {}, "under an #if"),
    case(
        "a template that includes it",
        "int a();\n",
        {"b.c": f'{USE}#include "config.h"\n', "config.h.in": USE},
        "b.c has two ways",
    ),
    case(
        "a grammar that includes it",
        "int a();\n",
        {"b.c": f'{USE}#include "y.tab.h"\n', "g.yacc": f"%code requires {{\n{USE}}}\n"},
        "makes of g.yacc",
    ),
    case(
        "a grammar that is read, and that includes it",
        "int a();\n",
        {"b.c": f'{USE}#include "y.tab.h"\n', "g.y": f"%code requires {{\n{USE}}}\n"},
        "g.y:2 includes it",
    ),
    case(
        "a unity build",
        "int a();\n",
        {"b.c": USE, "c.c": USE, "CMakeLists.txt": "set(CMAKE_UNITY_BUILD ON)\n"},
        "into one unit",
    ),
    case("two #if blocks", "int a();\n", {"b.c": f"#if A\n{USE}#endif\n#if B\n#else\n{USE}#endif\n"}, "two ways"),
    case("a choice, and again", "int a();\n", {"b.c": f"#if A\n{USE}#else\n{USE}{USE}#endif\n"}, "two ways"),
    case("a flag that forces it", "int a();\n", {"b.c": USE, "Makefile": "CFLAGS = -include src/a.h\n"}, "Makefile"),
]


@pytest.mark.parametrize(("config", "before", "after"), FIXED)
def test_fixed(box, config, before, after):
    box.write(OTHERS | {"src/a.h": before}, config)
    assert any(finding["fixable"] for finding in check().findings)
    assert check("--fix").findings == []
    assert box.read("src/a.h") == after


def assert_left_alone(box, reason, *arguments):
    before = box.read("src/a.h")
    [finding] = check("--fix", *arguments).rule_findings
    assert not finding["fixable"]
    assert reason in finding["not-fixed"]
    assert box.read("src/a.h") == before


@pytest.mark.parametrize(("config", "text", "others", "reason"), INCLUDES_LEFT + MACROS_LEFT)
def test_left_alone(box, config, text, others, reason):
    box.write(OTHERS | others | {"src/a.h": text}, config)
    assert_left_alone(box, reason)


def test_an_include_in_the_else_of_a_guard_is_no_repeat(box):
    text = "#ifndef C_H\n#define C_H\n#include <map>\n#else\n#include <map>\n#endif\n"
    box.write(OTHERS | {"src/a.h": text}, ONCE)
    assert check("--fix").findings == []
    assert box.read("src/a.h") == text


@pytest.mark.parametrize(("text", "others", "reason"), FIRST_GUARDS_LEFT)
def test_left_without_a_guard(box, text, others, reason):
    box.write(others | {"src/a.h": text}, PRAGMA)
    assert_left_alone(box, reason)


def test_a_banned_include_is_never_removed(box):
    box.write({"src/a.h": "#include <net/a.h>\n"}, rule("forbidden", from_="src/", to="<net/**>"))
    assert [(each["fixable"], each["not-fixed"]) for each in check("--fix").findings] == [(False, None)]
    assert box.read("src/a.h") == "#include <net/a.h>\n"


@pytest.mark.parametrize("arguments", [["src"], ["-U", "AGAIN"], ["--config", "excluding.toml"]])
def test_a_second_reading_counts_though_the_run_leaves_it_out(box, arguments):
    files = {"src/a.h": "int a();\n", "b.c": f"{USE}#ifdef AGAIN\n{USE}#endif\n"}
    box.write(files | {"excluding.toml": f'exclude = ["b.c"]\n{PRAGMA}'}, PRAGMA)
    assert_left_alone(box, "b.c has two ways", *arguments)


def test_ways_that_never_meet_or_that_join_in_a_guarded_header_are_one_reading(box):
    files = {"src/a.h": "int a();\n", "b.h": f"#pragma once\n{USE}", "m.c": '#include "b.h"\n' * 2, "n.c": USE}
    box.write(files, PRAGMA)
    run("check", "--fix", expect=0)


def test_a_library_on_the_search_path_is_read(box, tmp_path):
    (tmp_path / "sdk").mkdir()
    (tmp_path / "sdk/api.h").write_text('#pragma once\n#include "detail.h"\n')
    (tmp_path / "sdk/detail.h").write_text("#ifndef A_H\n#define A_H\n#endif\n")
    box.write({"src/a.h": OLD, "b.c": f"#include <api.h>\n{USE}"}, BARE)
    assert_left_alone(box, "detail.h names A_H", "-I", tmp_path / "sdk")
    (tmp_path / "sdk/detail.h").write_text("#pragma once\n")
    run("check", "--fix", "-I", tmp_path / "sdk", expect=0)


def test_a_guard_that_a_compile_command_defines_stays(box):
    command = {"directory": str(box.root), "file": "b.c", "command": "cc -DOLD -c b.c"}
    box.write({"src/a.h": OLD, "b.c": USE, "../commands.json": json.dumps([command])}, MACRO)
    assert_left_alone(box, "the build names OLD", "../commands.json")


def write_commands(box, *commands):
    entries = [{"directory": str(box.root), "file": each.split()[-1], "command": each} for each in commands]
    box.write({"commands.json": json.dumps(entries)})


@pytest.mark.parametrize("unit", ["build/made.c", "vendor/v.c", "../beside.c"])
def test_the_command_of_a_unit_that_is_not_checked_counts(box, unit):
    files = {"src/a.h": '#include "../util/u.h"\n', "util/u.h": "", "b.c": USE, ".gitignore": "build/\n"}
    box.write(files | {unit: '#include "a.h"\n'}, 'exclude = ["vendor/"]\n' + INFERRED_DOTS).commit()
    write_commands(box, "cc -I. -c b.c", f"cc -Isrc -c {unit}")
    assert_left_alone(box, "no spelling without", "commands.json")
    write_commands(box, "cc -I. -c b.c", f"cc -I. -Isrc -c {unit}")
    run("check", "--fix", "commands.json", expect=0)


def test_the_command_of_a_unit_that_reads_the_header_only_in_debug_builds_counts(box):
    files = {"src/a.h": '#include "../util/u.h"\n', "util/u.h": "", "b.c": USE, "t.c": f"#ifndef NDEBUG\n{USE}#endif\n"}
    box.write(files, INFERRED_DOTS)
    write_commands(box, "cc -I. -DNDEBUG -c b.c", "cc -DNDEBUG -c t.c")
    assert_left_alone(box, "no spelling without", "commands.json")


def test_a_folder_that_is_searched_after_the_systems_gives_no_spelling(box):
    box.write({"src/a.h": '#include "../late/error.h"\n', "late/error.h": "", "b.c": USE}, INFERRED_DOTS)
    write_commands(box, "cc -idirafter late -c b.c")
    assert_left_alone(box, "may mean <error.h>", "commands.json")


def test_a_unity_build_reads_a_header_once_for_each_source(box):
    unity = "".join(f'#include "{box.root.as_posix()}/{name}"\n' for name in ("b.c", "c.c"))
    files = {"src/a.h": "int a();\n", "b.c": USE, "c.c": USE, "build/unity.c": unity, ".gitignore": "build/\n"}
    box.write(files, PRAGMA).commit()
    write_commands(box, "cc -c build/unity.c")
    assert_left_alone(box, "build/unity.c has two ways", "commands.json")


def test_a_header_that_is_compiled_gets_no_pragma(box):
    box.write({"src/a.h": GUARDED}, PRAGMA)
    write_commands(box, "g++ -Werror -x c++-header -c src/a.h")
    assert_left_alone(box, "compiles it on its own", "commands.json")


def test_a_guard_that_another_project_of_the_repository_tests_stays(box):
    box.write(
        {"src/a.h": GUARDED, "src/incguard.toml": rule("guards", style="pragma"), "q/m.c": "#ifdef P_A_H\n#endif\n"}
    )
    box.commit()
    assert_left_alone(box, "../q/m.c names P_A_H", "--config", "src/incguard.toml")


def test_a_guard_stays_while_a_submodule_is_not_checked_out(box):
    commit = box.write({"src/a.h": GUARDED}, PRAGMA).commit()
    (box.root / "library").mkdir()
    box.git("update-index", "--add", "--cacheinfo", f"160000,{commit},library")
    assert_left_alone(box, "library/ may name P_A_H")
    box.write(config=f'exclude = ["library/"]\n{PRAGMA}')
    run("check", "--fix", expect=0)


def test_a_choice_among_the_projects_namesakes_is_no_sign_of_a_copy(box):
    box.write({"src/a.h": GUARDED, "win/a.h": "", "tests/t.c": '#include "a.h"\n'}, PRAGMA)
    check("--fix")
    assert box.read("src/a.h") == "#pragma once\nint a;\n"


def test_an_installed_librarys_namesake_is_no_copy(box, tmp_path, monkeypatch):
    (tmp_path / "installed/tls").mkdir(parents=True)
    (tmp_path / "installed/tls/a.h").write_text(OLD)
    monkeypatch.setattr(guard_macros, "INSTALLED_HEADERS", [str(tmp_path / "installed")])
    box.write({"src/a.h": GUARDED, "b.c": "#include <tls/a.h>\n" + USE}, PRAGMA)
    assert check("--fix").findings == []


def test_a_guard_that_an_installed_copy_has_stays(box, tmp_path, monkeypatch):
    (tmp_path / "installed/lib").mkdir(parents=True)
    (tmp_path / "installed/lib/a.h").write_text(GUARDED)
    monkeypatch.setattr(guard_macros, "INSTALLED_HEADERS", [str(tmp_path / "installed")])
    box.write({"src/a.h": GUARDED, "b.c": f"{USE}#include <lib/api.h>\n"}, PRAGMA)
    assert_left_alone(box, "has P_A_H too")


@pytest.mark.parametrize("text", ["int a;\n", "/* See http://example.org/ */\nint a;\n"])
def test_a_new_endif_is_fit_for_old_c(box, text):
    box.write({"src/a.h": text, "b.c": USE}, MACRO)
    run("check", "--fix", expect=0)
    subprocess.run([need("gcc"), "-std=c89", "-pedantic-errors", "-fsyntax-only", "b.c"], check=True)


def test_an_include_must_mean_the_same_beside_a_link(box):
    box.write({"src/a.h": '#include "stdio.h"\n', "compat/stdio.h": "", "include/x.h": ""}, ANGLE)
    symlink("../src/a.h", box.root / "compat/a.h")
    assert_left_alone(box, "compat/stdio.h")


def test_a_suppression_is_not_removed_on_one_builds_word(box):
    files = {
        "src/b.c": '#ifndef NDEBUG\n#include "../a.h"\n#endif\n',
        "a.h": "#include <net/a.h> // incguard: ignore[r] old\n",
    }
    command = {"directory": str(box.root), "file": "src/b.c", "command": "cc -DNDEBUG -c src/b.c"}
    box.write(files | {"commands.json": json.dumps([command])}, rule("forbidden", from_="src/", to="<net/**>"))
    [finding] = check("--fix", "commands.json").findings
    assert "only the branches of one build" in finding["not-fixed"]
    check("--strict", expect=0)


@pytest.mark.parametrize(
    "comment", ["/* see // incguard: ignore[r] old */", "// incguard: ignore[r] old // IWYU pragma: keep"]
)
def test_a_suppression_that_shares_its_comment_stays(box, comment):
    text = f"#include <map> {comment}\nint a; /* b */\n"
    box.write(OTHERS | {"src/a.h": text}, BANS)
    assert "says something else" in check("--fix").findings[0]["not-fixed"]
    assert box.read("src/a.h") == text


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("// Copyright\n\n", "/** The size. */\n#define SIZE 1\n"),
        ("/* Copyright */\n", "/// Checks the license.\nint a();\n"),
        ("// Helpers.\n", "// NOLINTNEXTLINE(x)\n#include <map>\n"),
        ("// -*- C++ -*-\n", "int a;\n"),
        ("/** @file\n * Helpers. */\n", "int a;\n"),
        ("", "// The answer,\n// at last.\nint a;\n"),
    ],
)
def test_a_new_guard_parts_no_comment_from_its_subject(box, above, below):
    box.write({"src/a.h": above + below}, PRAGMA)
    run("check", "--fix", expect=0)
    assert box.read("src/a.h") == f"{above}#pragma once\n\n{below}"


def test_a_suppression_whose_reason_goes_on_stays(box):
    box.write({"src/a.h": "// incguard: ignore[r] a list that is\n// read twice\n#pragma once\n"}, PRAGMA)
    assert "next line" in check("--fix").findings[0]["not-fixed"]


def test_a_project_file_that_lists_a_header_does_not_read_it(box):
    box.write({"src/a.h": "int a;\n", "a.vcxproj": '<ClInclude Include="src/a.h" />\n'}, PRAGMA)
    run("check", "--fix", expect=0)


def test_a_new_guard_splits_words_as_the_others_do(box):
    files = {"FooBar.h": macro_guarded("P_FOO_BAR_H"), "BazQux.h": macro_guarded("P_BAZ_QUX_H")}
    box.write(files | {"NewThing.h": "int a;\n"}, rule("guards"))
    run("check", "--fix", expect=0)
    assert box.read("NewThing.h").startswith("#ifndef P_NEW_THING_H\n")


def test_a_report_or_a_baseline_that_quotes_a_guard_does_not_keep_it(box):
    box.write({"src/a.h": OLD}, MACRO)
    run("baseline")
    run("check", "--no-baseline", "--format", "json", "--output", "report.json", expect=1)
    run("check", "--no-baseline", "--fix", expect=0)


def test_a_public_header_is_spelled_for_its_users(box):
    files = {"include/lib/detail/d.h": '#include "../x.h"\n#include "../../../src/impl.h"\n', "src/impl.h": ""}
    box.write(OTHERS | files | {"b.c": "#include <lib/detail/d.h>\n"}, INFERRED_DOTS)
    write_commands(box, "cc -Iinclude -Iinclude/lib -Isrc -c b.c")
    [finding] = check("--fix", "commands.json").findings
    assert "its users may not find" in finding["not-fixed"]
    assert box.read("include/lib/detail/d.h") == '#include "lib/x.h"\n#include "../../../src/impl.h"\n'


def test_a_suppression_that_a_fresh_checkout_needs_stays(box):
    text = '#include "config.h" // incguard: ignore[r] made by configure\n'
    box.write({"src/a.h": text, "build/config.h": "", ".gitignore": "build/\n"}, rule("unresolved")).commit()
    assert "build/config.h" in check("--fix").findings[0]["not-fixed"]
    assert box.read("src/a.h") == text


@pytest.mark.parametrize("name", ['"parser.h"', "<parser.h>"])
def test_a_suppression_that_a_built_checkout_may_need_stays(box, name):
    text = f"#include {name} // incguard: ignore[r] known\n"
    box.write(OTHERS | {"src/a.h": text, "include/parser.y": ""}, BANS)
    assert ["may yet write" in each["not-fixed"] for each in check("--fix").findings if each["line"]] == [True]
    assert box.read("src/a.h") == text


@pytest.mark.parametrize(("unit", "is_fixed"), [("", True), ('#include "a/x.h"\n#include "b/x.h"\n', False)])
def test_twins_are_respelled_only_if_no_unit_reads_both(box, unit, is_fixed):
    twin = '#pragma once\n#include "stdio.h"\n'
    box.write({"a/x.h": twin, "b/x.h": twin, "m.c": unit}, rule("spelling", to="@std", form="angle"))
    check("--fix")
    assert (box.read("a/x.h") != twin) == is_fixed


def test_a_neighbour_in_angles_gets_its_folder(box):
    box.write(OTHERS | {"include/lib/a.h": '#include "x.h"\n'}, ANGLE)
    [finding] = check().findings
    assert finding["message"] == '"x.h" must be written in angle brackets, with its path from a search folder'
    assert check("--fix").findings == []
    assert box.read("include/lib/a.h") == "#include <lib/x.h>\n"


def test_a_guard_of_c_is_not_taken_for_that_of_a_container(box):
    box.write({"src/list.h": setting("_LIST_H", "#include <stdio.h>\nint a;\n")}, MACRO)
    assert check("--fix").findings == []


def test_a_finding_asks_for_the_guard_that_its_fix_adds(box):
    box.write({"a.h": "int a;\n", "b.h": "#pragma once\n"}, rule("guards", name="P_{NAME}_H"))
    assert check().findings[0]["message"] == "this header has no guard: add #pragma once"
    check("--fix")
    assert box.read("a.h").startswith("#pragma once")


def test_the_reason_is_about_the_spelling_that_finds_the_header(box):
    box.write(OTHERS | {"include/lib/a.h": '#include "x.h"\n', "include/x.h": "", "gen/lib/x.h.in": ""}, ANGLE)
    [finding] = check("--fix").findings
    assert "lib/x.h.in" in finding["not-fixed"]


def test_includes_in_the_branches_of_one_if_are_one_reading(box):
    box.write(
        {"src/a.h": "int a();\n", "b.c": f"#if A\n{USE}#elif B\n#if C\n{USE}#endif\n#else\n{USE}#endif\n"}, PRAGMA
    )
    assert check("--fix").findings == []
    assert box.read("src/a.h") == "#pragma once\n\nint a();\n"


def test_a_comment_for_a_tool_stays_with_its_pragma(box):
    box.write({"src/a.h": "#pragma once // NOLINT\nint a;\n"}, MACRO)
    assert_left_alone(box, "for a tool")


def test_respelling_makes_no_two_headers_alike(box):
    files = {f"{name}/all.h": f'#pragma once\n#include "../{name}/impl.h"\n' for name in "ab"}
    box.write(files | {"a/impl.h": "int a;\n", "b/impl.h": "int b;\n"}, INFERRED_DOTS)
    assert ["for one file" in each["not-fixed"] for each in check("--fix").findings] == [True, True]


@pytest.mark.parametrize(("name", "others"), [("stdafx.h", {}), ("all.h", {"Makefile": "CFLAGS = /Yuall.h\n"})])
def test_what_msvc_needs_of_a_precompiled_header_stays(box, name, others):
    text = f'#include <map>\n#include "../include/{name}"\n#include <map>\n'
    config = PATH + rule("spelling", relative=False, duplicates=False)
    box.write(others | {"src/a.cpp": text, f"include/{name}": ""}, config)
    assert ["precompiled" in each["not-fixed"] for each in check("--fix").findings] == [True, True]


def test_a_spelling_that_a_header_yet_to_be_built_would_take_is_passed_over(box):
    box.write(OTHERS | {"src/a.h": '#include "../include/version.h"\n', "include/version.h": ""}, NO_DOTS)
    box.write({"src/.gitignore": "version.h\n"}).commit()
    assert_left_alone(box, "a build may write")


BUILD_FIRST = 'include-dirs = ["build", "include"]\n'
UP = '#include "../include/lib/x.h"\n'
JSON_INPUT = {"idl/x.json": "", "meson.build": "sources = generator.process('idl/x.json')\n"}
CONFIGURED = {"build/config.h": ""}


@pytest.mark.parametrize(
    ("settings", "text", "others", "reason"),
    [
        case("a search folder that is not there", BUILD_FIRST, UP, {}, "build/ is searched first"),
        case("a generated path", BUILD_FIRST + 'generated = ["build/lib/"]\n', UP, CONFIGURED, "build/lib/x.h is gen"),
        case("a grammar", PATH, UP, {"src/lib/x.y": ""}, "src/lib/x.y"),
        case("an input for the build folder", BUILD_FIRST, UP, CONFIGURED | JSON_INPUT, "idl/x.json"),
        case("a rule of Make", PATH, UP, {"src/Makefile": "lib/x.h:\n\t./write > $@\n"}, "src/Makefile"),
        case(
            "an output of CMake",
            BUILD_FIRST,
            UP,
            CONFIGURED | {"CMakeLists.txt": "add_custom_command(OUTPUT ${CMAKE_BINARY_DIR}/lib/x.h COMMAND write)\n"},
            "CMakeLists.txt",
        ),
        case("a repeat", PATH, UP + '#include "lib/x.h"\n', {"src/lib/x.y": ""}, "src/lib/x.y"),
    ],
)
def test_a_name_that_a_build_may_give_to_another_header_is_not_used(box, settings, text, others, reason):
    config = rule("spelling", duplicates=False) if text != UP else rule("spelling", relative=False)
    box.write(OTHERS | others | {"src/a.h": text}, settings + config)
    assert_left_alone(box, reason)


def test_quotes_stay_on_a_system_header_that_the_build_replaces(box):
    box.write(OTHERS | {"src/a.h": '#include "stdlib.h"\n', "src/stdlib.in.h": ""}, ANGLE)
    assert_left_alone(box, "src/stdlib.in.h")


@pytest.mark.parametrize(
    "others",
    [
        {"CMakeLists.txt": "add_library(a include/lib/x.h ${PROJECT_SOURCE_DIR}/include/lib/x.h ${HEADERS}/x.h)\n"},
        {"include/lib/Makefile.am": "HEADERS = x.h\n"},
        {"Makefile": "# See x.h\na.o: a.c lib/x.h\n"},
        {"a.xcodeproj/project.pbxproj": "path = x.h;\n", "LICENSE-extra": "x.h is by others\n"},
        {"tests/x.py": "", "fixtures/x.pack": "", "src/x.json": ""},
        {"docs/x.md": "x.h\n", "ChangeLog": "x.h\n"},
    ],
)
def test_a_header_that_is_only_listed_is_not_taken_for_built(box, others):
    box.write(OTHERS | CONFIGURED | others | {"src/a.h": UP}, BUILD_FIRST + rule("spelling", relative=False))
    assert check("--fix").findings == []
    assert box.read("src/a.h") == '#include "lib/x.h"\n'


def macro_guarded(macro):
    return f"#ifndef {macro}\n#define {macro}\nint x;\n#endif\n"


@pytest.mark.parametrize(
    ("others", "options", "first_lines"),
    [
        case("pragmas", ["#pragma once\n", "#pragma once\nint x;\n", macro_guarded("X_H")], {}, "#pragma once\n\nint"),
        case(
            "macros",
            [macro_guarded("P_NET_B_H_"), macro_guarded("P_NET_C_H_"), "#pragma once\n"],
            {},
            "#ifndef P_DB_A_H_\n",
        ),
        case(
            "lower case",
            [macro_guarded("p_b_h__"), macro_guarded("p_c_h__"), macro_guarded("D_H_1")],
            {},
            "#ifndef p_a_h__\n",
        ),
        case("macros with no pattern", [macro_guarded("G1")], {}, "#ifndef SRC_DB_A_H\n"),
        case("both", ["#pragma once\n" + macro_guarded("P_NET_B_H")], {}, "#pragma once\n#ifndef P_DB_A_H\n"),
        case("the rule's style", [macro_guarded("P_B_H")], {"style": "pragma", "files": "a.h"}, "#pragma once\n"),
        case("the rule's name", [macro_guarded("Q_B_H")], {"name": "Q_{NAME}_H"}, "#ifndef Q_A_H\n"),
    ],
)
def test_a_new_guard_is_like_most(box, others, options, first_lines):
    files = {f"src/net/{name}.h": text for name, text in zip("bcd", others)}
    box.write(files | {"src/db/a.h": "int a;\n"}, rule("guards", **options))
    run("check", "--fix", expect=0)
    assert box.read("src/db/a.h").startswith(first_lines)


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

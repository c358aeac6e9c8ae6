"""guards: each header has an include guard that works, in the project's style."""

import subprocess

import pytest
from rule_cases import case
from support import check, need, rule, run

ANY = rule("guards")
NAMED = rule("guards", style="macro", name="P_{PATH}_{EXT}", relative_to=["src"])
BOTH = rule("guards", style="both")
UNRESERVED = rule("guards", reserved=False)
LABELLED = rule("guards", endif="// {GUARD}")


def guarded(macro, defined=None):
    return f"#ifndef {macro}\n#define {defined or macro}\nint x;\n#endif\n"


IS_RESERVED = "has a reserved name: it must not start with _ or hold __"
MUST_FIRE = [
    case("no guard", ANY, "// licence\n\nint x;\n", 3, "this header has no guard"),
    case("a guard in a comment", ANY, "/*\n#pragma once\n*/\nint x;\n", 1, "this header has no guard"),
    case("a default for a macro", ANY, "#ifndef N\n#define N 4\n#endif\nint x;\n", 1, "this header has no guard"),
    case("a feature's macro", ANY, guarded("NDEBUG", "LOGGING"), 1, "this header has no guard"),
    case("a slip", ANY, guarded("A_H", "AH"), 2, "the guard tests A_H, but defines AH"),
    case("code before", ANY, "#include <v>\n" + guarded("A_H"), 1, "this is outside the guard A_H"),
    case("code after", ANY, guarded("A_H") + "\nint y;\n", 6, "this is outside the guard A_H"),
    case("an #else", ANY, "#ifndef A_H\n#define A_H\n#else\nint x;\n#endif\n", 3, "this is outside the guard A_H"),
    case("a macro for a pragma", rule("guards", style="pragma"), guarded("A"), 1, "the guard must be #pragma once"),
    case("a pragma for a macro", NAMED, "#pragma once\n", 1, "the guard must be P_NET_A_B_H, not #pragma once"),
    case("another name", NAMED, guarded("A_H"), 1, "the guard must be named P_NET_A_B_H, not A_H"),
    case("both, with no pragma", BOTH, guarded("A"), 1, "the guard must have #pragma once as well as A"),
    case("both, with no macro", BOTH, "#pragma once\n", 1, "the guard must have a macro as well as #pragma once"),
    case(
        "no #define",
        ANY,
        "#ifndef A_H\nint x;\n#endif\n",
        1,
        "this header has no guard that works: A_H is never defined",
    ),
    case("a leading _", UNRESERVED, guarded("_a"), 1, f"the guard _a {IS_RESERVED}"),
    case("two _", UNRESERVED, guarded("A__H"), 1, f"the guard A__H {IS_RESERVED}"),
    case("no comment", LABELLED, guarded("A_H"), 4, "the guard's #endif must be followed by // A_H"),
    case("another comment", LABELLED, guarded("A")[:-1] + " /* A */", 4, "the guard's #endif must be followed by // A"),
    case(
        "a hyphen, though the pragma works",
        ANY,
        "#pragma once\n" + guarded("A-B_H"),
        2,
        "this header has no guard that works: A-B_H cannot be a macro's name",
    ),
    case(
        "a type that is declared once",
        ANY,
        "#if !defined(T1) && !defined(T2)\n#define T1\ntypedef int t;\n#endif\nint x;\n",
        1,
        "this header has no guard",
    ),
]
MUST_NOT_FIRE = [
    case("both", BOTH, guarded("A_H").replace("int", "#pragma once\nint")),
    case("macros under a pragma", LABELLED, "#pragma once\n#ifndef MIN\n#define MIN(a) a\n#define MAX(a) a\n#endif\n"),
    case("a trailing _", UNRESERVED, guarded("A_H_")),
    case("any space before the comment", LABELLED, guarded("A_H")[:-1] + "\t  // A_H  \r\n"),
    case("no #endif to label", LABELLED, "#pragma once\n#if A\n#endif\n"),
    case(
        "a setting under a pragma", rule("guards", name="P_H"), "#pragma once\n#ifndef NDEBUG\n#define NDEBUG\n#endif\n"
    ),
    case("a type's guard under a pragma", rule("guards", name="P_H"), "#pragma once\nint y;\n" + guarded("HAS_X")),
    case("a pragma", ANY, "// licence\n  #  pragma once // why\nint x;\n"),
    case("comments around", ANY, "/* a */\n" + guarded("A_H") + "// b"),
    case("#if !defined", ANY, "#if !defined( A )\n#define A 1\n#if B\n#else\n#endif\n#endif\n"),
    case("a #define that comes later", ANY, "#ifndef A\n#include <v>\n#define A\n#endif\n"),
    case("a pragma for one compiler", ANY, "#ifdef _MSC_VER\n#pragma once\n#endif\n" + guarded("A_H")),
    case("both kinds", NAMED, "#pragma once\n" + guarded("P_NET_A_B_H")),
    case("nothing but comments", ANY, "// to do\n"),
    case("UTF-16", NAMED, guarded("P_NET_A_B_H").replace("\n", "\r\n").encode("utf-16")),
    case("the name alone", rule("guards", name="{NAME}_"), guarded("A_B_")),
]


@pytest.mark.parametrize(("config", "text", "line", "message"), MUST_FIRE)
def test_must_fire(box, config, text, line, message):
    box.write({"src/net/a-b.h": text}, config)
    assert [(each["line"], each["message"]) for each in check().findings] == [(line, message)]


@pytest.mark.parametrize(("config", "text"), MUST_NOT_FIRE)
def test_must_not_fire(box, config, text):
    box.write({"src/net/a-b.h": text}, config)
    assert check().findings == []


# The header declares a struct at each BODY.
FORMS = [
    '_Pragma("once")\nBODY',
    "#pragma once;\nBODY",
    "#ifdef IN_A\n#error cycle\n#else\n#define IN_A\n#ifndef A_H\n#define A_H\nBODY#endif\n#undef IN_A\n#endif\n",
    "#ifdef IN_A\n#error cycle\n#else\n#define IN_A\nBODY#undef IN_A\n#endif\n",
    "#ifndef LIB\n#define LIB\nint a();\n#endif\n#ifdef __cplusplus\n#ifndef C\n#define C\nBODY#endif\n#endif\n",
    "#ifndef LIB\n#define LIB\nint a();\n#endif\n#ifndef B\n#define B\nBODY#endif\n",
    "#if not defined(A_H)\n#define A_H\nBODY#endif\n",
    "#if !(defined A_H)\n#define A_H\nBODY#endif\n",
    "#if !A_H\n#define A_H 1\nBODY#endif\n",
    "#if !A_H\n#define A_H 0\nBODY#endif\n",
    "#if !defined(A_H) && !defined(__ASSEMBLER__)\n#define A_H\nBODY#endif\n",
    "#if !defined(A_H) || defined(__GNUC__)\n#define A_H\nBODY#endif\n",
    "#ifdef A_H\n#else\n#define A_H\nBODY#endif\n",
    "#ifdef A_H\n#error twice\n#else\n#define A_H\nBODY#endif\n",
    "#ifndef A_H\n#define A_H\nBODY#else\n// again\n#endif\n",
    "#ifndef A_H\nBODY#define A_H\n#endif\n",
    "#ifndef A_H\n#define A_H\nBODY#undef A_H\n#endif\n",
    "#ifndef A_H\n#ifdef _WIN32\n#define A_H\n#endif\nBODY#endif\n",
    "#ifdef __cplusplus\n#ifndef A_H\n#define A_H\nBODY#endif\n#endif\n",
    "#ifdef __cplusplus\n#pragma once\nBODY#endif\n",
    "#ifndef A_H\n#define A_H\nint a();\n#endif\n#ifndef A_INL_H\n#define A_INL_H\nBODY#endif\n",
    "#\n# ifndef A_H\n# define A_H\nBODY# endif\n#\n",
    "#ifndef A_H\n#define A_H\nBODY#endif\n#if 0\nold\n#endif\n",
    "#ifndef __cplusplus\n#error no C\n#endif\n#pragma GCC system_header\n#ifndef A_H\n#define A_H\nBODY#endif\n",
    "#ifdef __cplusplus\n#ifndef A_H\n#define A_H\nBODY#endif\n#else\n#error no C\n#endif\n",
    "#ifdef A_H\n#error twice\n#endif\n#ifndef A_H\n#define A_H\nBODY#endif\n",
    "#pragma once\n#ifndef A_DISABLE_LOGGING\n#define A_ENABLE_LOGGING\nBODY#endif\n",
    "#pragma once\n#ifndef HAVE_POLL_H\n#define NO_POLL_H\nint poll;\n#endif\nBODY",
    "#if 0\n#pragma once\n#endif\nBODY",
    "#ifdef _MSC_VER\n#pragma once\n#pragma warning(disable: 4100)\n#endif\nBODY",
    "#ifdef _MSC_VER\n#pragma once\n#pragma warning(disable: 4100)\n#endif\n#ifndef A_H\n#define A_H\nBODY#endif\n",
    "#ifndef \\\n  A_H /* the\nguard */\n#define A_H\nBODY#endif\n",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_header_passes_if_the_compiler_takes_it_twice(box, form):
    box.write({"a.h": form.replace("BODY", "struct A {};\n"), "m.cpp": '#include "a.h"\n#include "a.h"\n'}, ANY)
    compiled = subprocess.run([need("g++"), "-fsyntax-only", "m.cpp"], capture_output=True)
    assert check().code == compiled.returncode


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"endif": "{GUARD}"}, "must be one comment"),
        ({"endif": "/* a */ b /* c */"}, "must be one comment"),
        ({"endif": "// {NAME}"}, "no field but {GUARD}"),
        ({"name": "_{NAME}_H", "reserved": False}, "which `reserved = false` bans"),
    ],
)
def test_options_that_no_header_could_meet(box, options, message):
    box.write({"a.h": ""}, rule("guards", **options))
    assert message in run("check", expect=2).err


def test_a_copied_guard_is_reported_in_the_copy(box):
    box.write({"a.h": guarded("NET_H"), "net.h": guarded("NET_H")}, ANY)
    [finding] = check().findings
    assert finding["path"] == "a.h"
    assert finding["message"] == "the guard NET_H is that of net.h too, so one header hides the other"


def test_a_block_that_two_headers_share_is_not_their_guard(box):
    once = "#pragma once\n#ifndef GL_INCLUDED\n#define GL_INCLUDED\n#include <gl.h>\n#endif\nint x;\n"
    bare = "#ifndef TRUE\n#define TRUE 1\n#define FALSE 0\n#endif\nint x;\n"
    box.write({"a.h": once, "b.h": once, "c.h": bare, "d.h": bare}, ANY)
    assert [(each["path"], each["message"]) for each in check().findings] == [
        ("c.h", "this header has no guard"),
        ("d.h", "this header has no guard"),
    ]


def test_files_for_repeating_are_checked_only_if_named(box):
    files = {"src/a.c": '#include "x.def"\n#include "y.inc"\n', "src/x.def": "X(a)\n", "src/y.inc": "1,\n"}
    box.write(files, rule("guards", files="src/"))
    assert check().findings == []
    box.write(config=rule("guards", files="*.{h,inc}"))
    assert check().places == [("src/y.inc", 1)]


def test_a_template_with_an_unknown_field(box):
    box.write({"a.h": ""}, rule("guards", name="{FOLDER}_H"))
    assert "{PATH}, {NAME} and {EXT}" in run("check", expect=2).err


def test_a_folder_that_has_no_headers(box):
    box.write({"a.h": ""}, NAMED)
    assert check().messages("unused") == ["'src' is no folder that has headers."]


def test_a_removed_guard_is_seen_through_the_cache_the_baseline_and_since(box, settled):
    box.write({"src/a.h": guarded("OLD")}, NAMED).commit()
    run("baseline")
    check(expect=0)
    check("--since", "HEAD", expect=0)
    box.write({"src/a.h": "int x;\n"})
    check(expect=1)
    check("--since", "HEAD", expect=1)


def test_it_needs_the_sources(box):
    box.write({"a.h": "int x;\n"}, ANY)
    run("graph", "--output", "graph.json")
    (box.root / "a.h").unlink()
    assert "it needs the sources" in run("check", "graph.json", expect=2).err

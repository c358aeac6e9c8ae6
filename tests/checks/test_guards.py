"""guards: each header has an include guard that works, in the project's style."""

import pytest
from rule_cases import case
from support import check, rule, run

ANY = rule("guards")
NAMED = rule("guards", style="macro", name="P_{PATH}_{EXT}", relative_to=["src"])


def guarded(macro, defined=None):
    return f"#ifndef {macro}\n#define {defined or macro}\nint x;\n#endif\n"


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
]
MUST_NOT_FIRE = [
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


def test_a_copied_guard_is_reported_in_the_copy(box):
    box.write({"a.h": guarded("NET_H"), "net.h": guarded("NET_H")}, ANY)
    [finding] = check().findings
    assert finding["path"] == "a.h"
    assert finding["message"] == "the guard NET_H is that of net.h too, so one header hides the other"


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

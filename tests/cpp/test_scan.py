"""The fields of one file's scan."""

import marshal

import pytest

from incguard.cpp.conditions import Clause
from incguard.cpp.directive import ANGLE, INCLUDE, INCLUDE_NEXT, MACRO, OVERRIDDEN_MACRO, QUOTE, Directive
from incguard.cpp.lexer import Fault
from incguard.cpp.macros import Definition
from incguard.cpp.scan import packed, scan, unpacked
from incguard.cpp.suppressions import SuppressionComment

A = Clause("A")
B = Clause("B")
NOT_A = Clause("A", is_negated=True)
NOT_B = Clause("B", is_negated=True)


def scan_lines(*lines, watched=()):
    text = "".join(f"{line}\n" for line in lines)
    return scan(text.encode(), frozenset(watched))


@pytest.mark.parametrize(
    ("text", "kind", "spelling", "form"),
    [
        ('#include "a/b.h"', INCLUDE, "a/b.h", QUOTE),
        ("#include <a//b.h>", INCLUDE, "a//b.h", ANGLE),
        ('#include "a\\b.h"', INCLUDE, "a\\b.h", QUOTE),
        ('#include "+a b?.h"', INCLUDE, "+a b?.h", QUOTE),
        ('#include "cafe\u0301.h"', INCLUDE, "caf\u00e9.h", QUOTE),
        ("#import <a.h>", INCLUDE, "a.h", ANGLE),
        ("#include_next <a.h>", INCLUDE_NEXT, "a.h", ANGLE),
        ('#include_next "a.h"', INCLUDE_NEXT, "a.h", QUOTE),
        ("#include HEADER // why", INCLUDE, "HEADER", MACRO),
        ("#include_next HEADER", INCLUDE_NEXT, "HEADER", MACRO),
    ],
)
def test_the_fields_of_a_directive(text, kind, spelling, form):
    assert scan_lines("int x;", text).directives == [Directive(kind, spelling, form, line=2, condition=())]


def test_each_include_of_a_run_has_its_own_line():
    directives = scan_lines("#include <a>", "#include <b>", "", "// note", "#include <a>").directives
    assert [(each.spelling, each.line) for each in directives] == [("a", 1), ("b", 2), ("a", 5)]


# Each line is followed by an include. These are the conditions of those that some build compiles.
BRANCHES = {
    "#else": (["#if A", "#else", "#endif"], [(A,), (NOT_A,), ()]),
    "#elif": (["#if A", "#elif B", "#else", "#endif"], [(A,), (NOT_A, B), (NOT_A, NOT_B), ()]),
    "nesting": (["#if A", "#if B", "#endif", "#else", "#endif"], [(A,), (A, B), (A,), (NOT_A,), ()]),
    "a dead first branch": (["#if 0", "#elif A", "#else", "#endif"], [(A,), (NOT_A,), ()]),
    "a certain second branch": (["#if A", "#elif 1", "#else", "#endif"], [(A,), (NOT_A,), ()]),
    "a group in a dead branch": (["#if 0", "#if A", "#else", "#endif", "#endif"], [()]),
    "#else of #ifndef": (
        ["#ifndef A", "#else", "#endif"],
        [(Clause("defined(A)", is_negated=True),), (Clause("defined(A)"),), ()],
    ),
    "#else leaves the text as it is": (
        ["#if !A || B // why", "#else", "#endif"],
        [(Clause("!A || B"),), (Clause("!A || B", is_negated=True),), ()],
    ),
}


@pytest.mark.parametrize(("lines", "conditions"), BRANCHES.values(), ids=BRANCHES)
def test_the_condition_of_each_branch(lines, conditions):
    result = scan_lines(*[f"{line}\n#include <x>" for line in lines])
    assert [directive.condition for directive in result.directives] == conditions
    assert result.fault is None


def test_a_macro_of_the_file_gives_a_directive_for_each_value():
    result = scan_lines("#if A", '#define H "a.h"', "#elif B", "#define H <b.h>", "#endif", "#include H")
    assert set(result.directives) == {
        Directive(INCLUDE, "H", OVERRIDDEN_MACRO, 6, ()),
        Directive(INCLUDE, "a.h", QUOTE, 6, (A,)),
        Directive(INCLUDE, "b.h", ANGLE, 6, (NOT_A, B)),
    }


def test_only_watched_macros_and_header_names_are_kept():
    lines = ["#define OTHER 1", '#define H "a.h"', "#define W 2", "#if A", "#undef W", "#endif"]
    assert scan_lines(*lines, watched=["W"]).definitions == [
        Definition("H", '"a.h"', ()),
        Definition("W", "2", ()),
        Definition("W", None, (A,)),
    ]


def test_a_suppression_knows_its_include():
    result = scan_lines("// incguard: ignore[a, b] until the split", "#include <x>")
    assert result.suppressions == [SuppressionComment(1, 2, ("a", "b"), "until the split")]


def test_a_fault_loses_no_directive_and_only_the_first_is_kept():
    result = scan_lines("#include <a>", "#endif", "#else", "#include <b>")
    assert result.fault == Fault("#endif without #if", 2)
    assert [directive.spelling for directive in result.directives] == ["a", "b"]


@pytest.mark.parametrize(("data", "count"), [(b"", 0), (b"a", 1), (b"a\n", 1), (b"a\r\nb\rc", 3), (b"a\\\nb\n", 2)])
def test_lines_are_counted_as_an_editor_shows_them(data, count):
    assert scan(data).line_count == count


@pytest.mark.parametrize("text", ["#define /* c */ W", "%:define W", "#define \\\n W", "#de\\\nfine W"])
def test_a_watched_definition_after_the_last_include_is_kept(text):
    result = scan(f"#include <a>\n{text}\n".encode(), frozenset({"W"}))
    assert [definition.name for definition in result.definitions] == ["W"]


@pytest.mark.parametrize(
    ("tail", "name"),
    [
        ("#if A\n#define W\n#endif\nint x;\n", "W"),
        ("%:undef W\n", "W"),
        ("#define W", "W"),
        ('#define HEADER \\\n    "x.h"\nint x;\n', "HEADER"),
    ],
)
def test_a_definition_that_matters_is_kept_at_the_end_of_a_file(tail, name):
    result = scan(f"#include <a>\n{tail}".encode(), frozenset({"W"}))
    assert [definition.name for definition in result.definitions] == [name]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "#include <a>\n",
        "#if A\n#include <a>\n#endif\n#define B\n#include <a>\n",
        '#if A\n#define H "a.h"\n#endif\n#include H // incguard: ignore[r] why\n#endif\n',
        "export module a;\nimport b;\n",
    ],
)
def test_a_scan_comes_back_from_the_cache_as_it_was(text):
    scanned = scan(text.encode(), modules=True)
    assert unpacked(marshal.loads(marshal.dumps(packed(scanned)))) == scanned

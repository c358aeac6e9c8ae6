import pytest
from support import LEAK, NO_NEON, check, edges, graph, rule, run

from incguard.cpp.conditions import Clause, both, describe, parse_clause

# Clauses: how they are parsed, negated, evaluated and shown.

A = Clause("A")
B = Clause("B")
DEFINED = Clause("defined(A)")
UNDEFINED = Clause("defined(A)", is_negated=True)


@pytest.mark.parametrize(
    ("keyword", "text", "clause"),
    [
        ("ifdef", "A", DEFINED),
        ("ifdef", "A and stray words", DEFINED),
        ("elifdef", "A", DEFINED),
        ("if", "defined(A)", DEFINED),
        ("ifndef", "A", UNDEFINED),
        ("elifndef", "A", UNDEFINED),
        ("if", "!defined(A)", UNDEFINED),
        ("if", "!defined A", UNDEFINED),
        ("elif", "! defined ( A )", UNDEFINED),
        ("if", "!defined(A) || B", Clause("!defined(A) || B")),
        ("elif", "A > 1", Clause("A > 1")),
    ],
)
def test_parsing(keyword, text, clause):
    assert parse_clause(keyword, text) == clause


# The expression, the macros, and its value.
VALUES = {
    "defined": ("defined(A)", {"A": "0"}, True),
    "undefined": ("defined(A)", {"A": None}, False),
    "unknown": ("defined(A)", {}, None),
    "one side decides": ("A || B", {"B": "1"}, True),
    "one side does not decide": ("A || B", {"B": "0"}, None),
    # A ! before the text would bind to the first operand alone.
    "a macro that is a comparison": ("M", {"M": "A==2", "A": "1"}, False),
    "a macro that is a disjunction": ("M", {"M": "1 || 1"}, True),
    "no expression": ("1 +", {}, None),
}
OPPOSITE = {True: False, False: True, None: None}


@pytest.mark.parametrize(("expression", "macros", "value"), VALUES.values(), ids=VALUES)
def test_negation_turns_the_value_round(expression, macros, value):
    clause = Clause(expression)
    assert clause.evaluate(macros) is value
    assert clause.negated().evaluate(macros) is OPPOSITE[value]


def test_both_keeps_the_order_and_drops_repeats():
    assert both((B, A), (A, B.negated())) == (B, A, B.negated())


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        ((), None),
        ((Clause("A || B"),), "A || B"),
        ((UNDEFINED,), "!defined(A)"),
        ((Clause("!A").negated(),), "A"),
        ((Clause("A > 1").negated(),), "!(A > 1)"),
        ((Clause("!A && B").negated(),), "!(!A && B)"),
        ((Clause("F(A) || F(B)").negated(),), "!(F(A) || F(B))"),
        ((A, B.negated()), "A && !B"),
        ((Clause("X || Y"), B), "(X || Y) && B"),
        ((Clause("X or Y"), B), "(X or Y) && B"),
        ((Clause("X ? Y : Z"), B), "(X ? Y : Z) && B"),
        ((Clause("X || Y").negated(), B), "!(X || Y) && B"),
        ((Clause("!(X) || (Y)"), B), "(!(X) || (Y)) && B"),
    ],
)
def test_a_description_has_the_brackets_that_it_needs(condition, text):
    assert describe(condition) == text


# Includes under #if: the condition that each carries, and which of them count.

YES = '#include "yes.h"\n'
CONDITIONS = {
    "an include guard is left out": (f"#ifndef G\n#define G\n{YES}#endif\n", [None]),
    "a condition inside a guard": (f"#if !defined(G)\n#define G 1\n#ifdef A\n{YES}#endif\n#endif\n", ["defined(A)"]),
    "no guard if something follows": (f"#ifndef G\n#define G\n{YES}#endif\n{YES}", ["!defined(G)", None]),
    "no guard if it has an #else": (f"#ifndef G\n#define G 0\n{YES}#else\nint x;\n#endif\n", ["!defined(G)"]),
    "no guard if a group follows": (f"#ifndef G\n#define G\n{YES}#endif\n#if A\n#endif\n", ["!defined(G)"]),
    "the #else of a guard": (f"#ifndef A_H\n#define A_H\n{YES}#else\n{YES}#endif\n", [None, "defined(A_H)"]),
    "what that #else defines is not certain": (
        f"#ifndef A_H\n#define A_H\n#else\n#define AGAIN\n#endif\n#ifndef AGAIN\n{YES}#endif\n",
        ["!defined(AGAIN)"],
    ),
    "#else": (f"#ifndef A\n{YES}#else\n{YES}#endif\n", ["!defined(A)", "defined(A)"]),
    "nesting and #elif": (
        f"#if A || B // why\n#if C\n{YES}#endif\n#elif D > 1\n{YES}#endif\n",
        ["(A || B) && C", "!(A || B) && D > 1"],
    ),
}


@pytest.mark.parametrize(("text", "conditions"), CONDITIONS.values(), ids=CONDITIONS)
def test_the_condition_of_each_include(box, text, conditions):
    box.write({"a.h": text, "yes.h": ""})
    assert [include["condition"] for include in graph()["includes"]] == conditions


def test_a_header_that_is_only_probed_is_no_error(box):
    source = f'#if __has_include("gone.h")\n#include "gone.h"\n#else\n{YES}#endif\n'
    box.write({"a.cpp": source, "yes.h": ""}, rule("unresolved"))
    assert edges() == {("a.cpp", "yes.h")}
    check(expect=0)
    box.write({"gone.h": ""})
    assert edges() == {("a.cpp", "gone.h")}


def test_a_branch_counts_unless_the_command_line_rules_it_out(box):
    box.write(LEAK, NO_NEON)
    check(expect=1)
    check("-DNEON", expect=1)
    check("-UNEON", expect=0)


def test_a_macro_that_is_only_redefined_stays_undefined(box):
    box.write(LEAK | {"config.h": "#ifdef NEON\n#undef NEON\n#define NEON 2\n#endif\n"}, NO_NEON)
    check("-UNEON", expect=0)


def test_a_macro_that_the_project_sets_stays_unknown(box):
    box.write(LEAK | {"cl/b.cpp": '#include "table.inc"\n', "cl/table.inc": "int x;\n#define NEON\n"}, NO_NEON)
    check("-UNEON", expect=1)


@pytest.fixture
def variants(box):
    config = '[variants.lean]\nundefine = ["NEON"]\n[variants.full]\ndefine = ["NEON=1"]\n'
    config += rule("forbidden", "lean", from_="cl/", to="neon/", variants=["lean"])
    config += rule("forbidden", "both", from_="cl/", to="neon/", variants=["lean", "full"])
    config += rule("forbidden", "plain", from_="cl/", to="neon/")
    box.write(LEAK, config)


def test_a_rule_is_checked_under_its_variants(variants):
    assert [finding["rule"] for finding in check().findings] == ["both", "plain"]


def test_the_command_line_chooses_one_variant(variants):
    assert check("--variant", "lean").findings == []
    assert "Did you mean 'lean'?" in run("check", "--variant", "leen", expect=2).err


def test_a_saved_graph_keeps_the_variants(variants):
    run("graph", "--output", "graph.json")
    assert check("graph.json").findings == check().findings

"""Clauses: how they are parsed, negated, evaluated and shown."""

import pytest

from incguard.cpp.conditions import Clause, both, describe, parse_clause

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

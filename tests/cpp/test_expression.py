"""An #if is true, false or unknown. Its value shows in whether the includes under it and under its #else count."""

import random
import subprocess

import pytest
from random_expressions import random_expression
from support import graph, need

UNKNOWN = None


def values_of(box, expressions, *flags):
    source = ""
    for number, expression in enumerate(expressions):
        source += f"#if {expression}\n#include <true{number}>\n"
        source += f"#else\n#include <false{number}>\n#endif\n"
    box.write({"a.cpp": source})
    included = {include["to"] for include in graph(*flags)["includes"]}

    values = []
    for number in range(len(expressions)):
        may_be_true = f"<true{number}>" in included
        may_be_false = f"<false{number}>" in included
        assert may_be_true or may_be_false, expressions[number]
        if may_be_true and may_be_false:
            values.append(UNKNOWN)
        else:
            values.append(may_be_true)
    return values


def compiler_values(expressions, *flags):
    source = "".join(f"#if {expression}\n1\n#else\n0\n#endif\n" for expression in expressions)
    command = [need("g++"), "-std=c++17", "-E", "-P", "-w", "-xc++", *flags, "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=True)
    return [word == "1" for word in done.stdout.split()]


@pytest.fixture(scope="module")
def expressions():
    generator = random.Random(0)
    return [random_expression(generator) for _ in range(3000)]


def test_with_every_macro_known_the_value_is_the_compilers(box, expressions):
    flags = ["-DA=3", "-DB=A-5", "-UC"]
    assert values_of(box, expressions, *flags) == compiler_values(expressions, *flags)


def test_an_unknown_macro_never_gives_a_wrong_value(box, expressions):
    flags = ["-DA=3", "-DB=A-5"]
    values = values_of(box, expressions, *flags)
    truths = compiler_values(expressions, *flags)
    for expression, value, truth in zip(expressions, values, truths, strict=True):
        assert value in (UNKNOWN, truth), expression
    assert values.count(UNKNOWN) > 500


VALUES = {
    "false and anything": ("0 && X", False),
    "anything or true": ("X || 1", True),
    "unknown and true": ("X && 1", UNKNOWN),
    "a call of an unknown macro": ("F(1, (2)) && 0", False),
    "division by zero": ("1 / 0", UNKNOWN),
    "cut off": ("1 +", UNKNOWN),
    "operators as words": ("not 0 and false", False),
    "endless nesting": ("(" * 5000 + "0" + ")" * 5000, UNKNOWN),
}


@pytest.mark.parametrize(("expression", "value"), VALUES.values(), ids=VALUES)
def test_the_value_with_no_macro_known(box, expression, value):
    assert values_of(box, [expression]) == [value]


def test_macros_that_expand_to_each_other_are_unknown(box):
    assert values_of(box, ["A"], "-DA=B", "-DB=A") == [UNKNOWN]


def test_a_macro_that_doubles_sixty_times_is_unknown(box):
    flags = [f"-DM{number}=M{number + 1} + M{number + 1}" for number in range(60)]
    assert values_of(box, ["M0"], *flags) == [UNKNOWN]

"""Random trees and expressions, with the compiler as the judge."""

import os
import random
import re
import subprocess

import pytest
from support import graph, need

from incguard.cpp.expression import evaluate
from incguard.cpp.scan import scan

NOISE = [
    "int x = 1'000;",
    "char c = '\"';",
    'auto s = "/* \\" //";',
    "/* @ */",
    "/*\n@\n*/",
    "// @",
    "// \\\n@",
    'auto r = R"d(\n@\n)"\n)d";',
    "#define M(a) #a \\\n @",
    "int y; /* it's */ // \"",
    "#pragma nothing",
    "int d = 4 / 2;",
    "",
]
FORMS = [
    "#include {}",
    "  #  include\t{} // c",
    "#inc\\\nlude {}",
    "/* a\n*/ #include{}",
    "#/**/include /**/ {}",
    "#undef P\n#define P {}\n#include P",
]
FOLDERS = ["", "one/", "two/", "one/sub/"]


def expression(generator, depth=0):
    if depth > 3 or generator.random() < 0.3:
        return generator.choice(
            ["A", "B", "C", "defined(A)", "defined C", "0", "1", "2u", "-1", "0x1F", "010", "'a'", "1'0"]
        )
    parts = [expression(generator, depth + 1) for _ in range(3)]
    operator = generator.choice(["&&", "||", "==", "!=", "<", ">=", "+", "-", "*", "&", "|", "^"])
    shapes = [f"{parts[0]} {operator} {parts[1]}"] * 3 + [
        "({0})",
        "!{0}",
        "~ {0}",
        "({0} ? {1} : {2})",
        "({0}) / 3",
        "(({0}) >> 1)",
        "({0}) % 2",
    ]
    return generator.choice(shapes).format(*parts)


def body(generator, spellings, depth=0):
    lines = []
    for _ in range(generator.randint(1, 4)):
        roll, operand = generator.random(), generator.choice(spellings)
        if roll < 0.4:
            lines.append(generator.choice(NOISE).replace("@", f"#include {operand}").replace("\\\n #", "\\\n "))
        elif roll < 0.75 or depth > 1:
            lines.append(generator.choice(FORMS).format(operand))
        else:
            lines += [
                generator.choice([f"#if {expression(generator)}", "#ifdef A", "#ifndef C"]),
                body(generator, spellings, depth + 1),
            ]
            for branch in (f"#elif {expression(generator)}", "#else"):
                lines += [branch, body(generator, spellings, depth + 1)] * (generator.random() < 0.4)
            lines.append("#endif")
    return "\n".join(lines)


def compiler_edges(flags):
    output = subprocess.run(
        [need("g++"), "-std=c++17", "-E", "-nostdinc", *flags, "-dI", "main.cpp"], capture_output=True, text=True
    )
    assert output.returncode == 0, output.stderr
    current, edges = "main.cpp", set()
    for path, flag in re.findall(r'(?m)^# \d+ "([^"<]+)" ([12])', output.stdout):
        edges |= {(current, os.path.normpath(path))} if flag == "1" else set()
        current = os.path.normpath(path)
    return edges


@pytest.mark.parametrize("seed", range(120))
def test_the_edges_are_the_compilers(box, seed):
    generator = random.Random(seed)
    search = generator.sample([".", "one", "two"], 3)
    names = [f"h{level}.h" for level in range(4)]
    files = {
        folder + name for name in names for folder in [generator.choice(FOLDERS[:3]), *generator.sample(FOLDERS, 2)]
    }
    for path in ["main.cpp", *sorted(files)]:
        # Only later names are included, and nothing is guarded, so the compiler enters every include that it sees.
        later = [name for name in names if path == "main.cpp" or name > os.path.basename(path)]
        spellings = [form.format(name) for name in later for form in ('"{}"', "<{}>")]
        spellings += [f'"{other}"' for other in sorted(files) if os.path.basename(other) in later]
        text = body(generator, spellings) + "\n" if later else "int leaf;\n"
        assert scan(text.encode()) == scan(text.encode(), early_stop=False)
        box.write({path: text.replace("\n", generator.choice(["\n", "\r\n"]))})
    flags = [f"-I{folder}" for folder in search]
    macros = [generator.choice([f"-U{name}", f"-D{name}", f"-D{name}=0", f"-D{name}=7"]) for name in "ABC"]
    expected = compiler_edges(flags + macros)
    entered = {"main.cpp"} | {target for _, target in expected}
    assert {
        (each["from"], each["to"]) for each in graph(*flags, *macros)["includes"] if each["from"] in entered
    } == expected
    assert {(each["from"], each["to"]) for each in graph(*flags)["includes"]} >= expected


def test_expressions_have_the_compilers_value_and_unknowns_never_mislead():
    generator = random.Random(0)
    expressions = [expression(generator) for _ in range(3000)]
    text = "".join(f"#if {each}\n1\n#else\n0\n#endif\n" for each in expressions)
    command = [need("g++"), "-std=c++17", "-E", "-P", "-w", "-xc++", "-DA=3", "-DB=A-5", "-"]
    truths = [
        word == "1" for word in subprocess.run(command, input=text, capture_output=True, text=True).stdout.split()
    ]
    assert [evaluate(each, {"A": "3", "B": "A-5", "C": None}) for each in expressions] == truths
    partial = [evaluate(each, {"A": "3", "B": "A-5"}) for each in expressions]
    assert all(guess in (None, truth) for guess, truth in zip(partial, truths))
    assert partial.count(None) > 500


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0 && X", False),
        ("X || 1", True),
        ("X && 1", None),
        ("F(1, (2)) && 0", False),
        ("1 / 0", None),
        ("1 +", None),
        ("not 0 and false", False),
        ("(" * 5000 + "0" + ")" * 5000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_three_values(text, value):
    assert evaluate(text, {}) is value


def test_macros_that_expand_without_end_are_unknown():
    assert evaluate("A", {"A": "B", "B": "A"}) is None
    assert evaluate("M0", {f"M{n}": f"M{n + 1} + M{n + 1}" for n in range(60)}) is None

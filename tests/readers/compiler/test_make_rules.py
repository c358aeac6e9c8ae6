"""The parser of depfiles, against what GNU make reads and what the compilers write."""

import os
import random
import re

import pytest
from support import ODD_NAME

from incguard.errors import IncguardError
from incguard.readers.build_logs.depfiles import read_rules

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
NAMES = [
    "a.h",
    "dir/b.h",
    "../c.h",
    "d\\ e.h",
    "f\\#g.h",
    "h$$i.h",
    "j\\:k.h",
    "l\\\\\\ m.h",
    "n\\o.h",
    "é.h",
    "vector",
]
SPACES = [" ", "  ", "\t", " \\\n ", " \\\n\t", "\\\n", " \\\n \\\n  "]


def prerequisites(text):
    """For each target, with its rules added up."""
    found = {}
    for rule in read_rules(text, "a.d"):
        for target in rule.targets:
            found.setdefault(target, set()).update(file.path for file in rule.prerequisites)
    return found


def random_rule(generator, targets):
    def spaced(words):
        return "".join(word + generator.choice(SPACES) for word in words[:-1]) + "".join(words[-1:])

    text = spaced(generator.sample(targets, generator.randint(1, 2))) + generator.choice([": ", " : ", ":", ": \\\n "])
    text += spaced(generator.sample(NAMES, generator.randint(0, 4)))
    text += generator.choice(["", "", " | order.h", " # not.h", "# not.h \\\n nor.h"])
    return text + generator.choice(["\n", "\n\n", "\n# x.o: y.h\n", "\nLIST += z.h\n", "\nphony.h:\n"])


def test_random_rules_mean_what_they_do_to_make(box, tool):
    generator = random.Random(0)
    groups = [[f"one{number}.o", f"out/t\\ {number}.o"] for number in range(ROUNDS)]
    text = "".join(random_rule(generator, targets) for targets in groups for _ in range(generator.randint(1, 3)))
    ours = prerequisites(text)
    del ours["phony.h"]
    # Make says which prerequisites it considers for each goal. An order-only one is told apart by its name.
    box.write({"a.d": text + "%.h: ;\nvector: ;\n%.o: ;\n"})
    for start in range(0, len(ours), 500):
        goals = list(ours)[start : start + 500]
        trace = tool("make", "-rRn", "--debug=v", "-f", "a.d", *goals)
        theirs = {}
        for indent, name in re.findall(r"(?m)^( *)(?:Considering target|Pruning) file '(.*)'\.$", trace):
            if not indent:
                goal = theirs.setdefault(name, set())
            elif name != "order.h":
                goal.add(name)
        assert {goal: ours[goal] for goal in goals} == {goal: theirs[goal] for goal in goals}


@pytest.mark.parametrize("command", [["gcc"], ["gcc", "-MP"], ["clang"], ["clang", "-MV"]], ids=" ".join)
@ODD_NAME
def test_odd_names_as_the_compilers_write_them(box, tool, command):
    names = [
        "a b.h",
        "c#d.h",
        "e$f.h",
        "g:h.h",
        "m%n.h",
        "o=p.h",
        "p|q.h",
        "q;r.h",
        "s't.h",
        "u(v).h",
        "w*[x].h",
        "é.h",
    ]
    box.write(dict.fromkeys(names, "") | {"o dd.c": "".join(f'#include "{name}"\n' for name in names)})
    text = tool(*command, "-MM", "o dd.c")
    assert prerequisites(text)["o dd.o"] == {"o dd.c", *names}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("C:\\w\\a.o: C:\\w\\a.c d:/b.h", {"C:\\w\\a.o": {"C:\\w\\a.c", "d:/b.h"}}, id="drives"),
        pytest.param("C:/a.o:C:/a.c", {"C:/a.o": {"C:/a.c"}}, id="drives with no space"),
        pytest.param('"my a.o": "my a.c" "c#/b.h"', {"my a.o": {"my a.c", "c#/b.h"}}, id="quotes"),
        pytest.param("a.o: c#/b.h d.h", {"a.o": {"c#/b.h", "d.h"}}, id="a mark that is not escaped"),
        pytest.param("a.o:: a.c", {"a.o": {"a.c"}}, id="a double colon"),
        pytest.param("m:p.c++m: m.gcm\nm.gcm:| m.o", {"m:p.c++m": {"m.gcm"}, "m.gcm": set()}, id="a module"),
        pytest.param("a.o: a.c ; cc b.c", {"a.o": {"a.c"}}, id="a recipe"),
        pytest.param("x=y.o: a.c", {"x=y.o": {"a.c"}}, id="an equals sign in a target"),
    ],
)
def test_what_other_tools_write(text, expected):
    assert prerequisites(text) == expected


def test_a_variable_is_refused():
    with pytest.raises(IncguardError, match=r"a.d:2: \$\(TOP\)/b.h needs a variable"):
        prerequisites("a.o: a.c \\\n $(TOP)/b.h\n")

import os
import random
import re

import pytest
from support import LEAK, NO_NEON, ODD_NAME, check, edges, graph, need, rule, run

from incguard.errors import IncguardError
from incguard.readers.build_logs.depfiles import read_rules

# Make depfiles and the output of `ninja -t deps`.

CMAKE = """
cmake_minimum_required(VERSION 3.13)
project(p CXX)
add_library(p cl/a.cpp cl/b.cpp)
include_directories(.)
add_definitions(-DNEON)
"""


def reached(name):
    includes = graph(name)["includes"]
    return {(include["from"], include["to"]) for include in includes if include["evidence"] == "reached"}


def test_depfiles_prove_reach_only(box, tool):
    box.write(LEAK, NO_NEON)
    tool("g++", "-I.", "-DNEON", "-M", "-MP", "-MF", "a.d", "cl/a.cpp")
    [finding] = check("a.d").findings
    assert finding["path"] == "cl/a.cpp"
    assert finding["line"] is None
    assert finding["target"] == "neon/n.h"
    assert finding["origin"]["path"] == "a.d"


@pytest.fixture
def cmake_project(box):
    box.write(LEAK, NO_NEON)
    box.write({"CMakeLists.txt": CMAKE, ".gitignore": "/build\n"})
    box.commit()


def test_the_depfiles_of_a_make_build(cmake_project, tool):
    tool("cmake", "-B", "build", "-G", "Unix Makefiles")
    tool("make", "-C", "build")
    assert check("build").places == [("cl/a.cpp", None), ("cl/b.cpp", None)]


@pytest.fixture
def ninja_build(box, cmake_project, tool):
    """It holds a database, a log and ninja's list of dependencies."""
    need("ninja")
    tool("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CXX_FLAGS=-H")
    box.write({"build/log.txt": tool("ninja", "-C", "build", "-j1")})
    box.write({"build/deps.txt": tool("ninja", "-C", "build", "-t", "deps")})


def test_the_dependencies_of_a_ninja_build(ninja_build):
    assert check("build/deps.txt").places == [("cl/a.cpp", None), ("cl/b.cpp", None)]


@pytest.mark.parametrize(("name", "line"), [("build/log.txt", None), ("build", 3)], ids=["log", "database"])
def test_a_builds_other_forms_show_the_include_to_blame(ninja_build, name, line):
    result = check(name)
    assert result.places == [("common/util.h", line)]
    [finding] = result.findings
    assert finding["sources"] == ["cl/a.cpp", "cl/b.cpp", "cl/b.h"]
    assert edges(name) == edges()


def test_the_object_names_the_unit_where_ninja_lists_only_headers(box):
    box.write(LEAK)
    box.write({"deps.txt": "CMakeFiles/p.dir/cl/a.cpp.obj: #deps 1, deps mtime 1 (VALID)\n    neon/n.h\n"})
    assert reached("deps.txt") == {("cl/a.cpp", "neon/n.h")}


@pytest.mark.parametrize(
    "config",
    [
        pytest.param(rule("acyclic"), id="cycles"),
        pytest.param(rule("max-depth", limit=9), id="depth"),
        pytest.param(rule("forbidden", from_="cl/", to="neon/", direct=True), id="direct includes"),
        pytest.param(rule("forbidden", from_="util.h", to="neon/"), id="a header's includes"),
        pytest.param(rule("unresolved"), id="spellings"),
    ],
)
def test_a_rule_that_needs_more_than_a_depfile_says_so(box, config):
    box.write(LEAK, config)
    box.write({"a.d": "a.o: cl/a.cpp common/util.h \\\n neon/n.h\n"})
    result = run("check", "a.d", expect=2)
    assert "the rule 'r' cannot be decided" in result.err


@pytest.mark.parametrize(
    "config",
    [
        pytest.param(rule("forbidden", from_="cl/", to="neon/", through="common/"), id="through"),
        pytest.param(
            rule("forbidden", from_="cl/", to="neon/", except_=[{"from": "common/", "to": "neon/"}]), id="except"
        ),
        pytest.param(rule("layers", layers=["cl/", "common/", "neon/"], closed="common/"), id="closed layer"),
    ],
)
def test_a_depfile_cannot_show_that_an_approved_route_was_not_taken(box, config):
    box.write(LEAK, config)
    box.write({"route.d": "a.o: cl/a.cpp common/util.h neon/n.h\n", "no-route.d": "a.o: cl/a.cpp neon/n.h\n"})
    assert check().code == 0
    assert check("no-route.d").code == 1
    assert "only through common/util.h" in check("route.d", expect=2).err


@ODD_NAME
def test_makes_escapes(box):
    names = ["a b.h", "c#d.h", "e$f.h", "g:h.h"]
    box.write(dict.fromkeys(names, ""))
    box.write({"d.c": "", "d.d": "d.o: d.c a\\ b.h c\\#d.h e$$f.h g:h.h\n\na\\ b.h:\n"})
    assert reached("d.d") == {("d.c", name) for name in names}


def test_a_depfile_from_windows(box):
    depfile = 'k.o: C:\\w\\k.c C\\:\\w\\a.h "C:\\my w\\b.h"\r\n'
    box.write({"k.c": "", "a.h": "", "k.d": depfile.encode("utf-16")})
    assert reached("k.d") == {("k.c", "a.h"), ("k.c", "<C:/my w/b.h>")}


def test_a_build_folder_beside_the_project(box):
    box.write(LEAK, NO_NEON)
    box.write({"../out/a.d": "a.o: ../project/cl/a.cpp ../project/neon/n.h made.h\n", "../out/made.h": ""})
    assert check("../out").places == [("cl/a.cpp", None)]


def test_generated_files_are_external(box):
    box.write(LEAK, 'generated = ["neon/"]\n' + NO_NEON)
    box.write({"a.d": "a.o: cl/a.cpp neon/n.h\n"})
    assert reached("a.d") == {("cl/a.cpp", "<neon/n.h>")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.o: cl/a.cpp \\\n", "cut off"),
        ("a.o: cl/a.cpp\ncl/b.h\n", "out.txt:2: not a depfile rule"),
        ("a.o: #deps 2, deps mtime 1 (VALID)\n    cl/a.cpp\n", "the list for a.o is cut off"),
        pytest.param("a.o: cl/a.cpp " + "a/" * 50_000, "more than 4,096 characters", id="a long path"),
    ],
)
def test_a_damaged_depfile_is_no_pass(box, text, cause):
    box.write(LEAK | {"out.txt": text})
    result = run("check", "out.txt", expect=2)
    assert cause in result.err


# The parser of depfiles, against what GNU make reads and what the compilers write.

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
    for each in read_rules(text, "a.d"):
        for target in each.targets:
            found.setdefault(target, set()).update(file.path for file in each.prerequisites)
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

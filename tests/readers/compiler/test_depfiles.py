"""Make depfiles and the output of `ninja -t deps`."""

import pytest
from support import LEAK, NO_NEON, ODD_NAME, check, edges, graph, need, rule, run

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

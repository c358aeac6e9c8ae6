"""Depfiles and include logs, from real tools where they are at hand."""

import subprocess

import pytest
from support import LEAK, NO_NEON, check, edges, graph, need, rule, run

CMAKE = (
    "cmake_minimum_required(VERSION 3.13)\nproject(p CXX)\nadd_library(p cl/a.cpp cl/b.cpp)\n"
    "include_directories(.)\nadd_definitions(-DNEON)\n"
)


def tool(name, *arguments):
    done = subprocess.run([need(name), *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def reached(*inputs):
    return {(each["from"], each["to"]) for each in graph(*inputs)["includes"] if each["evidence"] == "reached"}


def test_depfiles_prove_reach_only(box):
    box.write(LEAK, NO_NEON)
    tool("g++", "-I.", "-DNEON", "-M", "-MP", "-MF", "a.d", "cl/a.cpp")
    [finding] = check("a.d").findings
    assert (finding["path"], finding["line"], finding["target"], finding["origin"]["path"]) == (
        "cl/a.cpp",
        None,
        "neon/n.h",
        "a.d",
    )


@pytest.mark.parametrize(
    "needy",
    [
        rule("acyclic"),
        rule("max-depth", limit=9),
        rule("forbidden", from_="cl/", to="neon/", direct=True),
        rule("forbidden", from_="util.h", to="neon/"),
        rule("unresolved"),
    ],
)
def test_a_rule_that_needs_more_than_a_depfile_says_so(box, needy):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp common/util.h \\\n neon/n.h\n"}, needy)
    result = run("check", "a.d", expect=2)
    assert result.code == 2 and "the rule 'r' cannot be decided" in result.err


def test_depfile_escapes(box):
    names = ["a b.h", "c#d.h", "e$f.h", "g:h.h"]
    box.write(dict.fromkeys(["d.c", *names], "") | {"d.d": "d.o: d.c a\\ b.h c\\#d.h e$$f.h g:h.h\n\na\\ b.h:\n"})
    assert reached("d.d") == {("d.c", name) for name in names}
    box.write({"k.c": "", "a.h": "", "k.d": 'k.o: C:\\w\\k.c C\\:\\w\\a.h "C:\\my w\\b.h"\r\n'.encode("utf-16")})
    assert reached("k.d") == {("k.c", "a.h"), ("k.c", "<C:/my w/b.h>")}


def test_a_real_cmake_build_in_each_form(box):
    box.write(LEAK | {"CMakeLists.txt": CMAKE, ".gitignore": "/build\n/make\n"}, NO_NEON).commit()
    need("ninja")
    tool("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CXX_FLAGS=-H")
    box.write({"build/log.txt": tool("ninja", "-C", "build", "-j1")})
    box.write({"build/deps.txt": tool("ninja", "-C", "build", "-t", "deps")})
    tool("cmake", "-B", "make", "-G", "Unix Makefiles")
    tool("make", "-C", "make")
    for flat in ("build/deps.txt", "make"):
        assert check(flat).places == [("cl/a.cpp", None), ("cl/b.cpp", None)]
    for nested, line in (("build/log.txt", None), ("build", 3)):
        [finding] = check(nested).findings
        assert (finding["path"], finding["line"], finding["sources"]) == (
            "common/util.h",
            line,
            ["cl/a.cpp", "cl/b.cpp", "cl/b.h"],
        )
        assert edges(nested) == edges()


def test_a_log_that_hides_repeats_cannot_rule_out_cycles(box):
    box.write(LEAK)
    box.write({"a.cpp.log": tool("g++", "-I.", "-H", "-fsyntax-only", "cl/a.cpp")})
    assert edges("a.cpp.log") == {("cl/a.cpp", "common/util.h")}
    assert "does not show every direct include" in check("a.cpp.log").messages("coverage")[0]


@pytest.mark.parametrize(
    "prefix",
    ["Note: including file:", "Hinweis: Einlesen der Datei:", "注意: 包含文件:", "Remarque : inclusion du fichier :"],
)
def test_msvc_logs_in_any_language(box, prefix):
    box.write(LEAK, NO_NEON)
    box.write(
        {"log": f"1>a.cpp\r\n1>{prefix} C:\\w\\common\\util.h\r\n1>{prefix}  c:\\w\\NEON\\n.h\r\n".encode("utf-16")}
    )
    assert edges("log") == {("cl/a.cpp", "common/util.h"), ("common/util.h", "neon/n.h")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.o: cl/a.cpp \\\n", "cut off"),
        ("g++ a.cpp\n. x/a.h\n... x/b.h\n", "nesting jumps"),
        ("g++ -H -c cl/a.cpp cl/b.cpp\n. common/util.h\n", "compiles several files"),
        pytest.param("a.o: cl/a.cpp " + "a/" * 50_000, "more than 4,096 characters", id="a long path"),
        ("Build succeeded.\n", "nothing to check"),
    ],
)
def test_damaged_output_is_no_pass(box, text, cause):
    box.write(LEAK | {"out.txt": text})
    result = run("check", "out.txt", expect=2)
    assert result.code == 2 and cause in result.err


def logged(box, unit):
    command = ["g++", "-I.", "-H", "-fsyntax-only", unit]
    box.write({"b.log": " ".join(command) + "\n" + tool(*command)})
    return "b.log"


def test_a_log_cannot_clear_a_header_whose_include_was_a_repeat(box):
    files = {
        "m.cpp": '#include "neon/n.h"\n#include "cl/c.h"\n',
        "cl/c.h": '#include "neon/n.h"\n',
        "neon/n.h": "#pragma once\n",
    }
    result = check(logged(box.write(files, NO_NEON), "m.cpp"), expect=2)
    assert result.code == 2 and "does not show what cl/c.h pulls in" in result.err


def test_a_warning_in_a_log_does_not_start_a_unit(box):
    box.write(LEAK | {"cl/a.cpp": '#warning see cl/b.cpp\n#include "neon/n.h"\n'})
    assert edges(logged(box, "cl/a.cpp")) == {("cl/a.cpp", "neon/n.h")}


def test_a_chain_through_a_generated_header_is_kept_as_reach(box):
    box.write(
        LEAK
        | {"cl/a.cpp": '#include "build/shim.h"\n', "build/shim.h": '#include "neon/n.h"\n', ".gitignore": "build/\n"}
    ).commit()
    assert reached(logged(box, "cl/a.cpp")) == {("cl/a.cpp", "neon/n.h")}


def test_a_build_folder_beside_the_project(box):
    box.write(
        LEAK | {"../out/a.d": "a.o: ../project/cl/a.cpp ../project/neon/n.h made.h\n", "../out/made.h": ""}, NO_NEON
    )
    assert check("../out").places == [("cl/a.cpp", None)]


@pytest.mark.parametrize(
    "config",
    [
        rule("forbidden", from_="cl/", to="neon/", through="common/"),
        rule("forbidden", from_="cl/", to="neon/", except_=[{"from": "common/", "to": "neon/"}]),
        rule("layers", layers=["cl/", "common/", "neon/"], closed="common/"),
    ],
)
def test_a_depfile_cannot_show_that_an_approved_route_was_not_taken(box, config):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp common/util.h neon/n.h\n", "b.d": "a.o: cl/a.cpp neon/n.h\n"}, config)
    assert (check().code, check("b.d").code) == (0, 1)
    assert "only through common/util.h" in check("a.d", expect=2).err


def test_generated_files_are_external_in_a_depfile_too(box):
    box.write(LEAK | {"a.d": "a.o: cl/a.cpp neon/n.h\n"}, 'generated = ["neon/"]\n' + NO_NEON)
    assert reached("a.d") == {("cl/a.cpp", "<neon/n.h>")}


def test_msbuild_indents_the_units_name(box):
    box.write(LEAK | {"log": "  a.cpp\n  Note: including file: C:\\w\\neon\\n.h\n"}, NO_NEON)
    assert check("log").places == [("cl/a.cpp", None)]


def test_a_unit_that_is_logged_twice_by_name_is_one_file(box):
    box.write(LEAK | {"log": "z.cpp\n. common/util.h\nz.cpp\n. neon/n.h\n"})
    assert edges("log") == {("z.cpp", "common/util.h"), ("z.cpp", "neon/n.h")}

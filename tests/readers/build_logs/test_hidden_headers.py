"""Precompiled and forced headers, as real compilers and build tools hide them."""

import pytest
from link_support import database
from support import check, need, rule

NO_SECRET = rule("forbidden", from_="app/", to="secret/")
CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_subdirectory(app)\nadd_library(m OBJECT a.c)\n"


@pytest.fixture(autouse=True)
def project(box):
    files = {
        "a.c": '#include "app/g.h"\n',
        "app/a.c": '#include "g.h"\n',
        "app/g.h": "#pragma once\n",
        "lib/p.h": '#ifndef P\n#define P\n#include "../secret/s.h"\n#endif\n',
        "secret/s.h": "#pragma once\nextern int s;\n",
        ".gitignore": "/build*\n*.gch\n",
    }
    box.write(files, NO_SECRET)
    box.git("init", "-q")


@pytest.fixture
def compile_with(box, tool):
    """Leaves a log and a depfile."""

    def run_compiler(compiler, *flags):
        command = [compiler, "-H", "-MMD", *flags, "-c", "app/a.c"]
        box.write({"log": " ".join(command) + "\n" + tool(*command)})

    return run_compiler


def doubt_of(name):
    result = check(name, "--strict", expect=1)
    assert result.places == []
    [message] = result.messages("coverage")
    assert "app/a.c" in message
    return message


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [["-include", "lib/p.h"], ["-Wp,-include,lib/p.h"], ["-Ilib", "-imacros", "p.h"]])
def test_a_log_hides_a_forced_header(compile_with, compiler, flags):
    compile_with(compiler, *flags)
    assert "p.h is precompiled or forced" in doubt_of("log")
    assert check("a.d").places == [("app/a.c", None)]


def test_a_forced_header_is_reached(compile_with):
    compile_with("gcc", "-include", "secret/s.h")
    assert check("log").places == [("app/a.c", None)]


@pytest.mark.parametrize("flags", [[], ["-include", "app/g.h"], ["-include", "stdint.h"]])
def test_no_doubt_where_nothing_of_the_project_can_be_hidden(box, compile_with, flags):
    box.write({"app/a.c": '#include "g.h"\n#include "h.h"\n', "app/h.h": ""})
    compile_with("gcc", *flags)
    assert check("log", "a.d", "--strict", expect=0).findings == []


@pytest.mark.parametrize("is_forced", [True, False], ids=["forced", "included"])
def test_gcc_hides_a_precompiled_header_everywhere(box, tool, compile_with, is_forced):
    flags = ["-include", "lib/p.h"]
    if not is_forced:
        flags = []
        box.write({"app/a.c": '#include "../lib/p.h"\n#include "g.h"\n'})
    # Only with -MD does it record what -fpch-deps gives later.
    tool("gcc", "-MD", "-MF", "/dev/null", "-x", "c-header", "lib/p.h")
    compile_with("gcc", *flags)
    assert "p.h" in doubt_of("log")
    assert "p.h" in doubt_of("a.d")
    compile_with("gcc", "-fpch-deps", *flags)
    assert check("a.d").places == [("app/a.c", None)]


def test_a_precompiled_header_that_gcc_rejects_hides_nothing(box, tool, compile_with):
    box.write({"app/a.c": '#include "../lib/p.h"\n'})
    tool("g++", "-x", "c++-header", "lib/p.h")
    compile_with("gcc")
    [finding] = check("log").findings
    assert finding["path"] == "lib/p.h"


def test_a_depfile_without_system_folders_is_a_doubt(box, compile_with):
    box.write({"app/a.c": "#include <s.h>\n"})
    compile_with("gcc", "-isystem", "secret")
    assert "it lacks <s.h>, which app/a.c includes" in doubt_of("a.d")


def test_an_object_with_no_depfile_is_a_doubt(box, tool):
    box.write({"app/a.c": '#define H "../secret/s.h"\n#include H\n', "app/b.c": "", "app/c.c": "", "build/note": ""})
    tool("gcc", "-c", "app/a.c", "-o", "build/a.o")
    tool("gcc", "-c", "app/b.c", "-o", "build/b.o")
    tool("gcc", "-MD", "-c", "app/c.c", "-o", "build/c.o")
    assert "could be about a.c and app/a.c" in doubt_of("build").replace(",", " and")
    (box.root / "a.c").unlink()
    message = doubt_of("build")
    assert "compile it with -MD" in message
    assert "b.c" not in message
    tool("gcc", "-MD", "-c", "app/a.c", "-o", "build/a.o")
    assert check("build").places == [("app/a.c", None)]


def test_a_log_without_commands_cannot_rule_out_forced_headers(box):
    box.write({"log": "  CC app/a.o\n. app/g.h\n"})
    assert "the log lacks its command" in doubt_of("log")


def test_settling_clears_the_doubt_but_adds_no_evidence(box, compile_with):
    compile_with("gcc", "-include", "lib/p.h")
    box.write({"x.d": "a.o: app/a.c\n"}, 'settled = ["app/a.c"]\n' + NO_SECRET)
    check("log", "x.d", "--strict", expect=0)
    box.write(config='settled = ["app/a.c"]\n' + rule("forbidden", from_="app/", to="secret/", direct=True))
    assert "it needs direct includes" in check("x.d", expect=2).err


@pytest.mark.parametrize("kind", [rule("acyclic", files="app/a.c"), rule("max-depth", files="app/a.c", limit=5)])
def test_a_doubted_depfile_is_still_too_little_for_other_rules(box, kind):
    box.write({"x.d": "a.o: app/a.c\n"}, kind)
    assert "it needs direct includes" in check("x.d", expect=2).err


TARGETS = {
    "precompiled": "target_precompile_headers(a PRIVATE ../lib/p.h)",
    "forced": "target_compile_options(a PRIVATE -include ${CMAKE_SOURCE_DIR}/lib/p.h)",
    "plain": "",
}


@pytest.mark.parametrize(
    ("generator", "compiler", "use"),
    [
        ("Unix Makefiles", "gcc", "precompiled"),
        ("Unix Makefiles", "clang", "precompiled"),
        ("Unix Makefiles", "clang", "forced"),
        ("Unix Makefiles", "gcc", "plain"),
        ("Ninja", "gcc", "precompiled"),
        ("Ninja", "clang", "forced"),
        ("Ninja", "clang", "plain"),
    ],
)
def test_quiet_builds_of_cmake(box, tool, generator, compiler, use):
    box.write({"CMakeLists.txt": CMAKE, "app/CMakeLists.txt": f"add_library(a OBJECT a.c)\n{TARGETS[use]}\n"})
    tool("cmake", "-B", "build", "-G", generator, f"-DCMAKE_C_COMPILER={need(compiler)}", "-DCMAKE_C_FLAGS=-H")
    box.write({"log": tool("cmake", "--build", "build")})
    lists = "build"
    if generator == "Ninja":
        lists = "deps"
        box.write({lists: tool("ninja", "-C", "build", "-t", "deps")})
    if use == "plain":
        check("log", "--strict", expect=0)
        check(lists, "--strict", expect=0)
    else:
        assert "is precompiled or forced" in doubt_of("log")
        assert check(lists).places == [("app/a.c", None)]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_build_of_meson(box, tool, monkeypatch, compiler):
    monkeypatch.setenv("CC", need(compiler))
    box.write({"meson.build": "project('p', 'c')\nstatic_library('a', 'app/a.c', c_pch: 'lib/p.h', c_args: '-H')\n"})
    tool("meson", "setup", "build")
    box.write({"log": tool("ninja", "-C", "build")})
    box.write({"deps": tool("ninja", "-C", "build", "-t", "deps")})
    assert "p.h is precompiled or forced" in doubt_of("log")
    [finding] = check("deps").findings
    assert [step["from"] for step in finding["chain"]] == ["app/a.c", "lib/p.h"]


@pytest.mark.parametrize(
    "log",
    [
        pytest.param("cl /c /showIncludes /Yup.h /FIp.h app\\a.c\na.c\nNote: including file: app\\g.h\n", id="/Yu"),
        pytest.param(
            "cmake_pch.c\nNote: including file: lib\\p.h\nNote: including file:  secret\\s.h\n"
            "app\\a.c\nNote: including file: app\\g.h\n",
            id="CMake's, with no commands",
        ),
    ],
)
def test_msvc_hides_a_precompiled_header(box, log):
    box.write({"log": log})
    messages = check("log", "--strict", expect=1).messages("coverage")
    assert any("pulled in by app/a.c" in message for message in messages), messages


def test_only_a_compile_database_shows_the_header_that_a_log_hides(box, compile_with):
    compile_with("gcc", "-include", "lib/p.h")
    assert "p.h is precompiled or forced" in check(".", "log").messages("coverage")[0]
    result = check(database(box, {"app/a.c": "-include lib/p.h"}), "log")
    assert (result.places, result.messages("coverage")) == ([("lib/p.h", 3)], [])

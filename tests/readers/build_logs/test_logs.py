"""Build logs with the output of -H or /showIncludes."""

import pytest
from support import LEAK, NO_NEON, check, edges, graph, run


@pytest.fixture
def log_of(box, tool):
    """Compiles a unit, and gives the name of a log that holds the command and its output."""

    def compile_and_log(unit):
        command = ["g++", "-I.", "-H", "-fsyntax-only", unit]
        output = tool(*command)
        box.write({"build.log": " ".join(command) + "\n" + output})
        return "build.log"

    return compile_and_log


def test_a_log_that_hides_repeats_cannot_rule_out_cycles(box, tool):
    box.write(LEAK)
    box.write({"a.cpp.log": tool("g++", "-I.", "-H", "-fsyntax-only", "cl/a.cpp")})
    assert edges("a.cpp.log") == {("cl/a.cpp", "common/util.h")}
    assert "does not show every direct include" in " ".join(check("a.cpp.log").messages("coverage"))


def test_a_log_cannot_clear_a_header_whose_include_was_a_repeat(box, log_of):
    files = {
        "m.cpp": '#include "neon/n.h"\n#include "cl/c.h"\n',
        "cl/c.h": '#include "neon/n.h"\n',
        "neon/n.h": "#pragma once\n",
    }
    box.write(files, NO_NEON)
    result = check(log_of("m.cpp"), expect=2)
    assert "does not show what cl/c.h pulls in" in result.err


def test_a_warning_does_not_start_a_unit(box, log_of):
    box.write(LEAK | {"cl/a.cpp": '#warning see cl/b.cpp\n#include "neon/n.h"\n'})
    assert edges(log_of("cl/a.cpp")) == {("cl/a.cpp", "neon/n.h")}


def test_a_chain_through_a_generated_header_is_kept_as_reach(box, log_of):
    box.write(LEAK | {"cl/a.cpp": '#include "build/shim.h"\n'})
    box.write({"build/shim.h": '#include "neon/n.h"\n', ".gitignore": "build/\n"})
    box.commit()
    includes = graph(log_of("cl/a.cpp"))["includes"]
    [reach] = [include for include in includes if include["evidence"] == "reached"]
    assert reach["from"] == "cl/a.cpp"
    assert reach["to"] == "neon/n.h"


@pytest.mark.parametrize(
    "prefix",
    ["Note: including file:", "Hinweis: Einlesen der Datei:", "注意: 包含文件:", "Remarque : inclusion du fichier :"],
)
def test_msvc_logs_in_any_language(box, prefix):
    log = f"1>a.cpp\r\n1>{prefix} C:\\w\\common\\util.h\r\n1>{prefix}  c:\\w\\NEON\\n.h\r\n"
    box.write(LEAK | {"log": log.encode("utf-16")})
    assert edges("log") == {("cl/a.cpp", "common/util.h"), ("common/util.h", "neon/n.h")}


def test_msbuild_indents_the_units_name(box):
    box.write(LEAK, NO_NEON)
    box.write({"log": "  a.cpp\n  Note: including file: C:\\w\\neon\\n.h\n"})
    assert check("log").places == [("cl/a.cpp", None)]


def test_a_unit_that_is_logged_twice_by_name_is_one_file(box):
    box.write(LEAK | {"log": "z.cpp\n. common/util.h\nz.cpp\n. neon/n.h\n"})
    assert edges("log") == {("z.cpp", "common/util.h"), ("z.cpp", "neon/n.h")}


def test_a_log_that_names_no_unit_says_so(box):
    box.write(LEAK | {"log": ". common/util.h\n"})
    assert "Log the command too" in check("log").notices["unit-unknown"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g++ a.cpp\n. x/a.h\n... x/b.h\n", "nesting jumps"),
        ("g++ -H -c cl/a.cpp cl/b.cpp\n. common/util.h\n", "compiles several files"),
        ("Build succeeded.\n", "nothing to check"),
    ],
)
def test_a_damaged_log_is_no_pass(box, text, cause):
    box.write(LEAK | {"out.txt": text})
    result = run("check", "out.txt", expect=2)
    assert cause in result.err

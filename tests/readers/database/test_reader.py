import json
import os
import shlex
import subprocess

import pytest
from support import COMMAND, POSIX_SHELL, check, edges, rule, run

DATABASE = "build/compile_commands.json"
PRECOMPILING_CMAKE = """
cmake_minimum_required(VERSION 3.16)
project(p C)
add_library(p a.c b.c)
target_precompile_headers(p PRIVATE n.h)
"""


def write_database(box, *entries, directory=None):
    """An entry is for a.c, compiled in the build folder, unless it says otherwise."""
    defaults = {"directory": directory or str(box.root / "build"), "file": "../a.c"}
    box.write({DATABASE: json.dumps([defaults | entry for entry in entries])})


@pytest.fixture
def namesakes(box):
    box.write({"a.c": '#include "x.h"\n', "one/x.h": "", "two/x.h": "", "my inc/x.h": ""})


@pytest.mark.parametrize(
    ("flags", "folder"),
    [
        ("-I../one -I../two", "one"),
        ("-I ../two", "two"),
        ("-isystem ../one -I../two", "two"),
        ("-idirafter ../one -isystem../two", "two"),
        ("-I../one -I../two -isystem ../one", "two"),
        ("-I../one -iquote ../two", "two"),
        ("--include-directory ../two -I../one", "two"),
        ("--sysroot=.. -I=/two", "two"),
        ("@f.rsp", "my inc"),
        ('-I"../my inc"', "my inc"),
        pytest.param("-I'../my inc'", "my inc", marks=POSIX_SHELL),
    ],
)
def test_search_flags_agree_with_the_compiler(box, namesakes, tool, monkeypatch, flags, folder):
    box.write({"build/f.rsp": '-I"../my inc"'})
    write_database(box, {"command": f"gcc {flags} -c ../a.c"})
    assert edges(DATABASE) == {("a.c", f"{folder}/x.h")}

    monkeypatch.chdir("build")
    preprocessed = tool("gcc", "-E", *shlex.split(flags), "../a.c")
    assert f"../{folder}/x.h" in preprocessed


@pytest.mark.parametrize(("flags", "found"), [("-Ione -I-", "one/x.h"), ("-I- -Itwo", "two/x.h"), ("-Ione", "x.h")])
def test_the_includers_folder_may_be_left_out(box, namesakes, tool, flags, found):
    box.write({"x.h": ""})
    write_database(box, {"command": f"gcc {flags} -c a.c", "file": "a.c"}, directory=str(box.root))
    assert edges(DATABASE) == {("a.c", found)}
    assert f'"{found}"' in tool("gcc", "-E", *flags.split(), "a.c")


@pytest.mark.parametrize(
    ("command", "header", "is_certain"),
    [
        ("cc -idirafter ../compat", "<stdio.h>", False),
        ("cc -idirafter ../compat", "<own.h>", True),
        ("cc -idirafter ../compat -nostdinc", "<stdio.h>", True),
        ("cc -isystem ../compat", "<stdio.h>", True),
        ("armcc -I../compat", "<stdio.h>", False),
        ("armcc -I../compat", '"stdio.h"', True),
    ],
)
@pytest.mark.parametrize("includer", ["a.c", "unbuilt.h"])
def test_a_system_header_in_a_late_folder_is_a_doubt(box, command, header, is_certain, includer):
    files = {"a.c": "", "compat/stdio.h": "", "compat/own.h": "", includer: f"#include {header}\n"}
    box.write(files, rule("forbidden", from_=includer, to="compat/"))
    write_database(box, {"command": command})
    check(DATABASE, expect=1 if is_certain else 0)
    check(DATABASE, "--strict", expect=1)
    check(DATABASE, "-I", "compat", expect=1)


def test_the_value_of_another_flag_is_no_search_flag(box, namesakes):
    write_database(box, {"command": "gcc -o -I../one -I../two -c ../a.c"})
    assert edges(DATABASE) == {("a.c", "two/x.h")}


def test_a_folder_with_an_accent_in_an_ascii_locale(box):
    box.write({"a.c": "#include <x.h>\n", "größe/x.h": ""}, rule("forbidden", from_="a.c", to="x.h"))
    write_database(box, {"command": "cc -I../größe"})
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*COMMAND, "check", DATABASE], env=environment, capture_output=True)
    assert done.returncode == 1, done.stderr


def test_a_windows_database_made_elsewhere(box):
    source = "#include <i.h>\n#include <x.h>\n#ifndef ON\n#include <no.h>\n#endif\n"
    box.write({"a.cpp": source, "inc/i.h": "", "inc/no.h": "", "my w/x/x.h": "", "Pre.h": ""})
    command = r'cl.exe /IC:\w\inc /I"c:\W\my w\x" /DON /FIC:\w\pre.h /c C:\w\a.cpp'
    write_database(box, {"command": command, "file": r"C:\w\a.cpp"}, directory=r"C:\w\build")
    assert edges(DATABASE) == {("a.cpp", "inc/i.h"), ("a.cpp", "my w/x/x.h"), ("a.cpp", "Pre.h")}
    assert "C:/w/" in check(DATABASE).notices["moved-build"]


def test_a_database_from_another_checkout(box):
    box.write({"src/a.c": "#include <x.h>\n", "inc/x.h": "", "other/x.h": ""})
    entry = {"arguments": ["cc", "-I/ci/p/inc", "-include", "../other/x.h"], "file": "/ci/p/src/a.c"}
    write_database(box, entry, directory="/ci/p/build")
    assert edges(DATABASE) == {("src/a.c", "inc/x.h"), ("src/a.c", "other/x.h")}


@pytest.fixture
def two_targets(box):
    """Through one shared header, a.c reaches v1/cfg.h and b.c reaches v2/cfg.h."""
    files = {
        "a.c": '#include "shared.h"\n',
        "b.c": '#include "shared.h"\n',
        "shared.h": "#include <cfg.h>\n",
        "v1/cfg.h": "",
        "v2/cfg.h": "",
    }
    rules = [
        rule("forbidden", "a", from_="a.c", to="v2/"),
        rule("forbidden", "b", from_="b.c", to="v2/"),
        rule("max-dependents", "few", files="cfg.h", limit=1),
        rule("required", "own", from_="*.c", to="shared.h"),
    ]
    box.write(files, "".join(rules))
    write_database(box, {"command": "cc -I../v1 -DUNTESTED"}, {"command": "cc -I../v2", "file": "../b.c"})


def test_no_finding_mixes_two_targets(two_targets):
    findings = check(DATABASE).findings
    assert [finding["rule"] for finding in findings] == ["b", "few", "few"]
    assert [finding["sources"] for finding in findings] == [["b.c"], [], []]
    assert [finding["value"] for finding in findings] == [None, 2, 2]


def test_no_chain_mixes_two_targets(two_targets):
    assert run("why", "a.c", "v2/", DATABASE).code == 1


def test_a_saved_graph_keeps_targets_apart(two_targets):
    run("graph", DATABASE, "--output", "graph.json")
    assert check("graph.json").findings == check(DATABASE).findings


def test_a_header_that_no_unit_reaches_is_still_checked(box):
    files = {"a.c": "", "api/lone.h": "#include <secret.h>\n", "inc/secret.h": ""}
    box.write(files, rule("forbidden", from_="api/", to="inc/"))
    write_database(box, {"command": "cc -I../inc"})
    assert check(DATABASE).places == [("api/lone.h", 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "is empty"),
        ('[{"file": "a.c"', "not valid JSON"),
        ('[{"directory": "."}]', "entry 1 has no 'file'"),
        ('[{"file": "a.c", "arguments": [1]}]', "entry 1 needs"),
        ('[{"file": "/nowhere/z.c", "command": "cc"}]', "none of its files"),
        ('[{"file": "\\ud800.c", "command": "cc"}]', "none of its files"),
        ('[{"file": "a.c", "command": "cc @gone.rsp"}]', "gone.rsp: cannot be read"),
        ('[{"file": "a.c", "command": "cc @loop.rsp"}]', "response files loop"),
    ],
)
def test_a_bad_database_names_the_cause(box, text, cause):
    box.write({"a.c": "", "db.json": text, "loop.rsp": "@loop.rsp"})
    result = run("check", "db.json", expect=2)
    assert "db.json" in result.err
    assert cause in result.err


@pytest.mark.parametrize("unity", ["ON", "OFF"])
def test_cmakes_precompiled_headers_and_unity_builds(box, tool, unity):
    box.write({"CMakeLists.txt": PRECOMPILING_CMAKE, ".gitignore": "/build\n", "a.c": "", "b.c": "", "n.h": ""})
    box.commit()
    tool("cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_UNITY_BUILD={unity}")
    assert edges(DATABASE) == {("a.c", "n.h"), ("b.c", "n.h")}

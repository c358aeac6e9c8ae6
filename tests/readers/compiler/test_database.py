import json
import random
import shlex
import subprocess

import pytest
from support import check, edges, graph, need, rule, run

from incguard.readers.compiler.command_line import split_posix, split_windows

DATABASE = "build/compile_commands.json"


def write_database(box, *entries, directory=None):
    full = [{"directory": directory or str(box.root / "build"), "file": "../a.c", **entry} for entry in entries]
    box.write({DATABASE: json.dumps(full)})


@pytest.mark.parametrize(
    ("flags", "target"),
    [
        ("-I../one -I../two", "one"),
        ("-I ../two", "two"),
        ("-isystem ../one -I../two", "two"),
        ("-idirafter ../one -isystem../two", "two"),
        ("-I../one -I../two -isystem ../one", "two"),
        ("-I../one -iquote ../two", "two"),
        ("-o -I../one -I../two", "two"),
        ("--include-directory ../two -I../one", "two"),
        ("--sysroot=.. -I=/two", "two"),
        ("@f.rsp", "my inc"),
        ("-I'../my inc'", "my inc"),
    ],
)
def test_search_flags_agree_with_the_compiler(box, flags, target):
    box.write(
        {"a.c": '#include "x.h"\n', "one/x.h": "", "two/x.h": "", "my inc/x.h": "", "build/f.rsp": '-I"../my inc"'}
    )
    write_database(box, {"command": f"gcc {flags} -c ../a.c"})
    assert edges(DATABASE) == {("a.c", f"{target}/x.h")}
    words = [word for word in shlex.split(flags.replace("-o -I../one", "")) if word]
    assert (
        f"../{target}/x.h"
        in subprocess.run([need("gcc"), "-E", *words, "../a.c"], cwd="build", capture_output=True, text=True).stdout
    )


def test_a_windows_database_made_elsewhere(box):
    box.write(
        {
            "a.cpp": "#include <i.h>\n#include <x.h>\n#ifndef ON\n#include <no.h>\n#endif\n",
            "inc/i.h": "",
            "inc/no.h": "",
            "my w/x/x.h": "",
            "Pre.h": "",
        }
    )
    command = r'cl.exe /IC:\w\inc /I"c:\W\my w\x" /DON /FIC:\w\pre.h /c C:\w\a.cpp'
    write_database(box, {"command": command, "file": r"C:\w\a.cpp"}, directory=r"C:\w\build")
    assert edges(DATABASE) == {("a.cpp", "inc/i.h"), ("a.cpp", "my w/x/x.h"), ("a.cpp", "Pre.h")}
    assert "C:/w/" in check(DATABASE).notices["moved-build"]


def test_a_database_from_another_checkout(box):
    box.write({"src/a.c": "#include <x.h>\n", "inc/x.h": "", "other/x.h": ""})
    write_database(
        box,
        {"arguments": ["cc", "-I/ci/p/inc", "-include", "../other/x.h"], "file": "/ci/p/src/a.c"},
        directory="/ci/p/build",
    )
    assert edges(DATABASE) == {("src/a.c", "inc/x.h"), ("src/a.c", "other/x.h")}


def test_no_chain_mixes_two_targets(box):
    files = {
        "a.c": '#include "shared.h"\n',
        "b.c": '#include "shared.h"\n',
        "shared.h": "#include <cfg.h>\n",
        "v1/cfg.h": "",
        "v2/cfg.h": "",
    }
    rules = rule("forbidden", "a", from_="a.c", to="v2/") + rule("forbidden", "b", from_="b.c", to="v2/")
    box.write(
        files,
        rules
        + rule("max-dependents", "few", files="cfg.h", limit=1)
        + rule("required", "own", from_="*.c", to="shared.h"),
    )
    write_database(box, {"command": "cc -I../v1 -DUNTESTED"}, {"command": "cc -I../v2", "file": "../b.c"})
    findings = check(DATABASE).findings
    assert [(each["rule"], each["sources"], each["value"]) for each in findings] == [
        ("b", ["b.c"], None),
        *[("few", [], 2)] * 2,
    ]
    run("graph", DATABASE, "--output", "graph.json")
    assert check("graph.json").findings == findings
    assert run("why", "a.c", "v2/", DATABASE).code == 1


def test_commands_that_differ_only_in_untested_macros_are_one_context(box):
    box.write({"a.c": "#if ON\n#include <x>\n#endif\n", "b.c": "", "c.c": ""})
    write_database(
        box, *({"command": f"cc -DNAME={name} -DON={on}", "file": f"../{name}.c"} for name, on in zip("abc", "001"))
    )
    data = graph(DATABASE)
    assert (len(data["contexts"]), data["includes"]) == (2, [])


def test_a_header_that_no_unit_reaches_is_still_checked(box):
    box.write(
        {"a.c": "", "api/lone.h": "#include <secret.h>\n", "inc/secret.h": ""},
        rule("forbidden", from_="api/", to="inc/"),
    )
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
    assert result.code == 2 and "db.json" in result.err and cause in result.err


def test_splitting_agrees_with_the_standard_library():
    generator = random.Random(0)
    for _ in range(2000):
        words = ["".join(generator.choices("a \\\"'$é", k=generator.randint(0, 6))) for _ in range(3)]
        assert split_posix(shlex.join(words)) == words
        assert split_windows(subprocess.list2cmdline(words)) == words


@pytest.mark.parametrize("unity", ["ON", "OFF"])
def test_cmakes_precompiled_headers_and_unity_builds(box, unity):
    script = (
        "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(p a.c b.c)\n"
        "target_precompile_headers(p PRIVATE n.h)\n"
    )
    box.write({"CMakeLists.txt": script, ".gitignore": "/build\n", "a.c": "", "b.c": "", "n.h": ""}).commit()
    options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_UNITY_BUILD={unity}"]
    subprocess.run([need("cmake"), "-B", "build", *options], check=True, capture_output=True)
    assert edges(DATABASE) == {("a.c", "n.h"), ("b.c", "n.h")}

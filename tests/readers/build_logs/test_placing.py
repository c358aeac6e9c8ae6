"""Which file a depfile or a log is about, and from which folder its paths start."""

import pytest
from support import check, graph, rule, symlink

NO_SECRET = rule("forbidden", from_="app/", to="secret/")
LEAKY = '#include "../secret/s.h"\n'


@pytest.fixture(autouse=True)
def project(box):
    box.write({"secret/s.h": "#pragma once\n", ".gitignore": "/build*\n"}, NO_SECRET)
    box.git("init", "-q")


def reaching_secret(*inputs):
    return {include["from"] for include in graph(*inputs)["includes"] if include["to"] == "secret/s.h"}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("a.o: app/a.c\na.o: lib/t.c\na.o: secret/s.h\n", id="a rule for each header"),
        pytest.param("a.o: secret/s.h\na.o: app/a.c\n", id="the source last"),
        pytest.param("a.o: C:\\my w\\app\\a.c\na.o: C:\\my w\\secret\\s.h\n", id="spaces that are not escaped"),
        pytest.param("a.o: lib/a.c\na.o: app/a.c secret/s.h\n", id="two sources with one name"),
        pytest.param("all: lib/t.c lib/l.h\nall: app/a.c secret/s.h\n", id="two sources with one target"),
        pytest.param("tool: app/a.c secret/s.h\n", id="a target with no ending"),
        pytest.param("a.d \\\n a.o: app/a.c secret/s.h\n", id="two targets"),
        pytest.param("a.o: ignored.txt lib/t.c app/a.c secret/s.h\n", id="the source among other files"),
        pytest.param("app/a.o: app/a.h secret/s.h\n", id="makedepend"),
        pytest.param("a.o: app/a.c secret/s.h\nt.o: lib/t.c | secret/s.h\ntool: a.o t.o\n", id="order-only and links"),
        pytest.param("a.o: a.c ../secret/s.h\n", id="made in another folder"),
    ],
)
def test_the_unit_of_a_depfile(box, text):
    box.write(dict.fromkeys(["app/a.c", "app/a.h", "lib/t.c", "lib/l.h"], "") | {"x.d": text})
    if "lib/a.c" in text:
        box.write({"lib/a.c": ""})
    assert reaching_secret("x.d") == {"app/a.c"}


@pytest.mark.parametrize("name", ["boot.S", "sketch.ino", "OLD.CPP", "query.pc"])
def test_a_unit_of_any_ending(box, tool, name):
    box.write({f"app/{name}": LEAKY, "lib/first.c": "int a;\n"})
    command = ["gcc", "-x", "c", "-H", "-MD", "-MF", "x.d", "-c", f"app/{name}"]
    box.write({"log": f"gcc -H -c lib/first.c\n{' '.join(command)}\n{tool(*command)}"})
    assert reaching_secret("x.d") == {f"app/{name}"}
    assert reaching_secret("log") == {f"app/{name}"}


def test_the_rules_of_modules(box, tool):
    box.write(
        {"app/p.cpp": f"module;\n{LEAKY}export module m:p;\n", "app/m.cpp": "export module m;\nexport import :p;\n"}
    )
    for unit in ("app/p.cpp", "app/m.cpp"):
        tool("g++", "-std=c++20", "-fmodules-ts", "-MMD", "-MP", "-c", unit)
    assert {file["path"] for file in graph("p.d", "m.d")["files"]} == {"app/p.cpp", "app/m.cpp", "secret/s.h"}
    assert reaching_secret("p.d", "m.d") == {"app/p.cpp"}


def test_a_depfile_beside_its_object_is_not_read_from_there(box, tool):
    box.write({"main.c": '#include "secret/s.h"\n', "app/main.c": "", "app/secret/s.h": ""})
    tool("gcc", "-MMD", "-c", "main.c", "-o", "app/main.o")
    assert reaching_secret("app/main.d") == {"main.c"}


def test_paths_through_links_in_a_build_folder(box, tool):
    box.write({"app/a.c": "#include <api/in.h>\n", "lib/api/in.h": '#include "../../secret/s.h"\n', "build/x": ""})
    symlink("../lib/api", box.root / "build/api")
    tool("gcc", "-Ibuild", "-MMD", "-c", "app/a.c", "-o", "build/a.o")
    assert [include["to"] for include in graph("build/a.d")["includes"]] == ["lib/api/in.h", "secret/s.h"]


@pytest.mark.parametrize(
    ("target", "unit"),
    [
        ("app/CMakeFiles/t.dir/main.cpp.obj", "app/main.cpp"),
        ("CMakeFiles/t.dir/Debug/main.cpp.obj", "main.cpp"),
        ("lib/CMakeFiles/t.dir/__/app/main.cpp.obj", "app/main.cpp"),
        ("lib/t.exe.p/.._app_main.cpp.obj", "app/main.cpp"),
        ("obj/app/main.obj", "app/main.cpp"),
        ("app/tool-main.obj", "app/main.cpp"),
    ],
)
def test_the_object_names_the_unit(box, target, unit):
    box.write(dict.fromkeys(["main.cpp", "app/main.cpp", "lib/main.cpp", "lib/t.cpp"], ""))
    box.write({"deps": f"{target}: #deps 2, deps mtime 1 (VALID)\n    lib/t.cpp\n    secret/s.h\n"})
    assert reaching_secret("deps") == {unit}


@pytest.mark.parametrize("origin", ["app/", "*.cpp"])
@pytest.mark.parametrize(
    "text",
    [
        pytest.param("main.obj: #deps 1, deps mtime 1 (VALID)\n    secret/s.h\n", id="an object"),
        pytest.param("-: secret/s.h\n", id="standard input"),
        pytest.param("main.cpp\nNote: including file: secret/s.h\n", id="an echo"),
        pytest.param("  CXX main.o\n. secret/s.h\n", id="a quiet rule"),
        pytest.param(". secret/s.h\n", id="nothing"),
        pytest.param("g++ -H -c lib/b.cpp\n. lib/b.h\n. secret/s.h\n", id="a command that was not logged"),
    ],
)
def test_a_unit_that_cannot_be_told_is_a_doubt(box, text, origin):
    files = {"main.cpp": "", "app/main.cpp": LEAKY, "lib/b.cpp": '#include "b.h"\n', "lib/b.h": "", "out": text}
    box.write(files, rule("forbidden", from_=origin, to="secret/"))
    result = check("out", "--strict", expect=1)
    assert result.places == []
    [message] = result.messages("coverage")
    assert "does not say which file was compiled" in message


def test_a_source_that_the_build_made_does_not_stop_the_run(box):
    box.write({"app/a.c": LEAKY, "build/CMakeCache.txt": "", "build/made.c": ""})
    box.write({"build/a.d": "a.o: ../app/a.c ../secret/s.h\n", "build/made.d": "made.o: made.c /usr/include/stdio.h\n"})
    box.write({"build/link.d": "tool: a.o made.o\n"})
    assert [file["path"] for file in graph("build")["files"]] == ["app/a.c", "secret/s.h"]


def test_output_of_another_project_is_refused(box):
    box.write({"a.d": "a.o: /elsewhere/z.c /elsewhere/z.h\n"})
    assert "Pass --source-root" in check("a.d", expect=2).err


@pytest.mark.parametrize("made", ["config.h", "config.status parser.c"])
def test_a_build_folder_of_automake(box, made):
    box.write({f"build/{name}": "" for name in made.split()})
    box.write({"app/a.c": LEAKY, "build/app/.deps/a.Plo": "app/a.lo: ../app/a.c ../secret/s.h\n"})
    assert check("build").places == [("app/a.c", None)]


def test_headers_beside_a_script_that_ends_like_a_depfile_are_sources(box):
    box.write({"app/a.h": LEAKY, "app/probes.d": "provider app {\n};\n"})
    assert check("app").places == [("app/a.h", 1)]

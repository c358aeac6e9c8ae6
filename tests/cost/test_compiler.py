"""Whatever the compiler does, the commands answer, and say what they left out."""

import subprocess
import sys

import pytest
from support import LEAK, NO_NEON, need, not_on_windows, run

from incguard.cost import compiler

pytestmark = not_on_windows("its compilers are shell scripts")
SOURCE = "#include <vector>\n"


def script(box, body):
    path = box.root.parent / "some compiler"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def summary(*arguments):
    return run("stats", "--format", "json", *arguments).json["summary"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo 'no licence' >&2; exit 1", "failed: no licence"),
        ("echo hello", "did not list its folders"),
        ("sleep 60 & wait", "did not answer"),
    ],
)
def test_a_compiler_that_gives_no_answer(box, monkeypatch, body, cause):
    monkeypatch.setattr(compiler, "PATIENCE_SECONDS", 1)
    box.write({"a.cpp": SOURCE, "b.c": ""}).commit()
    broken = script(box, body)
    answer = summary("--compiler", broken)
    assert (answer["bytes"], answer["compiler"]) == (len(SOURCE), None)
    assert cause in answer["caveats"][0]
    assert cause in run("diff", "HEAD", ".", "--compiler", broken).out


@pytest.mark.parametrize(("choice", "cause"), [("none", "are left out."), ("no-such-compiler", "cannot be started")])
def test_no_compiler(box, choice, cause):
    box.write({"a.cpp": SOURCE})
    assert summary("--compiler", choice)["bytes"] == len(SOURCE)
    last_line = run("stats", "--compiler", choice).out.splitlines()[-1]
    assert last_line.startswith("Only the project's own files are counted")
    assert cause in last_line


def test_the_report_names_the_compiler_of_cxx(box, monkeypatch):
    need("clang++")
    box.write({"a.cpp": SOURCE})
    monkeypatch.setenv("CXX", "clang++ -w")
    assert summary()["compiler"].startswith("clang++ -w (Clang ")
    assert "the system headers of clang++ -w (Clang " in run("stats").out


def test_it_is_given_nothing_of_the_project_but_the_standard(box):
    log = box.root.parent / "log"
    spy = script(box, f'echo "$@" >> {log}; exec {need("g++")} "$@"')
    entry = '[{"directory": ".", "file": "a.cpp", "command": "./evil -fplugin=evil.so -std=c++14 -c a.cpp"}]'
    box.write({"a.cpp": SOURCE, "compile_commands.json": entry})
    summary("compile_commands.json", "--compiler", spy)
    assert log.read_text() == "-x c++ -std=c++14 -E -dM -v -\n"


def test_a_standard_that_it_does_not_know(box):
    entry = '[{"directory": ".", "file": "a.cpp", "command": "c++ -std=c++77 -c a.cpp"}]'
    box.write({"a.cpp": SOURCE, "compile_commands.json": entry})
    answer = summary("compile_commands.json", "--compiler", need("g++"))
    assert answer["bytes"] > 100_000
    assert "-std=c++77" in answer["caveats"][0]


@pytest.mark.parametrize("form", ["text", "html"])
def test_check_never_runs_it(box, monkeypatch, form):
    box.write(LEAK, NO_NEON)
    monkeypatch.setenv("CXX", str(script(box, f"touch {box.root}/ran")))
    run("check", "--format", form, expect=1)
    assert not (box.root / "ran").exists()
    run("stats")
    assert (box.root / "ran").exists()


@pytest.mark.parametrize(("config", "is_loaded"), [(NO_NEON, True), (NO_NEON + 'severity = "warning"\n', False)])
def test_a_check_loads_the_parser_only_for_an_error(box, config, is_loaded):
    box.write(LEAK, config)
    program = "import sys; from incguard.cli import main; main(['check']); print('tree_sitter' in sys.modules)"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert output.splitlines()[-1] == str(is_loaded)

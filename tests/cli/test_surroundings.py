"""Bad input, and the places where people run the command."""

import gzip
import os
import subprocess
import sys

import pytest
from support import COMMAND, EXAMPLE, LEAK, NO_NEON, check, run

from incguard.cli import console, main

MAP = (EXAMPLE / "maps/gpu__scale_8cpp__incl.map").read_text()


def process(*arguments, **environment):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, env=os.environ | environment)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        ("", "it is empty"),
        (MAP[:300], "cut off"),
        (MAP[200:], "cut off"),
        (MAP.replace('coords="', 'cords="'), "no valid coords"),
        (b"\x7fELF\x02\x01\x01\0\0\0\xff" * 50, "binary"),
        ("Dear all,\n", "it is not sources"),
        ('digraph "a.h" {\nNode1 [label="a"', "cut off"),
        ("<svg><g>", "not well-formed"),
        ("<svg>" + "<g>" * 5000 + "</g>" * 5000 + "</svg>", "not well-formed"),
        ('{"version": 7, "files": []}', "needs a newer incguard"),
        ('{"version": 1, "files": [], "includes": [{"from": "a", "to": "b"}]}', "not among the files"),
        ('{"version": 1, "files": [], "includes": []}', "names no files"),
        ('{"files": ' + "[" * 100_000, "nested too deeply"),
        (gzip.compress(MAP.encode(), mtime=0)[:-20], "is cut off"),
        (gzip.compress(bytes(257 << 20), 1, mtime=0), "unzips to more than"),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_bad_input_is_exit_2_with_the_file_and_the_cause(box, content, cause):
    box.write({} if content is None else {"input": content})
    result = run("check", "input", expect=2)
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("incguard: input") and cause in result.err and len(result.err) < 250


def test_an_empty_folder_is_exit_2(box):
    (box.root / "empty").mkdir()
    assert "empty: nothing to check" in run("check", "empty", expect=2).err
    assert run("check", expect=2).code == 2


def test_one_bad_map_among_good_ones_is_exit_2_after_the_report(box):
    result = box.write({"m/a__incl.map": MAP, "m/b__incl.map": MAP[:300]}) and run("check", "m", expect=2)
    assert result.code == 2 and "b__incl.map" in result.err and "The check is incomplete." in result.out


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["chek"],
        ["check", "--nope"],
        ["check", "--format", "x"],
        ["check", "--jobs", "0"],
        ["graph", "--focus", "a"],
        ["rules", "x"],
    ],
)
def test_bad_usage_is_exit_2(box, arguments):
    assert box.write(LEAK) and run(*arguments, expect=2).code == 2


def test_an_internal_error_is_exit_2_with_advice(box, monkeypatch, capsys):
    monkeypatch.delenv("INCGUARD_TRACEBACK")
    monkeypatch.setattr("incguard.cli.check.project_of", lambda options: 1 / 0)
    assert main(["check"]) == 2
    error = capsys.readouterr().err
    assert "INCGUARD_TRACEBACK=1" in error and "Traceback" not in error


def test_the_same_verdict_through_a_symlink_in_a_worktree_and_without_git(box, tmp_path, monkeypatch):
    expected = box.write(LEAK, NO_NEON).commit() and check()
    (tmp_path / "link").symlink_to(box.root)
    box.git("worktree", "add", "-q", tmp_path / "worktree")
    for folder in (tmp_path / "link" / "cl", tmp_path / "worktree"):
        monkeypatch.chdir(folder)
        assert check().findings == expected.findings != []
    assert check("--source-root", tmp_path / "link", tmp_path / "link" / "cl").findings == expected.findings
    monkeypatch.setenv("PATH", "")
    assert check() == expected


def test_sources_outside_the_working_folder_are_their_own_project(box):
    box.write({"../other/a.h": '#include "a.h"\n'})
    assert check("../other").places == [("a.h", 1)]


@pytest.mark.parametrize(
    "environment", [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}]
)
def test_a_console_and_a_locale_without_unicode(box, environment):
    box.write(LEAK | {"cl/a.cpp": '#include "é.h"\n', "cl/é.h": LEAK["cl/a.cpp"], "cl/b.h": ""}, NO_NEON)
    done = process("check", **environment)
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"cl/\\xe9.h:1\n    -> common/util.h:3" in done.stdout
    assert process("graph", **environment).stdout.decode() == run("graph").out


def test_a_closed_pipe_keeps_the_verdict(box):
    box.write(LEAK, NO_NEON)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("environment", "flags", "colored"),
    [({}, [], True), ({"NO_COLOR": "1"}, [], False), ({}, ["--color", "never"], False)],
)
def test_colour_on_a_terminal(box, environment, flags, colored):
    box.write(LEAK, NO_NEON)
    reader, writer = os.openpty()
    subprocess.run([*COMMAND, "check", *flags], stdout=writer, env=os.environ | {"TERM": "xterm"} | environment)
    assert (b"\x1b[" in os.read(reader, 10_000)) == colored
    assert "\x1b[" in run("check", "--color", "cl").out and "\x1b[" not in run("check").out


def test_progress_is_drawn_on_a_terminal_and_then_cleared(monkeypatch, capsys):
    assert console.progress_bar() is None
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    draw = console.progress_bar()
    draw("Reading", 1, 2)
    draw("Reading", 2, 2)
    assert capsys.readouterr().err == f"\rReading [{'#' * 12:<24}] 1/2\x1b[K\r\x1b[K"


def test_nothing_in_the_project_is_run(box):
    box.write(LEAK, NO_NEON).commit()
    box.git("config", "core.fsmonitor", "touch ran")
    assert check("--since", "HEAD").code == 0
    assert not (box.root / "ran").exists()

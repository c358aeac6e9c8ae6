"""Terminals, pipes and locales."""

import os
import subprocess
import sys

import pytest
from support import COMMAND, LEAK, NO_NEON, need_native, not_on_windows, run

from incguard import native
from incguard.cli import console

ESCAPE = "\x1b["
WITHOUT_UNICODE = {
    "an ASCII console": {"PYTHONIOENCODING": "ascii"},
    "the C locale": pytest.param(
        {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}, marks=not_on_windows("Windows ignores LC_ALL")
    ),
}


@pytest.fixture(autouse=True)
def project(box):
    box.write(LEAK, NO_NEON)


@pytest.mark.parametrize("variables", WITHOUT_UNICODE.values(), ids=WITHOUT_UNICODE)
def test_output_without_unicode(box, variables):
    box.write({"cl/a.cpp": '#include "é.h"\n', "cl/é.h": LEAK["cl/a.cpp"], "cl/b.h": ""})
    environment = os.environ | variables
    checked = subprocess.run([*COMMAND, "check"], capture_output=True, env=environment)
    assert checked.returncode == 1
    assert checked.stderr == b""
    assert b"cl/\\xe9.h:1\n    -> common/util.h:3" in checked.stdout
    graphed = subprocess.run([*COMMAND, "graph"], capture_output=True, env=environment)
    assert graphed.stdout.decode() == run("graph").out


@pytest.mark.parametrize("command", ["check", "check --format html", "graph --format dot", "baseline"])
def test_a_pipe_gets_the_bytes_that_a_file_gets(box, command):
    box.write({"cl/größe-大.cpp": LEAK["cl/a.cpp"]})
    piped = subprocess.run([*COMMAND, *command.split(), "--output", "-"], capture_output=True)
    run(*command.split(), "--output", "../written")
    assert piped.stdout == (box.root / "../written").read_bytes()
    assert b"\r" not in piped.stdout


def test_a_closed_pipe_keeps_the_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 1
    assert done.stderr == b""


def check_on_a_terminal(*flags):
    if not hasattr(os, "openpty"):
        pytest.skip("Windows has no pseudo-terminals")
    reader, writer = os.openpty()
    try:
        subprocess.run([*COMMAND, "check", *flags], stdout=writer, env=os.environ | {"TERM": "xterm"})
        return os.read(reader, 10_000).decode()
    finally:
        os.close(reader)
        os.close(writer)


def test_a_terminal_gets_colour():
    assert ESCAPE in check_on_a_terminal()


def test_colour_can_be_turned_off(monkeypatch):
    assert ESCAPE not in check_on_a_terminal("--color", "never")
    monkeypatch.setenv("NO_COLOR", "1")
    assert ESCAPE not in check_on_a_terminal()


def test_a_pipe_gets_colour_only_on_request():
    assert ESCAPE not in run("check").out
    assert ESCAPE in run("check", "--color", "cl").out


def test_progress_is_drawn_on_a_terminal_and_then_cleared(monkeypatch, capsys):
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    console.show_progress()("Reading", 1, 4)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(console, "_is_terminal", lambda stream: stream is sys.stderr)
    draw = console.show_progress()
    draw("Reading", 1, 2)
    draw("Reading", 2, 2)
    assert capsys.readouterr().err == f"\rReading [{'#' * 12:<24}] 1/2\x1b[K\r\x1b[K"


@pytest.mark.parametrize(("turned_off", "advice"), [("1", "Unset INCGUARD_PURE_PYTHON"), ("", "Install a C compiler")])
def test_a_slow_run_with_no_c_part_says_once_what_would_speed_it_up(box, monkeypatch, turned_off, advice):
    box.write(LEAK | {"a.c": ""}, NO_NEON)
    monkeypatch.setenv("INCGUARD_PURE_PYTHON", turned_off)
    monkeypatch.setattr(native, "LIBRARY", None)
    quick = run("check", "--no-cache")
    monkeypatch.setattr(console, "_SLOW_SECONDS", -1)
    slow = run("check", "--no-cache")
    assert (quick.err, slow.out) == ("", quick.out)
    assert slow.err.count(advice) == 1


def test_a_slow_run_with_the_c_part_gives_no_advice(box, monkeypatch):
    need_native()
    monkeypatch.setattr(console, "_SLOW_SECONDS", -1)
    box.write(LEAK, NO_NEON)
    assert run("check").err == ""

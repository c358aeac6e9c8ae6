"""What cannot be checked is exit 2, with a message that says why."""

import gzip
import subprocess
import sys

import pytest
from support import COMMAND, EXAMPLE, LEAK, NO_NEON, check, not_on_windows, run

from incguard.cli import main

MAP = (EXAMPLE / "maps/gpu__scale_8cpp__incl.map").read_text()
BAD_FILES = {
    "empty": ("", "it is empty"),
    "a map with no end": (MAP[:300], "cut off"),
    "a map with no start": (MAP[200:], "cut off"),
    "a map with no coordinates": (MAP.replace('coords="', 'cords="'), "no valid coords"),
    "a program": (b"\x7fELF\x02\x01\x01\0\0\0\xff" * 50, "binary"),
    "a letter": ("Dear all,\n", "it is not sources"),
    "dot with no end": ('digraph "a.h" {\nNode1 [label="a"', "cut off"),
    "SVG with no end": ("<svg><g>", "not well-formed"),
    "SVG nested too deeply": ("<svg>" + "<g>" * 5000 + "</g>" * 5000 + "</svg>", "not well-formed"),
    "a graph of a later version": ('{"version": 7, "files": []}', "needs a newer incguard"),
    "a graph with a stray include": (
        '{"version": 1, "files": [], "includes": [{"from": "a", "to": "b"}]}',
        "not among the files",
    ),
    "an empty graph": ('{"version": 1, "files": [], "includes": []}', "names no files"),
    "JSON nested too deeply": ('{"files": ' + "[" * 100_000, "nested too deeply"),
    "gzip with no end": (gzip.compress(MAP.encode())[:-20], "is cut off"),
    "gzip with half a second member": ((gzip.compress(MAP.encode()) * 2)[:-20], "is cut off"),
    "gzip with text after it": (gzip.compress(MAP.encode()) + b"more of the log", "is damaged"),
}


def assert_input_is_refused(cause):
    result = run("check", "input", expect=2)
    assert result.out == ""
    assert result.err.startswith("incguard: input")
    assert cause in result.err
    assert len(result.err) < 250


@pytest.mark.parametrize(("content", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file(box, content, cause):
    box.write({"input": content})
    assert_input_is_refused(cause)


def test_a_missing_file(box):
    assert_input_is_refused("no such file")


def test_gzip_members_that_together_unzip_to_too_much(box):
    box.write({"input": gzip.compress(bytes(1 << 20)) * 257})
    assert_input_is_refused("unzips to more than")


def test_every_member_of_a_gzip_file_is_read(box):
    members = [b"g++ -c cl/b.cpp\n. cl/b.h\n", b"g++ -c cl/a.cpp\n. neon/n.h\n"]
    box.write(LEAK | {"log.gz": b"".join(map(gzip.compress, members))}, NO_NEON)
    assert [path for path, _ in check("log.gz", expect=1).places] == ["cl/a.cpp"]


@pytest.mark.parametrize("name", ["-", pytest.param("/dev/stdin", marks=not_on_windows("Windows has no /dev"))])
def test_a_pipe_with_no_end_is_refused(box, name):
    writer = [sys.executable, "-c", "while True: print('g++ -c a.cpp\\n' * 10_000)"]
    with subprocess.Popen(writer, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as endless:
        done = subprocess.run([*COMMAND, "check", name], stdin=endless.stdout, capture_output=True, text=True)
    assert done.returncode == 2
    assert "larger than the limit of 256 MB" in done.stderr


def test_an_empty_folder(box):
    (box.root / "empty").mkdir()
    assert "empty: nothing to check" in run("check", "empty", expect=2).err
    run("check", expect=2)


def test_one_bad_map_among_good_ones_comes_after_the_report(box):
    box.write({"m/a__incl.map": MAP, "m/b__incl.map": MAP[:300]})
    result = run("check", "m", expect=2)
    assert "b__incl.map" in result.err
    assert "The check is incomplete." in result.out


@pytest.mark.parametrize(
    "command", ["", "chek", "check --nope", "check --format x", "check --jobs 0", "graph --focus a", "rules x"]
)
def test_bad_usage(box, command):
    box.write(LEAK)
    assert run(*command.split(), expect=2).err != ""


def test_an_internal_error_comes_with_advice(monkeypatch, capsys):
    monkeypatch.delenv("INCGUARD_TRACEBACK")
    monkeypatch.setattr("incguard.cli.commands.run_command", lambda options: 1 / 0)
    assert main(["check"]) == 2
    error = capsys.readouterr().err
    assert "INCGUARD_TRACEBACK=1" in error
    assert "Traceback" not in error

"""Wildcards that no shell has expanded, and commands that the user's shell can run."""

import json
import subprocess
import sys

import pytest
from support import LEAK, NO_NEON, ODD_NAME, check, run

from incguard.fs.paths import command_line, expand_wildcards

EXPANSIONS = {
    "a star": ("App/*.cpp", ["App/a.cpp", "App/bb.cpp"]),
    "a question mark": ("App/?.cpp", ["App/a.cpp"]),
    "in a folder's name": ("*/a.cpp", ["App/a.cpp"]),
    "any depth": ("App/**/*.h", ["App/a.h", "App/deep/er/c.h"]),
    "brackets are no wildcard": ("[old]/*.h", ["[old]/o.h"]),
    "no match": ("App/*.c", ["App/*.c"]),
    "standard input": ("-", ["-"]),
}


@pytest.mark.parametrize(("name", "expected"), EXPANSIONS.values(), ids=EXPANSIONS)
def test_expansion(box, name, expected):
    files = ["App/a.cpp", "App/bb.cpp", "App/.hidden.cpp", "App/a.h", "App/deep/er/c.h", "[old]/o.h"]
    box.write(dict.fromkeys(files, ""))
    assert expand_wildcards([name]) == expected


@ODD_NAME
def test_a_name_that_exists_is_taken_as_it_is(box):
    box.write({"a*.h": "", "ab.h": ""})
    assert expand_wildcards(["a*.h"]) == ["a*.h"]


@pytest.mark.parametrize("command", ["check", "graph", "stats", "why cl/ neon/", "baseline --output -"])
def test_every_command_expands_its_inputs(box, command):
    box.write(LEAK, NO_NEON)
    assert run(*command.split(), "cl/*.cpp") == run(*command.split(), "cl/a.cpp", "cl/b.cpp")


def test_a_wildcard_may_stand_for_one_earlier_state(box):
    box.write(LEAK, NO_NEON)
    run("graph", "--output", "graph-1.json")
    assert run("diff", "graph-*.json", ".") == run("diff", "graph-1.json", ".")
    assert check("--since", "graph-*.json").findings == []


def test_a_wildcard_that_matches_nothing_is_an_error(box):
    box.write(LEAK, NO_NEON)
    assert "cl/*.c: no such file or folder" in run("check", "cl/*.c", expect=2).err


def test_the_shell_reads_back_the_words_of_a_command():
    words = ["plain", "my lib/a.h", "R&D", "it's", "(x86)", "a,b;c", ""]
    script = "import json, sys; print(json.dumps(sys.argv[1:]))"
    output = subprocess.check_output(command_line(sys.executable, "-c", script, *words), shell=True)
    assert json.loads(output) == words

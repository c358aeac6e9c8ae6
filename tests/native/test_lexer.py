"""With the lexer in C, a file's scan is what the one in Python gives. `make fuzz` runs this for longer."""

import os
import random
from statistics import mean

import pytest
from random_sources import FRAGMENTS, random_source
from support import LEAK, NO_NEON, need_native, run

from incguard import native
from incguard.cpp.scan import packed, scan_in_python, scans_from
from incguard.fs.text import source_in_utf_8

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))


def assert_agree(contents, watched, modules):
    """Returns the share of the files that the C lexer answered itself."""
    need_native()
    answered = 0
    for data in contents:
        [scanned] = scans_from(native.lex(data, watched, modules), watched)
        if scanned:
            answered += 1
            assert packed(scanned) == packed(scan_in_python(source_in_utf_8(data), watched, modules)), data
    return answered / len(contents)


@pytest.mark.parametrize("modules", [False, True], ids=["C", "C++"])
@pytest.mark.parametrize("watched", [frozenset(), frozenset({"W", "G", "é"})], ids=["no macros", "watched macros"])
def test_random_sources(watched, modules):
    generator = random.Random(f"{sorted(watched)} {modules}")
    batches = ([random_source(generator) for _ in range(500)] for _ in range(0, ROUNDS, 15))
    assert mean(assert_agree(batch, watched, modules) for batch in batches) > 0.5


def test_random_fragments_around_an_include():
    generator = random.Random(0)
    pieces = [*FRAGMENTS, *[b"\n#include <a.h>", b"\n#include ", b"\n#define H "] * 3]
    for _ in range(0, ROUNDS, 15):
        contents = [b"".join(generator.choices(pieces, k=generator.randint(0, 12))) for _ in range(2000)]
        assert assert_agree(contents, frozenset({"H"}), modules=True) > 0.5


def test_a_comment_that_spans_lines_inside_angles():
    assert assert_agree([b"#include </*\n*/a.h>\n"], frozenset(), modules=False) == 1


@pytest.mark.parametrize("depth", [63, 64, 65, 1000, 1001])
def test_deep_nesting(depth):
    assert_agree([b"#if A\n#else\n" * depth + b"#include <a.h>\n" + b"#endif\n" * depth], frozenset(), modules=False)


def test_a_table_of_definitions_never_reaches_python():
    need_native()
    table = b"".join(b"#define REGISTER_%d %d\n" % (number, number) for number in range(1000))
    found = native.lex(b"#ifndef G\n#define G\n%b#include <a.h>\n%b#endif\n" % (table, table), (), modules=False)
    assert found.texts.split(b"\n") == [b"ifndef G", b"define G", b"", b"<a.h>", b"endif", b"", b""]


def test_threads_and_python_give_one_graph(box, monkeypatch):
    need_native()
    generator = random.Random(0)
    box.write(LEAK | {f"cl/f{number}.cpp": random_source(generator) for number in range(1500)}, NO_NEON)
    with_threads = run("graph", "--jobs", "4", "--no-cache", "-DW=2")
    monkeypatch.setattr(native, "LIBRARY", None)
    assert run("graph", "--jobs", "1", "--no-cache", "-DW=2") == with_threads

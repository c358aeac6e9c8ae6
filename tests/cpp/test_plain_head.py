"""The fast path gives what the lexer does, or declines."""

import random

import pytest

from incguard.cpp import scan as scanning
from incguard.cpp.directive import no_directives
from incguard.cpp.early_stop import NO_HEAD, Head
from incguard.cpp.plain_head import read_plain_head
from incguard.cpp.scan import scan

GUARDS = ["", "", "#ifndef A_H\n#define A_H\n", "#ifndef G\n#define G 1\n", "#ifndef G\n#define H\n", "#pragma once\n"]
PLAIN = [
    "#include <a.h>\n",
    '#include"b/*.h"\n',
    "#include <c.h> // /*\n",
    "\n",
    "/* x\n#include <no.h>\n*/\n",
    " //\n",
    '#include "x y.h"\n#include <z.h>\n',
]
ODD = ["#include <d.h> /* x\n*/ ", "/**/#include <e.h>\n", "#include <f.h> #include <g.h>\n", "/*\n", "*/\n", "// \\\n"]
ODD += ["#endif\n", "#if X\n", "#define G\n", "int x;\n", "// #endif\n"]
ODD += ['#define H "h.h"\n', '#define X R"(\n', "#define X /*\n", '#define f(x) "a" x\n', "#define X '\n"]


def random_files(count):
    """Each with the macros that a build sets."""
    generator = random.Random(0)
    for _ in range(count):
        lines = generator.choices(PLAIN * 8 + ODD, k=5)
        guard = generator.choice(GUARDS)
        lines.insert(generator.choice([0, 0, 1]), guard)
        if "#if" in guard:
            lines.append("#endif\n")
        yield "".join(lines).encode(), frozenset(generator.choice(["G", "X", ""]))


def test_the_lexer_finds_the_same_in_the_lines_that_it_takes():
    taken = 0
    for data, watched in random_files(9000):
        columns, head = read_plain_head(data, watched)
        lexed = scan(data[: head.end] + b"#endif\n" * head.open_ifs, watched, early_stop=False)
        assert lexed.columns == columns, data
        assert not lexed.definitions, data
        assert lexed.fault is None, data
        taken += head != NO_HEAD
    assert taken > 3000


def test_a_scan_has_the_same_conditions_and_definitions_without_it(monkeypatch):
    cases = list(random_files(9000))
    with_fast_path = [scan(*case) for case in cases]

    monkeypatch.setattr(scanning, "read_plain_head", lambda *_: (no_directives(), NO_HEAD))
    for case, fast in zip(cases, with_fast_path):
        slow = scan(*case)
        assert fast.columns == slow.columns, case
        assert list(fast.definitions) == list(slow.definitions), case
        # A scan that stops at the last include may miss a fault after it, but makes none up.
        assert fast.fault in (slow.fault, None), case


def test_no_include_of_the_whole_file_is_lost():
    for data, watched in random_files(9000):
        fast = scan(data, watched)
        lexed = scan(data, watched, early_stop=False)
        assert fast.columns.operands == lexed.columns.operands, data
        assert fast.columns.lines == lexed.columns.lines, data


def test_it_takes_an_ordinary_header():
    head = b'/* Licence\n */\n#ifndef A_H\n#define A_H\n\n#include <a.h> // why\n#include "b.h"\n'
    columns, taken = read_plain_head(head + b"int x;\n#endif\n", watched=frozenset())
    assert taken == Head(end=len(head), open_ifs=1)
    assert columns.operands == ["<a.h>", '"b.h"']
    assert columns.lines == [6, 7]


def test_it_takes_a_macro_above_the_includes_unless_a_build_sets_macros():
    head = b'// Licence\n#define pr_fmt(fmt) "net: " fmt\n\n#include <a.h>\n'
    columns, _ = read_plain_head(head, watched=frozenset())
    assert columns.lines == [4]
    assert read_plain_head(head, watched=frozenset({"pr_fmt"})) == (no_directives(), NO_HEAD)


@pytest.mark.parametrize("between", [b"int x;\n", b"\n" * 20_000], ids=["code", "a long way"])
def test_an_include_after_the_plain_part_is_still_found(between):
    columns = scan(b"#include <a.h>\n" + between + b"#include <b.h>\n").columns
    assert columns.operands == ["<a.h>", "<b.h>"]
    assert columns.lines == [1, 2 + between.count(b"\n")]

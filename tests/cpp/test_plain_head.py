"""The fast path gives what the lexer does, or declines."""

import random

from incguard.cpp import scan as scanning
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
]
ODD = ["#include <d.h> /* x\n*/ ", "/**/#include <e.h>\n", "#include <f.h> #include <g.h>\n", "/*\n", "*/\n", "// \\\n"]
ODD += ["#endif\n", "#if X\n", "#define G\n", "int x;\n", "// #endif\n"]
ODD += ['#define H "h.h"\n', '#define X R"(\n', "#define X /*\n", '#define f(x) "a" x\n', "#define X '\n"]


def test_it_agrees_with_the_lexer(monkeypatch):
    generator = random.Random(0)
    cases = []
    for _ in range(9000):
        lines = generator.choices(PLAIN * 8 + ODD, k=5)
        guard = generator.choice(GUARDS)
        lines.insert(generator.choice([0, 0, 1]), guard)
        if "#if" in guard:
            lines.append("#endif\n")
        cases.append(("".join(lines).encode(), frozenset(generator.choice(["G", "X", ""]))))
    with_fast_path = [scan(*case) for case in cases]

    monkeypatch.setattr(scanning, "read_plain_head", lambda *_: None)
    for case, fast in zip(cases, with_fast_path):
        slow = scan(*case)
        assert fast.columns == slow.columns, case
        assert list(fast.definitions) == list(slow.definitions), case
        assert fast.fault == slow.fault, case


def test_it_takes_an_ordinary_header():
    head = b'/* Licence\n */\n#ifndef A_H\n#define A_H\n\n#include <a.h> // why\n#include "b.h"\n'
    columns = read_plain_head(head, open_ifs=1, watched=frozenset())
    assert columns.operands == ["<a.h>", '"b.h"']
    assert columns.lines == [6, 7]


def test_it_takes_a_macro_above_the_includes_unless_a_build_sets_macros():
    head = b'// Licence\n#define pr_fmt(fmt) "net: " fmt\n\n#include <a.h>\n'
    assert read_plain_head(head, open_ifs=0, watched=frozenset()).lines == [4]
    assert read_plain_head(head, open_ifs=0, watched=frozenset({"pr_fmt"})) is None

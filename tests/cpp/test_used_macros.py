"""Passing over a run of #defines gives what reading each of them does."""

import random

import pytest

from incguard.cpp import lexer
from incguard.cpp.scan import scan

DEFINITIONS = [
    "A 0",
    "A 1",
    "B 0 /* x\n#define A 0 */",
    "B A // x",
    "C(x) x",
    "H B",
    "G 1",
    "W 2",
    "A$ 0",
    "T (1 << 3)",
]
ODD_DEFINITIONS = ["A", 'B "b.h"', "H <h.h>", "A 1 /* x */ - 1", "A \\\n0", "C 'x'", "B 4 / 2"]
OTHERS = [
    "",
    "int x;",
    "#undef A",
    "#include <a.h>",
    "#include H",
    "import H;",
    "#if A\n#include <if.h>\n#endif",
    "#if /*\n*/ B\n#include <if.h>\n#elif defined(C)\n#include <elif.h>\n#endif",
    "#ifndef T\n#include <no_t.h>\n#endif",
    "#if 0\n#define A 0\n#define B 0\n#endif",
    "#ifdef X\n#define A 0\n#define B 1\n#endif",
]
LINES = [f"#define {text}" for text in DEFINITIONS * 3 + ODD_DEFINITIONS] + OTHERS * 2


@pytest.mark.parametrize("watched", [frozenset(), frozenset({"W"})])
def test_it_agrees_with_reading_each(watched, monkeypatch):
    generator = random.Random(0)
    sources = []
    for _ in range(3000):
        body = "\n".join(generator.choices(LINES, k=10))
        frame = generator.choice(["{}", "{}\n", "#ifndef G\n#define G 1\n{}\n#endif\n"])
        sources.append(frame.format(body).encode())
    with_runs = [scan(source, watched, modules=True) for source in sources]

    without_runs = lexer._NEXT.replace(lexer._DEFINITION_RUN, b"(?P<definitions>(?!))")
    assert without_runs != lexer._NEXT
    monkeypatch.setattr(lexer, "_NEXT", without_runs)
    for source, fast in zip(sources, with_runs):
        assert fast == scan(source, watched, modules=True), source

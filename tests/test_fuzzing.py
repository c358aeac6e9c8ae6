"""Damaged input gives a verdict or a message, never an internal error. `make fuzz` runs this for longer."""

import json
import os
import random
import re
from pathlib import Path

import pytest
from doxygen_support import doxygen
from support import EXAMPLE, LEAK, run

from incguard.cpp.scan import scan

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
STORED = Path(__file__).parent / "release" / "version-1"
SOURCE = (
    '#ifndef G\n#define G\n#define P "x.h"\n#if A > 1 && defined(B) || __has_include(<v>)\n'
    '#include P // incguard: ignore[a] b\n#elif 0\n/* c */ #include_next <v>\n#else\nauto s = R"(\n)";\n'
    '#include \\\n "neon/n.h"\n#endif\n#endif\n'
)
TEXTS = {
    "source": SOURCE,
    "map": (EXAMPLE / "maps/gpu__scale_8cpp__incl.map").read_text(),
    "database": json.dumps(
        [
            {"directory": ".", "file": "cl/a.cpp", "command": "cc -I. '-DX=1' -include neon/n.h"},
            {"file": "cl/b.cpp", "arguments": ["cl", "/I."]},
        ]
    ),
    "depfile": "a.o: cl/a.cpp common/util.h \\\n neon/n.h /usr/include/x.h\ncommon/util.h:\n",
    "ninja": "a.o: #deps 2, deps mtime 1 (VALID)\n    ../cl/a.cpp\n    ../neon/n.h\n\n",
    "log": "g++ -c cl/a.cpp\n. common/util.h\n.. neon/n.h\nb.cpp\nNote: including file: C:\\w\\cl\\b.h\n",
    "graph": (STORED / "graph.json").read_text(),
    "config": (STORED / "incguard.toml").read_text(),
    "baseline": (STORED / "incguard-baseline.json").read_text(),
}
GENERATED = {
    "dot": "html/gpu__scale_8cpp__incl.dot",
    "svg": "html/gpu__scale_8cpp__incl.svg",
    "page": "html/helpers_8hpp.html",
    "listing": "html/helpers_8hpp_source.html",
    "index": "html/files.html",
    "xml": "xml/helpers_8hpp.xml",
    "tags": "tags",
}
SPLINTERS = [
    *"\"'\\\n#{}[]<>/*!@$:.,-0_ \0é",
    "null",
    "true",
    "[]",
    "{}",
    '""',
    "-1",
    "9" * 30,
    "..",
    "\\ud800",
    "\\u0000",
    "&#0;",
    "#if",
    "#endif",
    "/*",
    "**",
]


def damaged(generator, text):
    pieces = (
        re.findall(r'"[^"\n]*"|\w+|.', text, re.S) if generator.random() < 0.5 else re.findall(r"\w+|.", text, re.S)
    )
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(pieces) + 1)
        end = start + generator.choice([0, 1, 1, 1, 1, 5, 40, len(pieces)])
        pieces[start:end] = generator.choice(
            [[], [generator.choice(SPLINTERS)], generator.choices(pieces or [""]), pieces[start:end] * 2]
        )
    return "".join(pieces)


def assert_answered(result):
    assert result.code in (0, 1, 2) and (result.err if result.code == 2 else result.out)


@pytest.mark.parametrize("kind", TEXTS)
def test_damaged_text(box, kind):
    generator = random.Random(kind)
    box.write(LEAK | {"incguard.toml": TEXTS["config"], "graph.json": TEXTS["graph"]})
    name = {"source": "cl/a.cpp", "config": "incguard.toml", "baseline": "incguard-baseline.json"}.get(kind, "input")
    inputs = {"source": [], "config": [], "baseline": ["graph.json"]}.get(kind, [name])
    for _ in range(ROUNDS):
        box.write({name: damaged(generator, TEXTS[kind])})
        command = generator.choice(
            [["check", "--format", each] for each in ("text", "sarif", "html", "junit")] + [["graph"], ["stats"]]
        )
        assert_answered(run(*command, *inputs, "--no-cache", expect=(0, 1, 2)))


@pytest.mark.parametrize("kind", GENERATED)
def test_damaged_doxygen_output(box, kind):
    generator = random.Random(kind)
    doxygen(
        EXAMPLE,
        box.root,
        HAVE_DOT="YES",
        DOT_IMAGE_FORMAT="svg",
        DOT_CLEANUP="NO",
        GENERATE_XML="YES",
        GENERATE_TAGFILE=box.root / "tags",
    )
    original = box.read(GENERATED[kind])
    for _ in range(ROUNDS):
        in_site = kind == "index" or (generator.random() < 0.2 and kind != "tags")
        name = GENERATED[kind] if in_site else Path(GENERATED[kind]).name
        box.write({name: damaged(generator, original)})
        sources = generator.choice([[], ["--source-root", EXAMPLE]])
        assert_answered(
            run(
                "check",
                "html" if kind == "index" else name,
                "--config",
                "armnn",
                "--no-cache",
                *sources,
                expect=(0, 1, 2),
            )
        )


def test_stopping_early_loses_no_include():
    generator = random.Random(0)
    for _ in range(ROUNDS * 20):
        data = damaged(generator, SOURCE + 'int x; /* y */ "z"\n').encode()
        assert scan(data)[:2] == scan(data, early_stop=False)[:2], data

"""Damaged input gives a verdict or a message, never an internal error. `make fuzz` runs this for longer."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest
from cmake_support import WITH_BOTH_CMAKES, configure
from doxygen_support import doxygen
from support import EXAMPLE, LEAK, REPOSITORY, rule, run

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
STORED = Path(__file__).parent / "release" / "version-1"
SOURCE = (
    '#ifndef G\n#define G\n#define P "x.h"\n#if A > 1 && defined(B) || __has_include(<v>)\n'
    '#include P // incguard: ignore[a] b\n#elif 0\n/* c */ #include_next <v>\n#else\nauto s = R"(\n)";\n'
    '#include \\\n "neon/n.h"\n#endif\n#endif\n'
)
DEPS = 'include_rules = ["+common", "!neon/n.h"]\nspecific_include_rules = {"a.*": ["-common"]}\nnoparent = True\n'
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
# The other kinds are written to a file that the command names.
FOUND_BY_NAME = {"source": "cl/a.cpp", "config": "incguard.toml", "baseline": "incguard-baseline.json"}
COMMANDS = [
    ["check", "--format", "text"],
    ["check", "--format", "sarif"],
    ["check", "--format", "html"],
    ["check", "--format", "junit"],
    ["graph"],
    ["stats"],
]
INSERTIONS = [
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
    """With one to three stretches deleted, replaced or doubled."""
    # Half of the time, a quoted string is one piece.
    piece_pattern = generator.choice([r'"[^"\n]*"|\w+|.', r"\w+|."])
    pieces = re.findall(piece_pattern, text, re.S)
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(pieces) + 1)
        end = start + generator.choice([0, 1, 1, 1, 1, 5, 40, len(pieces)])
        insertion = [generator.choice(INSERTIONS)]
        other_piece = generator.choices(pieces or [""])
        doubled = pieces[start:end] * 2
        pieces[start:end] = generator.choice([[], insertion, other_piece, doubled])
    return "".join(pieces)


def assert_answers(*arguments):
    result = run(*arguments, "--no-cache", expect=(0, 1, 2))
    if result.code == 2:
        assert result.err
    else:
        assert result.out


@pytest.mark.parametrize("kind", TEXTS)
def test_damaged_text(box, kind):
    generator = random.Random(kind)
    box.write(LEAK | {"incguard.toml": TEXTS["config"], "graph.json": TEXTS["graph"]})
    name = FOUND_BY_NAME.get(kind, "input")
    inputs = []
    if kind == "baseline":
        inputs = ["graph.json"]
    elif kind not in FOUND_BY_NAME:
        inputs = [name]
    for _ in range(ROUNDS):
        box.write({name: damaged(generator, TEXTS[kind])})
        command = generator.choice(COMMANDS)
        assert_answers(*command, *inputs)


@pytest.mark.parametrize("kind", GENERATED)
def test_damaged_doxygen_output(box, kind):
    generator = random.Random(kind)
    pictures = {"HAVE_DOT": "YES", "DOT_IMAGE_FORMAT": "svg", "DOT_CLEANUP": "NO"}
    doxygen(EXAMPLE, box.root, GENERATE_XML="YES", GENERATE_TAGFILE=box.root / "tags", **pictures)
    original = box.read(GENERATED[kind])
    for _ in range(ROUNDS):
        name = GENERATED[kind]
        given = name
        if kind == "index":
            given = "html"
        elif generator.random() < 0.8:
            # Away from its site, the file is all that is read, which is quicker.
            name = Path(name).name
            given = name
        box.write({name: damaged(generator, original)})
        sources = generator.choice([[], ["--source-root", EXAMPLE]])
        assert_answers("check", given, "--config", "armnn", *sources)


CODE = """#pragma once
#include <map>
#include "neon/n.h"
#define NAME(x) get_##x
namespace a { template <class T> struct API B final : C<T> { B(D *d) : d_(d) {} D *d() { return d_; } D *d_; }; }
enum E { ALL(ITEM) };
typedef int CALL(f)(struct g *);
using a::B;
bool operator==(const D &, list_of(int) h);
"""


def test_damaged_code_is_weighed_and_advised_on(box):
    generator = random.Random(0)
    box.write(LEAK | {"neon/n.h": "#pragma once\nstruct D { int d; };\n"}).commit()
    for _ in range(ROUNDS):
        box.write({"common/util.h": damaged(generator, CODE)})
        assert_answers("stats", "--compiler", "none", "--format", "json")
        assert_answers("diff", "HEAD", ".", "--compiler", "none")


def test_damaged_deps_file(box):
    generator = random.Random(0)
    box.write(LEAK, rule("deps-files"))
    for _ in range(ROUNDS):
        box.write({"cl/DEPS": damaged(generator, DEPS)})
        assert_answers("check")


@WITH_BOTH_CMAKES
def test_damaged_cmake_output(box, age):
    generator = random.Random(age)
    shutil.copytree(REPOSITORY / "examples/cmake-targets", box.root, dirs_exist_ok=True)
    box.write(config=rule("cmake-targets", unused=True))
    configure(box, age)
    paths = sorted([*box.root.glob("build/.cmake/api/v1/reply/*"), *box.root.glob("build/any.name")])
    for _ in range(ROUNDS):
        path = generator.choice(paths)
        original = path.read_text("utf-8")
        path.write_text(damaged(generator, original), "utf-8")
        assert_answers("check")
        path.write_text(original, "utf-8")


BUILD = (
    'load(":a.bzl", "f")\npackage(features = [])\nf(name = "a", srcs = glob(["cl/*"]), deps = select({":x": [":b"]}))\n'
)
BZL = """def f(name, **k):
    native.cc_library(name = name, include_prefix = "p", **k)
    native.alias(name = "b", actual = name)
"""
QUERY = {"name": "//:a", "ruleClass": "cc_library", "attribute": [{"name": "srcs", "stringListValue": ["//:cl/a.cpp"]}]}
DECLARATIONS = {
    "BUILD": (BUILD, rule("bazel-targets")),
    "a.bzl": (BZL, rule("bazel-targets")),
    "q.json": (json.dumps({"type": "RULE", "rule": QUERY}), rule("bazel-targets", query="q.json")),
    "package.xml": ('<package format="2"><name>a</name><depend>neon</depend></package>', rule("ros-packages")),
}


@pytest.mark.parametrize("name", DECLARATIONS)
def test_damaged_declarations(box, name):
    generator = random.Random(name)
    text, config = DECLARATIONS[name]
    box.write(LEAK | {"BUILD": BUILD, "a.bzl": BZL}, config)
    for _ in range(ROUNDS // 3):
        box.write({name: damaged(generator, text)})
        assert_answers("check")

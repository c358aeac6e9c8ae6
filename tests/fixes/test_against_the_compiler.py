"""After --fix, the compiler gets the same tokens from random programs, and their plainly safe findings are gone."""

import json
import os
import random
import subprocess

import pytest
from support import check, need, rule, run

PROGRAMS = int(os.environ.get("FIXED_PROGRAMS", "24"))
CONFIGURATIONS = [[], ["-DEXTRA"]]
STANDARD = ["stddef.h", "stdint.h", "limits.h"]


def between(opening, closing, body):
    """A kind of use in which two headers stand around some code."""

    def use(tag, include):
        return f"{include('begin')}\n{body.replace('TAG', tag)}\n{include('end')}\n"

    return {"begin": opening, "end": closing}, use


def under_macro(headers, value, before="", after=""):
    """One in which a header is read with X set for it."""

    def use(tag, include):
        text = f"{before}\n#define X{value}\n{include('main')}\n#undef X\n{after}\n"
        return text.replace("TAG", tag)

    return headers, use


def plainly(headers, text):
    def use(tag, include):
        return text.replace("TAG", tag).replace("MAIN", include("main")).replace("OTHER", include("other"))

    return headers, use


# Headers that are meant to act each time, each kind with a way to use it. ID tells one copy of a kind from another.
ACTING = {
    "pack": between("#pragma pack(push, 1)\n", "#pragma pack(pop)\n", "struct TAG { char c; int i; };"),
    "visibility": between("#pragma GCC visibility push(hidden)\n", "#pragma GCC visibility pop\n", "int TAG();"),
    "namespace": between("namespace ID {\n", "}\n", "int TAG();"),
    "linkage": between('#ifdef EXTRA\nextern "C" {\n#endif\n', "#ifdef EXTRA\n}\n#endif\n", "int TAG();"),
    "scope": between("#define ID_API inline\n", "#undef ID_API\n", "ID_API int TAG();"),
    "list": under_macro({"main": "X(a)\nX(b)\n"}, "(n) TAG_##n,", "enum {", "};"),
    "nested": under_macro({"main": 'X(a);\n#include "ID_other.h"\n', "other": "X(b);\n"}, "(n) int TAG_##n"),
    "template": under_macro({"main": "struct X { int value; };\n"}, " TAG"),
    "defaults": plainly(
        {"main": "#ifndef ID_N\n#define ID_N 4\n#endif\n#ifndef ID_M\n#define ID_M 8\n#endif\n"},
        "MAIN\nint TAG[ID_N];\n#undef ID_N\n",
    ),
    "default": plainly({"main": "#ifndef ID_ON\n#define ID_ON\n#endif\n"}, "MAIN\n#ifdef ID_ON\nint TAG;\n#endif\n"),
    "multi_read": plainly(
        {
            "main": "#if !defined(ID_H) || defined(ID_AGAIN)\n#define ID_H\nint ID();\n#endif\n",
            "other": "#define ID_AGAIN\n#include ID_FILE\n#undef ID_AGAIN\n",
        },
        '#define ID_FILE "ID_main.h"\nMAIN\nOTHER\n',
    ),
    "reset": plainly(
        {"main": "#ifndef ID_H\n#define ID_H\nint ID();\n#endif\n", "other": "#undef ID_H\n"}, "MAIN\nOTHER\nMAIN\n"
    ),
    "redeclared": plainly({"main": "int ID();\n"}, "MAIN\nMAIN\n"),
    "setting": plainly(
        {"main": "#ifndef NDEBUG\n#define NDEBUG\n#endif\n"}, "MAIN\n#include <assert.h>\nvoid TAG() { assert(0); }\n"
    ),
}
SAFE_GUARDS = [
    "BODY",
    "#pragma once\nBODY",
    "#ifndef OLD_ID_H\n#define OLD_ID_H\nBODY#endif // OLD_ID_H\n",
    "#if !defined(_ID_H_)\n#define _ID_H_ 1\nBODY#endif\n",
    "#ifndef ID_H\n#define ID_HH\nBODY#endif\n",
]


class Program:
    """Files under include/safe/ and src/safe/ have only findings that are plainly safe to fix."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.files = {}
        self.sdk = {}
        self.count = 0
        self.kinds = [self._add_acting(kind) for kind in self.random.sample(sorted(ACTING), 6)]
        self.shared = [self._add_safe_header(self.random.choice(SAFE_GUARDS[1:4]), []) for _ in range(3)]
        self.units = [self._add_unit() for _ in range(3)]

    def _name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def _add_acting(self, kind):
        """In the project or outside it. Returns a function that gives a use."""
        headers, use = ACTING[kind]
        name = self._name(kind)
        is_outside = self.random.random() < 0.4
        for role, text in headers.items():
            if is_outside:
                self.sdk[f"{name}_{role}.h"] = text.replace("ID", name)
            else:
                self.files[f"include/{name}_{role}.h"] = text.replace("ID", name)
        return lambda: use(self._name("tag"), lambda role: f"#include <{name}_{role}.h>").replace("ID", name)

    def _safe_includes(self, headers):
        """For a file two folders down. Some are repeated, and most are misspelled."""
        lines = [f'#include "{name}"' for name in self.random.sample(STANDARD, 2)]
        for name in headers:
            spellings = [f'"../../include/safe/{name}"', f'"safe/{name}"', f"<safe/{name}>"]
            times = self.random.choice([1, 2]) if name in self.shared else 1
            lines += [f"#include {self.random.choice(spellings)}" for _ in range(times)]
        lines.append(lines[0])
        self.random.shuffle(lines)
        return "".join(f"{line}\n" for line in lines)

    def _add_safe_header(self, guard, headers):
        name = self._name("safe")
        body = f"{self._safe_includes(headers)}struct {name} {{ int value; }};\n"
        self.files[f"include/safe/{name}.h"] = guard.replace("ID", name.upper()).replace("BODY", body)
        return f"{name}.h"

    def _uses(self):
        uses = [self.random.choice(self.kinds)() for _ in range(self.random.randint(1, 4))]
        return "".join(f"#ifdef EXTRA\n{use}#endif\n" if self.random.random() < 0.3 else use for use in uses)

    def _add_unit(self):
        own = [self._add_safe_header(self.random.choice(SAFE_GUARDS), self.random.sample(self.shared, 2)) for _ in "ab"]
        users = [self._name("user") for _ in range(self.random.randint(0, 2))]
        for user in users:
            self.files[f"include/{user}.h"] = f"#ifndef {user}_H\n#define {user}_H\n{self._uses()}#endif\n"
        mixed = self._name("mixed")
        self.files[f"include/{mixed}.inc"] = "".join(f"#include <{user}.h>\n" for user in users) + self._uses()
        path = f"src/safe/{self._name('unit')}.cpp"
        self.files[path] = f"{self._safe_includes(own + self.shared)}#include <{mixed}.inc>\n"
        return path


def tokens_of(program, sdk):
    fixed_place = ["-w", "-D__LINE__=0", '-D__FILE__="file"']
    tokens = {}
    for unit in program.units:
        for flags in CONFIGURATIONS:
            command = [need("g++"), "-E", "-P", *fixed_place, "-Iinclude", f"-I{sdk}", *flags, unit]
            tokens[(unit, *flags)] = subprocess.run(command, check=True, capture_output=True).stdout.split()
    return tokens


def is_plainly_safe(finding):
    return "/safe/" in finding["path"]


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_the_program_stays_the_same(box, tmp_path, seed):
    program = Program(seed)
    sdk = tmp_path / "sdk"
    sdk.mkdir()
    for name, text in program.sdk.items():
        (sdk / name).write_text(text)
    style = ["any", "pragma", "macro", "both"][seed % 4]
    guards = rule("guards", style=style, name="ACME_{PATH}_H", reserved=False, endif="// {GUARD}")
    # The outside headers are off the search path, on it, or known from one build's commands.
    arguments = [[], ["-I", sdk], ["commands.json"]][seed % 3]
    commands = [
        {"directory": str(box.root), "file": unit, "arguments": ["g++", "-Iinclude", f"-I{sdk}", "-UEXTRA", "-c", unit]}
        for unit in program.units
    ]
    config = f'extends = ["strict"]\ninclude-dirs = ["include"]\n{guards}'
    box.write(program.files | {"commands.json": json.dumps(commands)}, config)
    before = tokens_of(program, sdk)
    assert sum(map(is_plainly_safe, check(*arguments).findings)) > 20

    left = check("--fix", *arguments).rule_findings
    assert tokens_of(program, sdk) == before
    assert list(filter(is_plainly_safe, left)) == []
    assert all(each["not-fixed"] for each in left if each["type"] in ("guards", "spelling"))
    assert run("check", "--fix", *arguments).err == ""

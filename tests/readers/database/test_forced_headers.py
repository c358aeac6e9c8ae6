"""Forced and precompiled headers lead to the project's files that they hold, or else their word is kept."""

import json

import pytest
from command_support import read_unit, read_units
from support import edges

MESON_BUILD = "project('p', 'c')\nstatic_library('p', 'a.c', c_pch: 'pch/p.h')\n"
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(p C)
add_library(p a.c)
target_precompile_headers(p PRIVATE pch/p.h <stdio.h>)
"""


@pytest.fixture(autouse=True)
def project(box):
    box.write({".gitignore": "/build\n", "a.c": "int a;\n", "pch/p.h": "", "inc/i.h": ""}).commit()


def forced(flags):
    unit = read_unit(f"cc {flags} -c ../a.c", file="../a.c", directory="build")
    assert unit.unknown_words == ()
    return unit.forced


def test_a_forced_header_is_looked_for_along_the_search_path():
    assert forced("-iquote ../pch -I../inc -include p.h -include i.h") == ("pch/p.h", "inc/i.h")


def test_a_generated_header_stands_for_all_that_it_reaches(box):
    generated = {
        "build/config.h": '#include <vector>\n#include "more/parts.h"\n',
        "build/more/parts.h": '#include "../config.h"\n#include "../../pch/p.h"\n#include <i.h>\n',
    }
    box.write(generated)
    assert forced("-I../inc -include config.h") == ("<vector>", "pch/p.h", "inc/i.h")


def test_an_installed_header_is_not_opened(box):
    box.write({"../sdk/kit.h": "#include <kit_detail.h>\n"})
    assert forced("-isystem ../../sdk -include kit.h") == ('"kit.h"',)


@pytest.mark.parametrize("name", ["stdint.h", "Windows.h", "/opt/no-such-sdk/kit.h"])
def test_a_system_header_need_not_be_found(name):
    assert forced(f"-include {name}") == (f'"{name}"',)


@pytest.mark.parametrize(
    "flag", ["-include unwritten.h", "-include-pch unmade.pch", "-include by_macro.h", "-include /b/cmake_pch.hxx"]
)
def test_a_header_of_unknown_content_is_an_unknown_word(box, flag):
    box.write({"build/by_macro.h": "#include SETTINGS\n"})
    assert read_unit(f"clang {flag}", file="../a.c", directory="build").unknown_words == (flag,)


@pytest.mark.parametrize(
    ("making", "source", "using"),
    [
        ("cc -o out/all.gch", "../pch/p.h", "cc -include out/all"),
        ("cc -o out/p.h.gch", "../pch/p.h", "cc -Iout -include p.h"),
        ("clang -o out/all.pch", "../pch/p.h", "clang -Xclang -include-pch -Xclang out/all.pch"),
        ("cl /I../pch /Ycp.h /Fpout/all.pch", "generated.c", "cl /Yup.h /FIp.h /Fpout/all.pch"),
    ],
)
def test_a_precompiled_header_is_traced_to_the_command_that_makes_it(making, source, using):
    entries = [
        {"directory": "build", "file": "../a.c", "command": f"{using} -c ../a.c"},
        {"directory": "build", "file": source, "command": f"{making} -c {source}"},
    ]
    unit = read_units(entries)[0]
    assert unit.forced == ("pch/p.h",)
    assert unit.unknown_words == ()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("folder", ["build", "../build"])
def test_mesons_precompiled_header(box, tool, monkeypatch, compiler, folder):
    monkeypatch.setenv("CC", compiler)
    box.write({"meson.build": MESON_BUILD})
    tool("meson", "setup", folder)
    assert edges(f"{folder}/compile_commands.json") == {("a.c", "pch/p.h")}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_cmakes_precompiled_header_in_a_build_outside_the_project(box, tool, monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    box.write({"CMakeLists.txt": CMAKE_LISTS})
    tool("cmake", "-B", "../build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    (unit,) = read_units(json.loads(box.read("../build/compile_commands.json")))
    assert unit.forced == ("pch/p.h", "<stdio.h>")
    assert unit.unknown_words == ()

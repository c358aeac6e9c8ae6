"""How build tools lay out their logs, and what becomes of parallel jobs."""

import random

import pytest
from support import check, edges, rule

FILES = {
    "app/main.c": '#include "u.h"\n#include "../lib/l.h"\n',
    "app/u.h": '#pragma once\n#include "../secret/s.h"\n',
    "lib/main.c": '#include "l.h"\n#include "t.c"\n',
    "lib/l.h": "#pragma once\nextern int l;\n",
    "lib/t.c": "int t;\n",
    "secret/s.h": "#pragma once\n",
}
APP = {("app/main.c", "app/u.h"), ("app/main.c", "lib/l.h"), ("app/u.h", "secret/s.h")}
LIB = {("lib/main.c", "lib/l.h"), ("lib/main.c", "lib/t.c")}


@pytest.fixture(autouse=True)
def project(box):
    box.write(FILES, rule("forbidden", from_="app/", to="secret/"))


@pytest.mark.parametrize(
    "layout",
    [
        "    gcc -H -c {}.c",
        "+ ccache gcc-12 -H -MT lib/t.c -c {}.c",
        "  CC      {}.o",
        "  CC [M]  {}.o",
        "Compiling {}.c...",
        "==> {}.c",
        "\x1b[32m[ 50%] Building C object CMakeFiles/t.dir/{}.c.o\x1b[0m",
        "[1/2] Compiling C object t.p/{flat}.c.o",
        "gcc -H \\\n  -c {}.c \\\n  -o x.o",
        "depbase=`echo {0}.o | sed 's|\\.o$||'`;\\\ngcc -H -MF $depbase.Tpo -c -o {0}.o {0}.c &&\\\nmv a b",
        "gcc -H -c -o q.o `test -f '{0}.c' || echo './'`{0}.c",
        "/bin/sh ./libtool --tag=CC --mode=compile gcc -H -c {0}.c\nlibtool: compile:  gcc -H -c {0}.c -o .libs/m.o",
    ],
)
def test_each_way_to_name_the_unit(box, tool, layout):
    log = ""
    for unit in ("lib/main", "app/main"):
        log += layout.format(unit, flat=unit.replace("/", "_")) + "\n" + tool("gcc", "-H", "-fsyntax-only", f"{unit}.c")
    box.write({"log": log})
    assert edges("log") == APP | LIB


@pytest.mark.parametrize("layout", ["cd {} && cc -H -c main.c", "(cd {}; cc -H -c main.c)"])
def test_a_command_that_changes_the_folder(box, tool, layout):
    commands = [layout.format(folder) for folder in ("app", "lib")]
    box.write({"log": "".join(f"{command}\n{tool('sh', '-c', command)}" for command in commands)})
    assert edges("log") == APP | LIB


def test_a_log_with_the_timestamps_of_ci(box, tool):
    lines = ["gcc -H -c app/main.c", *tool("gcc", "-H", "-fsyntax-only", "app/main.c").splitlines()]
    box.write({"log": "".join(f"2025-01-02T03:04:05.6789012Z {line}\n" for line in lines)})
    assert edges("log") == APP


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_quoted_source_does_not_start_a_unit(box, tool, compiler):
    box.write({"app/main.c": '#pragma message "lib/main.c"\nint f(\n x // lib/main.c\n) {}\n' + FILES["app/main.c"]})
    command = [compiler, "-H", "-Wall", "-pedantic", "-fsyntax-only", "app/main.c"]
    box.write({"log": " ".join(command) + "\n" + tool(*command)})
    assert edges("log") == APP


@pytest.fixture
def recursive_make(box):
    box.write({"Makefile": ".PHONY: app lib\nall: lib app\napp lib:\n\t$(MAKE) -C $@\n"})
    box.write(dict.fromkeys(["app/Makefile", "lib/Makefile"], "CFLAGS = -H\nmain.o:\n"))


@pytest.mark.parametrize("flags", [["-j1"], ["-j2", "--output-sync"]], ids=" ".join)
def test_recursive_make(box, tool, recursive_make, flags):
    box.write({"log": tool("make", *flags)})
    assert edges("log") == APP | LIB


@pytest.mark.parametrize(
    ("entering", "leaving"),
    [
        ("Entering directory `{}'", "Leaving directory `{}'"),
        ("Verzeichnis \u201e{}\u201c wird betreten", "Verzeichnis \u201e{}\u201c wird verlassen"),
        ("on entre dans le répertoire «\xa0{}\xa0»", "on quitte le répertoire «\xa0{}\xa0»"),
        ("进入目录\u201c{}\u201d", "离开目录\u201c{}\u201d"),
    ],
)
def test_folders_of_another_machine_in_any_language(box, entering, leaving):
    log = ""
    for folder, headers in (("/ci/lib", ". l.h\n. t.c"), ("/ci/app", ". u.h\n.. ../secret/s.h\n. ../lib/l.h")):
        log += f"make[1]: {entering.format(folder)}\n  CC main.o\n{headers}\nmake[1]: {leaving.format(folder)}\n"
    box.write({"log": log})
    assert edges("log") == APP | LIB


def test_quiet_rules_in_a_build_folder_that_mirrors_the_sources(box, tool):
    for folder in ("app", "lib"):
        recipe = f"@echo '  CC  ' $@\n\t@cc -H -c ../../{folder}/main.c -o $@"
        box.write({f"build/{folder}/Makefile": f"tool-main.o:\n\t{recipe}\n"})
    box.write({"log": tool("make", "-C", "build/app") + tool("make", "-C", "build/lib")})
    assert edges("log") == APP | LIB


def test_makes_that_run_side_by_side_are_refused(box):
    log = "make[1]: Entering directory '/ci/app'\nmake[1]: Entering directory '/ci/lib'\ncc -H -c main.c\n. u.h\n"
    box.write({"log": log})
    assert "log:4: the log mixes the jobs of several folders" in check("log", expect=2).err


def test_interleaved_jobs_are_read_rightly_or_refused(box, tool):
    jobs = []
    for unit in ("app/main.c", "lib/main.c"):
        jobs.append([f"clang -H -c {unit}", *tool("clang", "-H", "-fsyntax-only", unit).splitlines()])
    generator = random.Random(0)
    refusals = 0
    for _ in range(40):
        turns = [number for number, job in enumerate(jobs) for _ in job]
        generator.shuffle(turns)
        lines = [iter(job) for job in jobs]
        box.write({"log": "".join(next(lines[turn]) + "\n" for turn in turns)})
        result = check("log", expect=(1, 2))
        if result.code == 2:
            assert "--output-sync" in result.err
            refusals += 1
        else:
            assert edges("log") == APP | LIB
    assert 0 < refusals < 40


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("cc -H -c app/main.c\n. app/u.h\n.. secret/s.h\n lib/l.h\n", id="a path that lost its dots"),
        pytest.param("cc -H -c far/a.c\ncc -H -c far/b.c\n. far/a.h\n", id="no sources at hand"),
    ],
)
def test_other_signs_of_parallel_jobs(box, text):
    box.write({"log": text})
    assert "--output-sync" in check("log", expect=2).err


NOTE = "Note: including file:"


def test_msbuild_keeps_its_projects_apart(box):
    cl = 'C:\\Program Files\\VS\\bin\\CL.exe /c /showIncludes /D WIN32 /Fo"x64\\Debug\\\\" /TC'
    log = f"""
     1>ClCompile:
         {cl} C:\\w\\app\\main.c C:\\w\\lib\\t.c
     2>ClCompile:
         {cl} C:\\w\\lib\\main.c
         main.c
     1>  t.c
         main.c
         {NOTE} C:\\w\\app\\u.h
     2>  {NOTE} C:\\w\\lib\\l.h
     1>  {NOTE}  C:\\w\\secret\\s.h
     2>  {NOTE} C:\\w\\lib\\t.c
     1>C:\\w\\app\\u.h(2,1): warning C4464: relative include path contains '..' [C:\\w\\app.vcxproj]
         {NOTE} C:\\w\\lib\\l.h
"""
    box.write({"log": log})
    assert edges("log") == APP | LIB


@pytest.mark.parametrize("is_unicode", [True, False], ids=["UTF-8", "code page"])
@pytest.mark.parametrize(
    ("prefix", "code_page"),
    [
        ("Hinweis: Einlesen der Datei: ", "cp850"),
        ("Remarque\xa0: inclusion du fichier\xa0:  ", "cp850"),
        ("Nota: file incluso  ", "cp850"),
        ("Nota: inclusión del archivo: ", "cp850"),
        ("Observação: incluindo arquivo: ", "cp850"),
        ("Poznámka: Včetně souboru: ", "cp852"),
        ("Uwaga: w tym pliku: ", "cp852"),
        ("Примечание: включение файла:  ", "cp866"),
        ("注意: 包含文件:  ", "gbk"),
        ("注意: 包含檔案: ", "big5"),
        ("メモ: インクルード ファイル:  ", "cp932"),
        ("참고: 포함 파일: ", "cp949"),
    ],
)
def test_show_includes_in_each_language(box, prefix, code_page, is_unicode):
    headers = ["C:\\w\\app\\u.h", " C:\\w\\secret\\s.h", "C:\\w\\lib\\l.h"]
    log = "cl /c /showIncludes app\\main.c\r\nmain.c\r\n" + "".join(f"{prefix}{header}\r\n" for header in headers)
    box.write({"log": log.encode("utf-8" if is_unicode else code_page)})
    assert edges("log") == APP

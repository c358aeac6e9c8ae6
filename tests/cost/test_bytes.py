"""Bytes, against the sizes of the files that the compiler lists."""

import json
import os
import random
import subprocess

import pytest
from support import EXAMPLE, need, run

PADDING = "// " + "x" * 996 + "\n"


def stats(*arguments):
    return run("stats", "--format", "json", "--top", "999", *arguments).json


def bytes_by_path(*arguments):
    return {row["path"]: row["bytes"] for row in stats(*arguments)["heaviest"]}


def listed_bytes(unit, *flags, compiler="g++"):
    rule = subprocess.run([need(compiler), *flags, "-M", unit], capture_output=True, text=True, check=True).stdout
    return sum(map(os.path.getsize, {os.path.realpath(name) for name in rule.replace("\\\n", " ").split()[1:]}))


def database(box, flags_by_unit):
    entries = [
        {"directory": str(box.root), "file": unit, "command": f"c++ {flags} -c {unit}"}
        for unit, flags in flags_by_unit.items()
    ]
    box.write({"compile_commands.json": json.dumps(entries)})
    return "compile_commands.json"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("standard", ["c++11", "c++17", "c++20"])
def test_the_standard_library_of_each_standard(box, compiler, standard):
    units = {f"{name}.cpp": f"#include <{name}>\n" for name in ("algorithm", "cstdio", "memory", "regex", "thread")}
    box.write(units)
    ours = bytes_by_path(database(box, dict.fromkeys(units, f"-std={standard}")), "--compiler", need(compiler))
    truth = {unit: listed_bytes(unit, f"-std={standard}", compiler=compiler) for unit in units}
    assert ours == pytest.approx(truth, rel=0.25)


def test_a_c_source_reads_the_headers_of_c(box):
    box.write({"a.c": "#include <math.h>\n#include <stdlib.h>\n", "b.cpp": "#include <math.h>\n#include <stdlib.h>\n"})
    truth = {"a.c": listed_bytes("a.c", compiler="gcc"), "b.cpp": listed_bytes("b.cpp")}
    assert bytes_by_path("--compiler", "g++") == pytest.approx(truth, rel=0.25)


def test_one_units_gnu_source_is_not_anothers(box):
    box.write({"gnu.h": "#define _GNU_SOURCE\n", "a.c": '#include "gnu.h"\n#include <signal.h>\n'})
    box.write({"api.h": '#include "gnu.h"\n#include <stdlib.h>\n', "api.c": '#include "api.h"\n'})
    box.write({"later.c": '#include <stdio.h>\n#include "api.h"\n'})
    box.write(
        {"b.c": "#include <signal.h>\n", "late.c": '#include <unistd.h>\n#include "gnu.h"\n#include <signal.h>\n'}
    )
    ours = bytes_by_path("--compiler", need("g++"))
    for unit in ("a.c", "api.c", "b.c", "late.c", "later.c"):
        assert ours[unit] == pytest.approx(listed_bytes(unit, compiler="gcc"), rel=0.01)


def test_a_library_outside_the_project_counts(box, tmp_path):
    box.write({"../lib/big.h": '#include "more.h"\n' + PADDING, "../lib/more.h": PADDING * 3})
    box.write({"a.cpp": "#include <big.h>\n"})
    flags = f"-isystem {tmp_path / 'lib'}"
    answer = stats(database(box, {"a.cpp": flags}), "--compiler", need("g++"))
    assert answer["summary"]["bytes"] == listed_bytes("a.cpp", *flags.split())
    assert [(row["to"], row["bytes"]) for row in answer["savings"]] == [("<big.h>", 4018)]


def test_each_unit_takes_its_own_branch(box):
    chooser = '#ifdef BIG\n#include "big.h"\n#else\n#include "small.h"\n#endif\n'
    box.write({"chooser.h": chooser, "big.h": PADDING * 9, "small.h": PADDING})
    box.write(dict.fromkeys(["a.cpp", "b.cpp"], '#include "chooser.h"\n'))
    ours = bytes_by_path(database(box, {"a.cpp": "-DBIG", "b.cpp": ""}), "--compiler", need("g++"))
    assert ours["a.cpp"] == listed_bytes("a.cpp", "-DBIG")
    assert ours["b.cpp"] == listed_bytes("b.cpp")


@pytest.mark.parametrize(
    ("flag", "macro"), [("-O2", "__OPTIMIZE__"), ("-fopenmp", "_OPENMP"), ("-fno-exceptions", "__cpp_exceptions")]
)
def test_a_flag_that_changes_the_compilers_macros(box, flag, macro):
    box.write({"big.h": PADDING} | dict.fromkeys(["a.cpp", "b.cpp"], f'#ifdef {macro}\n#include "big.h"\n#endif\n'))
    ours = bytes_by_path(database(box, {"a.cpp": flag, "b.cpp": ""}), "--compiler", need("g++"))
    assert (ours["a.cpp"], ours["b.cpp"]) == (listed_bytes("a.cpp", flag), listed_bytes("b.cpp"))


@pytest.mark.parametrize("compiler", ["msp430-none-elf-gcc", "cl.exe", "clang --target=msp430-none-elf"])
def test_the_branches_for_another_platform_count(box, compiler):
    entry = {"directory": str(box.root), "file": "a.c", "command": f"{compiler} -c a.c"}
    text = '#if defined(__MSP430__) || defined(_WIN32)\n#include "big.h"\n#endif\n'
    box.write({"a.c": text, "big.h": PADDING, "compile_commands.json": json.dumps([entry])})
    answer = stats("compile_commands.json", "--compiler", need("g++"))
    assert [(row["to"], row["bytes"]) for row in answer["savings"]] == [("big.h", 1000)]
    assert "all the branches for a platform count" in answer["summary"]["caveats"][0]


def test_only_what_the_commands_compile_is_rebuilt(box):
    box.write({"core.h": '#ifdef OTHER\n#include "other.h"\n#endif\n', "other.h": ""})
    box.write(dict.fromkeys(["a.cpp", "b.cpp"], '#include "core.h"\n'))
    assert stats(database(box, {"a.cpp": ""}), "--compiler", "none")["rebuilds"] == [{"path": "core.h", "units": 1}]


def random_texts(generator):
    headers = [f"h{number}.h" for number in range(6)]
    texts = {}
    for path in ["a.cpp", "b.cpp", "c.cpp", *headers]:
        includes = "".join(f'#include "{header}"\n' for header in generator.sample(headers, 2))
        texts[path] = f"#pragma once\n{includes}// {path}\n" + PADDING * generator.randint(0, 5)
    return texts


@pytest.mark.parametrize("seed", range(3))
def test_a_saving_is_what_the_compiler_reads_less_without_the_include(box, seed):
    texts = random_texts(random.Random(seed))
    box.write(texts)
    savings = {(row["from"], row["line"]): row["bytes"] for row in stats("--compiler", "none")["savings"]}

    def total():
        return sum(listed_bytes(unit, "-w") for unit in ("a.cpp", "b.cpp", "c.cpp"))

    before = total()
    for path, text in texts.items():
        for line in (2, 3):
            lines = text.split("\n")
            lines[line - 1] = lines[line - 1].replace("#i", "//")
            box.write({path: "\n".join(lines)})
            assert savings.get((path, line), 0) == before - total()
        box.write({path: text})


def switched_texts(generator):
    """Each macro is defined only before any test of it, as is usual: by a unit, or by its first header."""
    headers = [f"h{number}.h" for number in range(6)]
    texts = {f"on{number}.h": f"#pragma once\n#define WITH_{number} {number + 1}\n" for number in range(3)}
    for number, path in enumerate(headers):
        lines = ["#pragma once", f"// {path}", PADDING * generator.randint(1, 5)]
        for header in generator.sample(headers[number + 1 :], min(2, 5 - number)):
            test = generator.choice(["ifdef WITH_{}", "ifndef WITH_{}", "if WITH_{} > 1", "if 1"])
            lines += [f"#{test.format(generator.randrange(3))}", f'#include "{header}"', "#endif"]
        texts[path] = "\n".join(lines) + "\n"
    for number in range(8):
        forms = ['#include "on{0}.h"\n', "#define WITH_{0} 1\n", "#ifndef WITH_{0}\n#define WITH_{0} 2\n#endif\n", ""]
        switches = [generator.choice(forms).format(macro) for macro in range(3)]
        texts[f"{number}.cpp"] = "".join(
            [*switches, *(f'#include "{each}"\n' for each in generator.sample(headers, 3))]
        )
    return texts


@pytest.mark.parametrize("outside", [(), ("h",), ("on",), ("h", "on")])
@pytest.mark.parametrize("seed", range(3))
def test_a_header_is_read_with_the_macros_of_each_unit(box, seed, outside):
    texts = switched_texts(random.Random(seed))
    box.write({f"../library/{path}" if path.startswith(outside) else path: text for path, text in texts.items()})
    units = [path for path in texts if path.endswith(".cpp")]
    ours = bytes_by_path(database(box, dict.fromkeys(units, "-I../library")), "--compiler", need("g++"))
    assert {unit: ours[unit] for unit in units} == {unit: listed_bytes(unit, "-I../library") for unit in units}


@pytest.mark.parametrize(
    "condition",
    ["ENABLE(ON)", "ENABLE(OFF)", "!ENABLE(NONE)", "AT_LEAST(1, 9)", "AT_LEAST(2, 4)", "!__GNUC_PREREQ(4, 9)"],
)
def test_a_condition_that_calls_a_macro(box, condition):
    macros = [
        "ENABLE(x) (defined ENABLE_##x && ENABLE_##x)",
        "ENABLE_ON 1",
        "ENABLE_OFF 0",
        "VERSION(a, b) ((a) * 100 + (b))",
        "AT_LEAST(a, b) (VERSION(2, 3) >= VERSION(a, b))",
    ]
    start = "#include <features.h>\n" + "".join(f"#define {each}\n" for each in macros)
    box.write({"big.h": PADDING, "a.cpp": f'{start}#if {condition}\n#include "big.h"\n#endif\n'})
    assert bytes_by_path(database(box, {"a.cpp": ""}), "--compiler", need("g++"))["a.cpp"] == listed_bytes("a.cpp")


def test_focus(box):
    box.write({"core.h": '#include "big.h"\n' + PADDING, "big.h": PADDING * 2})
    box.write({"a.cpp": '#include "core.h"\n', "b.cpp": '#include "core.h"\n#include "big.h"\n', "c.cpp": ""})
    focus = stats("--focus", "core.h", "--compiler", "none")["focus"]
    assert (focus["path"], focus["units"], focus["bytes"]) == ("core.h", 2, 2 * 1017 + 2000)
    assert [(row["to"], row["bytes"]) for row in focus["includes"]] == [("big.h", 2000)]
    assert [(row["from"], row["bytes"]) for row in focus["includers"]] == [("a.cpp", 3017), ("b.cpp", 1017)]
    text = run("stats", "--focus", "core.h", "--compiler", "none").out
    assert text.startswith("core.h is compiled into 2 units.\nIt alone adds 4.0 kB to them")


def test_focus_takes_one_file(box):
    box.write({"a.h": "", "b.h": ""})
    assert "matches a.h, b.h" in run("stats", "--focus", "*.h", expect=2).err


def test_maps_have_no_bytes(box):
    answer = stats(EXAMPLE / "maps")
    assert answer["summary"]["bytes"] is None
    assert "only from sources" in answer["summary"]["caveats"][0]
    assert {row["bytes"] for row in answer["savings"]} == {None}

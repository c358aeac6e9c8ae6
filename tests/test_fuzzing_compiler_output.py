"""Damaged depfiles, logs and build records. `make fuzz` runs this for longer."""

import random

import pytest
from support import LEAK, NO_NEON, run
from test_fuzzing import ROUNDS, assert_answers, damaged

OBJECT = "cl/CMakeFiles/t.dir/a.cpp.o"
DOCUMENTS = {
    "depfile": (
        "# made\nout/a\\ 1.o a.d : cl/a.cpp common/util.h \\\r\n neon/n.h c\\#$$.h | o.h\ncommon/util.h:\n"
        'm:p.c++m: m.gcm\nL += m.c++m\nC:\\w\\b.o: "C:\\w\\cl\\b.cpp"\nC:\\w\\b.o: C:\\my w\\cl\\b.h\n'
    ),
    "ninja": (
        f"{OBJECT}: #deps 1, deps mtime 1 (VALID)\n    ../common/util.h\n\n"
        "t.p/b.h.gch: #deps 2, deps mtime 1 (STALE)\n    ../cl/b.h\n    ../neon/n.h\n\n"
        "t.p/cl_b.cpp.obj: #deps 0, deps mtime 1 (VALID)\n"
    ),
    "make": (
        f"make[1]: Entering directory '/w/build'\n[ 5%] Building CXX object {OBJECT}\n! p.h.gch\n. ../common/util.h\n"
        "Multiple include guards may be useful for:\n../common/util.h\nmake[1]: Leaving directory '/w/build'\n"
        "cd cl && g++ -H -include b.h @f.rsp -c \\\n `test -f 'b.cpp' || echo './'`b.cpp; mv a b\nx b.h.gch\n. b.h\n"
        "b.h:1:2: warning: w\n int a.c;\n ^\n.. ../common/util.h\n"
        "  CXX cl/a.o\n[1/2] Precompiling header cl/b.h\n. neon/n.h\n"
    ),
    "msbuild": (
        "1>C:\\V S\\CL.exe /c /showIncludes /Yub.h /Tp cl\\a.cpp cl\\b.cpp\n1>a.cpp\n2>cmake_pch.cxx\n"
        "1>Nota: file incluso  C:\\w\\common\\util.h\n2>Note: including file: C:\\w\\CL\\b.h\n"
        "1>Nota: file incluso   C:\\w\\neon\\n.h\n  b.cpp\n"
    ),
}
RECORDS = {
    "build/build.ninja": "build t.p/cl_b.cpp.obj: cpp_COMPILER ../cl/b.cpp | x$ y\n ARGS = -include b.h -DA=$$ @f\n",
    "build/cl/CMakeFiles/t.dir/flags.make": f"CXX_FLAGS = -H\n# PCH options: {OBJECT}_OPTIONS = -include;p.h\n",
    "build/cl/CMakeFiles/t.dir/build.make": f"{OBJECT}: flags.make\n{OBJECT}: ../cl/a.cpp\n",
}
NOISE = ["../", " -include ", "\n. ", "\n! ", ".gch", ".o", ": ", "\\\n", "`", "cd ", " && ", "1>", "$(", "|", "\x1b["]


@pytest.fixture(autouse=True)
def project(box):
    box.write(LEAK | RECORDS | {".gitignore": "/build\n"}, NO_NEON).commit()


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_damaged_output(box, kind):
    generator = random.Random(kind)
    box.write({"build/output": DOCUMENTS[kind]})
    run("graph", "build/output", expect=0)
    for _ in range(ROUNDS):
        text = damaged(generator, DOCUMENTS[kind])
        position = generator.randint(0, len(text))
        text = text[:position] + generator.choice(NOISE) * generator.randint(0, 2) + text[position:]
        record = generator.choice(list(RECORDS))
        box.write(RECORDS | {"build/output": text, record: damaged(generator, RECORDS[record])})
        assert_answers(generator.choice(["check", "graph"]), "build/output")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("a.o: cl/a.cpp " + "\\" * 200_000 + "x", "4,096 characters", id="backslashes"),
        pytest.param("a.o: cl/a.cpp " + "\\ " * 200_000 + "x", "4,096 characters", id="escaped spaces"),
        pytest.param("a.o: #deps 1, deps mtime 1\n " + "a/" * 200_000, "4,096 characters", id="ninja"),
        pytest.param(". a.h\n. " + "a/" * 200_000, "4,096 characters", id="a header"),
        pytest.param("cc -c " + "a/" * 200_000 + "a.c\n. a.h", "4,096 characters", id="a source"),
        pytest.param("cd " + "a/" * 200_000 + " && cc -c a.c\n. a.h", "4,096 characters", id="a folder"),
        pytest.param("cc -c a.c" + (" -DA" * 1000 + " \\\n") * 1100 + "-H\n. a.h", "longer than 4 MB", id="a command"),
        pytest.param(". a.h\n" + "." * 200_000 + " b.h", "nesting jumps", id="dots"),
    ],
)
def test_input_past_a_limit_is_refused(box, text, cause):
    box.write({"output": text})
    assert cause in run("check", "output", expect=2).err

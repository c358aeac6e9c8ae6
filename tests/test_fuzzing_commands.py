"""Random and damaged compile commands. `make fuzz` runs this for longer."""

import json
import random
import re
import shlex

import pytest
from command_support import read_units
from support import LEAK, NO_NEON
from test_fuzzing import ROUNDS, assert_answers, damaged

from incguard.errors import IncguardError
from incguard.fs import files
from incguard.fs.disk import DiskSnapshot
from incguard.readers.database import commands
from incguard.readers.database.entries import stream_items

COMMANDS = [
    "cd . && env CPATH=common ccache g++-12 -Icl -I- -iprefix ./ -iwithprefix neon -Wp,-DNEON,-MD,a.d @f.rsp",
    "sh -c 'clang --config ./f.rsp --sysroot=. -I=/neon -Xclang -include-pch -Xclang p.pch -F. -include made.h'",
    r'cl.exe /nologo /I"common" /external:I neon /FIneon\n.h /Ycn.h /Fpp.pch /DA#1 /clang:-Icl @f.rsp /Fox.obj',
    "nvcc -I cl,neon -Xcompiler=-Icommon,-Wp,-Icl -optf f.rsp,f.rsp --pre-include neon/n.h",
    "armcl --include_path=neon --preinclude=n.h --cmd_file=f.rsp --output_file=a.o",
    "iccarm -I neon -f f.rsp -lC cl --headers=common",
    "armcc -Jneon,cl --sys_include --via f.rsp --depend=a.d",
]
RESPONSE_FILE = '# a comment\n-I"common" -DA=\\"b\\" \\\n-include neon/n.h @inner.rsp\n'
GENERATED_HEADER = '#include "made.h"\n#include <n.h>\n#include "neon/n.h"\n#include MACRO\n'
# With these, a name that usually does not matter may become a flag's value.
WORDS = "-o -MF -I -D -include -Xclang -Wp, -x --odd /Fo /I @f.rsp cl/a.cpp cl/b.cpp neon neon/n.h a.o p.gch && cd '"


@pytest.fixture(autouse=True)
def project(box):
    build_files = {"f.rsp": RESPONSE_FILE, "inner.rsp": "-Icl", "made.h": GENERATED_HEADER}
    box.write(LEAK | build_files | {".gitignore": "made.h\n"}, NO_NEON).commit()


def units_or_error(entries):
    try:
        return read_units(entries)
    except IncguardError as error:
        return str(error)


def test_damaged_commands_and_response_files(box):
    generator = random.Random(0)
    for _ in range(ROUNDS):
        command = damaged(generator, generator.choice(COMMANDS))
        entry = generator.choice([{"command": command}, {"arguments": command.split()}])
        directory = generator.choice([".", ".", "C:\\w"])
        name, text = generator.choice([("f.rsp", RESPONSE_FILE), ("made.h", GENERATED_HEADER)])
        database = json.dumps([entry | {"directory": directory, "file": "cl/a.cpp"}])
        box.write({name: damaged(generator, text), "db.json": database})
        assert_answers("check", "db.json")


def test_parsing_a_shape_once_changes_no_result(monkeypatch):
    generator = random.Random(0)
    for _ in range(ROUNDS):
        start = generator.choice(["cc", "clang", "cl", "nvcc", "iccarm", "armcl"])
        words = generator.choices([*WORDS.split(), "{file}", "-o {file}", "-o {file}.o"], k=generator.randint(1, 6))
        command = " ".join([start, *words])
        entries = [{"file": file, "command": command.format(file=file)} for file in ("cl/a.cpp", "cl/b.cpp")]
        shared = units_or_error(entries)
        with monkeypatch.context() as patch:
            patch.setattr(commands, "shape_of", lambda entry: entry.command)
            assert shared == units_or_error(entries), command


def test_a_command_and_its_arguments_mean_the_same():
    generator = random.Random(0)
    for _ in range(ROUNDS):
        words = ["cc", *generator.choices(WORDS.split(), k=6)]
        as_command = units_or_error([{"file": "cl/a.cpp", "command": shlex.join(words)}])
        assert as_command == units_or_error([{"file": "cl/a.cpp", "arguments": words}]), words


def test_the_stream_agrees_with_pythons_parser(box, monkeypatch):
    generator = random.Random(0)
    entries = [{"file": "é.c", "command": COMMANDS[2], "more": [1, None, {"a": []}]}, {"arguments": ["cc", "表"]}]
    for _ in range(ROUNDS):
        monkeypatch.setattr(files, "PIECE_BYTES", generator.randint(16, 60))
        text = "[{" + damaged(generator, json.dumps(entries, ensure_ascii=False)[2:])
        box.write({"db.json": text})
        try:
            expected = json.loads(text)
        except ValueError:
            expected = None
        try:
            streamed = list(stream_items(DiskSnapshot(), "db.json"))
        except IncguardError:
            streamed = None
        # The stream has no lone surrogates, and no numbers of more than 64 bits.
        is_beyond_stream = "\\ud800" in text or "9" * 30 in text
        # It also overlooks a string that starts after the list and never ends, which can hold no entry.
        is_overlooked = streamed and re.search(r'\]\s*"([^"\\]|\\.)*$', text)
        if not is_beyond_stream and not (is_overlooked and expected is None):
            assert streamed == expected, text

"""Compile commands for a RandomProject."""

import json

from random_project import FOLDERS, OUTSIDE

UNITS = [f"{folder}/{name}" for folder in FOLDERS for name in ("e.cpp", "f.cpp")]
SEARCH_FOLDERS = [*FOLDERS, *OUTSIDE, ".", "include/linked", "build/made", "build/later"]
MACROS = ["-DX", "-DX=0", "-DX=Y", "-DY=0", "-DY=1", "-UX", '-DM="b.h"', "-DM=<c.h>", "-DUNTESTED"]
RARE_FLAGS = [["-include", "a.h"], ["-include", "neon/b.h"], ["-I-"], ["-fodd=cl"]]


def random_flags(generator):
    flags = []
    for folder in generator.sample(SEARCH_FOLDERS, generator.randrange(5)):
        flags += [generator.choice(["-I"] * 5 + ["-iquote", "-isystem", "-idirafter"]), folder]
    flags += generator.sample(MACROS, generator.randrange(3))
    if generator.random() < 0.15:
        flags += generator.choice(RARE_FLAGS)
    return flags


def random_commands(box, generator, count):
    """For the units that exist. One may be compiled several times."""
    units = [unit for unit in UNITS if (box.root / unit).is_file()] or ["cl/main.cpp"]
    commands = []
    for _ in range(count):
        unit = generator.choice(units)
        arguments = ["cc", *random_flags(generator), "-c", unit]
        commands.append({"directory": str(box.root), "file": unit, "arguments": arguments})
    return commands


def write_commands(box, commands):
    box.write({"compile_commands.json": json.dumps(commands)})

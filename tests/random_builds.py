"""Compile commands for a RandomProject."""

import json
import shlex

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


class RandomDatabase:
    """Adds the changes of a build to those of a project. Every other command has a response file."""

    def __init__(self, project):
        self._box = project.box
        self._project = project
        self._random = project.random
        self._box.write({"build/.gitignore": "*\n"})
        self.edit_response_file()
        self.configure()
        project.more_changes += [self.configure, self.edit_response_file, self.generate_header] * 2

    def configure(self):
        commands = random_commands(self._box, self._random, 5)
        for command in commands[::2]:
            command["arguments"].insert(1, "@build/flags.rsp")
        self._box.write({"build/compile_commands.json": json.dumps(commands)})

    def edit_response_file(self):
        self._box.write({"build/flags.rsp": shlex.join(random_flags(self._random))})

    def generate_header(self):
        folder = self._random.choice(["made", "later", "made/neon"])
        path = self._box.root / "build" / folder / self._random.choice(["a.h", "gone.h"])
        if path.exists():
            path.unlink()
        else:
            self._box.write({path: self._project.line()})

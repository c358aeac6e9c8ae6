"""Small random projects in which app/ reaches a last header through a chain of traps, and the ways to build them."""

import os
import shlex
import subprocess
from typing import NamedTuple

from support import need, symlink

# An object holds this if its unit saw the banned header. That is the compiler's own word, whatever it logs.
MARK = "reached-the-secret"
SECRET = "#ifndef SECRET_SEEN\n#define SECRET_SEEN\n#endif\n"
UNIT_BODY = f'#ifdef SECRET_SEEN\nextern const char mark[];\nconst char mark[] = "{MARK}";\n#endif\nint value;\n'
ASSEMBLY_BODY = f'#ifdef SECRET_SEEN\n.ascii "{MARK}"\n#endif\n'
HEADER_ENDINGS = [".h", ".h", ".hpp", ".H", ".inc", ".def", ".x", ""]
SEARCH_FLAGS = [
    ["-I{}"],
    ["-I", "{}"],
    ["-isystem", "{}"],
    ["-isystem{}"],
    ["-idirafter", "{}"],
    ["--include-directory={}"],
    ["-Wp,-I{}"],
    ["-iprefix", "{}/", "-iwithprefixbefore", "."],
]


class PlantedProject:
    """Each trap is a method that gets the includer's folder and the file to reach, and gives the lines to write."""

    def __init__(self, box, generator):
        self.box = box
        self.generator = generator
        self.flags = []  # each a list of words
        self.folders = []  # of the search path
        self.precompiled = None
        self.traps = []
        self.is_leaky = generator.random() < 0.6
        self.chain = set()  # the files that the compiler opens on its way to the last header, without that
        self._count = 0
        self.unit = "app/main" + generator.choice([".c", ".c", ".cpp", ".C", ".S"])
        self._write()

    @property
    def is_shown_by_sources(self):
        """Whether the chain starts in a file. Only a build knows of a header that its commands force in."""
        return not {"forced", "precompiled"} & set(self.traps)

    def _write(self):
        box = self.box
        box.write({"secret/last.h": SECRET, "open/last.h": "/* open */\n", ".gitignore": "/build/\n/made/\n"})
        target = "secret/last.h" if self.is_leaky else "open/last.h"
        for _ in range(self.generator.randint(0, 2)):
            header = f"{self._name('lib')}/{self._name('step')}{self.generator.choice(HEADER_ENDINGS)}"
            self._write_header(header, self._lines(os.path.dirname(header), target))
            target = header
        body = ASSEMBLY_BODY if self.unit.endswith(".S") else UNIT_BODY
        self.chain.add(self.unit)
        box.write({self.unit: self._first_lines(target) + body})
        box.write({"app/other.h": "#pragma once\n", "app/other.c": '#include "other.h"\nint other;\n'})

    def _write_header(self, path, lines):
        guard = self._name("GUARD")
        self.chain.add(path)
        self.box.write({path: f"#ifndef {guard}\n#define {guard}\n{lines}#endif\n"})

    def _first_lines(self, target):
        choice = self.generator.random()
        if choice < 0.15:
            self.traps.append("forced")
            self.flags.append([self.generator.choice(["-include", "-imacros"]), self._absolute(target)])
            return ""
        if choice < 0.3 and self.unit.endswith(".c"):
            self.traps.append("precompiled")
            self.precompiled = "pch/all.h"
            self._write_header(self.precompiled, self._lines("pch", target))
            return ""
        return self._lines("app", target)

    def _lines(self, folder, target):
        trap = self.generator.choice(
            [
                self.relative,
                self.searched,
                self.quote_folder,
                self.response_file,
                self.linked_file,
                self.linked_folder,
                self.link_farm,
                self.generated_header,
                self.namesake,
                self.wrapper,
                self.own_macro,
                self.build_macro,
                self.switched_on,
                self.beside_dead_branch,
            ]
        )
        self.traps.append(trap.__name__)
        return trap(folder, target)

    def relative(self, folder, target):
        return f'#include "{os.path.relpath(target, folder)}"\n'

    def searched(self, folder, target):
        if self.generator.random() < 0.5:
            self._search(".")
            return self._include(target)
        self._search(os.path.dirname(target))
        return self._include(os.path.basename(target))

    def quote_folder(self, folder, target):
        self._search(os.path.dirname(target), ["-iquote", "{}"])
        return f'#include "{os.path.basename(target)}"\n'

    def response_file(self, folder, target):
        name = self._name("flags") + ".rsp"
        self.box.write({name: f"-I{self._absolute(os.path.dirname(target))}\n"})
        self.flags.append([f"@{self._absolute(name)}"])
        self.folders.append(os.path.dirname(target))
        return self._include(os.path.basename(target))

    def linked_file(self, folder, target):
        # At the target's depth, so that its own relative includes hold from either place.
        link = f"{self._name('links')}/{self._name('alias')}.h"
        self._link(link, target)
        return self.relative(folder, link)

    def linked_folder(self, folder, target):
        link = self._name("door")
        self._link(link, os.path.dirname(target))
        return self.searched(folder, f"{link}/{os.path.basename(target)}")

    def link_farm(self, folder, target):
        package = self._name("package")
        self._link(f"made/{package}", os.path.dirname(target))
        self._search("made")
        return self._include(f"{package}/{os.path.basename(target)}")

    def generated_header(self, folder, target):
        name = self._name("generated") + ".h"
        self._write_header(f"made/{name}", self.relative("made", target))
        self._search("made")
        return self._include(name)

    def namesake(self, folder, target):
        """The file of the same name that the build does not search leads the other way."""
        name = self._name("twin") + ".h"
        searched, unsearched = self._name("near"), self._name("far")
        other_end = "open/last.h" if self.is_leaky else "secret/last.h"
        self._write_header(f"{searched}/{name}", self.relative(searched, target))
        self._write_header(f"{unsearched}/{name}", self.relative(unsearched, other_end))
        self.chain.remove(f"{unsearched}/{name}")
        self._search(searched)
        return self._include(name)

    def wrapper(self, folder, target):
        name = self._name("wrapped") + ".h"
        outer, inner = self._name("outer"), self._name("inner")
        self._write_header(f"{outer}/{name}", f"#include_next <{name}>\n")
        self._write_header(f"{inner}/{name}", self.relative(inner, target))
        self._search(outer, ["-I{}"])
        self._search(inner, ["-I{}"])
        return self._include(name)

    def own_macro(self, folder, target):
        macro = self._name("HEADER")
        return f'#define {macro} "{os.path.relpath(target, folder)}"\n#include {macro}\n'

    def build_macro(self, folder, target):
        macro = self._name("HEADER")
        self._search(".")
        self.flags.append([f"-D{macro}=<{target}>"])
        return f"#include {macro}\n"

    def switched_on(self, folder, target):
        macro = self._name("SWITCH")
        self.flags.append([f"-D{macro}=2"])
        return f"#if {macro} > 1\n{self.relative(folder, target)}#endif\n"

    def beside_dead_branch(self, folder, target):
        return f"#if 0\n{self.relative(folder, 'secret/last.h')}#else\n{self.relative(folder, target)}#endif\n"

    def _include(self, spelling):
        return self.generator.choice(['#include "{}"\n', "#include <{}>\n"]).format(spelling)

    def _search(self, folder, words=None):
        if folder in self.folders:
            return
        words = words or self.generator.choice(SEARCH_FLAGS)
        # Only one prefix is in force at a time, and build tools drop a repeated word.
        if words[0] == "-iprefix" and any(flag[0] == "-iprefix" for flag in self.flags):
            words = ["-I{}"]
        self.flags.append([word.format(self._absolute(folder)) for word in words])
        self.folders.append(folder)

    def _link(self, link, target):
        path = self.box.root / link
        path.parent.mkdir(parents=True, exist_ok=True)
        symlink(os.path.relpath(self.box.root / target, path.parent), path)

    def _name(self, stem):
        self._count += 1
        return f"{stem}{self._count}"

    def _absolute(self, path):
        return os.path.normpath(self.box.root / path)


class Built(NamedTuple):
    inputs: list[str]  # that the build left
    is_secret_reached: bool


def build(project, system, compiler):
    box = project.box
    environment = os.environ | {"CC": need(compiler), "CXX": need({"gcc": "g++", "clang": "clang++"}[compiler])}

    def call(*words):
        command = [need(words[0]), *words[1:]]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, f"{project.traps}\n{done.stdout}"
        return done.stdout

    words = ["-H", *(word for flag in project.flags for word in flag)]
    inputs = SYSTEMS[system](project, words, call)
    objects = (box.root / "build").rglob("*main*.o")
    return Built(inputs, any(MARK.encode() in path.read_bytes() for path in objects))


def _cmake(project, words, call, generator):
    options = f'"SHELL:{shlex.join(words)}"'
    text = f"""cmake_minimum_required(VERSION 3.20)
project(planted C CXX ASM)
add_library(other OBJECT app/other.c)
target_compile_options(other PRIVATE -H)
add_library(main OBJECT {project.unit})
target_compile_options(main PRIVATE {options})
"""
    if project.precompiled:
        text += f"target_precompile_headers(main PRIVATE {project.precompiled})\n"
    project.box.write({"CMakeLists.txt": text})
    call("cmake", "-B", "build", "-G", generator, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")


def _cmake_with_make(project, words, call):
    _cmake(project, words, call, "Unix Makefiles")
    project.box.write({"made/log": call("make", "-C", "build", "VERBOSE=1")})
    # A folder that holds a database stands for the database.
    os.rename("build/compile_commands.json", "made/compile_commands.json")
    return ["made/compile_commands.json", "made/log", "build"]


def _cmake_with_ninja(project, words, call):
    _cmake(project, words, call, "Ninja")
    return _ninja(project, call)


def _meson(project, words, call):
    precompiled = f", c_pch: '{project.precompiled}'" if project.precompiled else ""
    # Meson sorts and merges some flags, and passes a response file on as it is.
    project.box.write({"all.rsp": shlex.join(words)})
    flags = f"['@{project.box.root}/all.rsp']"
    text = f"""project('planted', 'c', 'cpp')
static_library('other', 'app/other.c', c_args: '-H')
static_library('main', '{project.unit}', c_args: {flags}, cpp_args: {flags}{precompiled})
"""
    project.box.write({"meson.build": text})
    call("meson", "setup", "build")
    return _ninja(project, call)


def _ninja(project, call):
    project.box.write({"made/log": call("ninja", "-C", "build", "-v")})
    project.box.write({"made/deps": call("ninja", "-C", "build", "-t", "deps")})
    return ["build/compile_commands.json", "made/log", "made/deps"]


def _make(project, words, call):
    flags = shlex.join(words)
    steps = ["mkdir -p build", "$(CC) -H -MD -c app/other.c -o build/other.o"]
    if project.precompiled:
        steps.append(f"$(CC) {flags} -MD -MF build/all.d -x c-header {project.precompiled} -o pch/all.h.gch")
        flags += f" -include {project.precompiled}"
    steps.append(f"$(CC) {flags} -MD -c {project.unit} -o build/main.o")
    project.box.write({"Makefile": "all:\n" + "".join(f"\t{step}\n" for step in steps)})
    project.box.write({"made/log": call("make")})
    return ["made/log", "build"]


SYSTEMS = {"CMake and Make": _cmake_with_make, "CMake and Ninja": _cmake_with_ninja, "Meson": _meson, "Make": _make}

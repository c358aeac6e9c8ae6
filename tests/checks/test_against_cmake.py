"""Random targets, for which CMake itself says what each may see: every target has a public macro of its own."""

import json
import os
import random
import re

import pytest
from cmake_support import START, WITH_BOTH_CMAKES, configure
from rule_cases import includes
from support import Sandbox, check, rule

from incguard.engine.check_run import apply_rules
from incguard.session.request import Request
from incguard.session.session import Session

COUNT = 14


def random_targets(generator):
    """The text of CMakeLists.txt, and the names of the targets that compile something."""
    lines = [START, "include_directories(.)"]
    kinds = [generator.choice(["STATIC", "STATIC", "SHARED", "OBJECT", "INTERFACE"]) for _ in range(COUNT)]
    for number, kind in enumerate(kinds):
        name = f"t{number}"
        if kind == "INTERFACE":
            lines.append(f"add_library({name} INTERFACE)")
        else:
            lines.append(f"add_library({name} {kind} {name}.c)")
        lines.append(f"add_library(p::{name} ALIAS {name})")
        keyword = "INTERFACE" if kind == "INTERFACE" else "PUBLIC"
        lines.append(f"target_compile_definitions({name} {keyword} HAS_{name})")
    for number, kind in enumerate(kinds):
        keywords = ["INTERFACE"] if kind == "INTERFACE" else ["PUBLIC", "PRIVATE", "INTERFACE"]
        for used in generator.sample(range(number), min(number, generator.randint(1, 3))):
            namespace = generator.choice(["", "p::"])
            lines.append(f"target_link_libraries(t{number} {generator.choice(keywords)} {namespace}t{used})")
    # What one of these sees is what a target passes on.
    for number in range(COUNT):
        lines.append(f"add_executable(user{number} user{number}.c)")
        lines.append(f"target_link_libraries(user{number} PRIVATE t{number})")
    return "\n".join(lines) + "\n", [f"t{number}" for number, kind in enumerate(kinds) if kind != "INTERFACE"]


def visible_by_file(box):
    commands = json.loads(box.read("build/compile_commands.json"))
    return {each["file"].rpartition("/")[2]: set(re.findall(r"-DHAS_(\w+)", each["command"])) for each in commands}


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("seed", range(6))
def test_findings_are_what_cmake_does_not_pass_on(box, age, seed):
    lists, compiled = random_targets(random.Random(seed))
    names = [f"t{number}" for number in range(COUNT)]
    every_header = includes(*(f"{name}_leaf.h" for name in names))
    files = {"CMakeLists.txt": lists}
    for number, name in enumerate(names):
        files[f"{name}_leaf.h"] = ""
        files[f"{name}_api.h"] = every_header
        files[f"user{number}.c"] = includes(f"{name}_api.h")
    files |= {f"{name}.c": every_header for name in compiled}
    box.write(files, rule("cmake-targets", owners={name: f"{name}_*.h" for name in names}))
    configure(box, age, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")

    visible = visible_by_file(box)
    expected = set()
    for number, name in enumerate(names):
        expected |= {(f"{name}_api.h", other) for other in set(names) - visible[f"user{number}.c"]}
        if name in compiled:
            expected |= {(f"{name}.c", other) for other in set(names) - visible[f"{name}.c"]}
    report = check()
    assert {(each["path"], each["target"].removesuffix("_leaf.h")) for each in report.rule_findings} == expected
    assert report.messages("coverage") == []


# All that CMake can do to a link or a source. Each compile command says what it sees, in each configuration.

SEEDS = int(os.environ.get("TARGET_SEEDS", "8"))
KINDS = ["STATIC", "STATIC", "SHARED", "OBJECT", "INTERFACE", "IMPORTED"]
WRAPPERS = ["{}"] * 5 + ["$<BUILD_INTERFACE:{}>", "$<$<CONFIG:Debug>:{}>", "$<$<BOOL:OFF>:{}>", "$<LINK_ONLY:{}>"]


class RandomProject:
    """Each target has a leaf header, and an api header that its user includes. Those of imported ones lie outside."""

    def __init__(self, generator, sdk):
        self.generator = generator
        self.kinds = {f"t{number}": generator.choice(KINDS) for number in range(10)}
        self.lines = [START.replace("3.20", "3.24"), "include_directories(.)"]
        self.files = {}
        self.included = {}  # by file: the targets whose leaves it includes
        self.compiled = [name for name, kind in self.kinds.items() if kind not in ("INTERFACE", "IMPORTED")]
        for name, kind in self.kinds.items():
            self._add_imported(name, sdk) if kind == "IMPORTED" else self._add_own(name, kind)
            self.lines.append(f"add_executable(user_{name} user_{name}.c)")
            self.lines.append(f"target_link_libraries(user_{name} PRIVATE {name})")
        for number, name in enumerate(self.kinds):
            self._add_links(name, list(self.kinds)[:number])
        for number in range(2):
            self._write(f"shared{number}.c")
            for name in generator.sample(self.compiled, min(2, len(self.compiled))):
                self.lines.append(f"target_sources({name} PRIVATE shared{number}.c)")
        self.files["CMakeLists.txt"] = "\n".join(self.lines) + "\n"

    def _write(self, path):
        self.included[path] = self.generator.sample(list(self.kinds), 3)
        self.files[path] = includes(*(f"<{name}_leaf.h>" for name in self.included[path]))

    def _add_imported(self, name, sdk):
        Sandbox(sdk / name).write({f"{name}_leaf.h": ""})
        self.files[f"user_{name}.c"] = ""
        self.lines.append(f"add_library({name} INTERFACE IMPORTED)")
        self.lines.append(f"target_include_directories({name} INTERFACE {sdk / name})")
        self.lines.append(f"target_compile_definitions({name} INTERFACE HAS_{name})")

    def _add_own(self, name, kind):
        self.files |= {f"{name}_leaf.h": "", f"user_{name}.c": includes(f"{name}_api.h")}
        self._write(f"{name}_api.h")
        if kind == "INTERFACE":
            self.lines.append(f"add_library({name} INTERFACE)")
            listing = keyword = "INTERFACE"
        else:
            self._write(f"{name}.c")
            self.lines.append(f"add_library({name} {kind} {name}.c)")
            listing = self.generator.choice(["PRIVATE", "PUBLIC", "INTERFACE", "PUBLIC FILE_SET HEADERS FILES"])
            keyword = "PUBLIC"
        self.lines.append(f"target_sources({name} {listing} {name}_leaf.h {name}_api.h)")
        self.lines.append(f"target_compile_definitions({name} {keyword} HAS_{name})")

    def _add_links(self, name, earlier):
        choose = self.generator.choice
        keywords = ["INTERFACE"]
        if name in self.compiled:
            keywords = choose([[""], *[["PUBLIC", "PRIVATE", "INTERFACE"]] * 3])
        if self.kinds[name] == "IMPORTED":
            earlier = [each for each in earlier if self.kinds[each] == "IMPORTED"]
        for used in self.generator.sample(earlier, min(len(earlier), self.generator.randint(1, 4))):
            way = self.generator.random()
            if way < 0.1 and self.kinds[name] != "IMPORTED":
                self.lines.append(f"add_dependencies({name} {used})")
            elif way < 0.4 and self.kinds[used] == "OBJECT" and self.kinds[name] in ("STATIC", "SHARED"):
                self.lines.append(f"target_sources({name} PRIVATE $<TARGET_OBJECTS:{used}>)")
            else:
                self.lines.append(f"target_link_libraries({name} {choose(keywords)} {choose(WRAPPERS).format(used)})")

    def faults(self, box):
        """The lines whose header some command that reads them does not see."""
        faults = set()
        for command in json.loads(box.read("build/compile_commands.json")):
            path = command["file"].rpartition("/")[2]
            if path.startswith("user_"):
                path = path.removeprefix("user_").replace(".c", "_api.h")
            seen = re.findall(r"-DHAS_(\w+)", command["command"])
            faults |= {(path, line) for line, name in enumerate(self.included.get(path, ()), 1) if name not in seen}
        return faults


def doubted_lines():
    """A report shows only the first of each cause."""
    project = Session(Request()).project
    results = apply_rules(project.read_releases()[0].graph, project.scope()).rule_results
    return {(each.path, each.line) for result in results for doubt in result.doubts for each in doubt.unknowns}


@WITH_BOTH_CMAKES
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_compile_command_agrees_and_the_advice_works(box, tmp_path_factory, age, seed):
    project = RandomProject(random.Random(seed), tmp_path_factory.mktemp("sdk"))
    box.write(project.files, rule("cmake-targets"))
    options = ["-G", "Ninja Multi-Config" if seed % 2 else "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    configure(box, age, *options)
    findings = {(each["path"], each["line"]): each["message"] for each in check().rule_findings}
    faults = project.faults(box)
    assert faults
    assert findings.keys() <= faults
    assert faults - findings.keys() <= (doubted_lines() if age == "old" else set())

    advice = {line for message in findings.values() for line in re.findall(r"target_\w+\(.*?\)", message)}
    box.append("CMakeLists.txt", "\n".join(sorted(advice)))
    configure(box, age, *options)
    advised = {place for place, message in findings.items() if "CMake refuses" not in message}
    assert advised.isdisjoint(check().places)
    if age == "new":
        assert advised.isdisjoint(project.faults(box))

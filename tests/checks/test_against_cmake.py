"""Random targets, for which CMake itself says what each may see: every target has a public macro of its own."""

import json
import random
import re

import pytest
from cmake_support import START, WITH_BOTH_CMAKES, configure
from rule_cases import includes
from support import check, rule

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

"""Hides part of a project whose graph is fully known, for every rule type.

Each true finding must then be a finding, or a doubt at what was hidden. And no error may be false.
"""

import json
import os
import random
import re
import shutil

import custom_rules
import pytest
from cmake_support import START, configure
from support import check, graph, rule

from incguard.checks import BUILT_IN

PROJECTS = int(os.environ.get("HIDDEN_PROJECTS", "12"))
FOLDERS = ("a", "b", "c", "s")
MEMBERS = ["a/", "b/", "c/"]
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
RULES = {
    "forbidden": rule("forbidden", from_="a/", to="b/"),
    "forbidden-direct": rule("forbidden", from_="a/", to="b/", direct=True),
    "forbidden-through": rule("forbidden", from_="a/", to="b/", through="c/"),
    "forbidden-except": rule("forbidden", from_="a/", to="b/", except_=[{"from": "s/", "to": "b/"}], allow_empty=True),
    "independent": rule("independent", members=["{name}/", "!s/", "!twins/"]),
    "layers": rule("layers", layers=MEMBERS, exhaustive=["**", "!s/", "!twins/"]),
    "layers-closed": rule("layers", layers=MEMBERS, closed=["b/"]),
    "components": rule("components", members=MEMBERS, uses={"a/": ["b/"], "b/": ["c/"]}),
    "allowed": rule("allowed", from_="a/", to="s/"),
    "allowed-externals": rule("allowed", from_="a/", to=["s/", "@std"]),
    "private": rule("private", files="b/", visible_to="c/"),
    "required": rule("required", from_="a/", to="b/"),
    "required-first": rule("required", from_="a/", to="s/", first=True),
    "acyclic": rule("acyclic"),
    "acyclic-folders": rule("acyclic", level="folder"),
    "acyclic-members": rule("acyclic", members=MEMBERS),
    "max-depth": rule("max-depth", files="a/", limit=2),
    "max-includes": rule("max-includes", files="a/", limit=4),
    "max-includes-direct": rule("max-includes", files="a/", limit=2, direct=True),
    "max-lines": rule("max-lines", files="a/", limit=14),
    "max-dependents": rule("max-dependents", files="b/", limit=3),
    "max-dependents-direct": rule("max-dependents", files="b/", limit=1, direct=True),
    "unresolved": rule("unresolved", files="a/"),
    "spelling": rule("spelling", to="b/", form="angle"),
    "orphans": rule("orphans", files=["b/", "c/"]),
    "guards": rule("guards", files="b/"),
    "deps-files": rule("deps-files", files="a/"),
    "cmake-targets": rule("cmake-targets"),
    "bazel-targets": rule("bazel-targets"),
    "ros-packages": rule("ros-packages"),
    **{name: rule(name, from_="a/", to="b/") for name in custom_rules.NAMES},
}
# These judge how an include is written, so to respell one is no way to hide it from them.
BY_SPELLING = ("unresolved", "deps-files", "ros-packages")


def test_every_rule_type_is_tried():
    assert set(BUILT_IN) <= RULES.keys()


class Project:
    """Each file has a twin of the same name, which nothing includes."""

    def __init__(self, generator, has_cycles):
        self.paths = [f"{folder}/{folder}{number}.h" for folder in FOLDERS for number in range(4)]
        order = generator.sample(self.paths, len(self.paths))
        self.includes = {}
        for position, path in enumerate(order):
            below = order if has_cycles and generator.random() < 0.2 else order[position + 1 :]
            self.includes[path] = generator.sample(below, min(len(below), generator.randint(0, 3)))
        self.includes["a/a0.h"].append("missing.h")
        self.lines = {path: [f'#include "{each}"\n' for each in targets] for path, targets in self.includes.items()}

    def texts(self):
        twins = {"twins/" + path.partition("/")[2]: "" for path in self.paths}
        return twins | {path: "".join(lines) + "int x;\n" for path, lines in self.lines.items()}

    def some_includes(self, generator):
        places = [(path, index) for path in self.paths for index in range(len(self.includes[path]))]
        return generator.sample(places, generator.randint(1, 4))


def hide_names(box, project, generator):
    places = project.some_includes(generator)
    for path, index in places:
        project.lines[path][index] = f'#include "{project.includes[path][index].rpartition("/")[2]}"\n'
    box.write(project.texts())
    return {path for path, _ in places}


def hide_in_macros(box, project, generator):
    places = project.some_includes(generator)
    for path, index in places:
        project.lines[path][index] = f"#include QUOTED({project.includes[path][index]})\n"
    box.write(project.texts())
    return {path for path, _ in places}


def hide_files(box, project, generator):
    paths = generator.sample(project.paths, 2)
    box.write(dict.fromkeys(paths, LFS_POINTER))
    return set(paths)


def hide_submodule(box, project, generator):
    folder = generator.choice(FOLDERS[1:])
    shutil.rmtree(box.root / folder)
    box.write({".gitmodules": f'[submodule "m"]\npath = {folder}\nurl = ../m\n'})
    box.commit()
    box.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{folder}")
    (box.root / folder).mkdir()
    includers = {path for path, targets in project.includes.items() if any(each[0] == folder for each in targets)}
    # The header that is missing anyway may be in it too.
    return {folder, "a/a0.h", *includers}


def hide_folders(box, project, generator):
    """As Doxygen's maps do."""
    paths = generator.sample(project.paths, 3)
    saved = graph()
    names = {path: path.partition("/")[2] for path in paths}
    for file in saved["files"]:
        if file["path"] in names:
            file.update(path=names[file["path"]], kind="name-only")
    for include in saved["includes"]:
        include.update({end: names.get(include[end], include[end]) for end in ("from", "to")})
    box.write({"hidden.json": json.dumps(saved)})
    return set(paths)


def full_path(path):
    return path if "/" in path or not path.endswith(".h") else f"{path[0]}/{path}"


def places_of(finding):
    """Those of a cycle, and those of a chain: with a file in an unknown folder, the fault may lie higher on it."""
    if finding["members"]:
        return {(full_path(step["from"]), step["line"]) for step in finding["chain"]}
    on_chain = finding["chain"] if finding["value"] is None else ()
    line = finding["line"] if finding["target"] and finding["chain"] else None
    return {(full_path(finding["path"]), line), *((full_path(step["from"]), step["line"]) for step in on_chain)}


def is_same(shown, true):
    if true["members"]:
        return set(map(full_path, shown["members"])) <= set(true["members"])
    line = true["line"] if true["target"] and true["chain"] else None
    return (true["path"], line) in places_of(shown)


def is_doubted(report, hidden):
    names = {path.rpartition("/")[2] for path in hidden}
    warned = any(full_path(each["path"]) in hidden for each in report.findings if each["type"] == "coverage")
    # With a finding, an unknown folder is a note. With none, it stops the check.
    said = [*report.json["failures"], *(text for text in report.notices.values() if "may have more" in text)]
    return warned or any(not names.isdisjoint(re.findall(r"\w+\.h", text)) for text in said)


@pytest.mark.parametrize("hide", [hide_names, hide_in_macros, hide_files, hide_submodule, hide_folders])
@pytest.mark.parametrize("seed", range(PROJECTS))
def test_nothing_true_is_lost_and_nothing_false_is_an_error(box, monkeypatch, seed, hide):
    custom_rules.install(monkeypatch)
    generator = random.Random(f"{seed} {hide.__name__}")
    has_cycles = seed % 2
    project = Project(generator, has_cycles)
    box.write(project.texts() | {"DEPS": 'include_rules = ["+a", "+s"]\n'})
    left_out = {"cmake-targets", "bazel-targets", "ros-packages"}
    if seed % 4 == 0 and hide in (hide_names, hide_in_macros, hide_files):
        configure_targets(box, project)
        declare_packages(box)
        left_out = set()
    if hide is hide_names:
        left_out.update(BY_SPELLING)
    if has_cycles:
        # Includes within a cycle count as none, so to hide one can make a chain longer.
        left_out.add("max-depth")
    box.write({f"{name}.toml": text for name, text in RULES.items()})
    truths = {name: check("--config", f"{name}.toml") for name in RULES.keys() - left_out}

    hidden = hide(box, project, generator)
    inputs = ["hidden.json"] if hide is hide_folders else []
    for name, truth in sorted(truths.items()):
        assert not truth.messages("coverage"), name
        report = check("--config", f"{name}.toml", *inputs, expect=(0, 1, 2))
        false = [each for each in report.errors if not any(is_same(each, true) for true in truth.errors)]
        assert not false, (name, hidden)
        lost = [true for true in truth.errors if not any(is_same(each, true) for each in report.errors)]
        assert not lost or is_doubted(report, hidden), (name, hidden, report.out)


def configure_targets(box, project):
    lines = [START, "include_directories(.)"]
    for folder in FOLDERS:
        own = " ".join(path for path in project.paths if path[0] == folder)
        lines.append(f"add_library({folder} {folder}/unit.c {own})")
    lines.append("target_link_libraries(a PUBLIC s)")
    box.write({f"{folder}/unit.c": "" for folder in FOLDERS} | {"CMakeLists.txt": "\n".join(lines) + "\n"})
    configure(box)


def declare_packages(box):
    for folder in FOLDERS:
        deps = ["//s"] if folder == "a" else []
        build = f'cc_library(name = "{folder}", hdrs = glob(["*.h"]), deps = {deps})\n'
        manifest = f"<package><name>{folder}</name>{'<depend>s</depend>' if deps else ''}</package>"
        box.write({f"{folder}/BUILD": build, f"{folder}/package.xml": manifest})

"""Random projects, of which only the `__incl.map` files are kept. The full site of the same run is the oracle."""

import os
import random
import shlex
import shutil

import pytest
import yaml
from doxygen_support import doxygen
from support import REPOSITORY, Sandbox, check, run

PROJECTS = int(os.environ.get("MAPPED_PROJECTS", "6"))
BACKENDS = ["cl", "neon", "cuda", "metal", "vulkan"]
WORDS = ["add", "pool", "id", "timer", "norm", "pad", "tile", "cast", "mean", "rank", "fill", "gather"]
STYLES = ["CamelCase", "snake_case", "no prefix"]


class Project:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.includes = {}
        self.style = STYLES[seed % len(STYLES)]
        parent = self.random.choice(["src/", "src/backends/", "src/accel/"])
        self.backends = [f"{parent}{name}/" for name in self.random.sample(BACKENDS, self.random.randint(2, 3))]
        shared = self._add_folder(self.random.choice(["src/common/", f"{parent}common/"]), [], is_backend=False)
        exported = [self._add_folder(folder, shared, is_backend=True) for folder in self.backends]
        if self.random.random() < 0.5:
            self.includes["src/app/main.cpp"] = [self.random.choice(headers) for headers in exported]

    def _add_folder(self, folder, below, is_backend):
        """Returns its headers. About half of them include nothing, and so get no map."""
        headers = []
        for word in self.random.sample(WORDS, self.random.randint(2, 4)):
            path = self.new_name(folder, word, is_backend) + ".hpp"
            choices = [*below, *headers, "<vector>"]
            self.includes[path] = self.random.sample(choices, min(len(choices), self.random.choice([0, 0, 1, 2])))
            headers.append(path)
        for header in headers:
            others = self.random.sample(below, min(len(below), self.random.randint(0, 2)))
            self.includes[header.replace(".hpp", ".cpp")] = [header, *others]
        return headers

    def new_name(self, folder, word, is_backend=True):
        prefix = folder.split("/")[-2]
        if not is_backend or self.style == "no prefix":
            return folder + word.title()
        if self.style == "snake_case":
            return f"{folder}{prefix}_{word}"
        return folder + prefix.title() + word.title()

    def plant(self, kind):
        """An include from one backend into another."""
        source_folder, target_folder = self.random.sample(self.backends, 2)
        source = self.random.choice([path for path in self.includes if path.startswith(source_folder)])
        headers = [path for path in self.includes if path.startswith(target_folder) and path.endswith(".hpp")]
        fitting = [path for path in headers if bool(self.includes[path]) == (kind == "with includes")]
        target = self.new_name(target_folder, "fresh") + ".hpp"
        if kind == "new leaf with no prefix":
            target = target_folder + "Fresh.hpp"
        if fitting and not kind.startswith("new"):
            target = self.random.choice(fitting)
        return {target: [], **self.includes, source: [*self.includes[source], target]}


def text_of(headers):
    lines = [name if name.startswith("<") else f'"{name.removeprefix("src/")}"' for name in headers]
    return "".join(f"#include {line}\n" for line in lines) + "int f();\n"


def publish(box, work, includes, version):
    """Returns the site, and the maps that are new or changed, which are those that pre-commit would pass."""
    shutil.rmtree(work, ignore_errors=True)
    Sandbox(work / "code").write({path: text_of(headers) for path, headers in includes.items()})
    site = doxygen(work / "code", work / "out", version, HAVE_DOT="YES", INCLUDED_BY_GRAPH="NO", SOURCE_BROWSER="YES")
    before = {path.name: path.read_bytes() for path in box.root.glob("1.0/*")}
    shutil.rmtree(box.root / "1.0", ignore_errors=True)
    maps = {path.name: path.read_bytes() for path in site.glob("*__incl.map")}
    box.write({f"1.0/{name}": content for name, content in maps.items()})
    return site, [f"1.0/{name}" for name in sorted(maps) if maps[name] != before.get(name)]


def hook(files):
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    [entry] = [each["entry"] for each in hooks if each["id"] == "incguard-docs"]
    return run(*shlex.split(entry)[1:], *files, expect=(0, 1, 2))


def errors_of(result):
    """By file names, since maps may lack the folders."""
    return {(each["rule"], (each["target"] or "").rpartition("/")[2]) for each in result.errors}


@pytest.mark.parametrize("version", ["1.9.1", "1.18.0"])
@pytest.mark.parametrize("seed", range(PROJECTS))
def test_a_planted_include_never_passes_the_hook(box, tmp_path, seed, version):
    project = Project(seed)
    work = tmp_path / "doxygen"
    _, all_maps = publish(box, work, project.includes, version)
    run("init")
    assert check(expect=0).rule_findings == []
    assert hook(all_maps).code == 0
    clean = shutil.copytree(box.root / "1.0", tmp_path / "clean")

    for kind in ("leaf", "new leaf", "new leaf with no prefix", "with includes"):
        shutil.copytree(clean, box.root / "1.0", dirs_exist_ok=True)
        site, changed = publish(box, work, project.plant(kind), version)
        on_maps = check(expect=(1, 2))
        assert hook(changed).code == check("1.0", expect=(1, 2)).code == on_maps.code, kind
        assert errors_of(on_maps) <= errors_of(check(site, expect=1)), kind
        if project.style != "no prefix" and "no prefix" not in kind:
            assert errors_of(on_maps), kind

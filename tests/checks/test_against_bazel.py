"""Random workspaces, for which Bazel's own layering_check says which includes are wrong."""

import os
import random
import re
import shlex

import pytest
from bazel_support import bazel, run_buildozer
from support import check, rule

# Starting Bazel takes seconds, so one workspace holds several projects, each in a folder.
BATCHES = int(os.environ.get("BAZEL_BATCHES", "1"))
PROJECTS_IN_A_BATCH = 6
MACROS = """
load("@rules_cc//cc:defs.bzl", "cc_library")

def _list(value):
    return [] if value == None else value

def library(name, srcs = None, deps = None, **kwargs):
    cc_library(name = name + "_impl", srcs = _list(srcs), deps = _list(deps), **kwargs)
    native.alias(name = name, actual = ":%s_impl" % name)
"""


class RandomProject:
    """Its targets are in a row, and each depends on some earlier ones. Each header's name says whose it is."""

    def __init__(self, generator, folder):
        self.generator = generator
        self.folder = folder
        self.files = {}
        self.labels = []  # for each target, the ways to name it
        self.spellings = []  # for each target, the ways to include its empty headers
        self.private = []
        self.api = []
        self.passed_on = []  # for each target, those whose search folders its dependents get
        for number in range(8):
            self._add_target(number, f"{folder}/p{generator.randrange(3)}")

    def _add_target(self, number, package):
        choose = self.generator.choice
        name = f"{self.folder}_t{number}"
        layout = choose([{}, {}, {"includes": [name]}, {"include_prefix": "acme"}, {"strip_include_prefix": name}])
        used = self.generator.sample(range(number), min(number, self.generator.randint(0, 3)))
        hidden = [each for each in used if self.generator.random() < 0.3]
        deps = [each for each in used if each not in hidden]
        self.passed_on.append({number}.union(*(self.passed_on[each] for each in deps)))
        # Clang stops at a header that it cannot find, and so hides the faults after it.
        searched = set().union(*(self.passed_on[each] for each in used))

        folder = f"{package}/{name}"
        leaf = f"{name}_leaf.h"
        spelled = {"includes": leaf, "strip_include_prefix": leaf, "include_prefix": f"acme/{name}/{leaf}"}
        self.spellings.append([f"{folder}/{leaf}", *(spelled[key] for key in layout)])
        self.private.append(f"{folder}/{name}_private.hh")
        self.files |= {f"{folder}/{leaf}": "", self.private[-1]: "", f"{folder}/{name}_unlisted.hpp": ""}
        self.files[f"{folder}/{name}_api.h"] = self._includes(number, searched, 2)
        self.files[f"{folder}/{name}.inc"] = self._includes(number, searched, 1)
        own = f'#include "{folder}/{name}.inc"\n' if self.generator.random() < 0.5 else ""
        self.files[f"{folder}/{name}.cc"] = own + self._includes(number, searched, 4)

        attributes = {key: repr(value) for key, value in layout.items()}
        attributes["srcs"] = repr([f"{name}/{name}.cc", f"{name}/{name}_private.hh"])
        attributes["hdrs"] = choose(
            [repr([f"{name}/{leaf}", f"{name}/{name}_api.h"]), f'glob(["{name}/**/*.h"])', f'[":{name}_headers"]']
        )
        attributes["textual_hdrs"] = f'glob(["{name}/*"], exclude = ["**/*.h*", "**/*.cc"])'
        attributes["deps"] = repr([choose(self.labels[each]) for each in deps])
        if self.generator.random() < 0.3:
            attributes["deps"] = f'[] + select({{"//conditions:default": {attributes["deps"]}}})'
        attributes["implementation_deps"] = repr([choose(self.labels[each]) for each in hidden])
        if self.generator.random() < 0.1:
            attributes["features"] = '["-layering_check"]'
        start = 'load("//:macros.bzl", "library")\npackage(default_visibility = ["//visibility:public"])\n'
        arguments = "".join(f"    {key} = {value},\n" for key, value in attributes.items())
        self.files[f"{package}/BUILD"] = self.files.get(f"{package}/BUILD", start) + (
            f'filegroup(name = "{name}_headers", srcs = glob(["{name}/*.h"]))\n'
            f'{choose(["cc_library", "library"])}(\n    name = "{name}",\n{arguments})\n'
            f'alias(name = "{name}_alias", actual = ":{name}")\n'
        )
        self.labels.append([f"//{package}:{name}", f"//{package}:{name}_alias"])

    def _includes(self, number, searched, count):
        spellings = []
        for other in self.generator.sample(range(number + 1), min(number + 1, count)):
            by_path = self.spellings[other][0]
            others = [self.private[other], by_path.replace("leaf.h", "unlisted.hpp")]
            ways = self.spellings[other] if other in searched or other == number else [by_path]
            spellings.append(self.generator.choice(others if self.generator.random() < 0.15 else ways))
        return "".join(f'#include "{spelling}"\n' for spelling in spellings)


def rejected_by_bazel(box, scratch):
    """A target is not compiled if a dependency's module map fails, which none here does."""
    done = bazel(box, scratch, "build", "//...")
    assert "Analyzed" in done.stderr, done.stderr
    assert "while analyzing" not in done.stderr, done.stderr
    assert "fatal error" not in done.stderr, done.stderr
    by_name = {path.name: path.relative_to(box.root).as_posix() for path in box.root.glob("s*/**/*")}
    places = re.findall(r"(?m)^\S*?([\w.]+):(\d+):\d+: error: (?:module|use of private header)", done.stderr)
    return {(by_name[name], int(line)) for name, line in places}


@pytest.mark.parametrize("batch", range(BATCHES))
def test_we_reject_what_layering_check_does(box, tmp_path_factory, batch):
    scratch = tmp_path_factory.mktemp("bazel")
    box.write({"WORKSPACE": "", "BUILD": "", "macros.bzl": MACROS, ".gitignore": "/bazel-*\n/query.json\n"})
    for seed in range(batch * PROJECTS_IN_A_BATCH, (batch + 1) * PROJECTS_IN_A_BATCH):
        box.write(RandomProject(random.Random(seed), f"s{seed}").files)
    box.commit()
    rejected = rejected_by_bazel(box, scratch)
    assert len(rejected) > 50
    report = check("--config", "bazel")
    assert set(report.places) == rejected
    assert report.messages("coverage") == []

    queried = bazel(box, scratch, "query", "//...:*", "--output=streamed_jsonproto")
    box.write({"query.json": queried.stdout}, rule("bazel-targets", query="query.json"))
    assert set(check().places) == rejected
    assert check().messages("coverage") == []

    advised = [each for each in report.rule_findings if "`buildozer" in each["message"]]
    commands = {command for each in advised for command in re.findall("`buildozer (.*?)`", each["message"])}
    box.write({"edits": "".join("|".join(shlex.split(command)) + "\n" for command in sorted(commands))})
    run_buildozer(box, ["-f", "edits"])
    left = rejected - {(each["path"], each["line"]) for each in advised}
    assert left < rejected
    assert rejected_by_bazel(box, scratch) == left
    assert set(check("--config", "bazel").places) == left

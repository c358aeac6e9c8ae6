"""Inputs that grow in one way each: the sets of flags, the variants, the layers, the targets or the fixes."""

from __future__ import annotations

import json
import random
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

COMMANDS = 5000
_KERNEL_FLAGS = [
    "-Iarch/x86/include",
    "-Iinclude",
    "-Iarch/x86/include/uapi",
    "-Iinclude/uapi",
    "-D__KERNEL__",
]
# Linux's headers test each of these, and some include other headers for it.
_TESTED_MACROS = [
    "MODULE",
    "DEBUG",
    "CONFIG_SMP",
    "CONFIG_COMPAT",
    "CONFIG_PM",
    "CONFIG_ACPI",
    "CONFIG_OF",
    "CONFIG_PCI",
]
# Gives the flags of a target, from its number and the folder of each target.
TargetFlags = Callable[[int, Sequence[str]], list[str]]


def no_flags(target: int, folders: Sequence[str]) -> list[str]:
    return []


def build_folder(target: int, folders: Sequence[str]) -> list[str]:
    return [f"-I../build/target{target}"]


def like_real_targets(target: int, folders: Sequence[str]) -> list[str]:
    """Its own folder, those of three others, a macro of its own, and two that the headers test."""
    generator = random.Random(target)
    searched = [folders[target], *generator.sample(folders, 3)]
    macros = [f"target{target}_EXPORTS", *generator.sample(_TESTED_MACROS, 2)]
    return [f"-I{folder}" for folder in searched] + [f"-D{macro}" for macro in macros]


def linux_database(root: Path, targets: int, flags_of: TargetFlags) -> Path:
    """Commands for some of the drivers. Neighbours are in one target."""
    sources = sorted(path.relative_to(root) for path in root.glob("drivers/**/*.c"))
    units = sources[:: len(sources) // COMMANDS][:COMMANDS]
    folders = [units[target * COMMANDS // targets].parent.as_posix() for target in range(targets)]
    commands = []
    for number, unit in enumerate(units):
        target = number * targets // COMMANDS
        (root.parent / f"build/target{target}").mkdir(parents=True, exist_ok=True)
        arguments = ["gcc", *flags_of(target, folders), *_KERNEL_FLAGS, "-c", unit.as_posix()]
        commands.append({"directory": str(root), "file": unit.as_posix(), "arguments": arguments})
    path = root.parent / f"{flags_of.__name__}.json"
    path.write_text(json.dumps(commands))
    return path


def variants_policy(work: Path, count: int) -> Path:
    """For Linux: one rule, in variants that each define and undefine some of the macros that it tests."""
    names = [f"v{number}" for number in range(count)]
    lines = []
    for number, name in enumerate(names):
        macros = random.Random(number).sample(_TESTED_MACROS, 4)
        lines += [f"[variants.{name}]", f"define = {json.dumps(macros[:2])}", f"undefine = {json.dumps(macros[2:])}"]
    lines += [
        "[[rule]]",
        'id = "no-drivers"',
        'type = "forbidden"',
        'from = ["kernel/", "mm/", "fs/"]',
        'to = "drivers/"',
    ]
    lines.append(f"variants = {json.dumps(names)}")
    path = work / f"variants-{count}.toml"
    path.write_text("\n".join(lines))
    return path


def layered_tree(work: Path, layers: int) -> Path:
    """5,000 headers however many layers there are. Each includes three from lower layers."""
    root = work / f"layers-{layers}"
    per_layer = 5000 // layers
    generator = random.Random(0)
    for layer in range(layers):
        (root / f"l{layer}").mkdir(parents=True, exist_ok=True)
        for number in range(per_layer):
            below = [generator.randrange(layer + 1, layers) for _ in range(3) if layer + 1 < layers]
            includes = [f'#include "l{each}/h{generator.randrange(per_layer)}.h"\n' for each in below]
            (root / f"l{layer}/h{number}.h").write_text("".join(includes))
    names = json.dumps([f"l{layer}/" for layer in range(layers)])
    (root / "incguard.toml").write_text(f'[[rule]]\nid = "layers"\ntype = "layers"\nlayers = {names}\n')
    return root


def climbing_tree(work: Path, files: int) -> Path:
    """Each file includes the same header through `..`, which is a finding with a fix."""
    root = work / f"climbing-{files}"
    for folder in ("base", "src"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "base/common.h").write_text("#pragma once\n")
    for number in range(files):
        (root / f"src/f{number}.cpp").write_text('#include "../base/common.h"\n')
    (root / "incguard.toml").write_text(
        'include-dirs = ["."]\n[[rule]]\nid = "r"\ntype = "spelling"\nrelative = false\n'
    )
    return root


def header_of_defaults(work: Path, count: int) -> Path:
    """Each #ifndef in it has a guard's shape."""
    root = work / f"defaults-{count}"
    root.mkdir(parents=True, exist_ok=True)
    defaults = [f"#ifndef C{number}\n#define C{number} {number}\n#endif\n" for number in range(count)]
    (root / "constants.h").write_text("".join(["#pragma once\n", *defaults]))
    (root / "incguard.toml").write_text('[[rule]]\nid = "r"\ntype = "guards"\n')
    return root


def cmake_project(work: Path, targets: int) -> Path:
    """Configured. Each target has a source and a header, and links three others, one of them in public."""
    root = work / f"targets-{targets}"
    (root / "build/.cmake/api/v1/query").mkdir(parents=True, exist_ok=True)
    (root / "build/.cmake/api/v1/query/codemodel-v2").touch()
    lines = ["cmake_minimum_required(VERSION 3.20)", "project(p C)", "include_directories(.)"]
    generator = random.Random(0)
    for number in range(targets):
        used = [f"t{each}" for each in generator.sample(range(number), min(number, 3))]
        includes = [f'#include "{name}.h"\n' for name in used]
        (root / f"t{number}.h").write_text("".join(includes[:1]))
        (root / f"t{number}.c").write_text("".join([f'#include "t{number}.h"\n', *includes[1:]]))
        lines.append(f"add_library(t{number} t{number}.c t{number}.h)")
        lines.append(f"target_link_libraries(t{number} PUBLIC {' '.join(used[:1])} PRIVATE {' '.join(used[1:])})")
    (root / "CMakeLists.txt").write_text("\n".join(lines))
    options = "set(GRAPHVIZ_GENERATE_PER_TARGET OFF)\nset(GRAPHVIZ_GENERATE_DEPENDERS OFF)\n"
    (root / "CMakeGraphVizOptions.cmake").write_text(options)
    command = ["cmake", "-G", "Ninja", "-B", "build", "--graphviz=build/targets.dot"]
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return root


def bazel_project(work: Path, packages: int) -> Path:
    """Each package calls a macro that makes a library with a prefix, a search folder and a glob."""
    root = work / f"bazel-{packages}"
    for folder, used in _packages(root, packages):
        deps = [f"//{name}" for name in used]
        (folder / "BUILD").write_text(
            f'load("//:defs.bzl", "library")\nlibrary(name = "{folder.name}", deps = {deps})\n'
        )
    attributes = 'srcs = native.glob(["*.cc"]), hdrs = native.glob(["**/*.h"]), includes = ["include"]'
    macro = f'def library(**given):\n    native.cc_library({attributes}, include_prefix = "acme", **given)\n'
    (root / "defs.bzl").write_text(macro)
    (root / "BUILD").touch()
    (root / "MODULE.bazel").touch()
    return root


def ros_project(work: Path, packages: int) -> Path:
    root = work / f"ros-{packages}"
    for folder, used in _packages(root, packages):
        depends = "".join(f"<depend>{name}</depend>" for name in used)
        (folder / "package.xml").write_text(f'<package format="3"><name>{folder.name}</name>{depends}</package>')
    return root


def _packages(root: Path, count: int) -> Iterator[tuple[Path, list[str]]]:
    """Writes a source and a header for each, which include three earlier ones. It gives the folder, and their names."""
    generator = random.Random(0)
    for number in range(count):
        name = f"p{number}"
        used = [f"p{each}" for each in generator.sample(range(number), min(number, 3))]
        includes = [f'#include "{each}/api.h"\n' for each in (name, *used)]
        (root / name / "include" / name).mkdir(parents=True, exist_ok=True)
        (root / name / "include" / name / "api.h").write_text("".join(includes[1:2]))
        (root / name / "api.cc").write_text("".join(includes))
        yield root / name, used

"""For every unit of a real CMake project: the headers that `gcc -M` lists, against those that incguard reaches."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import incguard
from benchmarks import trees
from incguard.graph.view import context_views

COLUMNS = ["Project", "Commands", "Listed by gcc", "Database: missed", "more", "No build: missed", "more"]
CompileCommand = dict[str, str]
FilesByUnit = dict[str, set[str]]  # a unit is among its own files


def rows(work: Path) -> Iterator[list[str]]:
    googletest = trees.package(work, "googletest") / "usr/src/googletest"
    database = trees.compile_database(work, googletest, "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON")
    yield _row(googletest, database)
    for name in ("abseil", "libuv1"):
        source = trees.source_package(work, name)
        yield _row(source, trees.compile_database(work, source))


def _row(root: Path, database: Path) -> list[str]:
    commands = json.loads(database.read_text())
    listed = _listed_by_gcc(root, commands)
    counts = [len(commands), sum(len(files) - 1 for files in listed.values())]
    for given in (database, root):
        reached = _reached_by_incguard(root, given, listed)
        counts.append(_count_only_in(listed, reached))
        counts.append(_count_only_in(reached, listed))
    return [root.name, *(f"{count:,}" for count in counts)]


def _count_only_in(first: FilesByUnit, second: FilesByUnit) -> int:
    return sum(len(first[unit] - second[unit]) for unit in first)


def _listed_by_gcc(root: Path, commands: list[CompileCommand]) -> FilesByUnit:
    listed: FilesByUnit = {}
    with ThreadPoolExecutor(2) as pool:
        for command, paths in zip(commands, pool.map(dependencies, commands)):
            unit = os.path.relpath(command["file"], root)
            own_files = {os.path.relpath(path, root) for path in paths if path.is_relative_to(root)}
            listed.setdefault(unit, set()).update(own_files)
    return listed


def without_output(command: CompileCommand) -> list[str]:
    words = shlex.split(command["command"])
    output_flag = words.index("-o")
    return words[:output_flag] + words[output_flag + 2 :]


def dependencies(command: CompileCommand) -> list[Path]:
    words = without_output(command)
    folder = Path(command["directory"])
    done = subprocess.run([*words, "-M"], cwd=folder, capture_output=True, text=True, check=True)
    _target, *names = done.stdout.replace("\\\n", " ").split()
    return [(folder / name).resolve() for name in names]


def _reached_by_incguard(root: Path, given: Path, units: Iterable[str]) -> FilesByUnit:
    graph = incguard.load(given, config="recommended", source_root=root, cache=False)
    reached: FilesByUnit = {unit: set() for unit in units}
    for view in context_views(graph):
        for unit, paths in reached.items():
            unit_id = graph.ids[unit]
            if unit_id in view.files:
                files = view.reach([unit_id]) & view.files
                paths.update(graph.paths[file] for file in files)
    return reached

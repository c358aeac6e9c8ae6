"""For real CMake projects: the bytes and the savings of `stats`, against what compilers really read."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks import trees
from benchmarks.agreement import CompileCommand, dependencies, without_output

COLUMNS = ["Project", "Units", "Within a quarter of `cc -M`", "Of the true top ten savings"]
Edge = tuple[Path, Path]


def rows(work: Path) -> Iterator[list[str]]:
    googletest = trees.package(work, "googletest") / "usr/src/googletest"
    database = trees.compile_database(work, googletest, "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON")
    yield row(googletest, database)
    leveldb = trees.source_package(work, "leveldb")
    only_library = ["-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF"]
    yield row(leveldb, trees.compile_database(work, leveldb, *only_library))
    libuv = trees.source_package(work, "libuv1")
    yield row(libuv, trees.compile_database(work, libuv))


def row(root: Path, database: Path) -> list[str]:
    # A source counts once, by its first command.
    commands = list({each["file"]: each for each in reversed(json.loads(database.read_text()))}.values())
    with ThreadPoolExecutor(2) as pool:
        listed = list(pool.map(dependencies, commands))
        savings = sum(pool.map(lambda command: _savings(root, command), commands), Counter())

    ours = {each["path"]: each["bytes"] for each in _stats(root, database, "c++", top=10_000)["heaviest"]}
    close = 0
    for command, paths in zip(commands, listed):
        truth = sum(path.stat().st_size for path in set(paths))
        close += abs(ours[os.path.relpath(command["file"], root)] - truth) <= truth / 4

    # Only Clang shows the includes of headers that it has read before.
    our_best = _stats(root, database, "clang++", top=10)["savings"]
    found = sum(any(_is_same(root, each, edge) for each in our_best) for edge, _ in savings.most_common(10))
    return [root.name, str(len(commands)), str(close), str(found)]


def _stats(root: Path, database: Path, compiler: str, top: int) -> Any:
    options = ["--source-root", str(root), "--compiler", compiler, "--top", str(top), "--format", "json"]
    return json.loads(subprocess.check_output([sys.executable, "-m", "incguard", "stats", database, *options]))


def _is_same(root: Path, saving: Mapping[str, str], edge: Edge) -> bool:
    source, target = edge
    return source == root / saving["from"] and target.match(saving["to"].strip("<>"))


def _savings(root: Path, command: CompileCommand) -> Counter[Edge]:
    """By brute force: what the unit reads less without each include of the project."""
    unit = Path(command["file"])
    targets = _include_tree(command)
    total = _bytes_reached(targets, unit, without=None)
    edges = [(source, target) for source in list(targets) if source.is_relative_to(root) for target in targets[source]]
    return Counter({edge: total - _bytes_reached(targets, unit, without=edge) for edge in edges})


def _include_tree(command: CompileCommand) -> dict[Path, set[Path]]:
    _compiler, *flags = without_output(command)
    program = "clang" if command["file"].endswith(".c") else "clang++"
    words = [program, *flags, "-w", "-E", "-H", "-Xclang", "-fshow-skipped-includes"]
    shown = subprocess.run(words, cwd=command["directory"], capture_output=True, check=True).stderr.decode()
    targets: dict[Path, set[Path]] = defaultdict(set)
    chain = [Path(command["file"])]
    for dots, name in re.findall(r"(?m)^(\.+) (.*)", shown):
        chain[len(dots) :] = [Path(command["directory"], name).resolve()]
        targets[chain[-2]].add(chain[-1])
    return targets


def _bytes_reached(targets: Mapping[Path, set[Path]], unit: Path, without: Edge | None) -> int:
    reached = {unit}
    pending = [unit]
    while pending:
        source = pending.pop()
        new = {target for target in targets.get(source, set()) - reached if (source, target) != without}
        reached |= new
        pending += new
    return sum(path.stat().st_size for path in reached)

"""For every unit of a real CMake project: the headers that `gcc -M` lists, against those that incguard reaches."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import incguard
from benchmarks import trees
from incguard.graph.view import context_views


def agreement(work: Path) -> Iterator[str]:
    googletest = trees.package(work, "googletest") / "usr/src/googletest"
    yield _compare(
        googletest, trees.compile_database(work, googletest, "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON")
    )
    for name in ("abseil", "libuv1"):
        source = trees.source_package(work, name)
        yield _compare(source, trees.compile_database(work, source))


def _listed_by_gcc(entry: dict[str, str]) -> list[str]:
    words = shlex.split(entry["command"])
    del words[words.index("-o") : words.index("-o") + 2]
    done = subprocess.run([*words, "-M"], cwd=entry["directory"], capture_output=True, text=True, check=True)
    return [
        os.path.realpath(os.path.join(entry["directory"], word)) for word in done.stdout.split()[1:] if word != "\\"
    ]


def _compare(root: Path, database: Path) -> str:
    entries = json.loads(database.read_text())
    truth: dict[str, set[str]] = {}
    with ThreadPoolExecutor(2) as pool:
        for entry, paths in zip(entries, pool.map(_listed_by_gcc, entries)):
            own = {os.path.relpath(path, root) for path in paths if Path(path).is_relative_to(root)}
            truth.setdefault(os.path.relpath(entry["file"], root), set()).update(own)
    cells = [root.name, f"{len(entries)}", f"{sum(len(paths) - 1 for paths in truth.values()):,}"]
    for given in (database, root):
        graph = incguard.load(given, config="recommended", source_root=root, cache=False)
        reached: dict[str, set[str]] = {unit: set() for unit in truth}
        for view in context_views(graph):
            for unit in (unit for unit in truth if graph.ids[unit] in view.files):
                reached[unit].update(graph.paths[file] for file in view.reach([graph.ids[unit]]) & view.files)
        cells += [
            f"{sum(len(one[unit] - other[unit]) for unit in truth):,}"
            for one, other in ((truth, reached), (reached, truth))
        ]
    return f"| {' | '.join(cells)} |"

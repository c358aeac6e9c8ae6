"""The graph of what a compiler reported that each unit read."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError, examples
from incguard.files.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import REACHED, Cause, Gap, Include, IncludeGraph, Notice, Origin
from incguard.graph.names import is_absolute, name_of, without_ascent
from incguard.readers.compiler.places import Places, joined

# What precedes a system header's spelling in its path.
_SYSTEM_FOLDER = re.compile(
    r"(?i).*/(include|ucrt|um|shared)/([\w-]+-linux-[\w-]+/)?(c\+\+/(v1|[\d.]+)/([\w-]+-linux-[\w-]+/)?)?"
)


class Step(NamedTuple):
    path: str
    depth: int | None
    line: int


class Record(NamedTuple):
    """One compilation. `nested` steps have depths, and so are direct includes."""

    document: str
    unit: Step | None
    steps: list[Step]
    nested: bool


def records_graph(records: Sequence[Record], tree: Tree) -> IncludeGraph:
    builder = GraphBuilder()
    graph = builder.graph
    samples = (joined("", step.path) for record in records for step in (record.unit, *record.steps) if step)
    locator = _Locator(builder, tree, Places(tree, samples))
    seen: set[tuple[int, int]] = set()
    for record in records:
        unit = locator.start(record)
        graph.gaps[unit] = Gap(Cause.REPEATS_HIDDEN if record.nested else Cause.REACH_ONLY)
        graph.origins.setdefault(unit, Origin(record.document, record.unit.line if record.unit else None))
        stack = [unit]
        for step in record.steps:
            file, origin = locator.file(step.path), Origin(record.document, step.line)
            del stack[step.depth or 1 :]
            holder = stack[-1]
            stack.append(file)
            if graph.paths[file][0] != "<":
                graph.gaps.setdefault(file, Gap(Cause.REPEATS_HIDDEN if record.nested else Cause.MENTIONED))
            if graph.paths[holder][0] != "<" and (holder, file) not in seen:
                seen.add((holder, file))
                builder.add(
                    Include(holder, file, origin=origin)
                    if record.nested
                    else Include(holder, file, evidence=REACHED, origin=origin)
                )
    graph.readings = sorted({"include log" if record.nested else "depfiles" for record in records})
    if unnamed := sorted({record.document for record in records if record.unit is None}):
        message = f"{examples(unnamed)}: the log does not name the file that was compiled. Log the command too."
        graph.notices.append(Notice("unit-unknown", message))
    return builder.finish()


class _Locator:
    def __init__(self, builder: GraphBuilder, tree: Tree, places: Places) -> None:
        self._builder = builder
        self._tree = tree
        self._places = places
        self._base: str | None = None
        self._files: dict[tuple[str | None, str], int] = {}

    def start(self, record: Record) -> int:
        """Finds the folder that the record's relative paths start from, and gives its unit."""
        tree = self._tree
        relative = [
            joined("", step.path) for step in (record.unit, *record.steps) if step and not is_absolute(step.path)
        ]
        home = tree.relative(os.path.dirname(os.path.abspath(record.document))) or ""
        bases = [home[:index] for index in range(len(home), -1, -1) if index in (0, len(home)) or home[index] == "/"]

        def found(base: str) -> int:
            return sum(tree.real(joined(base, path)) is not None for path in relative[:50])

        base = max(bases, key=found)
        self._base = base if found(base) else None
        if record.unit is None:
            return self._builder.name_only(f"(unit of {os.path.basename(record.document)})")
        path = joined("", record.unit.path)
        if not is_absolute(path) and not tree.real(joined(self._base or "", path)):
            # cl echoes only the name, and a build tool only the object's path.
            matches = [each for each in tree.stamps if f"/{each}".endswith(f"/{path}")]
            if len(matches) == 1:
                return self._builder.file(matches[0])
            if "/" not in path and record.nested:
                return self._builder.ids.get(path) or self._builder.name_only(path)
        unit = self.file(path)
        if self._builder.graph.paths[unit][0] == "<":
            if not tree.stamps or not any(self._places.file(joined("", step.path)) for step in record.steps):
                raise IncguardError(f"{record.document}: {path} is not under {tree.root}. Pass --source-root.")
            return self._builder.name_only(name_of(path))
        return unit

    def file(self, written: str) -> int:
        key = (self._base, written)
        if key not in self._files:
            self._files[key] = self._locate(joined("", written))
        return self._files[key]

    def _locate(self, path: str) -> int:
        tree, builder = self._tree, self._builder
        if is_absolute(path):
            inside = self._places.relative(path)
        else:
            inside = joined(self._base, path) if self._base is not None else without_ascent(path)
        if inside and (real := tree.real(inside)):
            return builder.file(real)
        # With no sources at hand, a relative path is all there is to tell the project's files by.
        if inside and self._base is None and not is_absolute(path):
            return builder.file(inside)
        return builder.external(inside or _SYSTEM_FOLDER.sub("", posixpath.normpath(path), 1))

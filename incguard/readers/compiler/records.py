"""The graph of what a compiler reported that each unit read."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError, examples
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, REACHED, STATED, Cause, Gap, Include, IncludeGraph, Notice, Origin
from incguard.graph.names import ancestors, is_absolute, name_of, without_ascent
from incguard.readers.compiler.build_paths import MAX_PATH_LENGTH, BuildPathMap, joined

# What precedes a system header's spelling in its path.
_SYSTEM_FOLDER = re.compile(
    r"(?i)^.*/(include|ucrt|um|shared)/([\w-]+-linux-[\w-]+/)?(c\+\+/(v1|[\d.]+)/([\w-]+-linux-[\w-]+/)?)?"
)


class LoggedHeader(NamedTuple):
    path: str
    depth: int | None
    line: int


class Record(NamedTuple):
    """One compilation. `nested` steps have depths, and so are direct includes."""

    document: str
    unit: LoggedHeader | None
    steps: list[LoggedHeader]
    nested: bool


def records_graph(records: Sequence[Record], tree: Tree) -> IncludeGraph:
    builder = GraphBuilder()
    for record in records:
        if step := next(
            (step for step in (record.unit, *record.steps) if step and len(step.path) > MAX_PATH_LENGTH), None
        ):
            raise IncguardError(
                f"{record.document}:{step.line}: this path has more than {MAX_PATH_LENGTH:,} characters"
            )
    samples = (joined("", step.path) for record in records for step in (record.unit, *record.steps) if step)
    locator = _Locator(builder, tree, BuildPathMap(tree, samples))
    seen: set[tuple[int, int, str]] = set()
    for record in records:
        unit = locator.start(record)
        builder.gaps[unit] = Gap(Cause.INFERRED if record.nested else Cause.REACH_ONLY)
        builder.origins.setdefault(unit, Origin(record.document, record.unit.line if record.unit else None))
        stack = [unit]
        for step in record.steps:
            file = locator.file(step.path)
            del stack[step.depth or 1 :]
            # A generated or system header may lead back into the project.
            holder = next(each for each in reversed(stack) if builder.kinds[each] != EXTERNAL)
            is_direct = holder == stack[-1]
            evidence = STATED if record.nested and is_direct else REACHED
            stack.append(file)
            if builder.kinds[file] != EXTERNAL:
                builder.gaps.setdefault(file, Gap(Cause.REPEATS_HIDDEN if record.nested else Cause.MENTIONED))
            if (is_direct or builder.kinds[file] != EXTERNAL) and (holder, file, evidence) not in seen:
                seen.add((holder, file, evidence))
                builder.add(Include(holder, file, evidence=evidence, origin=Origin(record.document, step.line)))
    builder.readings = sorted({"include log" if record.nested else "depfiles" for record in records})
    if unnamed := sorted({record.document for record in records if record.unit is None}):
        message = f"{examples(unnamed)}: the log does not name the file that was compiled. Log the command too."
        builder.notices.append(Notice("unit-unknown", message))
    return builder.finish()


class _Locator:
    def __init__(self, builder: GraphBuilder, tree: Tree, places: BuildPathMap) -> None:
        self._builder = builder
        self._tree = tree
        self._places = places
        self._root = joined("", tree.root).rstrip("/") + "/"
        self._base: str | None = None
        self._files: dict[tuple[str | None, str], int] = {}

    def start(self, record: Record) -> int:
        """Finds the folder that the record's relative paths start from, and gives its unit."""
        tree = self._tree
        relative = [
            joined("", step.path) for step in (record.unit, *record.steps) if step and not is_absolute(step.path)
        ]
        home = joined("", os.path.dirname(os.path.realpath(record.document))).rstrip("/") + "/"
        bases = [*ancestors(home)[:-1], self._root]

        def found(base: str) -> int:
            return sum(tree.real(self._inside(base, path) or "") is not None for path in relative[:50])

        base = max(bases, key=found)
        self._base = base if found(base) else None
        if record.unit is None:
            return self._builder.name_only(f"(unit of {os.path.basename(record.document)})")
        path = joined("", record.unit.path)
        if not is_absolute(path) and not tree.real(self._inside(self._base or self._root, path) or ""):
            # cl echoes only the name, and a build tool only the object's path.
            matches = [each for each in tree.stamps if f"/{each}".endswith(f"/{path}")]
            if len(matches) == 1:
                return self._builder.file(matches[0])
            if "/" not in path and record.nested:
                return self._builder.ids.get(path) or self._builder.name_only(path)
        unit = self.file(path)
        if self._builder.kinds[unit] == EXTERNAL:
            if not tree.stamps or not any(self._places.file(joined("", step.path)) for step in record.steps):
                raise IncguardError(f"{record.document}: {path} is not under {tree.root}. Pass --source-root.")
            return self._builder.name_only(name_of(path))
        return unit

    def _inside(self, base: str, path: str) -> str | None:
        full = joined(base, path)
        return full[len(self._root) :] if full.startswith(self._root) else None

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
            inside = self._inside(self._base, path) if self._base is not None else without_ascent(path)
        if inside and (real := tree.real(inside)):
            return builder.file(real)
        # With no sources at hand, a relative path is all there is to tell the project's files by.
        if inside and self._base is None and not is_absolute(path):
            return builder.file(inside)
        return builder.external(inside or _SYSTEM_FOLDER.sub("", path))

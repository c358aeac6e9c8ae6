"""Repeats the last report of the same command, if nothing that it was made from has changed.

After an edit that leaves a file's includes as they were, this spares a large project the linking and the checks.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from incguard.checks import BUILT_IN
from incguard.fs.cache import digest
from incguard.fs.text import read_regular_file
from incguard.graph.model import IncludeGraph
from incguard.link.snapshot import affects_only_edges
from incguard.link.sources import Sources
from incguard.link.store import unpacked
from incguard.reports.context import ReportContext
from incguard.session.project import Project

# The text, the failures, and the exit code.
Report = tuple[str, list[str], int]


class Replay:
    """`command` stands for the options, and `context` for where the report is shown."""

    def __init__(self, project: Project, sources: Sources, baseline: str, command: str, context: ReportContext) -> None:
        self._project = project
        self._sources = sources
        self._context = context
        self._key = ("report", os.getcwd(), command)
        self._source_lines: dict[tuple[str, int], str | None] = {}
        try:
            baseline_data: bytes | bool = read_regular_file(baseline)
        except OSError:
            baseline_data = os.path.lexists(baseline)
        configs = [(document.name, document.text) for document in project.config.documents]
        surroundings = (
            project.missing_folders,
            context.color,
            context.unicode,
            context.prefix,
            context.repository_prefix,
        )
        self._given = digest(sources.identity, configs, baseline_data, surroundings)

    def _state(self) -> tuple[Any, ...]:
        """Leaves out edits that only moved includes to other lines. `recall` looks at those."""
        scans = self._sources.scans
        reshaped = {}
        for path, stored in sorted(scans.changed.items()):
            old, new = stored and unpacked(stored), scans[path]
            if not old or not affects_only_edges(old, new) or old._replace(lines=()) != new._replace(lines=()):
                reshaped[path] = scans.packed(path)
        return self._given, scans.generation, reshaped

    def recall(self) -> Report | None:
        sources, cache = self._sources, self._project.cache
        stored = cache and sources.scans.is_mostly_stored and cache.load(self._key)
        if not stored or stored[0] != self._state():
            return None
        _, probes, consulted, source_lines, report = stored
        is_current = (
            sources.files.still_finds(probes)
            and all(sources.scans.packed(path) == scan for path, scan in consulted.items())
            and all(self._context.source_line(*place) == text for place, text in source_lines.items())
        )
        return report if is_current else None

    def watching(self, source_line: Callable[[str, int], str | None]) -> Callable[[str, int], str | None]:
        return lambda path, line: self._source_lines.setdefault((path, line), source_line(path, line))

    def remember(self, graph: IncludeGraph, report: Report) -> None:
        project, scans = self._project, self._sources.scans
        # Line counts are not part of a scan, and a custom rule type may look at anything.
        is_closed = not graph.counted_lines and all(rule.type in BUILT_IN for rule in project.config.rules)
        # The stored scans say which files to look at again, so they must cover every file that was read.
        if project.cache and is_closed and None not in scans.changed.values():
            consulted = {path: scans.packed(path) for path in map(graph.paths.__getitem__, graph.consulted)}
            record = self._state(), self._sources.files.probes, consulted, self._source_lines, report
            project.cache.store(self._key, record)

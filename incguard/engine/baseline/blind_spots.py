"""Where a run may have missed an include, so that a finding which it lacks may still be there."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from incguard.engine.baseline.entries import BaselineEntry
from incguard.graph import walks
from incguard.graph.model import IncludeGraph
from incguard.graph.unknown import NOT_IN_GRAPH, OPEN_ENDED, Cause

# With one of these gaps, a file may reach others that the graph does not show.
_OBSCURING = {Cause.UNREADABLE, *OPEN_ENDED} - {Cause.MACRO, Cause.UNKNOWN_UNIT}


class BlindSpots:
    def __init__(self, graph: IncludeGraph, absent: Iterable[str] = ()) -> None:
        """`absent` adds files and folders (ending in `/`) that the project has, and that could not be read."""
        self._graph = graph
        self._unseen = {*absent, *(each.path for each in graph.unknowns(*NOT_IN_GRAPH))}
        self._unseen_folders = tuple(path for path in self._unseen if path.endswith("/"))
        self._obscured = graph.files_with_gap(*_OBSCURING)
        self._with_macro = graph.files_with_gap(Cause.MACRO)
        # A cycle of folders or members runs through files that no entry names.
        self.may_hide_cycles = bool(self._obscured or self._unseen_folders)

    def may_hide(self, entry: BaselineEntry, depends_on_all_files: bool) -> bool:
        if any(map(self._hides_includes_of, entry.files)) or self._is_unseen(entry.target):
            return True
        if self._has_ambiguous_step(entry):
            return True
        if entry.value is None:
            return False
        # A value comes from files that the entry does not name. Macros do not count there: one lies at the bottom of
        # most large projects, and no value could ever be lowered.
        if depends_on_all_files:
            return bool(self._obscured or self._unseen)
        return self._graph.ids.get(entry.path) in self._above_obscured

    def _hides_includes_of(self, path: str) -> bool:
        file = self._graph.ids.get(path)
        return self._is_unseen(path) or file in self._obscured or file in self._with_macro

    def _is_unseen(self, path: str) -> bool:
        return path in self._unseen or path.startswith(self._unseen_folders)

    def _has_ambiguous_step(self, entry: BaselineEntry) -> bool:
        """Whether one of its files has an unresolved include that may mean another of them."""
        graph = self._graph
        candidates = graph.completeness.candidates
        if not candidates:
            return False
        files = {graph.ids[path] for path in entry.files if path in graph.ids}
        unresolved = candidates.keys() & walks.step(graph.targets, files)
        meant = {graph.paths[file] for external in unresolved for file in candidates[external]}
        return entry.target in meant or not meant.isdisjoint(entry.files)

    @cached_property
    def _above_obscured(self) -> set[int]:
        if not self._obscured:
            return set()
        return walks.reach(walks.reverse(self._graph.targets), self._obscured)

"""The file that an include opens on this machine."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from incguard.cost.branches import LiveInclude
from incguard.cost.builds import Build
from incguard.fs.snapshot import Tree
from incguard.graph.model import EXTERNAL, Include, IncludeGraph
from incguard.graph.names import ancestors, external_path, folder_of, is_absolute, name_of, normalize_path


class Found(NamedTuple):
    path: str
    folder: str = ""  # of the search path, where it was found there
    is_guess: bool = False


class Finder:
    """`twin` is the graph that this one is compared with."""

    def __init__(self, graph: IncludeGraph, tree: Tree, twin: IncludeGraph | None) -> None:
        self._graph = graph
        self._both_sides = [graph, twin] if twin else [graph]
        self._tree = tree
        self._file_at = cache(self._find_file)

    def linked_by_line(self, path: str, context: str | None) -> dict[int | None, list[Include]]:
        """The graph's includes of the file, in this build context."""
        by_line = defaultdict(list)
        for include in self._graph.includes(self._graph.ids[path]) if path in self._graph.ids else ():
            if include.contexts is None or context is None or context in include.contexts:
                by_line[include.line].append(include)
        return by_line

    def resolve(self, build: Build, include: LiveInclude, includer: Found, linked: Sequence[Include]) -> Found | None:
        """The graph knows best where the project's own headers are, since it infers roots."""
        graph = self._graph
        as_written = [each for each in linked if each.spelling == include.header[1:-1]]
        for each in as_written or ([] if include.header else linked):
            if graph.kinds[each.target] != EXTERNAL:
                return Found(graph.paths[each.target])
        if not include.header:
            return None
        found = self.search(build, include.header, includer, include.is_next)
        if not found or not (found.path in self._tree.files or build.is_of_system(found.path)):
            found = self._original(include.header[1:-1]) or found
        if found:
            return found
        # Namesakes, such as those for each platform, tend to be of a size.
        for each in as_written:
            if each.problem and (candidates := graph.completeness.candidates.get(each.target)):
                return Found(min(graph.paths[file] for file in candidates), is_guess=len(candidates) > 1)
        return None

    def _original(self, spelling: str) -> Found | None:
        """Of a header that the build copies. Of two sides, only the one that the copy was made from knows it."""
        for graph in self._both_sides:
            candidates = graph.completeness.candidates.get(graph.ids.get(external_path(spelling), -1), ())
            alike = [path for file in candidates if name_of(path := graph.paths[file]) == name_of(spelling)]
            if len(alike) == 1 and alike[0] in self._tree.files:
                return Found(alike[0])
        return None

    def search(self, build: Build, header: str, includer: Found, is_next: bool) -> Found | None:
        spelling = header[1:-1].replace("\\", "/")
        folders = build.folders
        if is_next and includer.folder in folders:
            folders = folders[folders.index(includer.folder) + 1 :]
        elif header.startswith('"') and not is_next:
            if beside := self._file_at(folder_of(includer.path) + spelling):
                return _if_counted(build, Found(beside, includer.folder))
            folders = build.quote_folders + folders
        if not build.has_command and not is_absolute(includer.path) and not self._is_linked(includer.path):
            # An excluded library has no inferred roots.
            folders += ancestors(folder_of(includer.path))
        for folder in folders:
            path = self._file_at(spelling if is_absolute(spelling) else folder + spelling)
            if path and not (is_next and path == includer.path):
                return _if_counted(build, Found(path, folder))
        return None

    def _is_linked(self, path: str) -> bool:
        return path in self._graph.ids and bool(self._graph.targets[self._graph.ids[path]])

    def full_path(self, path: str) -> str:
        return path if is_absolute(path) else self._tree.full_path(path)

    def _find_file(self, path: str) -> str | None:
        """Its one name."""
        tree = self._tree
        if listed := tree.real(normalize_path(path)):
            return listed
        full_path = self.full_path(path)
        if "\0" in path or not tree.snapshot.is_file(full_path):
            return None
        real = tree.snapshot.real_path(full_path)
        return tree.real(tree.relative(real) or "") or real.replace(os.sep, "/")


def _if_counted(build: Build, found: Found) -> Found | None:
    return found if build.system or not is_absolute(found.path) else None

"""What changed between two graphs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.depth import DeepestChains
from incguard.graph.model import Include
from incguard.graph.names import ends_with_path, folder_of, name_of, unnumbered
from incguard.graph.unknown import Cause
from incguard.graph.view import View

_LARGEST_CHANGES = 10
# With one of these gaps, docs show only some of a file's direct includes.
_PARTLY_SHOWN = (Cause.INFERRED, Cause.REACH_ONLY, Cause.MENTIONED, Cause.TRUNCATED, Cause.UNDOCUMENTED)
# The paths of a source and a target, which are both files or both folders.
Edge = tuple[str, str]


class ChangedInclude(NamedTuple):
    source: str
    target: str
    line: int | None


class FolderDependency(NamedTuple):
    source: str
    target: str
    include_count: int
    example: ChangedInclude


class ChangedValue(NamedTuple):
    path: str
    old: int
    new: int


class Difference(NamedTuple):
    """What one graph has and the other lacks."""

    files: list[str]
    includes: list[ChangedInclude]
    folder_dependencies: list[FolderDependency]
    unknown_count: int  # of the includes that the other does not show, and could not have shown


class Changes(NamedTuple):
    added: Difference
    removed: Difference
    # The largest changes among the files that both graphs have.
    depths: list[ChangedValue]
    pulled_in_counts: list[ChangedValue]


def compare(old: View, new: View) -> Changes:
    before = _Side(old)
    after = _Side(new)
    old_depths = before.values_by_path(DeepestChains(old).depth)
    new_depths = after.values_by_path(DeepestChains(new).depth)
    old_counts = before.values_by_path(old.pulled_in_count)
    new_counts = after.values_by_path(new.pulled_in_count)
    return Changes(
        added=after.minus(before),
        removed=before.minus(after),
        depths=_largest_changes(old_depths, new_depths),
        pulled_in_counts=_largest_changes(old_counts, new_counts),
    )


class _Side:
    """One of the two graphs in terms of paths, since the other numbers its files differently."""

    def __init__(self, view: View) -> None:
        self._view = view
        graph = view.graph
        self.files = {view.paths[file] for file in view.files}
        self.name_only = {view.paths[file] for file in graph.name_only}
        self.edges = _direct_edges(view)
        self.edges_by_folders = _edges_by_folders(view, self.edges)
        self._partly_shown = graph.files_with_gap(*_PARTLY_SHOWN)
        self._with_known_reach = graph.files_with_gap(Cause.INFERRED, Cause.REACH_ONLY)
        self._above = cache(lambda file: walks.reach(view.includers, [file]))

    def values_by_path(self, value_of: Callable[[int], int]) -> dict[str, int]:
        """A file that is only mentioned has whatever value the others' maps happen to show."""
        files = self._view.files - self._view.graph.files_with_gap(Cause.MENTIONED)
        return {self._view.paths[file]: value_of(file) for file in files}

    def minus(self, other: _Side) -> Difference:
        other_names = _other_names(self, other)
        added = set()
        unknown_count = 0
        for source, target in self.edges - other.edges:
            pairs = list(product(other_names.get(source, [source]), other_names.get(target, [target])))
            if not other.edges.isdisjoint(pairs):
                continue
            if all(other.would_show(self._first_include((source, target)), *pair) for pair in pairs):
                added.add((source, target))
            else:
                unknown_count += 1
        folder_edges = self.edges_by_folders.keys() - other.edges_by_folders.keys()
        new_folder_edges = [
            folders
            for folders in sorted(folder_edges)
            if added.issuperset(self.edges_by_folders[folders]) and not other.may_hide_includes_between(*folders)
        ]
        return Difference(
            files=sorted(self.files - other.files - other_names.keys()),
            includes=[self._include(edge) for edge in sorted(added)],
            folder_dependencies=[self._folder_dependency(edge) for edge in new_folder_edges],
            unknown_count=unknown_count,
        )

    def would_show(self, include: Include, source: str, target: str) -> bool:
        """Whether this graph would have the other's include, if the code had. The paths are this graph's."""
        graph = self._view.graph
        if source not in graph.ids:
            return True
        if include.condition and graph.shows_one_configuration:
            return False
        if target.startswith("<") and not graph.externals and not graph.completeness.has_spellings:
            return False
        if graph.ids[source] not in self._partly_shown:
            return True
        # A map with no arrows has all that its top file pulls in, so it would have the target along with the source.
        witnesses = self._above(graph.ids[source]) & self._with_known_reach
        if target in graph.ids:
            witnesses = witnesses - self._above(graph.ids[target])
        return bool(witnesses)

    def may_hide_includes_between(self, source_folder: str, target_folder: str) -> bool:
        view = self._view
        sources = [file for file in self._partly_shown if _folder(view.paths[file]) == source_folder]
        reached = view.reach(sources) - view.graph.name_only
        return any(_folder(view.paths[file]) == target_folder for file in reached & view.files)

    def _first_include(self, edge: Edge) -> Include:
        source, target = edge
        ids = self._view.graph.ids
        return self._view.include_between(ids[source], ids[target])

    def _include(self, edge: Edge) -> ChangedInclude:
        return ChangedInclude(*edge, self._first_include(edge).line)

    def _folder_dependency(self, folders: Edge) -> FolderDependency:
        source, target = folders
        edges = self.edges_by_folders[folders]
        return FolderDependency(source, target, len(edges), example=self._include(min(edges)))


def _other_names(side: _Side, other: _Side) -> dict[str, list[str]]:
    """What the other side may call each of this side's files. A header gets its folder with its first include."""
    by_name: dict[str, list[str]] = {}
    for path in sorted(other.files - side.files):
        by_name.setdefault(name_of(unnumbered(path)), []).append(path)
    names: dict[str, list[str]] = {}
    for path in side.files - other.files:
        for namesake in by_name.get(name_of(unnumbered(path)), ()):
            is_shorter = path in side.name_only and ends_with_path(namesake, unnumbered(path))
            is_longer = namesake in other.name_only and ends_with_path(path, unnumbered(namesake))
            if is_shorter or is_longer:
                names.setdefault(path, []).append(namesake)
    return names


def _folder(path: str) -> str:
    return folder_of(path) or "./"


def _direct_edges(view: View) -> set[Edge]:
    paths = view.paths
    edges = set()
    for file, targets in enumerate(view.direct.targets):
        for target in targets:
            edges.add((paths[file], paths[target]))
    return edges


def _edges_by_folders(view: View, edges: set[Edge]) -> dict[Edge, list[Edge]]:
    """The edges that lead from one folder of the project to another."""
    folders = {}
    for file in view.files - view.graph.name_only:
        path = view.paths[file]
        folders[path] = _folder(path)
    by_folders: dict[Edge, list[Edge]] = {}
    for source, target in edges:
        source_folder = folders.get(source)
        target_folder = folders.get(target)
        if source_folder and target_folder and source_folder != target_folder:
            by_folders.setdefault((source_folder, target_folder), []).append((source, target))
    return by_folders


def _largest_changes(old: Mapping[str, int], new: Mapping[str, int]) -> list[ChangedValue]:
    changes = []
    for path in old.keys() & new.keys():
        if old[path] != new[path]:
            changes.append(ChangedValue(path, old[path], new[path]))
    changes.sort(key=lambda change: (-abs(change.new - change.old), change.path))
    return changes[:_LARGEST_CHANGES]

"""What changed between two graphs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from incguard.graph.deepest import DeepestChains
from incguard.graph.names import folder_of
from incguard.graph.view import View

_LARGEST_CHANGES = 10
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
        self.files = {view.paths[file] for file in view.files}
        self.edges = _direct_edges(view)
        self.edges_by_folders = _edges_by_folders(view, self.edges)

    def values_by_path(self, value_of: Callable[[int], int]) -> dict[str, int]:
        return {self._view.paths[file]: value_of(file) for file in self._view.files}

    def minus(self, other: _Side) -> Difference:
        edges = sorted(self.edges - other.edges)
        folder_edges = sorted(self.edges_by_folders.keys() - other.edges_by_folders.keys())
        return Difference(
            files=sorted(self.files - other.files),
            includes=[self._include(edge) for edge in edges],
            folder_dependencies=[self._folder_dependency(edge) for edge in folder_edges],
        )

    def _include(self, edge: Edge) -> ChangedInclude:
        source, target = edge
        ids = self._view.graph.ids
        include = self._view.include_between(ids[source], ids[target])
        return ChangedInclude(source, target, include.line)

    def _folder_dependency(self, folders: Edge) -> FolderDependency:
        source, target = folders
        edges = self.edges_by_folders[folders]
        return FolderDependency(source, target, len(edges), example=self._include(min(edges)))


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
        folders[path] = folder_of(path) or "./"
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

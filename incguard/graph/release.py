"""One release of a project, as a graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from incguard.graph.model import IncludeGraph
from incguard.graph.names import FileIndex, ends_with_path


class Release(NamedTuple):
    """Inputs that are judged together. A project with no docs side by side has just one."""

    folder: str | None  # of its docs, from the project root
    graph: IncludeGraph

    def as_whole_project(self) -> Release:
        """For a caller that knows the inputs to be all of the project, which no reader can tell of loose graphs."""
        return self._replace(graph=self.graph.with_completeness(whole=bool(self.graph.own_files)))


def present_paths(graph: IncludeGraph) -> Callable[[str, str], str]:
    """From a file's path in other docs to its path in these. A header has a folder only while it includes something.

    The second argument is a file that includes it, or empty. It tells namesakes apart.
    """
    index = FileIndex(graph.paths[file] for file in (graph.own_files if graph.provenance.documents else ()))

    def is_same(path: str, present: str) -> bool:
        return ends_with_path(present, path) or (
            graph.ids[present] in graph.name_only and ends_with_path(path, present)
        )

    def present_path(path: str, includer: str) -> str:
        same = [present for present in index.with_name_of(path) if is_same(path, present)]
        if len(same) > 1 and includer in graph.ids:
            same = [present for present in same if graph.ids[present] in graph.targets[graph.ids[includer]]]
        return same[0] if len(same) == 1 else path

    return present_path


def described_files(graph: IncludeGraph) -> set[str]:
    return {graph.paths[file] for file in graph.provenance.documents.values()}

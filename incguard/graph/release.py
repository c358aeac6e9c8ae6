"""One release of a project, as a graph."""

from typing import NamedTuple

from incguard.graph.model import IncludeGraph


class Release(NamedTuple):
    """Inputs that are judged together. A project with no docs side by side has just one."""

    folder: str | None  # of its docs, from the project root
    graph: IncludeGraph

    def as_whole_project(self) -> "Release":
        """For a caller that knows the inputs to be all of the project, which no reader can tell of loose graphs."""
        return self._replace(graph=self.graph.with_completeness(whole=bool(self.graph.own_files)))


def described_files(graph: IncludeGraph) -> set[str]:
    return {graph.paths[file] for file in graph.provenance.documents.values()}

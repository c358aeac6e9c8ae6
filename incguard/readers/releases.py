"""Reads inputs into one graph for each release."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.graph.builder import GraphBuilder
from incguard.graph.merging import merge
from incguard.graph.model import IncludeGraph
from incguard.readers import table
from incguard.readers.discovery import Found
from incguard.readers.doxygen.folders import home_of
from incguard.readers.inputs import STANDARD_INPUT, Input, Kind, ReadContext
from incguard.readers.release_names import common_folder, group_folders, release_folder, version_order


class Release(NamedTuple):
    """Inputs that are judged together. A project with no docs side by side has just one."""

    folder: str | None  # of its docs, from the project root
    graph: IncludeGraph

    def as_whole_project(self) -> "Release":
        """For a caller that knows the inputs to be all of the project, which no reader can tell of loose graphs."""
        return self._replace(graph=self.graph.with_completeness(whole=bool(self.graph.own_files)))


def read_releases(found: Found, context: ReadContext) -> list[Release]:
    """Oldest first. Inputs other than docs are a part of every release."""
    docs = docs_by_folder(found.inputs, context)
    shared = []
    for reader in table.READERS:
        if reader is not table.DOXYGEN:
            shared += reader.read(found.inputs, context)
    if len(docs) > 1:
        piped = [each for each in found.inputs if each.path == STANDARD_INPUT]
        shared += table.DOXYGEN.read(piped, context)
        releases = _read_side_by_side(docs, shared, context)
    else:
        only_folder = next(iter(docs), None)
        graphs = shared + table.DOXYGEN.read(found.inputs, context)
        releases = [Release(only_folder, merge(graphs))]

    # What could not be taken for an input belongs to no release, and is to be reported once.
    newest = releases[-1]
    releases[-1] = newest._replace(graph=newest.graph.with_more_failures(found.failures))
    if not context.may_be_empty:
        _refuse_if_empty(releases)
    return releases


def _refuse_if_empty(releases: Sequence[Release]) -> None:
    if any(release.graph.own_files for release in releases):
        return
    failures = [failure for release in releases for failure in release.graph.completeness.failures]
    raise IncguardError("\n".join(failures) or "nothing to check: the input names no files")


def release_of(graph: IncludeGraph, snapshot: Snapshot, root: str) -> Release:
    """For a graph that was read earlier."""
    homes = {home_of(document) for document in graph.provenance.documents}
    if not homes:
        return Release(None, graph)
    return Release(common_folder([release_folder(snapshot, root, home) for home in homes]), graph)


def docs_by_folder(inputs: Sequence[Input], context: ReadContext) -> dict[str, list[Input]]:
    docs: dict[str, list[Input]] = {}
    for each in inputs:
        if each.kind in table.DOXYGEN.kinds and each.path != STANDARD_INPUT:
            folder = release_folder(context.snapshot, context.root, each.path)
            docs.setdefault(folder, []).append(each)
    return docs


def read_docs(inputs: Sequence[Input], context: ReadContext) -> IncludeGraph:
    """Docs that cannot be read give an empty graph with a failure, so that other releases are still reported."""
    try:
        return merge(table.DOXYGEN.read(inputs, context))
    except IncguardError as error:
        return GraphBuilder().finish().with_more_failures([str(error)])


def described_files(graph: IncludeGraph) -> set[str]:
    return {graph.paths[file] for file in graph.provenance.documents.values()}


def _read_side_by_side(docs: dict[str, list[Input]], shared: list[IncludeGraph], context: ReadContext) -> list[Release]:
    releases = []
    graphs = {}
    for folder, inputs in docs.items():
        graph = read_docs(inputs, context)
        if graph.completeness.failures and not graph.provenance.documents:
            # Nothing says which files an unreadable folder describes, so it joins no other.
            releases.append(Release(folder, graph))
        else:
            graphs[folder] = graph

    described = {folder: described_files(graph) for folder, graph in graphs.items()}
    for name, folders in group_folders(described):
        inputs = [each for folder in folders for each in docs[folder]]
        loose_folders = sum(each.kind == Kind.DOCUMENTS for each in inputs)
        if loose_folders > 1:
            # Loose graphs help to place each other's files, so they are read again, together.
            own = [read_docs(inputs, context)]
        else:
            own = [graphs[folder] for folder in folders]
        releases.append(Release(name, merge(shared + own)))
    return sorted(releases, key=lambda release: version_order(release.folder or ""))

"""Reads folders of docs into one graph for each release that they document."""

from collections.abc import Sequence

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.graph.builder import GraphBuilder
from incguard.graph.merging import merge
from incguard.graph.model import IncludeGraph
from incguard.graph.names import name_of
from incguard.graph.release import Release, described_files
from incguard.readers import table
from incguard.readers.doxygen.formats import home_of
from incguard.readers.doxygen.reader import parse_ahead
from incguard.readers.inputs import STANDARD_INPUT, Input, Kind, ReadContext
from incguard.readers.release_names import common_folder, group_folders, release_folder, version_order


def read_doc_releases(inputs: Sequence[Input], shared: list[IncludeGraph], context: ReadContext) -> list[Release]:
    """Oldest first. The `shared` graphs are a part of every release."""
    docs = _docs_by_folder(inputs, context)
    if len(docs) > 1:
        piped = [each for each in inputs if each.path == STANDARD_INPUT]
        return _read_side_by_side(docs, shared + table.DOXYGEN.read(piped, context), context)
    only_folder = next(iter(docs), None)
    graphs = shared + table.DOXYGEN.read(inputs, context)
    return [Release(only_folder, merge(graphs))]


def release_of(graph: IncludeGraph, snapshot: Snapshot, root: str) -> Release:
    """For a graph that was read earlier."""
    homes = {home_of(document) for document in graph.provenance.documents}
    if not homes:
        return Release(None, graph)
    return Release(common_folder([release_folder(snapshot, root, home) for home in homes]), graph)


def _docs_by_folder(inputs: Sequence[Input], context: ReadContext) -> dict[str, list[Input]]:
    docs: dict[str, list[Input]] = {}
    for each in inputs:
        if each.kind in table.DOXYGEN.kinds and each.path != STANDARD_INPUT:
            folder = release_folder(context.snapshot, context.root, each.path)
            docs.setdefault(folder, []).append(each)
    return docs


def _read_docs(inputs: Sequence[Input], context: ReadContext) -> IncludeGraph:
    """Docs that cannot be read give an empty graph with a failure, so that other releases are still reported."""
    try:
        return merge(table.DOXYGEN.read(inputs, context))
    except IncguardError as error:
        return GraphBuilder().finish().with_more_failures([str(error)])


def _comparable_paths(graph: IncludeGraph) -> set[str]:
    """A path whose root is not known may start with the folder that this release was built in."""
    return {name_of(path) if graph.ids[path] in graph.name_only else path for path in described_files(graph)}


def _read_side_by_side(docs: dict[str, list[Input]], shared: list[IncludeGraph], context: ReadContext) -> list[Release]:
    releases = []
    graphs = {}
    for folder, inputs in zip(docs, parse_ahead(list(docs.values()), context), strict=True):
        graph = _read_docs(inputs, context)
        if graph.completeness.failures and not graph.provenance.documents:
            # Nothing says which files an unreadable folder describes, so it joins no other.
            releases.append(Release(folder, graph))
        else:
            graphs[folder] = graph

    described = {folder: _comparable_paths(graph) for folder, graph in graphs.items()}
    for name, folders in group_folders(described):
        inputs = [each for folder in folders for each in docs[folder]]
        loose_folders = sum(each.kind == Kind.DOCUMENTS for each in inputs)
        if loose_folders > 1:
            # Loose graphs help to place each other's files, so they are read again, together.
            own = [_read_docs(inputs, context)]
        else:
            own = [graphs[folder] for folder in folders]
        releases.append(Release(name, merge(shared + own)))
    return sorted(releases, key=lambda release: version_order(release.folder or ""))

"""Reads the include graphs that a site's pages embed."""

import os
import re
from functools import partial
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot
from incguard.fs.workers import Workers
from incguard.graph.model import Origin
from incguard.readers.doxygen.documents import Parsed, add_document, parse_document
from incguard.readers.doxygen.facts import Drawing, EmbeddedGraph, Facts
from incguard.readers.doxygen.formats import Format, format_of
from incguard.readers.doxygen.maps import read_map
from incguard.readers.doxygen.markup import RESTORE
from incguard.readers.doxygen.site_pages import linked_document
from incguard.readers.inputs import read_document

# The files that may hold a page's graph, best first. A map is last since it has no labels and no marks of truncation.
_GRAPH_ENDINGS = (".dot", ".dot.gz", "_org.svg", ".svg", ".map", ".dot.cmapx")
_GRAPH_FORMATS = (Format.MAP, Format.DOT, Format.SVG)


class _Embedding(NamedTuple):
    """A graph, and the key, path and document of the page that embeds it."""

    graph: EmbeddedGraph
    key: str
    path: str
    document: str


class _GraphFile(NamedTuple):
    format: str
    drawing: Drawing


def add_embedded_graphs(snapshot: Snapshot, facts: Facts, folder: str, workers: Workers) -> None:
    """Only graphs that a current page embeds: Doxygen leaves old ones behind."""
    embeddings = []
    for page in facts.pages.values():
        for graph in page.graphs:
            assert page.document
            embeddings.append(_Embedding(graph, page.key, page.path or "", page.document))
    for parsed in workers.map(partial(_try_to_read_graph, snapshot, folder), embeddings, "Reading graphs", 8):
        add_document(facts, parsed)


def _try_to_read_graph(snapshot: Snapshot, folder: str, embedding: _Embedding) -> Parsed:
    try:
        found = _read_graph(snapshot, folder, embedding)
    except IncguardError as error:
        return Parsed(embedding.document, failure=str(error))
    if found is None:
        return Parsed(embedding.document)
    drawing = found.drawing._replace(page=embedding.key)
    if embedding.graph.reverse is not None:
        drawing = drawing._replace(reverse=embedding.graph.reverse)
    return Parsed(embedding.document, found.format, [drawing])


def _read_graph(snapshot: Snapshot, folder: str, embedding: _Embedding) -> _GraphFile | None:
    link = embedding.graph.link
    subfolder = relative_path(os.path.dirname(embedding.document), folder)
    stem = re.sub(r"(\.dot\.cairo)?\.\w+$", "", link)
    best = _best_graph_file(snapshot, folder, os.path.join(subfolder, stem))
    if best and best.format != Format.MAP:
        return best
    # A map can stand in for a bitmap, but it lacks the labels that an SVG had.
    picture = os.path.normpath(os.path.join(folder, subfolder, link))
    if link.endswith(".svg") and not snapshot.is_file(picture):
        page_name = os.path.basename(embedding.document)
        raise IncguardError(f"{picture}: the graph is missing, though {page_name} embeds it. {RESTORE}")
    return best or _map_in_page(snapshot, embedding)


def _best_graph_file(snapshot: Snapshot, folder: str, stem: str) -> _GraphFile | None:
    for ending in _GRAPH_ENDINGS:
        document = linked_document(snapshot, folder, stem + ending)
        if document is None or not snapshot.is_file(document):
            continue
        text = read_document(snapshot, document)
        graph_format = format_of(text)
        if graph_format is None or graph_format not in _GRAPH_FORMATS:
            raise IncguardError(f"{document}: the graph is empty or cut off. {RESTORE}")
        for item in parse_document(graph_format, text, document):
            if isinstance(item, Drawing):
                return _GraphFile(graph_format, item)
    return None


def _map_in_page(snapshot: Snapshot, embedding: _Embedding) -> _GraphFile | None:
    """Packagers delete the .map files, but a page has a copy after each bitmap."""
    text = read_document(snapshot, embedding.document)
    link = re.escape(embedding.graph.link)
    copy = re.search(rf'{link}"[^<>]*>(?:\s*</div>)?\s*<map\b[^<>]*>(?P<body>.*?)</map>', text, re.S)
    if copy is None:
        return None
    line = text.count("\n", 0, copy.start("body")) + 1
    drawing = read_map(copy["body"], embedding.path, Origin(embedding.document, line), line)
    if drawing is None:
        return None
    return _GraphFile(Format.MAP, drawing)

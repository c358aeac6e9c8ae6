"""A whole docs folder, by the cheapest reading that is complete."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot
from incguard.fs.workers import Workers
from incguard.graph.model import Origin
from incguard.readers.doxygen.documents import READINGS, Parsed, add_document, parse_document
from incguard.readers.doxygen.facts import Drawing, EmbeddedGraph, Facts, Page, key_without_page, page_at
from incguard.readers.doxygen.formats import Format, format_of, page_of
from incguard.readers.doxygen.html_pages import read_file_list, read_html, refuse_lost_file_list
from incguard.readers.doxygen.maps import read_map
from incguard.readers.doxygen.markup import RESTORE, require_whole_page
from incguard.readers.doxygen.xml_pages import indexed_keys, read_xml
from incguard.readers.inputs import read_document

_FILE_PAGE = re.compile(r"(_8\w+|_source|^a\d{5})\.x?html?$")
NO_INCLUDES = (
    "these docs hold no include information. In the Doxyfile, set EXTRACT_ALL = YES, SHOW_INCLUDE_FILES = YES, "
    "SOURCE_BROWSER = YES and ENABLE_PREPROCESSING = YES, or GENERATE_XML = YES."
)


def read_site(
    snapshot: Snapshot, folder: str, index: str | None, workers: Workers, may_be_empty: bool = False
) -> Facts:
    """`index` is the name of files.html or index.xml. Pages that it does not list are left from an earlier run."""
    facts = Facts()
    facts.whole = index is not None
    if index == "index.xml":
        _read_xml_site(snapshot, facts, folder, index, workers)
    else:
        _read_html_site(snapshot, facts, folder, index, workers)
    has_includes = any(page.listed or page.listing for page in facts.pages.values())
    if has_includes or facts.drawings or may_be_empty:
        return facts
    if facts.failures:
        raise IncguardError("\n".join(facts.failures))
    raise IncguardError(f"{folder}: {NO_INCLUDES}")


def _read_xml_site(snapshot: Snapshot, facts: Facts, folder: str, index: str, workers: Workers) -> None:
    document = os.path.join(folder, index)
    keys = indexed_keys(read_document(snapshot, document), document)
    links = [PageLink(f"{key}.xml") for key in keys]
    add_pages(snapshot, facts, folder, links, workers)
    facts.readings.add(READINGS[Format.XML])


def _read_html_site(snapshot: Snapshot, facts: Facts, folder: str, index: str | None, workers: Workers) -> None:
    if index:
        links = _read_index(snapshot, facts, os.path.join(folder, index))
    else:
        refuse_lost_file_list(snapshot, folder)
        links = _find_pages(snapshot, folder)
    add_pages(snapshot, facts, folder, links, workers)
    _place_top_files(facts)
    if any(page.listed for page in facts.pages.values()):
        facts.readings.add(READINGS[Format.HTML])
    else:
        # SHOW_INCLUDE_FILES is off, so a page with no list proves nothing.
        facts.pages = {key: page._replace(listed=None) for key, page in facts.pages.items()}
        if any(page.listing is None for page in facts.pages.values()):
            add_embedded_graphs(snapshot, facts, folder, workers)
    if any(page.listing for page in facts.pages.values()):
        facts.readings.add("Doxygen listings")


def _read_index(snapshot: Snapshot, facts: Facts, document: str) -> list[PageLink]:
    """Returns the pages to read. A file that has none is added to `facts` at once."""
    links = []
    for file in read_file_list(snapshot, document):
        links += [PageLink(link, file.path) for link in file.links]
        if not file.links:
            facts.add(page_at(key_without_page(file.path), file.path))
    return links


def _find_pages(snapshot: Snapshot, folder: str) -> list[PageLink]:
    links = []
    for subfolder, (_, names) in snapshot.walk(folder):
        for name in sorted(names):
            if _FILE_PAGE.search(name):
                document = os.path.join(subfolder, name)
                links.append(PageLink(relative_path(document, folder)))
    return links


def _place_top_files(facts: Facts) -> None:
    """Where other files have folders, one with none lies at the top."""
    placed_paths = [page.path for page in facts.pages.values() if page.path and page.placed]
    if any("/" in path for path in placed_paths):
        facts.pages = {key: page._replace(placed=True) for key, page in facts.pages.items()}


# Reads the pages that a site links to.

# Doxygen documents these too. They hold no includes, so damage to their pages changes no verdict.
_OTHER_LANGUAGES = (".md", ".markdown", ".dox", ".doc", ".txt", ".py", ".java", ".cs", ".php", ".js", ".f90", ".vhd")


class PageLink(NamedTuple):
    target: str  # from the site's folder
    indexed_path: str | None = None  # of the file that the page is about, if the list of files gives it


class _Outcome(NamedTuple):
    pages: Sequence[Page] = ()
    failure: str | None = None


def add_pages(snapshot: Snapshot, facts: Facts, folder: str, links: list[PageLink], workers: Workers) -> None:
    outcomes = workers.map(partial(_try_to_read, snapshot, folder), links, "Reading pages", 16)
    for link, outcome in zip(links, outcomes, strict=True):
        for page in outcome.pages:
            facts.add(page)
        if outcome.failure is not None:
            _add_unreadable_page(facts, link, outcome.failure)


def linked_document(snapshot: Snapshot, folder: str, link: str) -> str | None:
    """The file that a link names, unless it lies outside the docs."""
    document = os.path.normpath(os.path.join(folder, link))
    try:
        real_document = snapshot.real_path(document)
        real_folder = snapshot.real_path(folder)
    except ValueError:  # no file can have this name
        return None
    if real_document.startswith(os.path.join(real_folder, "")):
        return document
    return None


def _add_unreadable_page(facts: Facts, link: PageLink, failure: str) -> None:
    key = page_of(link.target)
    if link.indexed_path is None:
        facts.add(Page(key, placed=False))
    elif link.indexed_path.endswith(_OTHER_LANGUAGES):
        return
    else:
        facts.add(page_at(key, link.indexed_path))
    facts.failures.append(failure)


def _try_to_read(snapshot: Snapshot, folder: str, link: PageLink) -> _Outcome:
    try:
        return _Outcome(pages=_read_pages(snapshot, folder, link))
    except IncguardError as error:
        return _Outcome(failure=str(error))


def _read_pages(snapshot: Snapshot, folder: str, link: PageLink) -> list[Page]:
    document = linked_document(snapshot, folder, link.target)
    if document is None:
        raise IncguardError(f"{os.path.join(folder, link.target)}: not read, because it lies outside {folder}")
    if not snapshot.exists(document) and snapshot.exists(document + ".gz"):
        document += ".gz"
    text = read_document(snapshot, document)
    if link.target.endswith(".xml"):
        return list(read_xml(text, document))
    require_whole_page(text, document)
    page = read_html(text, document.removesuffix(".gz"), link.indexed_path)
    if page is None:
        return []
    return [page]


# Reads the include graphs that a site's pages embed.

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

"""A whole docs folder, by the cheapest reading that is complete."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.fs.workers import Workers
from incguard.graph.model import Origin
from incguard.readers.doxygen.documents import absorb, parse_document
from incguard.readers.doxygen.facts import Drawing, Facts, Page
from incguard.readers.doxygen.file_list import read_file_list, refuse_lost_file_list
from incguard.readers.doxygen.formats import Format, format_of
from incguard.readers.doxygen.html_pages import read_html
from incguard.readers.doxygen.maps import read_map
from incguard.readers.doxygen.markup import RESTORE, require_whole_page
from incguard.readers.doxygen.page_names import page_of
from incguard.readers.doxygen.xml_pages import indexed_files, read_xml
from incguard.readers.inputs import read_document

# The files that may hold a page's graph, best first. A map is last since it has no labels and no marks of truncation.
_GRAPH_ENDINGS = (".dot", ".dot.gz", "_org.svg", ".svg", ".map", ".dot.cmapx")
# Doxygen documents these too. They hold no includes, so damage to their pages changes no verdict.
_OTHER_LANGUAGES = (".md", ".markdown", ".dox", ".doc", ".txt", ".py", ".java", ".cs", ".php", ".js", ".f90", ".vhd")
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
        listed = indexed_files(read_document(snapshot, os.path.join(folder, index)), os.path.join(folder, index))
        _read_pages(snapshot, facts, folder, [(f"{key}.xml", None) for key, _ in listed], workers)
        facts.readings.add("Doxygen XML")
    else:
        _read_html_site(snapshot, facts, folder, index, workers)
    if (
        not may_be_empty
        and not facts.drawings
        and not any(page.listed or page.listing for page in facts.pages.values())
    ):
        raise IncguardError("\n".join(facts.failures) or f"{folder}: {NO_INCLUDES}")
    return facts


def _read_html_site(snapshot: Snapshot, facts: Facts, folder: str, index: str | None, workers: Workers) -> None:
    links: list[tuple[str, str | None]] = []
    if index:
        for path, own_links in read_file_list(snapshot, os.path.join(folder, index)):
            links += [(link, path) for link in own_links]
            if not own_links:
                facts.add(Page(f"/{path}", path, placed="/" in path))
    else:
        refuse_lost_file_list(snapshot, folder)
        for place, (_, names) in snapshot.walk(folder):
            found = (name for name in names if re.search(r"(_8\w+|_source|^a\d{5})\.x?html?$", name))
            links += [(os.path.relpath(os.path.join(place, name), folder), None) for name in sorted(found)]
    _read_pages(snapshot, facts, folder, links, workers)
    pages = facts.pages
    if any("/" in (page.path or "") for page in pages.values() if page.placed):
        # Where other files have folders, one with none lies at the top.
        pages.update({key: page._replace(placed=True) for key, page in pages.items()})
    if any(page.listed for page in pages.values()):
        facts.readings.add("Doxygen pages")
    else:
        # SHOW_INCLUDE_FILES is off, so a page with no list proves nothing.
        pages.update({key: page._replace(listed=None) for key, page in pages.items()})
        if any(page.listing is None for page in pages.values()):
            _read_graphs(snapshot, facts, folder, workers)
    if any(page.listing for page in pages.values()):
        facts.readings.add("Doxygen listings")


def _inside(snapshot: Snapshot, folder: str, link: str) -> str | None:
    """The file that a link names, unless it lies outside the docs."""
    path = os.path.normpath(os.path.join(folder, link))
    try:
        return path if snapshot.real_path(path).startswith(os.path.join(snapshot.real_path(folder), "")) else None
    except ValueError:
        return None


def _read_page(snapshot: Snapshot, folder: str, item: tuple[str, str | None]) -> list[Page] | str:
    """The pages in one document, or why it cannot be read."""
    link, indexed_path = item
    document = _inside(snapshot, folder, link)
    try:
        if document is None:
            raise IncguardError(f"{os.path.join(folder, link)}: not read, because it lies outside {folder}")
        if not snapshot.exists(document) and snapshot.exists(document + ".gz"):
            document += ".gz"
        text = read_document(snapshot, document)
        if link.endswith(".xml"):
            return list(read_xml(text, document))
        require_whole_page(text, document)
        page = read_html(text, document.removesuffix(".gz"), indexed_path)
        return [page] if page else []
    except IncguardError as error:
        return str(error)


def _read_pages(
    snapshot: Snapshot, facts: Facts, folder: str, links: list[tuple[str, str | None]], workers: Workers
) -> None:
    for (link, path), outcome in zip(
        links, workers.map(partial(_read_page, snapshot, folder), links, "Reading pages", 16)
    ):
        if not isinstance(outcome, str):
            for page in outcome:
                facts.add(page)
        elif path is None or not path.endswith(_OTHER_LANGUAGES):
            facts.failures.append(outcome)
            facts.add(Page(page_of(link), path, placed="/" in (path or "")))


def _read_graph(
    snapshot: Snapshot, folder: str, item: tuple[Page, str, bool | None]
) -> tuple[str, list[Page | Drawing]] | str:
    page, link, reverse = item
    assert page.document
    home = os.path.relpath(os.path.dirname(page.document), folder)
    stem = os.path.join(home, re.sub(r"(\.dot\.cairo)?\.\w+$", "", link))
    try:
        kind, drawing = _best_drawing(snapshot, folder, stem)
        # A map can stand in for a bitmap, but it lacks the labels that an SVG had.
        picture = os.path.normpath(os.path.join(folder, home, link))
        if kind == Format.MAP and link.endswith(".svg") and not snapshot.is_file(picture):
            return f"{picture}: the graph is missing, though {os.path.basename(page.document)} embeds it. {RESTORE}"
        if drawing is None:
            return kind, list(_inline_map(snapshot, page, link, reverse))
    except IncguardError as error:
        return str(error)
    if reverse is None:
        reverse = drawing.reverse
    return kind, [drawing._replace(page=page.key, reverse=reverse)]


def _best_drawing(snapshot: Snapshot, folder: str, stem: str) -> tuple[str, Drawing | None]:
    """The kind of the best file that holds the graph, and the graph. With none, only the page's own map is left."""
    for ending in _GRAPH_ENDINGS:
        document = _inside(snapshot, folder, stem + ending)
        if document is None or not snapshot.is_file(document):
            continue
        text = read_document(snapshot, document)
        kind = format_of(text)
        if kind is None or kind not in (Format.MAP, Format.DOT, Format.SVG):
            raise IncguardError(f"{document}: the graph is empty or cut off. {RESTORE}")
        for found in parse_document(kind, text, document):
            if isinstance(found, Drawing):
                return kind, found
    return Format.MAP, None


def _inline_map(snapshot: Snapshot, page: Page, link: str, reverse: bool | None) -> Iterator[Drawing]:
    """Packagers delete the .map files, but a page has a copy after each bitmap."""
    document = page.document or ""
    text = read_document(snapshot, document)
    found = re.search(rf'{re.escape(link)}"[^<>]*>(?:\s*</div>)?\s*<map\b[^<>]*>(.*?)</map>', text, re.S)
    line = text.count("\n", 0, found.start(1)) + 1 if found else 0
    if found and (drawing := read_map(found[1], page.path or "", Origin(document, line), line)):
        yield drawing._replace(page=page.key, reverse=reverse)


def _read_graphs(snapshot: Snapshot, facts: Facts, folder: str, workers: Workers) -> None:
    """Only graphs that a current page embeds: Doxygen leaves old ones behind."""
    embedded = [(page._replace(listing=None), *graph) for page in facts.pages.values() for graph in page.graphs]
    for outcome in workers.map(partial(_read_graph, snapshot, folder), embedded, "Reading graphs", 8):
        if isinstance(outcome, str):
            facts.failures.append(outcome)
        else:
            absorb(facts, *outcome)

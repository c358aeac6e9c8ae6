"""A whole docs folder, by the cheapest reading that is complete."""

from __future__ import annotations

import os
import re

from incguard.errors import IncguardError
from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot
from incguard.fs.workers import Workers
from incguard.readers.doxygen.documents import READINGS
from incguard.readers.doxygen.facts import Facts, key_without_page, page_at
from incguard.readers.doxygen.file_list import read_file_list, refuse_lost_file_list
from incguard.readers.doxygen.formats import Format
from incguard.readers.doxygen.site_graphs import add_embedded_graphs
from incguard.readers.doxygen.site_pages import PageLink, add_pages
from incguard.readers.doxygen.xml_pages import indexed_keys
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

"""Reads the pages that a site links to."""

import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.fs.workers import Workers
from incguard.readers.doxygen.facts import Facts, Page, page_at
from incguard.readers.doxygen.html_pages import read_html
from incguard.readers.doxygen.markup import require_whole_page
from incguard.readers.doxygen.page_names import page_of
from incguard.readers.doxygen.xml_pages import read_xml
from incguard.readers.inputs import read_document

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

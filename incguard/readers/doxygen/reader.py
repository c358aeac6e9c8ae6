"""Doxygen's output as an input: whole sites, some files of a site, and loose files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import IncludeGraph
from incguard.graph.trimming import restrict
from incguard.readers.doxygen.assemble import assemble
from incguard.readers.doxygen.documents import Parsed, add_document, parse_document
from incguard.readers.doxygen.facts import Drawing, Facts, Page
from incguard.readers.doxygen.folders import site_index
from incguard.readers.doxygen.formats import Format, format_of
from incguard.readers.doxygen.matching import exist_under
from incguard.readers.filters import apply_filters
from incguard.readers.inputs import STANDARD_INPUT, Document, Input, Kind, ReadContext, read_document

_NOT_ABOUT_INCLUDES = "it is not a file's include graph or page"


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    """Loose files are read together, since a box in one folder's graph may be the root of another's."""
    loose: list[Parsed] = []
    graphs = []
    for each in inputs:
        if each.kind == Kind.SITE:
            facts = _read_site(each.path, context)
            graphs.append(_assemble(facts, context))
            continue
        is_in_site = each.path != STANDARD_INPUT and site_index(context.snapshot, each.path) is not None
        of_site = []
        for document in context.workers.map(partial(parse, context.snapshot), each.documents, "Reading files", 40):
            if is_in_site and document.items and document.format != Format.TAGS:
                of_site.append(document)
            else:
                loose.append(document)
        if of_site:
            graphs.append(_read_part_of_site(each.path, of_site, context))
    if loose:
        graphs.insert(0, _read_loose(loose, context))
    return [apply_filters(graph, context.settings) for graph in graphs]


def parse(snapshot: Snapshot, document: Document) -> Parsed:
    try:
        return document.parsed or _parse(snapshot, document)
    except IncguardError as error:
        return Parsed(document.path, failure=str(error))


def _parse(snapshot: Snapshot, document: Document) -> Parsed:
    path = document.path
    text = document.text or read_document(snapshot, path)
    if not text or text.isspace():
        raise IncguardError(f"{path}: nothing to check: it is empty")
    document_format = format_of(text)
    if document_format is None:
        raise IncguardError(f"{path}: nothing to check: {_NOT_ABOUT_INCLUDES}")
    items = parse_document(document_format, text, path)
    if document.is_named and not items:
        raise IncguardError(f"{path}: nothing to check: {_NOT_ABOUT_INCLUDES}")
    return Parsed(path, document_format, items)


def _read_loose(documents: Sequence[Parsed], context: ReadContext) -> IncludeGraph:
    facts = Facts()
    for document in documents:
        add_document(facts, document)
    if facts.readings:
        return _assemble(facts, context)
    empty_graph = GraphBuilder().finish()
    return empty_graph.with_more_failures(facts.failures)


def _read_site(site: str, context: ReadContext, may_be_empty: bool = False) -> Facts:
    # It needs lxml, which takes longer to import than a few maps take to check.
    from incguard.readers.doxygen.site import read_site

    index = site_index(context.snapshot, site)
    return read_site(context.snapshot, site, index, context.workers, may_be_empty)


def _read_part_of_site(site: str, documents: Sequence[Parsed], context: ReadContext) -> IncludeGraph:
    """The site's pages know more than any one file, so all are read, and the graph is then cut down."""
    facts = _read_site(site, context, may_be_empty=True)
    for document in documents:
        items = [_with_page(item, facts) for item in document.items]
        add_document(facts, document._replace(items=items))
    graph = _assemble(facts, context)
    included_by_graphs = {drawing.origin.path for drawing in facts.drawings if drawing.reverse}
    subjects = set()
    included = set()
    for document in documents:
        file = graph.provenance.documents.get(os.path.abspath(document.path))
        if file is None:
            continue
        subjects.add(file)
        if document.path in included_by_graphs:
            included.add(file)
    return restrict(graph, subjects, included)


def _with_page(item: Page | Drawing, facts: Facts) -> Page | Drawing:
    """With short or hashed names, only the page that embeds a graph says whose it is."""
    if isinstance(item, Page) or item.page is not None:
        return item
    stem = _stem(item.origin.path).removesuffix("_org")
    for page in facts.pages.values():
        for graph in page.graphs:
            if _stem(graph.link) != stem:
                continue
            if graph.reverse is None:
                return item._replace(page=page.key)
            return item._replace(page=page.key, reverse=graph.reverse)
    return item


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _assemble(facts: Facts, context: ReadContext) -> IncludeGraph:
    def find_sources(paths: Sequence[str]) -> Tree | None:
        if context.root_is_chosen or exist_under(context.snapshot, context.root, paths):
            return context.list_tree()
        return None

    return assemble(facts, context.settings, find_sources, context.workers, context.cache)

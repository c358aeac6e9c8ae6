"""Doxygen's output as an input: whole sites, some files of a site, and loose files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial

from incguard.errors import IncguardError
from incguard.fs.snapshot import Snapshot, Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.merging import restrict
from incguard.graph.model import IncludeGraph
from incguard.readers.doxygen.assemble import assemble
from incguard.readers.doxygen.documents import Parsed, add_document, parse_document
from incguard.readers.doxygen.facts import Drawing, Facts, Page
from incguard.readers.doxygen.formats import Format, format_of, site_index
from incguard.readers.doxygen.placement import exist_under
from incguard.readers.inputs import (
    FILES_IN_A_BATCH,
    STANDARD_INPUT,
    Document,
    Input,
    Kind,
    ReadContext,
    apply_filters,
    read_document,
)

_NOT_ABOUT_INCLUDES = "it is not a file's include graph or page"
_BATCHES_PER_JOB = 32


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    """Loose files are read together, since a box in one folder's graph may be the root of another's."""
    loose: list[Parsed] = []
    graphs = []
    [parsed_inputs] = parse_ahead([inputs], context)
    for each in parsed_inputs:
        if each.kind == Kind.SITE:
            facts = _read_site(each.path, context)
            graphs.append(_assemble(facts, context))
            continue
        is_in_site = each.path != STANDARD_INPUT and site_index(context.snapshot, each.path) is not None
        of_site = []
        parsed = [document.parsed for document in each.documents if document.parsed]
        for document in parsed:
            if is_in_site and document.items and document.format != Format.TAGS:
                of_site.append(document)
            else:
                loose.append(document)
        if of_site:
            graphs.append(_read_part_of_site(each.path, of_site, context))
    if loose:
        graphs.insert(0, _read_loose(loose, context))
    return [apply_filters(graph, context.settings) for graph in graphs]


def parse_ahead(groups: Sequence[Sequence[Input]], context: ReadContext) -> Iterator[list[Input]]:
    """Each group of inputs, with its documents parsed. Workers go on with the next while the caller reads this one."""
    documents = [document for inputs in groups for each in inputs for document in each.documents]
    unparsed = [document for document in documents if document.parsed is None]
    # With small batches, the workers would run out of them while the caller reads a release.
    batches = _BATCHES_PER_JOB * max(context.workers.jobs, 1)
    batch_size = max(FILES_IN_A_BATCH, len(unparsed) // batches)
    in_order = context.workers.map(partial(parse, context.snapshot), unparsed, "Reading files", batch_size)

    def with_parsed(document: Document) -> Document:
        return document._replace(parsed=document.parsed or next(in_order))

    for inputs in groups:
        yield [each._replace(documents=list(map(with_parsed, each.documents))) for each in inputs]


def parse(snapshot: Snapshot, document: Document) -> Parsed:
    try:
        return _parse(snapshot, document)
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

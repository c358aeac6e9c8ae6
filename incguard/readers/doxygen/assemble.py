"""From the facts in Doxygen's documents to one include graph.

Spelled includes and sources need the lexer and the linker. Those take longer to import than a few maps take to check,
so the steps that use them are imported only when they have work to do.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Mapping, Sequence

from incguard.fs.cache import Cache
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, IncludeGraph, Origin
from incguard.graph.names import unnumbered
from incguard.graph.unknown import Cause
from incguard.link.settings import SourceSettings
from incguard.readers.doxygen.drawn import add_drawn_edges
from incguard.readers.doxygen.endings import unparsed_ending
from incguard.readers.doxygen.facts import Facts, Page
from incguard.readers.doxygen.following import follow_into_sources
from incguard.readers.doxygen.identity import identify_roots
from incguard.readers.doxygen.notices import docs_notices, followed_notice
from incguard.readers.doxygen.outside import mark_outside_docs
from incguard.readers.doxygen.placement import place_files
from incguard.readers.doxygen.predefined import Predefined
from incguard.readers.doxygen.source_lines import add_source_lines
from incguard.readers.doxygen.spelled import add_spelled_includes, spells_includes


def assemble(
    facts: Facts,
    settings: SourceSettings,
    find_sources: Callable[[Sequence[str]], Tree | None],
    workers: Workers | None = None,
    cache: Cache | None = None,
) -> IncludeGraph:
    """`find_sources` receives the paths that the docs name. `workers` and `cache` speed up reading those sources."""
    builder = GraphBuilder()
    identify_roots(facts)
    files, sources = place_files(builder, facts, find_sources)
    pages = {file: facts.pages[key] for key, file in files.items() if builder.kinds[file] != EXTERNAL}
    spelled = _add_spelled(builder, pages, files, settings)
    drawn_gaps = add_drawn_edges(builder, facts.drawings, files, spelled)
    _record_documents(builder, pages)
    _record_gaps(builder, facts, pages, spelled, drawn_gaps)
    has_labels = any(drawing.labels for drawing in facts.drawings)
    builder.has_spellings = not facts.documented_only and (bool(spelled) or has_labels)
    builder.whole = facts.whole
    builder.readings = sorted(facts.readings)
    builder.failures = list(facts.failures)
    macros = _add_source_lines(builder, sources.tree, facts, spelled) if sources else Predefined()
    if sources and builder.has_spellings:
        _follow_into_sources(builder, sources.tree, settings, workers, cache)
    builder.notices += docs_notices(builder, facts, pages, sources, macros)
    if not sources and builder.has_spellings:
        mark_outside_docs(builder, settings)
    return builder.finish()


def _add_spelled(
    builder: GraphBuilder, pages: dict[int, Page], files: dict[str, int], settings: SourceSettings
) -> dict[int, Page]:
    """Returns the files whose includes the docs spell out."""
    if not any(page.document or page.listing_document for page in pages.values()):
        return {}
    spelled = {file: page for file, page in pages.items() if spells_includes(page)}
    add_spelled_includes(builder, spelled, files, settings)
    return spelled


def _add_source_lines(builder: GraphBuilder, tree: Tree, facts: Facts, spelled: Container[int]) -> Predefined:
    builder.docs_met_sources = True
    # A tag file leaves includes out, so one that it lacks does not make it stale.
    if facts.documented_only:
        spelled = ()
    return add_source_lines(builder, tree, spelled, is_site=facts.whole)


def _follow_into_sources(
    builder: GraphBuilder, tree: Tree, settings: SourceSettings, workers: Workers | None, cache: Cache | None
) -> None:
    followed = follow_into_sources(builder, tree, settings, workers, cache)
    if followed:
        builder.notices.append(followed_notice(followed))


def _record_documents(builder: GraphBuilder, pages: dict[int, Page]) -> None:
    for file, page in pages.items():
        for document in (page.document, page.listing_document):
            if document:
                builder.documents[document] = file
                builder.origins.setdefault(file, Origin(document))
    builder.documents = {os.path.abspath(document): file for document, file in builder.documents.items()}


def _record_gaps(
    builder: GraphBuilder,
    facts: Facts,
    pages: dict[int, Page],
    spelled: Container[int],
    drawn_gaps: Mapping[int, str | None],
) -> None:
    for file in pages:
        if facts.documented_only:
            builder.set_gap(file, Cause.UNDOCUMENTED)
        elif file not in spelled:
            drawn_gap = drawn_gaps.get(file, Cause.MENTIONED)
            _record_drawn_gap(builder, file, drawn_gap, facts.whole)


def _record_drawn_gap(builder: GraphBuilder, file: int, drawn_gap: str | None, is_whole_site: bool) -> None:
    """For a file whose includes only pictures can show. `drawn_gap` is what those leave unknown."""
    is_never_shown = is_whole_site and drawn_gap == Cause.MENTIONED
    is_drawn_as_a_leaf = drawn_gap is None and not builder.includes[file]
    ending = unparsed_ending(unnumbered(builder.paths[file]))
    if ending and (is_never_shown or is_drawn_as_a_leaf):
        builder.set_gap(file, Cause.UNDOCUMENTED, f"Doxygen does not parse {ending} files")
    elif is_never_shown:
        builder.set_gap(file, Cause.UNDOCUMENTED)
    elif drawn_gap:
        builder.set_gap(file, drawn_gap)

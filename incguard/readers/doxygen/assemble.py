"""From the facts in Doxygen's documents to one include graph."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from incguard.errors import examples, plural
from incguard.files.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, INFERRED, NAME_ONLY, Cause, Gap, IncludeGraph, Notice, Origin
from incguard.readers.doxygen.drawn import DrawnEdges
from incguard.readers.doxygen.facts import Facts, Page
from incguard.readers.doxygen.identity import identify_roots
from incguard.readers.doxygen.placement import place_files
from incguard.readers.source.settings import SourceSettings


def assemble(
    facts: Facts, settings: SourceSettings, find_sources: Callable[[Sequence[str]], Tree | None]
) -> IncludeGraph:
    """`find_sources` receives the paths that the docs name."""
    builder = GraphBuilder()
    graph = builder.graph
    identify_roots(facts)
    files, sources = place_files(builder, facts, find_sources)
    pages = {file: facts.pages[key] for key, file in files.items() if graph.kinds[file] != EXTERNAL}
    spelled: dict[int, Page] = {}
    if any(page.document or page.listing_document for page in pages.values()):
        from incguard.readers.doxygen.spelled import add_spelled_includes, spells_includes

        spelled = {file: page for file, page in pages.items() if spells_includes(page)}
        add_spelled_includes(builder, spelled, files, settings)
    drawn = DrawnEdges(builder, files, spelled)
    if facts.drawings:
        drawn.add(facts.drawings)
    for file, page in pages.items():
        for document in filter(None, (page.document, page.listing_document)):
            graph.documents[document] = file
            graph.origins.setdefault(file, Origin(document))
        gap = drawn.gaps.get(file, Gap(Cause.MENTIONED))
        if facts.documented_only or (facts.whole and gap and gap.cause == Cause.MENTIONED and file not in spelled):
            graph.gaps[file] = Gap(Cause.UNDOCUMENTED)
        elif gap and file not in spelled:
            graph.gaps[file] = gap
    if sources:
        from incguard.readers.doxygen.source_lines import add_source_lines

        add_source_lines(builder, sources, () if facts.documented_only else spelled)
    graph.documents = {os.path.abspath(document): file for document, file in graph.documents.items()}
    graph.whole = facts.whole
    graph.has_spellings = not facts.documented_only and (bool(spelled) or any(each.labels for each in facts.drawings))
    graph.readings = sorted(facts.readings)
    graph.failures = facts.failures
    graph.notices += _notices(builder, facts, pages)
    return builder.finish()


def _notices(builder: GraphBuilder, facts: Facts, pages: dict[int, Page]) -> Iterator[Notice]:
    graph = builder.graph
    if unplaced := sorted(graph.paths[file] for file in pages if graph.kinds[file] == NAME_ONLY):
        yield Notice(
            "name-only",
            f"{plural(len(unplaced), 'file')} known by name only: {examples(unplaced)}. --source-root places them.",
        )
    if any(include.evidence == INFERRED for includes in builder.includes for include in includes):
        yield Notice(
            "inferred-edges",
            "These maps state no edges, so includes were inferred from their layout, and some are missing.",
        )
    if unlisted := sum(page.listing is None for page in pages.values()):
        message = (
            f"With no listing for {plural(unlisted, 'file')}, only the one configuration that Doxygen saw was "
            "checked there."
        )
        yield Notice("one-configuration", message)
    if facts.guessed_direction:
        message = (
            f"{examples(facts.guessed_direction)}: nothing says whether this is an included-by graph, so it was "
            "read as an"
        )
        yield Notice("direction-assumed", f"{message} include graph. Keep Doxygen's file name, which says.")
    if facts.whole and any(page.listing is not None and page.document is None for page in pages.values()):
        yield Notice(
            "undocumented",
            "Some files are undocumented, and Doxygen may leave such sources out. Set EXTRACT_ALL = YES.",
        )

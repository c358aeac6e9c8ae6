"""From the facts in Doxygen's documents to one include graph.

Spelled includes and sources need the lexer and the linker. Those take longer to import than a few maps take to check,
so the steps that use them are imported only when they have work to do.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from itertools import chain

from incguard.errors import examples, plural
from incguard.fs.cache import Cache
from incguard.fs.snapshot import Tree
from incguard.fs.workers import Workers
from incguard.graph.builder import GraphBuilder
from incguard.graph.conventions import is_system_header, looks_like_own_header, uses_only_quotes
from incguard.graph.model import EXTERNAL, INFERRED, NAME_ONLY, ONE_CONFIGURATION, IncludeGraph, Notice, Origin
from incguard.graph.names import ancestors, folder_of, normalize_path, unnumbered, without_ascent
from incguard.graph.unknown import Cause
from incguard.link.sources import SourceSettings
from incguard.readers.doxygen.documents import READINGS
from incguard.readers.doxygen.drawn import add_drawn_edges
from incguard.readers.doxygen.facts import Facts, Page
from incguard.readers.doxygen.following import follow_into_sources
from incguard.readers.doxygen.formats import Format, unparsed_ending
from incguard.readers.doxygen.placement import MatchedSources, identify_roots, place_files
from incguard.readers.doxygen.source_lines import Predefined, add_source_lines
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
    macros = _add_source_lines(builder, sources.tree, facts, spelled, settings) if sources else Predefined()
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


def _add_source_lines(
    builder: GraphBuilder, tree: Tree, facts: Facts, spelled: Container[int], settings: SourceSettings
) -> Predefined:
    builder.docs_met_sources = True
    # A tag file leaves includes out, so one that it lacks does not make it stale.
    if facts.documented_only:
        spelled = ()
    return add_source_lines(builder, tree, spelled, facts.whole, settings)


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
    is_drawn_as_a_leaf = drawn_gap in (None, Cause.MENTIONED) and not builder.includes[file]
    ending = unparsed_ending(unnumbered(builder.paths[file]))
    if ending and (is_never_shown or is_drawn_as_a_leaf):
        builder.set_gap(file, Cause.UNDOCUMENTED, f"Doxygen does not parse {ending} files")
    elif is_never_shown:
        builder.set_gap(file, Cause.UNDOCUMENTED)
    elif drawn_gap:
        builder.set_gap(file, drawn_gap)


# Marks the includes that the docs cannot settle when the sources are not at hand.


def mark_outside_docs(builder: GraphBuilder, settings: SourceSettings) -> None:
    """To Doxygen, a project header that is not in its INPUT looks just like a library's."""
    for file, includes in enumerate(builder.includes):
        for position, include in enumerate(includes):
            if builder.kinds[include.target] != EXTERNAL or include.target in builder.candidates:
                continue
            if include.spelling is None or is_system_header(include.spelling):
                continue
            if not _is_generated(include.spelling, folder_of(builder.paths[file]), settings):
                includes[position] = include._replace(outside_docs=True)
    absent = _absent_project_headers(builder)
    if absent:
        builder.notices.append(_absent_notice(absent))


def _is_generated(spelling: str, folder: str, settings: SourceSettings) -> bool:
    is_generated = settings.is_generated
    if is_generated is None:
        return False
    if is_generated(spelling, True) or is_generated(normalize_path(folder + spelling), False):
        return True
    roots = [*ancestors(folder), *settings.flags[None].search.folders]
    return any(is_generated(root + without_ascent(spelling), False) for root in roots)


def _absent_project_headers(builder: GraphBuilder) -> list[str]:
    """Their spellings, the most often included first."""
    includes = list(chain.from_iterable(builder.includes))
    outside = [include for include in includes if include.outside_docs]
    if not outside:
        return []
    only_quotes = uses_only_quotes(includes, builder.kinds)
    counts: Counter[str] = Counter()
    for include in outside:
        if include.spelling and looks_like_own_header(include.spelling, include.form, only_quotes):
            counts[include.spelling] += 1
    return sorted(counts, key=lambda spelling: (-counts[spelling], spelling))


def _absent_notice(spellings: list[str]) -> Notice:
    return Notice(
        "outside-docs",
        f"The docs lack {plural(len(spellings), 'included header')}, so what those include was not checked: "
        f"{examples(spellings)}. If they are the project's, pass --source-root, or add their folders to INPUT in the "
        "Doxyfile. If not, list them under 'generated' in the config.",
    )


# What a reader of the report should know about how the docs were read.

_INFERRED_EDGES = Notice(
    "inferred-edges",
    "These maps have boxes but no arrows, so includes were inferred from where the boxes lie, and some are "
    "missing. Check the full Doxygen site, or maps from Doxygen 1.9.7 or later, to get them all.",
)
_UNDOCUMENTED = Notice(
    "undocumented",
    "Doxygen may have left out source files that have no documentation comment, and those were not checked. "
    "Set EXTRACT_ALL = YES in the Doxyfile to get them.",
)


def docs_notices(
    builder: GraphBuilder, facts: Facts, pages: dict[int, Page], sources: MatchedSources | None, macros: Predefined
) -> Iterator[Notice]:
    """`macros` are those that the sources show to hide includes from Doxygen."""
    unplaced = sorted(builder.paths[file] for file in pages if builder.kinds[file] == NAME_ONLY)
    if unplaced:
        yield Notice("name-only", _name_only(unplaced, sources))
    if any(include.evidence == INFERRED for include in chain.from_iterable(builder.includes)):
        yield _INFERRED_EDGES
    unlisted = [page for page in pages.values() if page.listing is None]
    if unlisted:
        yield Notice(ONE_CONFIGURATION, _one_configuration(len(unlisted), facts, macros))
    if facts.guessed_direction:
        yield Notice("direction-assumed", _direction_assumed(facts.guessed_direction))
    if facts.whole and any(_has_only_a_listing(page) for page in pages.values()):
        yield _UNDOCUMENTED


def _has_only_a_listing(page: Page) -> bool:
    return page.listing is not None and page.document is None


def _direction_assumed(documents: Sequence[str]) -> str:
    return (
        f"{examples(documents)}: nothing says whether this shows what a file includes or what "
        "includes it, so the first was assumed. Keep Doxygen's file name (*__incl or *__dep__incl), which says."
    )


def followed_notice(paths: Collection[str]) -> Notice:
    files = plural(len(paths), "included file")
    return Notice("outside-docs", f"The sources were read for {files} that the docs lack: {examples(sorted(paths))}.")


def _name_only(names: Sequence[str], sources: MatchedSources | None) -> str:
    opening = f"The docs give no folder for {plural(len(names), 'file')}, so folder patterns cannot match"
    if sources is None:
        remedy = "Add each one's included-by graph (*__dep__incl.map), or pass --source-root with their sources."
        return f"{opening} {examples(names)}. {remedy}"
    absent = [name for name in names if not sources.files_named(unnumbered(name))]
    shared = [name for name in names if sources.files_named(unnumbered(name))]
    sentences = [f"{opening} them."]
    if shared:
        sentences.append(f"More than one file goes by the name of {examples(shared)}.")
    if absent:
        sentences.append(f"The sources have no {examples(absent)}.")
    sentences.append("Add each file's own graph, or check a full Doxygen site made with FULL_PATH_NAMES = YES.")
    return " ".join(sentences)


def _one_configuration(count: int, facts: Facts, macros: Predefined) -> str:
    if READINGS[Format.XML] in facts.readings:
        remedy = "Set XML_PROGRAMLISTING = YES in the Doxyfile to get them."
    elif facts.whole:
        remedy = "Set SOURCE_BROWSER = YES in the Doxyfile to get them."
    else:
        advice = "list your build's macros under PREDEFINED"
        if macros.revealing:
            advice = f"set `PREDEFINED = {' '.join(macros.revealing)}`"
        remedy = f"To get them, check the sources, or {advice} in the Doxyfile. {macros.caveat}".rstrip()
    files = plural(count, "file")
    return f"Doxygen leaves out includes under inactive #if branches, so those were not checked in {files}. {remedy}"

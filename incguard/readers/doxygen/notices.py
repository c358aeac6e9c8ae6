"""What a reader of the report should know about how the docs were read."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from incguard.errors import examples, plural
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import INFERRED, NAME_ONLY, ONE_CONFIGURATION, Notice
from incguard.graph.names import unnumbered
from incguard.readers.doxygen.documents import READINGS
from incguard.readers.doxygen.facts import Facts, Page
from incguard.readers.doxygen.formats import Format
from incguard.readers.doxygen.matching import MatchedSources
from incguard.readers.doxygen.predefined import Predefined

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

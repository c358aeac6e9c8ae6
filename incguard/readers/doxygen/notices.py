"""What a reader of the report should know about how the docs were read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from incguard.errors import examples, plural
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import INFERRED, NAME_ONLY, Notice
from incguard.graph.names import unnumbered
from incguard.graph.ownership import looks_like_own_header, uses_only_quotes
from incguard.link.namesakes import Namesakes
from incguard.readers.doxygen.facts import Facts, Page


def docs_notices(builder: GraphBuilder, facts: Facts, pages: dict[int, Page], tree: Tree | None) -> Iterator[Notice]:
    """`tree` holds the sources, if they are at hand."""
    unplaced = sorted(builder.paths[file] for file in pages if builder.kinds[file] == NAME_ONLY)
    if unplaced:
        yield Notice("name-only", _name_only(unplaced, tree))
    if any(include.evidence == INFERRED for includes in builder.includes for include in includes):
        yield Notice(
            "inferred-edges",
            "These maps have boxes but no arrows, so includes were inferred from where the boxes lie, and some are "
            "missing. Check the whole docs folder, or maps from Doxygen 1.9.7 or later, to get them all.",
        )
    unlisted = sum(page.listing is None for page in pages.values())
    if unlisted:
        yield Notice("one-configuration", _one_configuration(unlisted, facts))
    if facts.guessed_direction:
        yield Notice(
            "direction-assumed",
            f"{examples(facts.guessed_direction)}: nothing says whether this shows what a file includes or what "
            "includes it, so the first was assumed. Keep Doxygen's file name (*__incl or *__dep__incl), which says.",
        )
    if facts.whole and any(page.listing is not None and page.document is None for page in pages.values()):
        yield Notice(
            "undocumented",
            "Doxygen may have left out source files that have no documentation comment, and those were not checked. "
            "Set EXTRACT_ALL = YES in the Doxyfile to get them.",
        )
    absent = _absent_project_headers(builder)
    if absent:
        yield Notice(
            "outside-docs",
            f"The docs lack {plural(len(absent), 'included header')}, so what those include was not checked: "
            f"{examples(absent)}. If they are the project's, pass --source-root, or add their folders to INPUT in the "
            "Doxyfile. If not, list them under 'generated' in the config.",
        )


def followed_notice(paths: Collection[str]) -> Notice:
    files = plural(len(paths), "included file")
    return Notice("outside-docs", f"The sources were read for {files} that the docs lack: {examples(sorted(paths))}.")


def _name_only(names: Sequence[str], tree: Tree | None) -> str:
    opening = f"The docs give no folder for {plural(len(names), 'file')}, so folder patterns cannot match"
    if tree is None:
        return f"{opening} {examples(names)}. Pass --source-root with the folder that holds their sources."
    namesakes = Namesakes(tree.stamps)
    absent = [name for name in names if not namesakes.roots(unnumbered(name))]
    shared = [name for name in names if namesakes.roots(unnumbered(name))]
    sentences = [f"{opening} them."]
    if shared:
        sentences.append(f"More than one file goes by the name of {examples(shared)}.")
    if absent:
        sentences.append(f"The sources have no {examples(absent)}.")
    sentences.append("Add each file's own graph, or check a whole docs folder made with FULL_PATH_NAMES = YES.")
    return " ".join(sentences)


def _one_configuration(count: int, facts: Facts) -> str:
    if "Doxygen XML" in facts.readings:
        remedy = "Set XML_PROGRAMLISTING = YES in the Doxyfile to get them."
    elif facts.whole:
        remedy = "Set SOURCE_BROWSER = YES in the Doxyfile to get them."
    else:
        remedy = "To get them, check the sources, or a whole docs folder made with SOURCE_BROWSER = YES."
    files = plural(count, "file")
    return f"Doxygen leaves out includes under inactive #if branches, so those were not checked in {files}. {remedy}"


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

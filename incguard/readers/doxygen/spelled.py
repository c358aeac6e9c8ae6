"""Edges for files whose includes the docs spell out. They go through the same lexer and resolver as sources."""

from __future__ import annotations

import re
from collections.abc import Mapping

from incguard.cpp.directive import ANGLE
from incguard.cpp.scan import scan
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, NAME_ONLY, Cause, Include, Origin
from incguard.graph.names import SOURCE_ENDINGS, could_mean, folder_of, unnumbered
from incguard.graph.standard import is_system_header
from incguard.link.reader import read_sources
from incguard.link.settings import SourceSettings
from incguard.link.sources import Sources
from incguard.readers.doxygen.endings import unparsed_ending
from incguard.readers.doxygen.facts import Page


def spells_includes(page: Page) -> bool:
    if page.listing is not None or page.listed:
        return True
    if page.listed is None:
        return False
    # An empty list proves nothing about a file that Doxygen never read, such as kernel.cu or table.inc.
    path = page.path or ""
    return path.endswith(SOURCE_ENDINGS) and not unparsed_ending(path)


def add_spelled_includes(
    builder: GraphBuilder, pages: Mapping[int, Page], files: Mapping[str, int], settings: SourceSettings
) -> None:
    own = [file for file, kind in enumerate(builder.kinds) if kind != EXTERNAL]
    # Each name-only file gets a folder of its own, so that nothing is found beside it by chance.
    stand_in = {
        file: f"?{file}/{unnumbered(builder.paths[file])}" if builder.kinds[file] == NAME_ONLY else builder.paths[file]
        for file in own
    }
    tree = Tree("")
    hints = {}
    unlisted: dict[int, dict[int, int | None]] = {}
    for file in own:
        text, unlisted[file] = _text(pages[file]) if file in pages else ("", {})
        tree.put(stand_in[file], text.encode(errors="replace"))
        for header, key, _ in (pages[file].listed or ()) if file in pages else ():
            target = files.get(key or "")
            if target not in stand_in or (header.form == ANGLE and is_system_header(header.spelling)):
                continue
            # Doxygen also links by a plain string suffix, and regardless of case.
            if could_mean(header.spelling, unnumbered(builder.paths[target]), builder.kinds[target] != NAME_ONLY):
                hints[folder_of(stand_in[file]), header.as_written()] = stand_in[target]
    read = read_sources(Sources(tree, ["", *tree.stamps], settings._replace(hints=hints, is_excluded=None)))
    file_of = {path: file for file, path in stand_in.items()}
    ids = [
        builder.file(path, kind) if kind == EXTERNAL else file_of[path] for path, kind in zip(read.paths, read.kinds)
    ]
    for old, file in enumerate(ids):
        if file not in pages:
            continue
        for include in read.includes(old):
            builder.add(
                _located(include._replace(source=file, target=ids[include.target]), pages[file], unlisted[file])
            )
        if old in read.completeness.gaps and read.completeness.gaps[old].cause == Cause.MACRO:
            builder.gaps[file] = read.completeness.gaps[old]
        if pages[file].listing is not None:
            builder.line_counts[file] = (pages[file].listing or "").count("\n")
    builder.candidates.update(
        {ids[node]: [ids[file] for file in found] for node, found in read.completeness.candidates.items()}
    )
    builder.suppressions += [suppression._replace(file=ids[suppression.file]) for suppression in read.suppressions]
    builder.contexts = dict(read.contexts)
    builder.notices += [
        notice for notice in read.provenance.notices if notice.code in ("ambiguous", "macro-include", "system-namesake")
    ]


def _text(page: Page) -> tuple[str, dict[int, int | None]]:
    """The listing, and after it the includes that only the page's list has, with the document line of each."""
    text = page.listing or ""
    shown = scan(text.encode(errors="replace"))
    if shown.fault:
        # Doxygen hides parts of a listing, which can leave an #if open. Each include then counts without its condition.
        text = re.sub(r"(?m)^[ \t]*#[ \t]*(if|el|endif).*", "", text)
        shown = scan(text.encode(errors="replace"))
    extra = [each for each in page.listed or () if each.header.as_written() not in shown.operands]
    lines = {number: each.line for number, each in enumerate(extra, text.count("\n") + 2)}
    return text + "".join(f"\n#include {each.header.as_written()}" for each in extra), lines


def _located(include: Include, page: Page, unlisted: Mapping[int, int | None]) -> Include:
    assert include.line
    if include.line in unlisted:
        return include._replace(line=None, origin=Origin(page.document or "", unlisted[include.line]))
    return include._replace(origin=Origin(page.listing_document or "", page.listing_lines.get(include.line)))

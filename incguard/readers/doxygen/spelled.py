"""Edges for files whose includes the docs spell out. They go through the same lexer and resolver as sources."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from incguard.cpp.directive import ANGLE, HeaderName
from incguard.cpp.scan import scan
from incguard.fs.cache import Cache
from incguard.fs.memory import MemorySnapshot
from incguard.fs.snapshot import Tree
from incguard.fs.workers import Workers
from incguard.graph.builder import GraphBuilder
from incguard.graph.conventions import is_system_header
from incguard.graph.endings import is_source
from incguard.graph.merging import unknowns_by_file
from incguard.graph.model import EXTERNAL, NAME_ONLY, Include, IncludeGraph, Origin
from incguard.graph.names import could_mean, folder_of, unnumbered
from incguard.graph.unknown import Cause
from incguard.link.reader import read_sources
from incguard.link.sources import Sources, SourceSettings
from incguard.readers.doxygen.facts import Page
from incguard.readers.doxygen.formats import unparsed_ending

_CONDITIONAL_LINE = re.compile(r"^[ \t]*#[ \t]*(if|el|endif).*", re.MULTILINE)
# The other notices are about a tree of sources, which the user did not give.
_NOTICES_KEPT = ("ambiguous", "macro-include", "system-namesake")


class _Text(NamedTuple):
    """A file's listing, and after it the includes that only the page's list has."""

    content: bytes
    appended_lines: Mapping[int, int | None]  # from the line of each of those to its line in the document


def spells_includes(page: Page) -> bool:
    if page.listing is not None or page.listed:
        return True
    if page.listed is None:
        return False
    # An empty list proves nothing about a file that Doxygen never read, such as kernel.cu or table.inc.
    path = page.path or ""
    return is_source(path) and not unparsed_ending(path)


def add_spelled_includes(
    builder: GraphBuilder, pages: Mapping[int, Page], files: Mapping[str, int], settings: SourceSettings
) -> None:
    """`files` has the file that each page's key stands for."""
    paths = _stand_in_paths(builder)
    texts = {file: _text_of(page) for file, page in pages.items()}
    contents = {}
    for file, path in paths.items():
        contents[path] = texts[file].content if file in texts else b""
    hints = {}
    for file, page in pages.items():
        for name, target in _doxygen_links(builder, page, files):
            hints[folder_of(paths[file]), name] = paths[target]

    tree = Tree(MemorySnapshot(contents), MemorySnapshot.ROOT)
    # Each file is named, so that it is read whatever its ending.
    read = read_sources(
        Sources(tree, ["", *contents], settings._replace(hints=hints, is_excluded=None)), Cache(), Workers()
    )
    ids = _ids_in_builder(builder, read, paths)
    _copy_files(builder, read, ids, pages, texts)
    _copy_whole_graph_facts(builder, read, ids)


def _stand_in_paths(builder: GraphBuilder) -> dict[int, str]:
    """Each name-only file gets a folder of its own, so that nothing is found beside it by chance."""
    paths = {}
    for file, path in enumerate(builder.paths):
        if builder.kinds[file] == NAME_ONLY:
            paths[file] = f"?{file}/{unnumbered(path)}"
        elif builder.kinds[file] != EXTERNAL:
            paths[file] = path
    return paths


def _text_of(page: Page) -> _Text:
    text = page.listing or ""
    shown = scan(text.encode(errors="replace"))
    if shown.fault:
        # Doxygen hides parts of a listing, which can leave an #if open. Each include then counts without its condition.
        text = _CONDITIONAL_LINE.sub("", text)
        shown = scan(text.encode(errors="replace"))

    shown_names = {directive.name for directive in shown.directives}
    last_line = text.count("\n") + 1
    appended_lines = {}
    for listed in page.listed or ():
        if listed.header not in shown_names:
            text += f"\n#include {listed.header.as_written()}"
            last_line += 1
            appended_lines[last_line] = listed.line
    return _Text(text.encode(errors="replace"), appended_lines)


def _doxygen_links(builder: GraphBuilder, page: Page, files: Mapping[str, int]) -> Iterator[tuple[HeaderName, int]]:
    """The file that Doxygen took each include to mean, where that is believable."""
    for listed in page.listed or ():
        name = listed.header
        target = files.get(listed.page or "")
        if target is None or builder.kinds[target] == EXTERNAL:
            continue
        if name.form == ANGLE and is_system_header(name.spelling):
            continue
        # Doxygen also links by a plain string suffix, and regardless of case.
        has_folder = builder.kinds[target] != NAME_ONLY
        if could_mean(name.spelling, unnumbered(builder.paths[target]), has_folder):
            yield name, target


def _ids_in_builder(builder: GraphBuilder, read: IncludeGraph, paths: Mapping[int, str]) -> list[int]:
    file_of_path = {path: file for file, path in paths.items()}
    ids = []
    for path, kind in zip(read.paths, read.kinds):
        if kind == EXTERNAL:
            ids.append(builder.file(path, EXTERNAL))
        else:
            ids.append(file_of_path[path])
    return ids


def _copy_files(
    builder: GraphBuilder, read: IncludeGraph, ids: list[int], pages: Mapping[int, Page], texts: Mapping[int, _Text]
) -> None:
    unknowns = unknowns_by_file(read, builder, dict(enumerate(ids)))
    for read_file, file in enumerate(ids):
        page = pages.get(file)
        if page is None:
            continue
        for include in read.includes(read_file):
            copy = include._replace(source=file, target=ids[include.target])
            builder.add(_with_origin(copy, page, texts[file]))
        # A listing is not the text itself, so a fault in it says nothing of the source.
        builder.unknowns[file] = [each for each in unknowns.get(file, ()) if each.cause in (Cause.MACRO, Cause.GUESSED)]
        if page.listing is not None:
            builder.line_counts[file] = page.listing.count("\n")


def _copy_whole_graph_facts(builder: GraphBuilder, read: IncludeGraph, ids: list[int]) -> None:
    for node, candidates in read.completeness.candidates.items():
        builder.candidates[ids[node]] = [ids[file] for file in candidates]
    for suppression in read.suppressions:
        builder.suppressions.append(suppression._replace(file=ids[suppression.file]))
    builder.contexts = dict(read.contexts)
    builder.notices += [notice for notice in read.provenance.notices if notice.code in _NOTICES_KEPT]


def _with_origin(include: Include, page: Page, text: _Text) -> Include:
    assert include.line
    if include.line in text.appended_lines:
        return include._replace(line=None, origin=Origin(page.document or "", text.appended_lines[include.line]))
    return include._replace(origin=Origin(page.listing_document or "", page.listing_lines.get(include.line)))

"""Edits that write an include another way, or take a repeat out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from incguard.checks.common.repairs import RemoveRepeat, Respell
from incguard.cpp.directive import HeaderName
from incguard.cpp.guards import read_guard
from incguard.engine.result import Edit
from incguard.fixes.source_text import SourceText
from incguard.fs.text import to_nfc
from incguard.graph.endings import is_header
from incguard.graph.model import EXTERNAL, WRONG_CASE, Include, IncludeGraph
from incguard.graph.names import ancestors, folder_of, without_ascent
from incguard.graph.standard import STANDARD_HEADERS
from incguard.graph.view import View

_SPACE = r"(?:\s|/\*.*?\*/)*"
# An #include_next is left alone, since what it finds depends on how its file was found.
_INCLUDE = rf"""{_SPACE}(?P<start>)(?:(?:\#|%:){_SPACE}(?:include|import)|import){_SPACE}(?P<name>"[^"]+"|<[^>]+>)"""
_MODULE_IMPORT = r"\s*(?P<start>)import\s+[\w.:]+\s*;"
_MEANT_FOR_REPEATING = ("assert.h", "cassert")


def find_header_name(source: SourceText, include: Include) -> re.Match[str] | None:
    """None if the line does not plainly hold it, as with a macro or a splice."""
    match = re.match(_INCLUDE, source.line(include.line or 0))
    written = HeaderName(include.spelling or "", include.form or "").as_written()
    if match is None or to_nfc(match["name"]) != written:
        return None
    return match


def respelled(source: SourceText, repair: Respell, view: View) -> list[Edit]:
    include = repair.include
    means_the_same = view.graph.shortcuts.means_the_same
    match = find_header_name(source, include)
    if match is None or means_the_same is None or include.line is None:
        return []
    old = HeaderName(include.spelling or "", include.form or "")
    for spelling in _spellings_to_try(repair, view):
        new = HeaderName(spelling, repair.form or old.form)
        can_be_written = not re.search(r'["<>]', spelling)
        if new != old and can_be_written and means_the_same(view.paths[include.source], old, new):
            return [source.replacing(include.line, *match.span("name"), new.as_written())]
    return []


def _spellings_to_try(repair: Respell, view: View) -> Iterator[str]:
    include = repair.include
    spelling = include.spelling or ""
    if include.problem == WRONG_CASE:
        tail = without_ascent(spelling)
        for file in view.graph.completeness.candidates.get(include.target, ()):
            yield spelling[: -len(tail)] + view.paths[file][-len(tail) :]
    elif not repair.without_dots:
        yield spelling
    elif view.graph.kinds[include.target] != EXTERNAL:
        # The one that the project uses most, or else the shortest.
        path = view.paths[include.target]
        uses = Counter(each.spelling for each in view.includes_of({include.target}, view.includers[include.target]))
        tails = [path.removeprefix(folder) for folder in ancestors(folder_of(path))]
        yield from sorted(tails, key=lambda tail: -uses[tail])


def without_repeat(
    source: SourceText, repair: RemoveRepeat, graph: IncludeGraph, source_of: Callable[[str], SourceText]
) -> list[Edit]:
    include, first = repair
    if not include.line or not first.line or not _is_true_repeat(source, repair, graph):
        return []
    # The suppression would pass to the next line.
    if any(each.file == include.source and each.include_line == include.line for each in graph.suppressions):
        return []
    if include.form == "module":
        match = re.match(_MODULE_IMPORT, source.line(include.line))
    elif _is_read_only_once(include, graph, source_of):
        match = find_header_name(source, include)
    else:
        return []
    # What follows the name on the line, such as the `;` of an import, would be left behind.
    if match is None or not re.fullmatch(rf"{_SPACE}(//.*)?", source.line(include.line)[match.end() :]):
        return []
    return [source.removing(include.line, match.start("start"), match.end())]


def _is_true_repeat(source: SourceText, repair: RemoveRepeat, graph: IncludeGraph) -> bool:
    """Whether both lines are compiled together, and lead to the same file, in every build."""

    def meanings(line: int | None) -> set[object]:
        return {(each.target, each.contexts) for each in graph.includes(repair.include.source) if each.line == line}

    if meanings(repair.include.line) != meanings(repair.first.line):
        return False
    if repair.include.condition is None:
        return True
    # An include in between may change what the same condition comes to.
    between = range(repair.first.line or 0, repair.include.line or 0)
    return not any(re.match(r"#\s*(el|endif)", source.code_by_line.get(line, "")) for line in between)


def _is_read_only_once(include: Include, graph: IncludeGraph, source_of: Callable[[str], SourceText]) -> bool:
    spelling = include.spelling or ""
    if graph.kinds[include.target] != EXTERNAL:
        return read_guard(source_of(graph.paths[include.target]).data).works
    if spelling in STANDARD_HEADERS:
        return spelling not in _MEANT_FOR_REPEATING
    is_in_code = source_of(graph.paths[include.source]).is_within_braces(include.line or 0)
    return include.form == "angle" and not include.problem and is_header(spelling) and not is_in_code

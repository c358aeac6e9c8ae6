"""What there is to say about one include: where it leads, why, and what it costs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.cpp.directive import HeaderName
from incguard.errors import examples, plural
from incguard.graph import walks
from incguard.graph.endings import is_unit
from incguard.graph.model import EXTERNAL, MISSING, WRONG_CASE, Include, IncludeGraph
from incguard.graph.names import ends_with_path, folder_of, normalize_path
from incguard.graph.view import View
from incguard.link.resolver import Resolvers


def hover_text(graph: IncludeGraph, path: str, line: int) -> str | None:
    """Markdown. None if the line has no include that a build may compile."""
    if path not in graph.ids:
        return None
    view = View(graph)
    includes = [include for include in view.includes(graph.ids[path]) if include.line == line]
    sections = ["\n\n".join(_paragraphs(view, include)) for include in includes]
    return "\n\n---\n\n".join(dict.fromkeys(sections)) or None


def _paragraphs(view: View, include: Include) -> Iterator[str]:
    graph = view.graph
    is_external = graph.kinds[include.target] == EXTERNAL
    reason = _why_external(graph, include) if is_external else _why_found(graph, include)
    yield f"{_code(view.paths[include.target])}: {reason}."
    if include.condition:
        yield f"Only when {_code(include.condition)}."
    if include.contexts:
        yield f"In {examples(map(_code, sorted(include.contexts)))}."
    if not is_external:
        yield _cost(view, include)
    units = [file for file in walks.reach(view.includers, view.includers[include.target]) if is_unit(view.paths[file])]
    yield f"It is compiled into {plural(len(units), 'unit')}."


def _why_found(graph: IncludeGraph, include: Include) -> str:
    source, target = graph.paths[include.source], graph.paths[include.target]
    spelling = normalize_path(include.spelling or "")
    if include.form == "module":
        return f"it declares the module {_code(spelling)}"
    if include.form == "quote" and normalize_path(folder_of(source) + spelling) == target:
        return "found from this file's own folder"
    root = "a folder"
    if ends_with_path(target, spelling):
        root = _code(target.removesuffix(spelling) or "./")
    name = HeaderName(include.spelling or "", include.form or "")
    if graph.linking and not Resolvers(graph.linking.compilation).is_on_search_path(source, name):
        return f"found in {root}, which was inferred, since no search path leads to it"
    return f"found in {root} on the search path"


def _why_external(graph: IncludeGraph, include: Include) -> str:
    candidates = graph.completeness.candidates.get(include.target, ()) if include.problem else ()
    names = examples(_code(graph.paths[file]) for file in candidates)
    if include.problem == WRONG_CASE:
        return f"not found, but {names} differs only in letter case"
    if candidates:
        return f"not resolved. It may mean {names}"
    if include.problem == MISSING:
        return "not found"
    return "not a file of the project"


def _cost(view: View, include: Include) -> str:
    below = view.below([include.source])
    only_here = below.files - below.without([include]).reach([include.source])
    lines = sum(view.graph.line_count(file) or 0 for file in only_here)
    brought = f"Only this {include.word} brings in {plural(len(only_here), 'file')}, of {plural(lines, 'line')}."
    if not only_here:
        brought = "All that it brings in comes by other ways too."
    return f"{brought} Its depth is {below.depths[include.target] + 1:,}."


def _code(text: str) -> str:
    """A span, whatever backticks the text has."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    text = " ".join(text.splitlines())
    if not longest:
        return f"`{text}`"
    fence = "`" * (longest + 1)
    return f"{fence} {text} {fence}"

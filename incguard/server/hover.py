"""What there is to say about one include: where it leads, why, and what it costs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from incguard.cost.compiler import Compiler
from incguard.cost.costs import Costs, compiled_units
from incguard.cost.reading import read_file
from incguard.cpp.directive import HeaderName
from incguard.engine.result import step_of
from incguard.errors import examples, plural
from incguard.graph import walks
from incguard.graph.model import EXTERNAL, MISSING, UNREAD_HEADER, WRONG_CASE, Include, IncludeGraph
from incguard.graph.names import ends_with_path, folder_of, normalize_path
from incguard.graph.view import View
from incguard.link.resolver import Resolvers
from incguard.names.use import FOR_AN_ASIDE
from incguard.reports.advice import advice_sentence, size
from incguard.reports.markdown import escaped
from incguard.session.project import Project
from incguard.session.uses import Uses


def hover_text(project: Project, graph: IncludeGraph, path: str, line: int, compiler: Compiler) -> str | None:
    """Markdown. None if the line has no include that a build may compile."""
    if path not in graph.ids:
        return None
    view = View(graph)
    includes = [include for include in view.includes(graph.ids[path]) if include.line == line]
    uses = Uses(project, graph, FOR_AN_ASIDE, is_brief=True)
    sections = []
    for include in includes:
        advice = advice_sentence(uses.of(step_of(graph, include)), _code)
        sections.append("\n\n".join(filter(None, [*_paragraphs(view, include, compiler), advice])))
    return "\n\n---\n\n".join(dict.fromkeys(sections)) or None


def _paragraphs(view: View, include: Include, compiler: Compiler) -> Iterator[str]:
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
    if graph.linking and include.form != "module" and include.problem != MISSING:
        yield _bytes(view, include, compiler)
    units = walks.reach(view.includers, view.includers[include.target]).intersection(compiled_units(view))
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
    if include.problem == UNREAD_HEADER:
        return f"generated, or outside the project. It leads to {names}"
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


def _bytes(view: View, include: Include, compiler: Compiler) -> str:
    """Of this file alone, since the cost to all units would take a pass over the project after every edit."""
    units = compiled_units(view)
    above = walks.reach(view.includers, [include.source])
    unit = (
        include.source if include.source in units else next((each for each in units if each in above), include.source)
    )
    costs = Costs(view, read_file(view.graph, view.paths[include.source], view.paths[unit], compiler), compiler)
    share = f"It adds {size(costs.of_include(include).bytes)} to this file's {size(costs.total)}."
    if compiler.name:
        return f"{share} The system headers are those of {_code(compiler.name)}."
    return " ".join([share, *map(escaped, compiler.caveats)])


def _code(text: str) -> str:
    """A span, whatever backticks the text has."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    text = " ".join(text.splitlines())
    if not longest:
        return f"`{text}`"
    fence = "`" * (longest + 1)
    return f"{fence} {text} {fence}"

"""Why some files pull in others, and the least that would have to change."""

from __future__ import annotations

import re
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.errors import IncguardError, examples
from incguard.graph import walks
from incguard.graph.mincut import minimum_cut
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.names import ends_with_path, external_path, name_of, unnumbered
from incguard.graph.view import View, context_views
from incguard.policy.config import Config
from incguard.policy.patterns import PatternError
from incguard.policy.selection import Matcher, Selection
from incguard.policy.selectors import parse_selector
from incguard.policy.suggestions import nearest_path

_SHOWN_CHAINS = 5


class Why(NamedTuple):
    origin: str
    goal: str
    sources: list[int]  # the files of the origin that reach the goal
    chains: list[list[Include]]  # the shortest to each of the nearest includes of the goal
    goal_include_count: int  # how many includes of the goal the origin reaches
    cut: list[Include] | None  # None if the input does not show every include on the way


class _IncludeKey(NamedTuple):
    """The same for one include in every build context."""

    source: int
    target: int
    line: int | None


class _Routes(NamedTuple):
    """The ways from the sources to the goals in one build context."""

    sources: set[int]  # that reach a goal
    goal_includes: list[Include]  # nearest to the sources first
    other_includes: list[Include]  # on the way to those
    chains: list[list[Include]]  # the shortest to each of the first few goal includes


def explain_why(graph: IncludeGraph, origin: Selection, goal: Selection, variant: str | None) -> Why:
    # Where the two overlap, the narrower one is meant.
    sources = _without_unless_empty(origin.files, goal.files)
    goals = _without_unless_empty(goal.files, sources)

    reaching: set[int] = set()
    goal_includes: set[_IncludeKey] = set()
    includes_on_routes: dict[Include, None] = {}  # a set that keeps its order
    chains = []
    for view in context_views(graph, variant):
        routes = _find_routes(view, sources, goals)
        reaching |= routes.sources
        goal_includes.update(map(_key_of, routes.goal_includes))
        includes_on_routes.update(dict.fromkeys(routes.goal_includes + routes.other_includes))
        chains += routes.chains
    return Why(
        origin=origin.label.removeprefix("/"),
        goal=goal.label.removeprefix("/"),
        sources=sorted(reaching, key=graph.paths.__getitem__),
        chains=_shortest_chains(chains),
        goal_include_count=len(goal_includes),
        cut=_find_cut(graph, includes_on_routes, sources, goals),
    )


def _without_unless_empty(files: AbstractSet[int], others: AbstractSet[int]) -> AbstractSet[int]:
    remaining = files - others
    if remaining:
        return remaining
    return files


def _key_of(include: Include) -> _IncludeKey:
    return _IncludeKey(include.source, include.target, include.line)


def _find_routes(view: View, sources: AbstractSet[int], goals: AbstractSet[int]) -> _Routes:
    reached: set[int] = set()
    goal_includes: list[Include] = []
    for level in walks.levels(view.targets, sources & view.files, avoiding=goals):
        reached |= level
        goal_includes += view.includes_of(goals, sorted(level, key=view.paths.__getitem__))
    includers = {include.source for include in goal_includes}
    on_routes = walks.reach(view.includers, includers, within=reached)
    chains = []
    for include in goal_includes[:_SHOWN_CHAINS]:
        chains.append([*view.shortest_chain(sources, include.source, within=reached), include])
    other_includes = list(view.includes_of(on_routes - sources, on_routes))
    return _Routes(on_routes & sources, goal_includes, other_includes, chains)


def _shortest_chains(chains: Iterable[list[Include]]) -> list[list[Include]]:
    """No two of them end in the same include."""
    by_last_include: dict[_IncludeKey, list[Include]] = {}
    for chain in chains:
        key = _key_of(chain[-1])
        if key not in by_last_include or len(chain) < len(by_last_include[key]):
            by_last_include[key] = chain
    return sorted(by_last_include.values(), key=len)[:_SHOWN_CHAINS]


def _find_cut(
    graph: IncludeGraph, includes: Iterable[Include], sources: AbstractSet[int], goals: AbstractSet[int]
) -> list[Include] | None:
    # A file that is on both sides is a goal when it is included, so its own includes start at a made-up source.
    on_both_sides = sources & goals
    made_up_source = len(graph.paths)
    originals = {}
    for include in includes:
        if include.source in on_both_sides:
            originals[include._replace(source=made_up_source)] = include
        else:
            originals[include] = include
    starts = {made_up_source, *(sources - on_both_sides)}
    cut = minimum_cut(list(originals), starts, goals)
    if cut is None:
        return None
    cut = [originals[include] for include in cut]
    return sorted(cut, key=lambda include: (graph.paths[include.source], include.line or 0))


# Files as a person names them on the command line.

_PATTERN_SYNTAX = r"[*?\[{<@!]"
_SHOWN_CANDIDATES = 20


def select_named(text: str, matcher: Matcher, config: Config) -> Selection:
    """A pattern, or a file by its name or the end of its path, which must then be unique."""
    graph = matcher.graph
    pattern = text
    if not re.search(_PATTERN_SYNTAX, text):
        path = _path_named(text, graph)
        if path is not None:
            pattern = _pattern_for(path, graph)
    selection = _select(pattern, matcher, config)
    # `vector` may stand for `<vector>`, which a shell would take for a redirection.
    if not selection.files and external_path(pattern) in graph.ids:
        selection = _select(external_path(pattern), matcher, config)
    if not selection.files:
        raise IncguardError(f"'{pattern}' matches no file.{_suggestion(selection, graph)}")
    return selection


def _path_named(text: str, graph: IncludeGraph) -> str | None:
    with_slashes = text.replace("\\", "/")
    tail = with_slashes.removeprefix("./")
    matches = sorted(path for path in _own_paths(graph) if ends_with_path(unnumbered(path), tail))
    if not matches:
        return None
    if len(matches) == 1:
        return matches[0]
    # A whole path, such as `a/x.h` or `./x.h`, is not ambiguous just because a longer one ends in it.
    if "/" in with_slashes and tail in matches:
        return tail
    candidates = examples(matches, _SHOWN_CANDIDATES)
    raise IncguardError(f"'{text}' is ambiguous. It may mean {candidates}. For all of them, write '**/{tail}'.")


def _pattern_for(path: str, graph: IncludeGraph) -> str:
    if graph.ids[path] in graph.name_only:
        literal = name_of(unnumbered(path))
    elif "/" in path:
        literal = path
    else:
        # Without the slash, the name would match in every folder.
        literal = f"/{path}"
    return re.sub(r"[*?\[{}]", r"[\g<0>]", literal)


def _select(pattern: str, matcher: Matcher, config: Config) -> Selection:
    try:
        return matcher.select(parse_selector([pattern], config.groups))
    except PatternError as error:
        raise IncguardError(str(error)) from None


def _suggestion(selection: Selection, graph: IncludeGraph) -> str:
    first_pattern = next(iter(selection.selector.patterns()), None)
    if first_pattern is None:
        return ""
    return nearest_path(first_pattern, _own_paths(graph))


def _own_paths(graph: IncludeGraph) -> list[str]:
    return [graph.paths[file] for file in graph.own_files]

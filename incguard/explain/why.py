"""Why some files pull in others, and the least that would have to change."""

from __future__ import annotations

from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.mincut import minimum_cut
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.view import context_views
from incguard.policy.selection import Selection

_SHOWN_CHAINS = 5


class Why(NamedTuple):
    origin: str
    goal: str
    sources: list[int]
    chains: list[list[Include]]  # the shortest to each of the nearest includes of the goal
    entries: int  # how many such includes there are
    cut: list[Include] | None


def explain_why(graph: IncludeGraph, origin: Selection, goal: Selection, variant: str | None) -> Why:
    paths = graph.paths
    # Where the two overlap, the narrower one is meant.
    sources = (origin.files - goal.files) or origin.files
    goals = goal.files - sources or goal.files
    chains: dict[tuple[int, int, int | None], list[Include]] = {}
    entries: set[tuple[int, int, int | None]] = set()
    reaching: set[int] = set()
    on_routes: dict[Include, None] = {}
    for view in context_views(graph, variant):
        rings = list(walks.levels(view.targets, sources & view.files, avoiding=goals))
        region = set().union(*rings)
        last = [each for ring in rings for each in view.includes_of(goals, sorted(ring, key=paths.__getitem__))]
        route = walks.reach(view.includers, {include.source for include in last}, region)
        reaching |= route & sources
        entries.update(include[:3] for include in last)
        on_routes.update(dict.fromkeys([*last, *view.includes_of(route - sources, route)]))
        for include in last[:_SHOWN_CHAINS]:
            chain = [*view.trace(include.source, sources, region)[1], include]
            chains[include[:3]] = min(chains.get(include[:3], chain), chain, key=len)
    # A file that is on both sides is a goal when it is included, so its own includes must start elsewhere.
    both = sources & goals
    shifted = {each._replace(source=len(paths)) if each.source in both else each: each for each in on_routes}
    cut = minimum_cut(list(shifted), (sources - both) | {len(paths)}, goals)
    ordered = cut and sorted((shifted[each] for each in cut), key=lambda each: (paths[each.source], each.line or 0))
    shortest = sorted(chains.values(), key=len)[:_SHOWN_CHAINS]
    return Why(
        origin.label.removeprefix("/"),
        goal.label.removeprefix("/"),
        sorted(reaching, key=paths.__getitem__),
        shortest,
        len(entries),
        ordered,
    )

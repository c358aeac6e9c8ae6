"""When more files reach an old bad include: the includes by which they join its old route."""

from __future__ import annotations

from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import Violation
from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.violations import ViolationInView
from incguard.errors import plural
from incguard.graph import walks
from incguard.graph.model import Include


def route_in_baseline(entry: BaselineEntry, found: ViolationInView) -> set[int]:
    """The files of the violation's route that were on it when the entry was recorded."""
    recorded = entry.sources | entry.via
    files = {file for file in found.violation.route if found.view.paths[file] in recorded}
    return files | {found.violation.file}


def route_without(added: AbstractSet[tuple[int, int]], found: ViolationInView) -> set[int]:
    """The files of the violation's route that reach it without any of the added includes."""
    route = found.violation.route
    old_includers = {}
    for file in route:
        old_includers[file] = [each for each in found.view.includers[file] if (each, file) not in added]
    return walks.reach(old_includers, [found.violation.file], route)


def new_routes(found: ViolationInView, sources: AbstractSet[int], old_route: AbstractSet[int]) -> list[ViolationInView]:
    """What to report for `sources`, which are new to the violation."""
    view = found.view
    bad_include = found.violation.include
    assert bad_include is not None
    violations = []
    # A file can become a source with no new include, by a move or a change of config.
    if on_old_route := sources & old_route:
        violations.append(_at_bad_include(found, bad_include, on_old_route))
    new_route = walks.reach(view.targets, sources - old_route, found.violation.route - old_route)
    for joining in view.includes_of(old_route, new_route):
        violations.append(_at_joining_include(found, bad_include, joining, sources, new_route))
    return [ViolationInView(view, violation) for violation in violations]


def _at_bad_include(found: ViolationInView, bad_include: Include, sources: AbstractSet[int]) -> Violation:
    violation = found.violation
    _, chain = found.view.trace(violation.file, sources, violation.route)
    message = f"{violation.message}: this include is now reached from {plural(len(sources), 'new file')}"
    return violation._replace(message=message, sources=sources, chain=[*chain, bad_include])


def _at_joining_include(
    found: ViolationInView,
    bad_include: Include,
    joining: Include,
    sources: AbstractSet[int],
    new_route: AbstractSet[int],
) -> Violation:
    view = found.view
    violation = found.violation
    reaching, chain_before = view.trace(joining.source, sources, new_route)
    _, chain_after = view.trace(violation.file, {joining.target}, violation.route)
    place = view.paths[violation.file]
    if bad_include.line:
        place += f":{bad_include.line}"
    return Violation(
        file=joining.source,
        message=f"{violation.message}: this is a new route to the include at {place}",
        include=joining,
        sources=reaching & sources,
        chain=[*chain_before, joining, *chain_after, bad_include],
    )

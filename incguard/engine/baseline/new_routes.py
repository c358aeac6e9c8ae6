"""When more files reach an old bad include: the includes by which they join its old route."""

from __future__ import annotations

from collections.abc import Iterable
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import Violation
from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.violations import ViolationInView
from incguard.errors import plural
from incguard.graph import walks
from incguard.graph.compact import mapped
from incguard.graph.model import Include
from incguard.graph.view import View


def route_in_baseline(entry: BaselineEntry, found: ViolationInView) -> AbstractSet[int]:
    """The files of the violation's route that were on it when the entry was recorded."""
    route = found.violation.route
    new = unrecorded(unrecorded(route, entry.sources, found.view), entry.via, found.view)
    return route - (new - {found.violation.file})


def unrecorded(files: Iterable[int], recorded: AbstractSet[str], view: View) -> AbstractSet[int]:
    return mapped(mapped(files, view.paths.__getitem__) - recorded, view.graph.ids.__getitem__)


def route_without(added: AbstractSet[tuple[int, int]], found: ViolationInView) -> AbstractSet[int]:
    """The files of the violation's route that reach it without any of the added includes."""
    route = found.violation.route
    view = found.view
    # Only a file that reaches an added include can have lost its way, and most of a long route does not.
    holders = [source for source, target in added if source in route and target in route]
    doubtful = walks.reach(view.includers, holders, route) - {found.violation.file}
    old_targets = {file: [each for each in view.targets[file] if (file, each) not in added] for file in doubtful}
    certain = {each for each in walks.step(old_targets, doubtful) - doubtful if each in route}
    old_includers: dict[int, list[int]] = {file: [] for file in doubtful | certain}
    for file, targets in old_targets.items():
        for target in old_includers.keys() & targets:
            old_includers[target].append(file)
    return route - (doubtful - walks.reach(old_includers, certain))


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
    chain = found.view.shortest_chain(sources, violation.file, violation.route)
    message = f"{violation.message}: this {bad_include.word} is now reached from {plural(len(sources), 'new file')}"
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
    reaching = walks.reach(view.includers, [joining.source], new_route)
    chain_before = view.shortest_chain(sources, joining.source, new_route)
    chain_after = view.shortest_chain({joining.target}, violation.file, view.reach([joining.target]) & violation.route)
    place = view.paths[violation.file]
    if bad_include.line:
        place += f":{bad_include.line}"
    return Violation(
        file=joining.source,
        message=f"{violation.message}: this is a new route to the {bad_include.word} at {place}",
        include=joining,
        sources=reaching & sources,
        chain=[*chain_before, joining, *chain_after, bad_include],
    )

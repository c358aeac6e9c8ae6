"""From a bad include back to the files that it taints."""

from collections.abc import Iterator, Sequence

from incguard.checks.common.contract import Violation, Way
from incguard.graph import walks


def traced(violations: Sequence[Violation]) -> list[Violation]:
    """Those that have a `way` get their sources, their route and a shortest chain."""
    by_way: dict[Way | None, list[Violation]] = {}
    for violation in violations:
        by_way.setdefault(violation.way, []).append(violation)
    return [each for way, found in by_way.items() for each in (_traced_along(way, found) if way else found)]


def _traced_along(way: Way, violations: Sequence[Violation]) -> Iterator[Violation]:
    view = way.view
    region = walks.reach(view.targets, way.sources, within=way.passable)
    holders = {violation.file for violation in violations}
    numbering, routes = view.reaching(holders, region)
    of_sources = numbering.mask_of(way.sources)
    traces = {
        holder: (
            numbering.subset(route),
            numbering.subset(route & of_sources),
            view.shortest_chain(way.sources, holder, region),
        )
        for holder, route in routes.items()
    }
    for violation in violations:
        route, sources, chain = traces[violation.file]
        yield violation._replace(route=route, sources=sources, chain=[*chain, *violation.chain])

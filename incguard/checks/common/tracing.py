"""From a bad include back to the files that it taints."""

from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import partial
from typing import NamedTuple

from incguard.checks.common.contract import Violation, at_include
from incguard.graph.model import Include
from incguard.graph.view import View


class _Trace(NamedTuple):
    route: AbstractSet[int]
    sources: AbstractSet[int]
    chain: list[Include]


def direct_violations(messages: Mapping[Include, str]) -> Iterator[Violation]:
    for include, message in messages.items():
        yield at_include(include, message)


def traced_violations(
    view: View,
    messages: Mapping[Include, str],
    sources: AbstractSet[int],
    region: AbstractSet[int],
    allowed_by_way_of: Callable[[Include], AbstractSet[int]],
) -> Iterator[Violation]:
    """A violation for each include of `messages`, with a chain that stays in `region`."""
    if not messages:
        return
    numbering, routes = view.reaching({include.source for include in messages}, region)
    of_sources = numbering.mask_of(sources)
    traces: dict[int, _Trace] = {}
    for include, message in messages.items():
        holder = include.source
        if holder not in traces:
            route = routes[holder]
            chain = view.shortest_chain(sources, holder, region)
            traces[holder] = _Trace(numbering.subset(route), numbering.subset(route & of_sources), chain)
        trace = traces[holder]
        yield Violation(
            holder,
            message,
            include,
            trace.sources,
            [*trace.chain, include],
            route=trace.route,
            allowed_by_way_of=partial(allowed_by_way_of, include),
        )

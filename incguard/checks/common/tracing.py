"""From a bad include back to the files that it taints."""

from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.common.contract import Doubt, Violation, at_include
from incguard.checks.common.gaps import route_doubt
from incguard.graph.model import REACHED, Include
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
    wrappers: AbstractSet[int],
    stepping_stones: Callable[[Include], AbstractSet[int]] = lambda _include: frozenset(),
) -> Iterator[Violation | Doubt]:
    """A violation for each include of `messages`, with a chain that stays in `region`.

    An include's target may be reached through `wrappers`, and through what `stepping_stones` gives for it.
    """
    if not messages:
        return
    numbering, routes = view.reaching({include.source for include in messages}, region)
    of_sources = numbering.mask_of(sources)
    traces: dict[int, _Trace] = {}
    for include, message in messages.items():
        if include.evidence == REACHED:
            approved = wrappers | stepping_stones(include)
            if doubt := route_doubt(view, include, approved):
                yield doubt
                continue
        holder = include.source
        if holder not in traces:
            route = routes[holder]
            chain = view.shortest_chain(sources, holder, region)
            traces[holder] = _Trace(numbering.subset(route), numbering.subset(route & of_sources), chain)
        trace = traces[holder]
        yield Violation(holder, message, include, trace.sources, [*trace.chain, include], route=trace.route)

"""From a bad include back to the files that it taints."""

from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.common.contract import Doubt, Violation, at_include
from incguard.checks.common.gaps import route_doubt
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View


class _Trace(NamedTuple):
    route: set[int]
    sources: set[int]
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
    traces: dict[int, _Trace] = {}
    for include, message in messages.items():
        if include.evidence == REACHED:
            approved = wrappers | stepping_stones(include)
            if doubt := route_doubt(view, include, approved):
                yield doubt
                continue
        holder = include.source
        if holder not in traces:
            route, chain = view.trace(holder, sources, region)
            traces[holder] = _Trace(route, route & sources, chain)
        trace = traces[holder]
        yield Violation(holder, message, include, trace.sources, [*trace.chain, include], route=trace.route)

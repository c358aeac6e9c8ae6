"""From a bad include back to the files that it taints."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import Doubt, Violation, at_include
from incguard.checks.common.coverage import route_doubt
from incguard.graph.model import REACHED, Include
from incguard.graph.view import View


def traced(
    view: View,
    messages: Mapping[Include, str],
    sources: AbstractSet[int],
    region: AbstractSet[int] | None,
    wrappers: AbstractSet[int],
    stepping_stones: Callable[[Include], AbstractSet[int]] = lambda _include: frozenset(),
) -> Iterator[Violation | Doubt]:
    """A violation for each include of `messages`. Chains stay in `region`; with none, there are no chains.

    An include's target may be reached through `wrappers`, and through what `stepping_stones` gives for it.
    """
    traces: dict[int, tuple[set[int], set[int], list[Include]]] = {}
    for include, message in messages.items():
        holder = include.source
        if region is None:
            yield at_include(include, message)
        elif include.evidence == REACHED and (doubt := route_doubt(view, include, wrappers | stepping_stones(include))):
            yield doubt
        else:
            if holder not in traces:
                route, chain = view.trace(holder, sources, region)
                traces[holder] = route, route & sources, chain
            route, tainted, chain = traces[holder]
            yield Violation(holder, message, include, tainted, [*chain, include], route=route)

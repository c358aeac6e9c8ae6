"""From a bad include back to the files that it taints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet

from incguard.checks.contract import Violation, at_include
from incguard.graph.model import Include
from incguard.graph.view import View


def traced(
    view: View, messages: Mapping[Include, str], sources: AbstractSet[int], region: AbstractSet[int] | None
) -> Iterator[Violation]:
    """A violation for each include of `messages`. Chains stay in `region`; with none, there are no chains."""
    traces: dict[int, tuple[set[int], set[int], list[Include]]] = {}
    for include, message in messages.items():
        holder = include.source
        if region is None:
            yield at_include(include, message)
            continue
        if holder not in traces:
            route, chain = view.trace(holder, sources, region)
            traces[holder] = route, route & sources, chain
        route, tainted, chain = traces[holder]
        yield Violation(holder, message, include, tainted, [*chain, include], route=route)

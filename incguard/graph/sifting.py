"""Improves an order of nodes by moving one at a time to where least weight leads backward."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

_MAX_PASSES = 20


def sifted(ranks: Mapping[int, int], weights: Mapping[tuple[int, int], int]) -> dict[int, int]:
    """Edges should lead from lower ranks to higher."""
    # What it saves to put a node before one of its neighbours, and not after.
    gains: dict[int, Counter[int]] = {node: Counter() for node in ranks}
    for (source, target), weight in weights.items():
        if source != target:
            gains[source][target] += weight
            gains[target][source] -= weight

    order = sorted(ranks, key=ranks.__getitem__)
    for _ in range(_MAX_PASSES):
        # A node moves to a place between two others, so that no other has to move.
        places: dict[int, float] = {node: rank for rank, node in enumerate(order)}
        for node in order:
            places[node] = _best_place(node, gains[node], places)
        before = order
        order = sorted(order, key=places.__getitem__)
        if order == before:
            break
    return {node: rank for rank, node in enumerate(order)}


def _best_place(node: int, gains: Mapping[int, int], places: Mapping[int, float]) -> float:
    """Its own, unless another is better."""
    best_place = places[node]
    best_gain = sum(gain for other, gain in gains.items() if places[other] > best_place)
    gain = 0
    later = None
    # From after the last neighbour to before the first.
    for other in sorted(gains, key=places.__getitem__, reverse=True):
        if gain > best_gain:
            best_gain = gain
            best_place = places[other] + 1 if later is None else (places[other] + later) / 2
        gain += gains[other]
        later = places[other]
    if gain > best_gain and later is not None:
        return later - 1
    return best_place

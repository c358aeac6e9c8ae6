"""Which of some added includes raise each file's value. Each answer is a bitset over the added includes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_

from incguard.graph.components import Components, find_components
from incguard.graph.view import View

Pair = tuple[int, int]


def raising_closures(before: Sequence[Sequence[int]], added: Sequence[Pair]) -> list[int]:
    """An include adds to what a file reaches if the file reached its source before, and not its target."""
    components = find_components(before)
    sources = _reached(before, components, [source for source, _ in added])
    targets = _reached(before, components, [target for _, target in added])
    return [held & ~known for held, known in zip(sources, targets)]


def _reached(edges: Sequence[Sequence[int]], components: Components, marked: Sequence[int]) -> list[int]:
    """For each file, which of `marked` it reaches."""
    masks = [0] * len(edges)
    for index, file in enumerate(marked):
        masks[file] |= 1 << index
    for leader in components.order:
        members = components.tangles.get(leader, (leader,))
        mask = 0
        for member in members:
            mask = reduce(or_, map(masks.__getitem__, edges[member]), mask | masks[member])
        for member in members:
            masks[member] = mask
    return masks


def raising_depths(now: View, before: View, added: Sequence[Pair]) -> list[int]:
    """The added includes that are on all of a file's longest chains or, failing that, those that are on some."""
    bits = {pair: 1 << index for index, pair in enumerate(added)}
    order, leaders, tangles = now.components
    reaching_further = raising_closures(before.targets, added)
    masks = [0] * len(now.paths)
    for leader in order:
        members = tangles.get(leader, (leader,))
        deeper = [member for member in members if now.depths[member] > before.depths[member]]
        if not deeper:
            continue
        old_routes = []
        new_routes = []
        closing_a_cycle = 0
        for member in members:
            for target in now.targets[member]:
                bit = bits.get((member, target), 0)
                if leaders[target] == leader:
                    closing_a_cycle |= bit
                elif now.depths[target] + 1 == now.depths[leader]:
                    if bit:
                        new_routes.append(bit | masks[target])
                    else:
                        old_routes.append(masks[target])
        # Beside an old include that is as deep, a new one changes nothing.
        routes = old_routes or new_routes or [0]
        mask = reduce(and_, routes) or reduce(or_, routes)
        for member in deeper:
            masks[member] = mask or closing_a_cycle & reaching_further[member]
    return masks

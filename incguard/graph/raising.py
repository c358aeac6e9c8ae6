"""Which of some added includes raise each file's value. Each answer is a bitset over the added includes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_

from incguard.graph.bitsets import fold_masks
from incguard.graph.components import Components, find_components
from incguard.graph.view import View

Pair = tuple[int, int]


def raising_closures(before: Sequence[Sequence[int]], added: Sequence[Pair]) -> list[int]:
    """An include adds to what a file reaches if the file reached its source before, and not its target."""
    components = find_components(before)
    sources_reached = _reached(before, components, [source for source, _ in added])
    targets_reached = _reached(before, components, [target for _, target in added])
    return [sources & ~targets for sources, targets in zip(sources_reached, targets_reached)]


def _reached(edges: Sequence[Sequence[int]], components: Components, marked: Sequence[int]) -> list[int]:
    """For each file, which of `marked` it reaches."""
    masks = [0] * len(edges)
    for index, file in enumerate(marked):
        masks[file] |= 1 << index
    fold_masks(masks, edges, components.bottom_up())
    return masks


def raising_depths(now: View, before: View, added: Sequence[Pair]) -> list[int]:
    """The added includes that are on all of a file's longest chains or, failing that, those that are on some."""
    bits = {pair: 1 << index for index, pair in enumerate(added)}
    reaching_further = raising_closures(before.targets, added)
    masks = [0] * len(now.paths)
    for leader in now.components.order:
        members = now.components.members(leader)
        deeper = [member for member in members if now.depths[member] > before.depths[member]]
        if not deeper:
            continue
        on_chains = _added_on_longest_chains(now, leader, bits, masks)
        if on_chains:
            for member in deeper:
                masks[member] = on_chains
        else:
            # The files got deeper by joining a tangle.
            in_tangle = _added_within_component(now, leader, bits)
            for member in deeper:
                masks[member] = in_tangle & reaching_further[member]
    return masks


def _added_on_longest_chains(view: View, leader: int, bits: Mapping[Pair, int], masks: Sequence[int]) -> int:
    """`masks` holds the answers for all files below the component."""
    depth_below = view.depths[leader] - 1
    through_old_include = []
    through_new_include = []
    for member in view.components.members(leader):
        for target in view.targets[member]:
            if view.depths[target] != depth_below:
                continue
            if (member, target) in bits:
                through_new_include.append(bits[member, target] | masks[target])
            else:
                through_old_include.append(masks[target])
    # Beside an old include that is as deep, a new one changes nothing.
    chains = through_old_include or through_new_include
    if not chains:
        return 0
    on_all_chains = reduce(and_, chains)
    if on_all_chains:
        return on_all_chains
    return reduce(or_, chains)


def _added_within_component(view: View, leader: int, bits: Mapping[Pair, int]) -> int:
    mask = 0
    for member in view.components.members(leader):
        for target in view.targets[member]:
            if view.components.leader[target] == leader:
                mask |= bits.get((member, target), 0)
    return mask

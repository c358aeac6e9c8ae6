"""The ratchet for cycles of units, folders or members.

Most includes in such a cycle run the way that the project means them to, and more of those are welcome. The back edges
are the few that run against the order, and a baseline file calls them `debt`. A change passes if the graph without
them has no cycle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet

from incguard.checks.contract import Violation
from incguard.engine.runner import ViolationInView
from incguard.errors import plural
from incguard.graph.components import Structure
from incguard.graph.cycles import Cycle, Grouping
from incguard.graph.model import Include

# An include, by the paths of its two files.
Pair = tuple[str, str]


def pair_of(include: Include, paths: Sequence[str]) -> Pair:
    return paths[include.source], paths[include.target]


def pairs_of(includes: Iterable[Include], paths: Sequence[str]) -> frozenset[Pair]:
    return frozenset(pair_of(include, paths) for include in includes)


def at_cut(cycle: Cycle, message: str) -> Violation:
    """At the first include of the shortest loop through the cycle's `cut`."""
    chain = cycle.shortest_through(cycle.cut or cycle.includes)
    return Violation(chain[0].source, message, chain[0], chain=chain, cycle=cycle)


def back_edges_of(cycle: Cycle, paths: Sequence[str]) -> frozenset[Pair]:
    # Where the input shows only that one file reaches another, the cut leaves some cycles.
    uncut = [include for rest in cycle.without(set(cycle.cut)) for include in rest.includes]
    return pairs_of([*cycle.cut, *uncut], paths)


def order_of(violations: Iterable[ViolationInView], back_edges: AbstractSet[Pair]) -> list[str]:
    """A rule's nodes, top first, so that all includes but the back edges lead down. It is empty if there is no cycle.

    A baseline has no older graph. But a new cycle must have an include that leads up, and that one is new.
    """
    edges: set[tuple[str, str]] = set()
    upward: set[tuple[str, str]] = set()
    groupings: dict[int, Grouping] = {}
    for found in violations:
        cycle = found.violation.cycle
        if cycle and cycle.grouping:
            groupings[id(cycle.grouping)] = cycle.grouping
            paths = found.view.paths
            upward.update((user, used) for each, user, used in cycle.ends() if pair_of(each, paths) in back_edges)
    for names, _, targets in (grouping.nodes for grouping in groupings.values()):
        edges.update((names[source], names[target]) for source, row in enumerate(targets) for target in row)
    return top_first([(source, target) for source, target in edges if source != target], upward)


def top_first(edges: Sequence[tuple[str, str]], left_out: AbstractSet[tuple[str, str]]) -> list[str]:
    names = sorted({name for edge in edges for name in edge})
    numbers = {name: number for number, name in enumerate(names)}
    targets: list[list[int]] = [[] for _ in names]
    for source, target in edges:
        if (source, target) not in left_out:
            targets[numbers[source]].append(numbers[target])
    heights = Structure(targets).depths
    return sorted(names, key=lambda name: -heights[numbers[name]])


def new_cycles(
    found: ViolationInView, back_edges: AbstractSet[Pair], is_old: Callable[[Include], bool], ranks: Mapping[str, int]
) -> Iterator[ViolationInView]:
    """`is_old` is true only of includes that certainly are. `ranks` has each node's place in the recorded order."""
    whole = found.violation.cycle
    assert whole is not None
    paths = found.view.paths
    upward = {include for include in whole.includes if pair_of(include, paths) in back_edges}
    for cycle in whole.without(upward):
        cycle.cut = _to_blame(cycle, is_old, ranks)
        violation = at_cut(cycle, found.violation.message)
        if upward:
            first = violation.chain[0]
            [(user, used)] = [(user, used) for include, user, used in cycle.ends() if include is first]
            steps = plural(len(violation.chain), "step")
            message = f"this {first.word} from {user} to {used} goes the wrong way, and closes a cycle of {steps}"
            violation = violation._replace(message=message)
        yield ViolationInView(found.view, violation)


def _to_blame(cycle: Cycle, is_old: Callable[[Include], bool], ranks: Mapping[str, int]) -> list[Include]:
    """New includes that lead up, if those are enough to break the cycles. After a file has moved they may not be."""
    old = set(filter(is_old, cycle.includes))
    downward = set()
    for include, user, used in cycle.ends():
        if user in ranks and used in ranks and ranks[user] < ranks[used]:
            downward.add(include)
    for spared in (old | downward, old, downward):
        cut = cycle.cut_sparing(spared)
        if spared and not cycle.without(set(cut)):
            return cut
    return cycle.cut

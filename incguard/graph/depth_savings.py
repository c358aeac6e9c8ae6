"""Which include, if it were removed, would bring some files nearest to a limit on their depth."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.graph.components import Edge
from incguard.graph.model import REACHED
from incguard.graph.savings import Choice
from incguard.graph.view import View


class _Candidate(NamedTuple):
    bound: int  # its removal saves no more than this
    levels: int  # the same, counting levels below the limit too
    source: int
    target: int


def best_for_depth(view: View, files: Sequence[int], limit: int, max_trials: int) -> Choice:
    """By branch and bound. Each trial works out all depths again."""

    def most_promising_first(candidate: _Candidate) -> tuple[int, int, str, str]:
        return -candidate.bound, -candidate.levels, view.paths[candidate.source], view.paths[candidate.target]

    total = _excess(view.depths, files, limit)
    best = None
    best_saving = 0
    trials = 0
    for candidate in sorted(_candidates(view, files, limit), key=most_promising_first):
        if candidate.bound <= best_saving:
            break
        include = view.include_between(candidate.source, candidate.target)
        if include.evidence == REACHED:
            continue
        if trials == max_trials:
            return Choice(best, is_best=False)
        trials += 1
        saving = total - _excess(view.without([include]).depths, files, limit)
        if saving > best_saving:
            best = include
            best_saving = saving
    return Choice(best, is_best=True)


def _excess(depths: Sequence[int], files: Sequence[int], limit: int) -> int:
    return sum(max(depths[file] - limit, 0) for file in files)


def _candidates(view: View, files: Sequence[int], limit: int) -> Iterator[_Candidate]:
    """An include helps a file only if it is on all of its longest chains, so one chain for each file holds them all."""
    leader_of = view.components.leader
    depths = view.depths

    def deepest_first(edge: Edge) -> tuple[int, str, str]:
        source, target = edge
        return -depths[target], view.paths[target], view.paths[source]

    # For each component: how many of the files' chains pass through it, and how far those files are over in all.
    chain_counts: Counter[int] = Counter()
    excess: Counter[int] = Counter()
    for file in files:
        chain_counts[leader_of[file]] += 1
        excess[leader_of[file]] += max(depths[file] - limit, 0)

    for leader in reversed(view.components.order):
        if not chain_counts[leader] or not depths[leader]:
            continue
        exits = []
        for source, target in _edges_from_component(view, leader):
            if leader_of[target] == leader:
                yield _Candidate(bound=excess[leader], levels=0, source=source, target=target)
            else:
                exits.append((source, target))
        exits.sort(key=deepest_first)
        source, target = exits[0]
        chain_counts[leader_of[target]] += chain_counts[leader]
        excess[leader_of[target]] += excess[leader]
        depth_without = 0
        if len(exits) > 1:
            _, runner_up = exits[1]
            depth_without = depths[runner_up] + 1
        levels = chain_counts[leader] * (depths[leader] - depth_without)
        yield _Candidate(bound=min(levels, excess[leader]), levels=levels, source=source, target=target)


def _edges_from_component(view: View, leader: int) -> Iterator[Edge]:
    for member in view.components.members(leader):
        for target in view.targets[member]:
            if target != member:
                yield member, target

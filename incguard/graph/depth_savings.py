"""Which include, if it were removed, would bring some files nearest to a limit on their depth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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

    total = _excess(view, files, limit)
    best = None
    best_saving = 0
    trials = 0
    for candidate in sorted(_candidates(view, files, limit), key=most_promising_first):
        if candidate.bound <= best_saving:
            break
        include = view.chain([candidate.source, candidate.target])[0]
        if include.evidence == REACHED:
            continue
        if trials == max_trials:
            return Choice(best, is_best=False)
        trials += 1
        saving = total - _excess(view.without([include]), files, limit)
        if saving > best_saving:
            best = include
            best_saving = saving
    return Choice(best, is_best=True)


def _excess(view: View, files: Sequence[int], limit: int) -> int:
    return sum(max(view.depths[file] - limit, 0) for file in files)


def _candidates(view: View, files: Sequence[int], limit: int) -> Iterator[_Candidate]:
    """An include helps a file only if it is on all of its longest chains, so one chain for each file holds them all."""
    order, leaders, tangles = view.components
    depths = view.depths
    passing = Counter(leaders[file] for file in files)
    excess: Counter[int] = Counter()
    for file in files:
        excess[leaders[file]] += max(depths[file] - limit, 0)
    for leader in reversed(order):
        count = passing[leader]
        if not count or not depths[leader]:
            continue
        exits = []
        for member in tangles.get(leader, (leader,)):
            for target in view.targets[member]:
                if leaders[target] != leader:
                    exits.append((member, target))
                elif target != member:
                    yield _Candidate(excess[leader], 0, member, target)
        exits.sort(key=lambda pair: (-depths[pair[1]], view.paths[pair[1]], view.paths[pair[0]]))
        source, target = exits[0]
        passing[leaders[target]] += count
        excess[leaders[target]] += excess[leader]
        depth_without = 0
        if len(exits) > 1:
            _, runner_up = exits[1]
            depth_without = depths[runner_up] + 1
        levels = count * (depths[leader] - depth_without)
        yield _Candidate(min(levels, excess[leader]), levels, source, target)

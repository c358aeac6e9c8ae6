"""Finds the include whose removal helps some files that are over a limit most, and what it does for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from incguard.checks.contract import Measure
from incguard.graph.depth_savings import best_for_depth
from incguard.graph.model import Include
from incguard.graph.savings import Choice, Savings
from incguard.graph.subgraph import Subgraph
from incguard.graph.view import View

# Work is counted in files and includes, not in seconds, so that the answer is the same on every machine.
_WORK_FOR_DEPTH_TRIALS = 400_000
_MIN_DEPTH_TRIALS = 2
_MAX_SUM_TRIALS = 3000
_MAX_SAMPLE = 1000


class Removal(NamedTuple):
    include: Include | None
    is_best: bool  # false if the search was cut short
    values: Mapping[int, int]  # each file's value without the include
    work: int


def best_removal(files_by_view: Mapping[View, Sequence[int]], measure: Measure, limit: int) -> Removal:
    """The include that takes most from the sum of what the files are over the limit by.

    With several build contexts it is chosen in the one that has most of the files, and then tried in all.
    """
    parts = {view: Subgraph(view, files) for view, files in files_by_view.items()}
    work = sum(part.size for part in parts.values())
    main = max(files_by_view, key=lambda view: len(files_by_view[view]))
    choice = _choose(parts[main], files_by_view[main], measure, limit)
    if choice.include is None:
        return Removal(None, choice.is_best and len(parts) == 1, {}, work)
    include = parts[main].to_outer(choice.include)
    values: dict[int, int] = {}
    for view, part in parts.items():
        value_now = measure.values(view)
        value_without = measure.values(part.without(include))
        for file in files_by_view[view]:
            value = value_without(part.inner_ids[file])
            # A map's rows can show a chain that the known includes do not, and no known removal shortens that one.
            if measure.weights is None and value_now(file) > view.depths[file]:
                value = value_now(file)
            values[file] = max(value, values.get(file, 0))
    return Removal(include, choice.is_best and len(parts) == 1, values, work)


def _choose(part: Subgraph, files: Sequence[int], measure: Measure, limit: int) -> Choice:
    view = part.view
    units = sorted(part.inner_ids[file] for file in files)
    if measure.weights is None:
        return best_for_depth(view, units, limit, max(_WORK_FOR_DEPTH_TRIALS // part.size, _MIN_DEPTH_TRIALS))
    stride = 1 + (len(units) - 1) // _MAX_SAMPLE
    weights = [measure.weights(view, file) for file in range(len(view.paths))]
    sample = units[::stride]
    value_of = measure.values(view)
    excesses = [value_of(unit) - limit for unit in sample]
    choice = Savings(view, sample, weights, excesses).best_within(_MAX_SUM_TRIALS)
    return Choice(choice.include, choice.is_best and stride == 1)

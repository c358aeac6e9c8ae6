"""Finds the include whose removal helps some files that are over a limit most, and what it does for each."""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from incguard.checks.common.contract import Measure
from incguard.graph.depth_savings import best_for_depth
from incguard.graph.model import Include
from incguard.graph.savings import Choice, Savings
from incguard.graph.subgraph import Subgraph
from incguard.graph.view import View

_MAX_FILES = 2000
_SAMPLE = 200
# Work is counted in files and includes, not in seconds, so that the answer is the same on every machine.
_WORK_FOR_DEPTH_TRIALS = 200_000
_MIN_DEPTH_TRIALS = 2
_MAX_SUM_TRIALS = 3000


class Removal(NamedTuple):
    include: Include | None
    is_best: bool  # false if the search was cut short
    values: Mapping[int, int]  # each file's value without the include
    work: int


def best_removal(files_by_view: Mapping[View, Sequence[int]], measure: Measure, limit: int) -> Removal:
    """The include that takes most from the sum of what the files are over the limit by.

    With several build contexts it is chosen in the one that has most of the files, and then tried in all.
    """
    main = max(files_by_view, key=lambda view: len(files_by_view[view]))
    files = files_by_view[main]
    is_sampled = len(files) > _MAX_FILES
    if is_sampled:
        files = _lowest(main, files, measure)
    part = Subgraph(main, files)
    choice = _choose(part, files, measure, limit)
    is_best = choice.is_best and len(files_by_view) == 1 and not is_sampled
    work = part.size
    if choice.include is None:
        return Removal(None, is_best, {}, work)
    include = part.to_outer(choice.include)
    values: dict[int, int] = {}
    parts = {main: part}
    for view, over in files_by_view.items():
        after, spent = _values_in_view(include, view, over, measure, parts.get(view))
        work += spent
        for file, value in after.items():
            values[file] = max(value, values.get(file, 0))
    return Removal(include, is_best, values, work)


def _choose(part: Subgraph, files: Sequence[int], measure: Measure, limit: int) -> Choice:
    view = part.view
    units = sorted(part.inner_ids[file] for file in files)
    if measure.weights is None:
        trials = max(_WORK_FOR_DEPTH_TRIALS // part.size, _MIN_DEPTH_TRIALS)
        return best_for_depth(view, units, limit, trials)
    weights = [measure.weights(view, file) for file in range(len(view.paths))]
    value_of = measure.values(view)
    excesses = [value_of(unit) - limit for unit in units]
    return Savings(view, units, weights, excesses).best_within(_MAX_SUM_TRIALS)


def _values_in_view(
    include: Include, view: View, files: Sequence[int], measure: Measure, part: Subgraph | None
) -> tuple[dict[int, int], int]:
    """Each file's value without the include, and the work that took. `part` is the view's subgraph, if one is made."""
    work = 0
    if len(files) > _MAX_FILES:
        # So many files pull in most of the graph, and a copy of that part would save nothing.
        work = sum(1 + len(view.targets[file]) for file in view.reach(files))
        value_after = measure.values(view.without([include]))
        values = {file: value_after(file) for file in files}
    else:
        if part is None:
            part = Subgraph(view, files)
            work = part.size
        value_after = measure.values(part.without(include))
        values = {file: value_after(part.inner_ids[file]) for file in files}
    if measure.is_depth:
        # A map's rows can show a chain that the known includes do not, and no known removal shortens that one.
        value_now = measure.values(view)
        values.update({file: value_now(file) for file in files if value_now(file) > view.depths[file]})
    return values, work


def _lowest(view: View, files: Sequence[int], measure: Measure) -> list[int]:
    """The files nearest to the cause pull in least, and what helps them is likely to help those above."""
    value_of = measure.values(view)
    return heapq.nsmallest(_SAMPLE, files, key=lambda file: (value_of(file), view.paths[file]))

"""Explains the findings of a limit: which share a cause, and the include whose removal helps them most."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from incguard.checks.contract import Measure, limit_message
from incguard.engine.result import SHOWN_PER_RULE, ChainStep, Finding, LimitBlock
from incguard.engine.runner import ViolationInView, files_by_view
from incguard.graph.depth import DeepestChains, best_for_depth, lowest_over_limit
from incguard.graph.model import Include
from incguard.graph.savings import Choice, Savings, Subgraph
from incguard.graph.view import View

# Finds the include whose removal helps some files that are over a limit most, and what it does for each.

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


def _best_removal(files_by_view: Mapping[View, Sequence[int]], measure: Measure, limit: int) -> Removal:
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


# Gives each finding of a limit its cause, and the block in which reports show it.

# In files and includes, for one rule. The blocks that every report shows may use more than the rest.
_WORK_FOR_SHOWN_BLOCKS = 150_000
_WORK_FOR_OTHER_BLOCKS = 30_000
_NO_REMOVAL = Removal(include=None, is_best=False, values={}, work=0)


class OverLimit(NamedTuple):
    finding: Finding
    worst: ViolationInView  # the one that the finding was made from
    violations: Sequence[ViolationInView]  # one for each build context


class LimitBlocks:
    """For the findings of one rule."""

    def __init__(self, measure: Measure, to_steps: Callable[[Sequence[Include]], list[ChainStep]]) -> None:
        self._measure = measure
        self._to_steps = to_steps
        self._chains: dict[View, DeepestChains] = {}
        self._work = 0

    def explain(self, items: Sequence[OverLimit]) -> list[Finding]:
        findings = []
        by_include: dict[Include, list[OverLimit]] = {}
        by_cause: dict[int, list[OverLimit]] = {}
        for item, cause in zip(items, self._causes([item.worst for item in items])):
            if cause is not None:
                item = item._replace(finding=item.finding._replace(cause=item.worst.view.paths[cause]))
            if item.worst.raised_by:
                by_include.setdefault(item.worst.raised_by, []).append(item)
            elif cause is None or self._measure.direct or item.worst.violation.include:
                findings.append(item.finding)
            else:
                by_cause.setdefault(cause, []).append(item)
        for include, raised in by_include.items():
            findings += self._with_added_include(include, raised)
        causes = sorted(by_cause, key=lambda cause: _largest_first(by_cause[cause]))
        for rank, cause in enumerate(causes):
            findings += self._with_block(cause, by_cause[cause], rank)
        return findings

    def _causes(self, violations: Sequence[ViolationInView]) -> Sequence[int | None]:
        if self._measure.inward:
            return [None] * len(violations)
        # What lies below a file has no part in a count of its direct includes.
        if self._measure.direct:
            return [_measured_file(found) for found in violations]
        measured: dict[View, list[int]] = {}
        for found in violations:
            measured.setdefault(found.view, []).append(_measured_file(found))
        limit = violations[0].violation.limit or 0
        lowest = {}
        for view, files in measured.items():
            lowest[view] = lowest_over_limit(view, files, self._measure.values(view), limit)
        return [lowest[found.view][_measured_file(found)] for found in violations]

    def _with_added_include(self, include: Include, items: Sequence[OverLimit]) -> list[Finding]:
        graph = items[0].worst.view.graph
        block = LimitBlock(
            path=graph.paths[include.source],
            chain=self._to_steps([include]),
            origin=include.origin or graph.provenance.origins.get(include.source),
            is_added_include=True,
        )
        return [item.finding._replace(block=block) for item in items]

    def _with_block(self, cause: int, items: Sequence[OverLimit], rank: int) -> list[Finding]:
        worst = min(items, key=lambda item: (-(item.finding.value or 0), item.finding.path)).worst
        view = worst.view
        limit = worst.violation.limit or 0
        value = self._measure.values(view)(cause)
        removal = self._removal(items, rank)
        chain = self._chain(view, cause, limit)
        block = LimitBlock(
            path=view.paths[cause],
            message=limit_message(self._measure, value, limit),
            chain=chain,
            has_cycle=len(chain) > value,
            origin=view.graph.provenance.origins.get(cause),
            is_best_removal=removal.is_best,
            is_chain_unknown=self._is_chain_unknown(view, cause),
            ends_unnamed=self._measure.is_depth and bool(DeepestChains(view).chain_to_unnamed(cause)),
        )
        if removal.include:
            block = block._replace(removal=self._to_steps([removal.include])[0])
        return [
            item.finding._replace(block=block, value_after_removal=removal.values.get(item.worst.violation.file))
            for item in items
        ]

    def _is_chain_unknown(self, view: View, cause: int) -> bool:
        depth_in_map = view.graph.completeness.depths.get(cause, 0)
        return self._measure.is_depth and depth_in_map > view.depths[cause]

    def _chain(self, view: View, cause: int, limit: int) -> list[ChainStep]:
        if not self._measure.is_depth:
            return []
        if view not in self._chains:
            self._chains[view] = DeepestChains(view)
        chains = self._chains[view]
        return self._to_steps(chains.chain(cause) if view.depths[cause] > limit else chains.chain_to_unnamed(cause))

    def _removal(self, items: Sequence[OverLimit], rank: int) -> Removal:
        allowed = _WORK_FOR_OTHER_BLOCKS
        if rank < SHOWN_PER_RULE:
            allowed = _WORK_FOR_SHOWN_BLOCKS
        if self._work > allowed:
            return _NO_REMOVAL
        files = files_by_view(found for item in items for found in item.violations)
        removal = _best_removal(files, self._measure, items[0].finding.limit or 0)
        self._work += removal.work
        return removal


def _measured_file(found: ViolationInView) -> int:
    violation = found.violation
    # Such a finding was moved to the include that was added, and its source is the file that was measured.
    if violation.include:
        return min(violation.sources)
    return violation.file


def _largest_first(items: Sequence[OverLimit]) -> tuple[int, int, str]:
    highest = max(item.finding.value or 0 for item in items)
    return -len(items), -highest, items[0].finding.cause or ""

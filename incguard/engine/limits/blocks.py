"""Gives each finding of a limit its cause, and the block in which reports show it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.checks.common.contract import Measure
from incguard.checks.common.limits import limit_message
from incguard.engine.limits.removal import Removal, best_removal
from incguard.engine.result import SHOWN_PER_RULE, ChainStep, Finding, LimitBlock
from incguard.engine.violations import ViolationInView, files_by_view
from incguard.graph.deepest import DeepestChains
from incguard.graph.lowest import lowest_over_limit
from incguard.graph.model import Include
from incguard.graph.view import View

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
        block = LimitBlock(
            path=view.paths[cause],
            message=limit_message(self._measure, value, limit),
            chain=self._chain(view, cause, limit),
            origin=view.graph.provenance.origins.get(cause),
            is_best_removal=removal.is_best,
            is_chain_unknown=self._is_chain_unknown(view, cause),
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
        if not self._measure.is_depth or view.depths[cause] <= limit:
            return []
        if view not in self._chains:
            self._chains[view] = DeepestChains(view)
        return self._to_steps(self._chains[view].chain(cause))

    def _removal(self, items: Sequence[OverLimit], rank: int) -> Removal:
        allowed = _WORK_FOR_OTHER_BLOCKS
        if rank < SHOWN_PER_RULE:
            allowed = _WORK_FOR_SHOWN_BLOCKS
        if self._work > allowed:
            return _NO_REMOVAL
        files = files_by_view(found for item in items for found in item.violations)
        removal = best_removal(files, self._measure, items[0].finding.limit or 0)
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

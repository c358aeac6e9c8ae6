"""Finds the exceptions and suppressions whose removal changes nothing.

One is called unused only when the rule has been run without it, and has found the same. That is tried for each alone,
and then for all together, so that the user can remove them at once: of two that cover for each other, one stays.
"""

from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.contract import Identity, Violation
from incguard.engine.runner import (
    RuleResult,
    Runner,
    ViolationInView,
    Waiver,
    covered_files,
    distinct,
    files_by_view,
    measure_of,
)
from incguard.graph import walks
from incguard.graph.model import Include, IncludeGraph
from incguard.policy.rules import Exemption, Rule

# For one rule, in files and includes rather than seconds, so that the answer is the same on every machine.
_WORK_FOR_TRIALS = 20_000
# However large the graph. The first of them nearly always settles it.
_MIN_JOINT_TRIALS = 12


class _Substance(NamedTuple):
    """What a finding says, apart from the chain that illustrates it."""

    sources: AbstractSet[int]
    message: str = ""
    line: int | None = None
    value: int | None = None
    cyclic_includes: AbstractSet[Include] = frozenset()


class _Verdict(NamedTuple):
    findings: dict[Identity, _Substance]
    doubts: set[tuple[str, str, int | None]]  # the cause and the place of each unknown


def unused_waivers(result: RuleResult, runner: Runner) -> set[Waiver]:
    if result.without_waivers is None:
        return set()
    needed = _plainly_needed(result, result.without_waivers)
    unsettled = [waiver for waiver in result.hidden if waiver not in needed and _may_be_reported(waiver, result.rule)]
    if not unsettled:
        return set()

    involvement = _Involvement(result.without_waivers, runner.graph)
    involved = {waiver for waiver in unsettled if involvement.has_any_of(result.hidden[waiver])}
    trials = _Trials(result, runner)
    affordable = _WORK_FOR_TRIALS // _work_of_one_trial(runner.graph)

    # Where not all can be tried alone, the quick guess stands in, and errs towards calling a waiver used.
    involved_first = sorted(unsettled, key=lambda waiver: waiver not in involved)
    idle = {waiver for waiver in involved_first[:affordable] if trials.can_remove({waiver})}
    idle.update(waiver for waiver in involved_first[affordable:] if waiver not in involved)
    candidates = [waiver for waiver in unsettled if waiver in idle]
    return trials.removable_together(candidates, max(2 * affordable, _MIN_JOINT_TRIALS))


def _may_be_reported(waiver: Waiver, rule: Rule) -> bool:
    if isinstance(waiver, Exemption):
        return not rule.allow_empty and not waiver.declared_at.is_in_pack
    return True


def _work_of_one_trial(graph: IncludeGraph) -> int:
    size = 1 + len(graph.paths) + sum(map(len, graph.targets))
    return size * max(len(graph.contexts), 1)


def _plainly_needed(result: RuleResult, without_waivers: RuleResult) -> set[Waiver]:
    """The waivers that alone keep some violation from being found. Most are such, and need no trial."""
    waivers_by_include: dict[Include, list[Waiver]] = {}
    for waiver, includes in result.hidden.items():
        for include in includes:
            waivers_by_include.setdefault(include, []).append(waiver)
    reported = {found.identity for found in result.violations}
    needed = {waiver for waiver in result.hidden if not result.spared_files.isdisjoint(covered_files([waiver]))}
    for found in without_waivers.violations:
        # A value may rest on any number of includes, which the violation does not list.
        if found.violation.value is not None or found.identity in reported:
            continue
        in_the_way: set[Waiver] = set()
        for include in found.violation.evidence:
            in_the_way.update(waivers_by_include.get(include, ()))
        if len(in_the_way) == 1:
            needed |= in_the_way
    return needed


class _Involvement:
    """A quick guess at the includes that have a part in a result."""

    def __init__(self, result: RuleResult, graph: IncludeGraph) -> None:
        self._candidates = graph.completeness.candidates
        self._is_about_absence = rule_type(result.rule.type).is_about_absence
        self._at_fault: set[Include] = set()
        self._routes: dict[int, AbstractSet[int]] = {}  # by id(), as many violations share one large set
        for found in result.violations:
            self._add(found.violation)
        measure = measure_of(result.rule)
        self._is_inward = measure is not None and measure.inward
        self._measured: set[int] = set()
        over_limit = [found for found in result.violations if found.violation.value is not None]
        for view, files in files_by_view(over_limit).items():
            if measure and measure.direct:
                self._measured.update(files)
            elif self._is_inward:
                self._measured |= walks.reach(view.includers, files)
            else:
                self._measured |= view.reach(files)

    def has_any_of(self, includes: AbstractSet[Include]) -> bool:
        return any(map(self._has, includes))

    def _add(self, violation: Violation) -> None:
        self._at_fault.update(filter(None, (violation.include, violation.repeats)))
        if violation.cycle:
            self._at_fault.update(violation.cycle.includes)
        if violation.route:
            self._routes[id(violation.route)] = violation.route

    def _has(self, include: Include) -> bool:
        if self._is_about_absence or include in self._at_fault:
            return True
        # An unresolved include may be hidden to quiet a doubt.
        if include.problem and include.target in self._candidates:
            return True
        if self._is_inward:
            return include.target in self._measured
        if include.source in self._measured:
            return True
        return any(include.source in route and include.target in route for route in self._routes.values())


class _Trials:
    """Runs a rule again without some of its waivers."""

    def __init__(self, result: RuleResult, runner: Runner) -> None:
        self._result = result
        self._runner = runner

    def can_remove(self, waivers: AbstractSet[Waiver]) -> bool:
        kept = [waiver for waiver in self._result.hidden if waiver not in waivers]
        trial = self._result.without_waivers
        if kept or trial is None:
            trial = self._runner.run_with(kept, self._result.rule)
        return _verdict(trial) == self._actual

    def removable_together(self, waivers: Sequence[Waiver], max_trials: int) -> set[Waiver]:
        """Tries them all at once, and then by halves if that changes the verdict."""
        removed: set[Waiver] = set()
        pending = [waivers]
        for _ in range(max_trials):
            if not any(pending):
                break
            group = pending.pop()
            if self.can_remove(removed.union(group)):
                removed.update(group)
            elif len(group) > 1:
                middle = len(group) // 2
                pending += [group[middle:], group[:middle]]
        return removed

    @cached_property
    def _actual(self) -> _Verdict:
        return _verdict(self._result)


def _verdict(result: RuleResult) -> _Verdict:
    findings = {group[0].identity: _substance(group) for group in distinct(result.violations)}
    unknowns = [each for doubt in result.doubts for each in doubt.unknowns]
    return _Verdict(findings, {(each.cause, each.path, each.line) for each in unknowns})


def _substance(group: Sequence[ViolationInView]) -> _Substance:
    violations = [found.violation for found in group]
    sources = {file for each in violations for file in each.sources}
    if cycles := [each.cycle for each in violations if each.cycle]:
        return _Substance(sources, cyclic_includes={include for cycle in cycles for include in cycle.includes})
    if values := [each.value for each in violations if each.value is not None]:
        return _Substance(sources, value=max(values))
    shown = min(violations, key=lambda each: each.message)
    return _Substance(sources, shown.message, shown.line)

"""Applies each rule to its own view of the graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import Doubt, DoubtLevel, Measure, Violation
from incguard.checks.common.coverage import route_doubt
from incguard.graph import walks
from incguard.graph.model import REACHED, Cause, Include, IncludeGraph, Suppression
from incguard.graph.view import View, context_views, merged_view
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher
from incguard.policy.selectors import Selector


class ViolationInView(NamedTuple):
    view: View
    violation: Violation
    severity: str | None = None  # if not the rule's
    raised_by: Include | None = None  # for a limit: the include that was added since the baseline

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for one cause, in whichever context or by whichever member it was found."""
        violation = self.violation
        if violation.tangle:
            return tuple(violation.tangle.members)
        if include := violation.include:
            return include.source, include.target, include.line
        return violation.file, violation.subject or (violation.value is None and violation.message)


class RuleResult:
    """What one rule found, in all of its contexts."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.violations: list[ViolationInView] = []
        self.doubts: dict[str, Doubt] = {}
        self.used_exemptions: set[int] = set()
        self.used_suppressions: set[Suppression] = set()
        self.unhidden: set[tuple[object, ...]] = set()  # what it would find with no exceptions or suppressions

    @property
    def suppressed(self) -> int:
        return max(len(self.unhidden) - len({breach.identity for breach in self.violations}), 0)


def measure_of(rule: Rule) -> Measure | None:
    """What the rule sets a limit on, if its type says so."""
    measure_for = rule_type(rule.type).measure
    if measure_for is None:
        return None
    return measure_for(rule.options)


def run_rules(rules: Sequence[Rule], matcher: Matcher, chosen_variant: str | None = None) -> list[RuleResult]:
    graph = matcher.graph
    outcomes = [RuleResult(rule) for rule in rules]
    by_variant: dict[str | None, list[RuleResult]] = {}
    for outcome in outcomes:
        for variant in _variants(outcome, graph, chosen_variant):
            by_variant.setdefault(variant, []).append(outcome)
    options = {rule.id: {name: _bound(value, matcher) for name, value in rule.options.items()} for rule in rules}
    excluded = graph.files_with_gap(Cause.EXCLUDED)
    for variant, due in by_variant.items():
        across = [each for each in due if graph.contexts and rule_type(each.rule.type).across_contexts]
        per_context = [each for each in due if each not in across]
        for group, views in ((per_context, context_views), (across, lambda *place: [merged_view(*place)])):
            for view in views(graph, variant) if group else ():
                for outcome in group:
                    _apply(outcome, view, options[outcome.rule.id], matcher)
    for outcome in outcomes:
        outcome.violations = [breach for breach in outcome.violations if breach.violation.file not in excluded]
    return outcomes


def _variants(outcome: RuleResult, graph: IncludeGraph, chosen: str | None) -> Sequence[str | None]:
    known = set(graph.contexts.values())
    if chosen or not outcome.rule.variants:
        return [graph.own_variant(chosen)]
    if missing := [variant for variant in outcome.rule.variants if variant not in known]:
        message = (
            f"it needs the variant '{missing[0]}', and this input has no #if conditions to judge. Check the sources."
        )
        outcome.doubts["variant"] = Doubt("variant", message, level=DoubtLevel.FATAL)
    return [variant for variant in outcome.rule.variants if variant in known]


def _bound(value: Any, matcher: Matcher) -> Any:
    if isinstance(value, Selector):
        return matcher.select(value)
    return [_bound(item, matcher) for item in value] if isinstance(value, list) else value


def _apply(outcome: RuleResult, view: View, options: dict[str, Any], matcher: Matcher) -> None:
    rule = outcome.rule
    check = rule_type(rule.type).check
    exempted = [list(_exempted(view, matcher, each.holders, each.targets)) for each in rule.exemptions]
    suppressed = {
        suppression: [each for each in view.includes(suppression.file) if each.line == suppression.include_line]
        for suppression in view.graph.suppressions
        if rule.id in suppression.rules and suppression.include_line
    }
    own_view = view.without(include for includes in (*exempted, *suppressed.values()) for include in includes)
    for found in check(own_view, options):
        if isinstance(found, Violation) and found.include and found.include.evidence == REACHED and not found.tangle:
            excepted = (each for each in rule.exemptions if matcher.select(each.targets).hits(found.include))
            holders = set().union(*(matcher.select(each.holders).files for each in excepted))
            found = route_doubt(view, found.include, holders) or found
        if isinstance(found, Doubt):
            known = outcome.doubts.setdefault(found.cause, found)
            if known.level == DoubtLevel.WARNING_IF_CLEAN:
                outcome.doubts[found.cause] = found if found.level != known.level else known
        else:
            outcome.violations.append(ViolationInView(own_view, found))
    if own_view is not view:
        unhidden = [found for found in check(view, options) if isinstance(found, Violation)]
        outcome.unhidden.update(ViolationInView(view, violation).identity for violation in unhidden)
        matters = _part_of_a_finding(view, unhidden, rule)
        outcome.used_exemptions.update(index for index, includes in enumerate(exempted) if any(map(matters, includes)))
        outcome.used_suppressions.update(each for each, includes in suppressed.items() if any(map(matters, includes)))


def _exempted(view: View, matcher: Matcher, holders: Selector, targets: Selector) -> Iterator[Include]:
    for part in matcher.select(holders).split():
        yield from matcher.select(targets).bind(part.binding).hits_in(view, part.files)


def _part_of_a_finding(view: View, violations: Sequence[Violation], rule: Rule) -> Callable[[Include], bool]:
    """Tells whether hiding an include could have done any good."""
    if rule_type(rule.type).finds_missing_includes:
        return lambda _include: True
    at_fault = {violation.include for violation in violations}
    at_fault.update(include for each in violations if each.tangle for include in each.tangle.includes)
    routes = list({id(each.route): each.route for each in violations if each.route}.values())
    measured = {violation.file for violation in violations if violation.value is not None}
    measure = measure_of(rule)
    inward = measure is not None and measure.inward
    if measure is None or not measure.direct:
        measured = walks.reach(view.includers if inward else view.targets, measured)

    def matters(include: Include) -> bool:
        return (
            include in at_fault
            or (include.target if inward else include.source) in measured
            # An unresolved include may be hidden to quiet a doubt.
            or (include.problem is not None and include.target in view.graph.completeness.candidates)
            or any(include.source in route and include.target in route for route in routes)
        )

    return matters

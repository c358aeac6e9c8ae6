"""Applies each rule to its own view of the graph."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from incguard.checks import rule_type
from incguard.checks.common.contract import Doubt, DoubtLevel, Measure, Violation
from incguard.checks.common.gaps import route_doubt
from incguard.checks.common.name_only import no_folder_doubt
from incguard.engine.result import ERROR
from incguard.engine.rule_result import RuleResult
from incguard.engine.violations import ViolationInView
from incguard.engine.waivers import Waiver, covered_files, excepted_holders, hidden_by, maybe_excepting, waivers_of
from incguard.graph.context_views import context_views, merged_view
from incguard.graph.model import REACHED, Cause, IncludeGraph
from incguard.graph.view import View
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher, Selection


def measure_of(rule: Rule) -> Measure | None:
    """What the rule sets a limit on, if its type says so."""
    measure_for = rule_type(rule.type).measure
    if measure_for is None:
        return None
    return measure_for(rule.options)


def run_rules(rules: Sequence[Rule], matcher: Matcher, chosen_variant: str | None = None) -> list[RuleResult]:
    runs = [_RuleRun(rule, matcher, chosen_variant, waivers_of(rule, matcher.graph)) for rule in rules]
    for run in runs:
        if run.waivers:
            run.result.without_waivers = RuleResult(run.result.rule)
    _apply_in_all_views(runs, matcher.graph)
    return [run.result for run in runs]


def run_rule_with(waivers: Collection[Waiver], rule: Rule, matcher: Matcher, chosen_variant: str | None) -> RuleResult:
    """What the rule would find if it had only these waivers."""
    run = _RuleRun(rule, matcher, chosen_variant, waivers)
    _apply_in_all_views([run], matcher.graph)
    return run.result


def _apply_in_all_views(runs: Sequence[_RuleRun], graph: IncludeGraph) -> None:
    """The rules share each view, which is costly to make and keeps what is worked out from it."""
    runs_by_variant: dict[str | None, list[_RuleRun]] = {}
    for run in runs:
        for variant in run.variants:
            runs_by_variant.setdefault(variant, []).append(run)
    for variant, variant_runs in runs_by_variant.items():
        across_contexts = [run for run in variant_runs if graph.contexts and run.type.across_contexts]
        per_context = [run for run in variant_runs if run not in across_contexts]
        if per_context:
            _apply(per_context, context_views(graph, variant))
        if across_contexts:
            _apply(across_contexts, [merged_view(graph, variant)])


def _apply(runs: Sequence[_RuleRun], views: Iterable[View]) -> None:
    for view in views:
        for run in runs:
            run.apply(view)


class _RuleRun:
    """Gathers one rule's result, a view at a time."""

    def __init__(self, rule: Rule, matcher: Matcher, chosen_variant: str | None, waivers: Collection[Waiver]) -> None:
        self.type = rule_type(rule.type)
        self.waivers = waivers
        self.result = RuleResult(rule)
        self.result.hidden = {waiver: set() for waiver in waivers}
        self._covered_files = covered_files(waivers)
        self._matcher = matcher
        self._options = matcher.select_in(rule.options)
        self._excluded = matcher.graph.files_with_gap(Cause.EXCLUDED)
        self.variants = self._variants_at_hand(rule, chosen_variant)

    def apply(self, view: View) -> None:
        without_waived = self._hide_waived(view)
        items = list(self.type.check(without_waived, self._options))
        uncovered = self._without_covered(items)
        self._record(self.result, without_waived, (self._doubt_if_unproven(view, item) for item in uncovered))
        if self.result.without_waivers is None:
            return
        if without_waived is not view:
            items = list(self.type.check(view, self._options))
        self._record(self.result.without_waivers, view, items)

    def _variants_at_hand(self, rule: Rule, chosen: str | None) -> Sequence[str | None]:
        graph = self._matcher.graph
        if chosen or not rule.variants:
            return [graph.own_variant(chosen)]
        known = set(graph.contexts.values())
        for variant in rule.variants:
            if variant not in known:
                message = (
                    f"it needs the variant '{variant}', and this input has no #if conditions to judge. "
                    "Check the sources."
                )
                self.result.add_doubt(Doubt("variant", message, level=DoubtLevel.FATAL))
        return [variant for variant in rule.variants if variant in known]

    def _hide_waived(self, view: View) -> View:
        hidden = []
        for waiver in self.waivers:
            includes = hidden_by(waiver, view, self._matcher)
            self.result.hidden[waiver].update(includes)
            hidden += includes
        return view.without(hidden)

    def _without_covered(self, items: Iterable[Violation | Doubt]) -> Iterator[Violation | Doubt]:
        for item in items:
            is_about_file = isinstance(item, Violation) and item.include is None and item.tangle is None
            if is_about_file and item.file in self._covered_files:
                self.result.spared_files.add(item.file)
            else:
                yield item

    def _doubt_if_unproven(self, view: View, item: Violation | Doubt) -> Violation | Doubt:
        if isinstance(item, Doubt):
            return item
        return self._doubt_if_excepted(view, item) or self._doubt_if_unplaced(view, item) or item

    def _doubt_if_excepted(self, view: View, violation: Violation) -> Doubt | None:
        """Where the input shows only that one file reaches another, the chain may hold an excepted include."""
        if violation.tangle or violation.include is None or violation.include.evidence != REACHED:
            return None
        holders = excepted_holders(self.waivers, violation.include, self._matcher)
        return route_doubt(view, violation.include, holders)

    def _doubt_if_unplaced(self, view: View, violation: Violation) -> Doubt | None:
        """An unknown folder makes no error, and the violation's files may be in one that the rule spares."""
        if not view.graph.name_only or self.result.rule.severity != ERROR:
            return None
        includes = [violation.include] if violation.include and not violation.chain else violation.chain
        on_chain = {file for include in includes for file in (include.source, include.target)}
        at_fault = on_chain if violation.tangle else {violation.file}
        for name, files in ((self.type.subject, at_fault), ("through", on_chain)):
            selection = self._options.get(name)
            if isinstance(selection, Selection) and (undecided := files & selection.undecided):
                return no_folder_doubt(view, undecided, selection.label)
        for include in includes:
            if selection := maybe_excepting(self.waivers, include, self._matcher):
                return no_folder_doubt(view, {include.source, include.target} & selection.undecided, selection.label)
        return None

    def _record(self, result: RuleResult, view: View, items: Iterable[Violation | Doubt]) -> None:
        for item in items:
            if isinstance(item, Doubt):
                result.add_doubt(item)
            elif item.is_only_discouraged:
                result.discouraged.append(ViolationInView(view, item))
            elif item.file not in self._excluded:
                result.violations.append(ViolationInView(view, item))

"""Applies each rule to each build context of a graph, with its waivers, and gathers what it finds there.

The same violation may be found in several contexts. `distinct` says which of them are one finding.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from incguard.checks import rule_type
from incguard.checks.contract import Identity, Measure, Violation
from incguard.engine.result import ERROR
from incguard.graph import walks
from incguard.graph.cycles import Grouping
from incguard.graph.model import Include, IncludeGraph, Suppression
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import ContextChoice, View
from incguard.policy.config import Settled
from incguard.policy.pattern_index import PatternIndex
from incguard.policy.rules import Exemption, Rule
from incguard.policy.selection import Matcher, Selection, Taking, selections_in
from incguard.unknowns.doubts import Doubt, Level, doubts_of
from incguard.unknowns.judging import ContextJudge, Judge, Verdict, settled_includers, without_settled
from incguard.unknowns.trial import Trial, Waived

_EXCEPTIONS = "except"  # stands for them among the names of a rule's options


class RuleResult:
    """What one rule found, in all of its contexts."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.refusal: str | None = None  # why its options cannot be applied
        self.violations: list[ViolationInView] = []
        self.withheld: dict[str, list[ViolationInView]] = defaultdict(list)  # by a cause that may make them false
        self.discouraged: list[ViolationInView] = []
        self.doubts: list[Doubt] = []
        self.hidden: dict[Waiver, set[Include]] = {}  # by each waiver that was in force
        self.spared_files: set[int] = set()  # those with a violation that a suppression for the whole file covers
        self.without_waivers: RuleResult | None = None  # for the same contexts, if the rule has waivers

    @property
    def suppressed(self) -> int:
        """How many more findings there would be with no exceptions or suppressions."""
        if self.without_waivers is None or not (self.spared_files or any(self.hidden.values())):
            return 0
        more = len(distinct(self.without_waivers.violations)) - len(distinct(self.violations))
        return max(more, 0)

    @property
    def grouping(self) -> Grouping | None:
        """If it found a cycle of units, folders or members."""
        return next((found.violation.cycle.grouping for found in self.violations[:1] if found.violation.cycle), None)

    @property
    def is_applied_in_full(self) -> bool:
        return not self.refusal and all(doubt.level != Level.FATAL for doubt in self.doubts)

    def is_left_undecided_by(self, doubt: Doubt) -> bool:
        if doubt.level == Level.FATAL_IF_CLEAN:
            return not self.violations
        return doubt.level == Level.FATAL


def measure_of(rule: Rule) -> Measure | None:
    """What the rule sets a limit on, if its type says so."""
    measure_for = rule_type(rule.type).measure
    if measure_for is None:
        return None
    return measure_for(rule.options)


class Runner:
    """For one graph. `index` is for one whose patterns are to match otherwise than by its own paths."""

    def __init__(
        self, graph: IncludeGraph, settled: Settled, variant: str | None = None, index: PatternIndex | None = None
    ) -> None:
        self.graph = without_settled(graph, settled)
        self.matcher = Matcher(self.graph, index)
        self.judge = Judge(self.matcher, settled_includers(graph, settled))
        self._variant = variant

    def run(self, rules: Sequence[Rule]) -> list[RuleResult]:
        checks = [_RuleCheck(rule, waivers_of(rule, self.graph), self.matcher) for rule in rules]
        # A run with none gives the count of what is suppressed, and shows which waivers hide nothing.
        without_waivers = {check: _RuleCheck(check.rule, (), self.matcher) for check in checks if check.waivers}
        for check, bare in without_waivers.items():
            check.result.without_waivers = bare.result
        self._apply([*checks, *without_waivers.values()])
        return [check.result for check in checks]

    def run_with(self, waivers: Collection[Waiver], rule: Rule) -> RuleResult:
        """What the rule would find if it had only these waivers."""
        check = _RuleCheck(rule, waivers, self.matcher)
        self._apply([check])
        return check.result

    def _apply(self, checks: Sequence[_RuleCheck]) -> None:
        """The rules share each context, which is costly to make and keeps what is worked out from it."""
        checks_by_variant: dict[str | None, list[_RuleCheck]] = {}
        for check in checks:
            check.result.refusal = check.type.refuse(View(self.graph), check.options)
            for variant in () if check.result.refusal else self._variants_at_hand(check.result):
                checks_by_variant.setdefault(variant, []).append(check)
        for variant, of_variant in checks_by_variant.items():
            across_contexts = [check for check in of_variant if self.graph.contexts and check.needs_all_contexts]
            per_context = [check for check in of_variant if check not in across_contexts]
            for name in self.judge.views.names(variant) if per_context else ():
                self._apply_in(ContextJudge(self.judge, ContextChoice(name)), per_context, variant)
            if across_contexts:
                merged = ContextChoice(variant, is_merged=True)
                self._apply_in(ContextJudge(self.judge, merged), across_contexts, variant)

    def _apply_in(self, context: ContextJudge, checks: Iterable[_RuleCheck], variant: str | None) -> None:
        for check in checks:
            check.record(context.view, context.verdict(check), self._variant or variant)

    def _variants_at_hand(self, result: RuleResult) -> Sequence[str | None]:
        wanted = result.rule.variants
        if self._variant or not wanted:
            return [self.graph.own_variant(self._variant)]
        known = set(self.graph.contexts.values())
        lacking = [Unknown(Cause.NO_CONDITIONS, detail=variant) for variant in wanted if variant not in known]
        result.doubts += doubts_of(lacking, Level.FATAL)
        return [variant for variant in wanted if variant in known]


class _RuleCheck:
    """A rule with some of its waivers. It is the `Check` that a `ContextJudge` judges."""

    def __init__(self, rule: Rule, waivers: Collection[Waiver], matcher: Matcher) -> None:
        self.rule = rule
        self.type = rule_type(rule.type)
        self.waivers = waivers
        self.result = RuleResult(rule)
        self.result.hidden = {waiver: set() for waiver in waivers}
        self._matcher = matcher
        self._waived = _waived_by(waivers, matcher)
        # A selection keeps what it has worked out, for the next context.
        self._options: dict[tuple[Matcher, str, str], Any] = {}
        self.options = self._options_for(matcher, ())

    @property
    def needs_all_contexts(self) -> bool:
        return self.type.across_contexts or self.type.sight(self.options).spans_units

    def trial(self, view: View, matcher: Matcher, widened: Collection[str] = ()) -> Trial:
        taking = Taking.POSSIBLE if _EXCEPTIONS in widened else Taking.CERTAIN
        hidden = [include for waiver in self.waivers for include in hidden_by(waiver, view, matcher, taking)]
        return Trial(self.type, view.without(hidden), self._options_for(matcher, widened), self._waived)

    def selections(self) -> Mapping[str, Sequence[Selection]]:
        exemptions = [waiver for waiver in self.waivers if isinstance(waiver, Exemption)]
        ends = self._matcher.select_in([[each.includers, each.targets] for each in exemptions])
        return {name: list(selections_in(value)) for name, value in {**self.options, _EXCEPTIONS: ends}.items()}

    def excepted_includers(self, include: Include) -> AbstractSet[int]:
        return excepted_includers(self.waivers, include, self._matcher)

    def record(self, view: View, verdict: Verdict, variant: str | None) -> None:
        result = self.result
        for waiver in self.waivers:
            result.hidden[waiver].update(hidden_by(waiver, view, self._matcher))
        result.spared_files |= verdict.spared_files
        result.doubts += verdict.doubts
        excluded = self._matcher.graph.files_with_gap(Cause.EXCLUDED)
        variant = variant if self.rule.variants else None

        def found(violations: Iterable[Violation]) -> list[ViolationInView]:
            return [ViolationInView(verdict.view, each, variant) for each in violations if each.file not in excluded]

        result.violations += found(each for each in verdict.violations if not each.is_only_discouraged)
        result.discouraged += found(each for each in verdict.violations if each.is_only_discouraged)
        for violation, causes in verdict.withheld:
            for cause in causes:
                result.withheld[cause] += found([violation])

    def _options_for(self, matcher: Matcher, widened: Collection[str]) -> dict[str, Any]:
        options = {}
        for name, value in self.rule.options.items():
            taking = Taking.CERTAIN
            if name in widened:
                taking = Taking.POSSIBLE
            elif name == self.type.subject == "files" and self.rule.severity != ERROR:
                # An unknown folder makes no error. But a warning is of use, though its file may be a vendored one.
                taking = Taking.BY_NAME
            if (matcher, name, taking) not in self._options:
                self._options[matcher, name, taking] = matcher.select_in(value, taking)
            options[name] = self._options[matcher, name, taking]
        return options


# Waivers: a rule's exceptions and suppressions. Each hides some includes from it, or its findings about a file.

Waiver = Exemption | Suppression


def waivers_of(rule: Rule, graph: IncludeGraph) -> list[Waiver]:
    suppressions = [each for each in graph.suppressions if rule.id in each.rules]
    in_force = [each for each in suppressions if each.include_line or each.is_for_file]
    return [*in_force, *rule.exemptions]


def covered_files(waivers: Iterable[Waiver]) -> set[int]:
    return {each.file for each in waivers if isinstance(each, Suppression) and each.is_for_file}


def _waived_by(waivers: Collection[Waiver], matcher: Matcher) -> Waived:
    exemptions = [each for each in waivers if isinstance(each, Exemption) and each.targets.takes_everything]
    includers = set().union(*(matcher.select(each.includers, Taking.CERTAIN).files for each in exemptions))
    lines = {(each.file, each.include_line) for each in waivers if isinstance(each, Suppression)}
    return Waived(covered_files(waivers), includers, lines)


def hidden_by(waiver: Waiver, view: View, matcher: Matcher, taking: str = Taking.CERTAIN) -> list[Include]:
    if isinstance(waiver, Suppression) and waiver.is_for_file:
        return []
    if isinstance(waiver, Suppression):
        return [include for include in view.includes(waiver.file) if include.line == waiver.include_line]
    hidden: list[Include] = []
    for includers in matcher.select(waiver.includers, taking).split():
        hidden += matcher.select(waiver.targets, taking).bind(includers.binding).hits_in(view, includers.files)
    return hidden


def excepted_includers(waivers: Iterable[Waiver], include: Include, matcher: Matcher) -> set[int]:
    """The files that an exception allows to include what `include` does."""
    includers: set[int] = set()
    for waiver in waivers:
        if isinstance(waiver, Exemption) and matcher.select(waiver.targets).hits(include):
            includers |= matcher.select(waiver.includers).files
    return includers


# A violation with the view that it was found in, and which violations are one finding.


class ViolationInView(NamedTuple):
    view: View
    violation: Violation
    variant: str | None = None  # if the rule has `variants`
    severity: str | None = None  # if not the rule's
    raised_by: Include | None = None  # for a limit: the include that was added since the baseline

    @property
    def identity(self) -> Identity:
        return self.violation.identity


def distinct(violations: Iterable[ViolationInView]) -> list[list[ViolationInView]]:
    """One group for each finding."""
    groups: dict[Identity, list[ViolationInView]] = {}
    for found in violations:
        groups.setdefault(found.identity, []).append(found)
    _merge_nested_cycles(groups)
    return list(groups.values())


def chains_from(found: ViolationInView, file: int) -> Iterator[Sequence[Include]]:
    """One for each include in `file` that leads on to the include at fault, or that is in its cycle."""
    view, violation = found.view, found.violation
    route = violation.route
    if violation.include and file != violation.file and file in route:
        for first in view.includes(file):
            # A way that comes back through the file is that of another of its includes.
            onward = walks.reach(view.targets, [first.target], route, avoiding={file}) if first.target in route else ()
            if violation.file in onward:
                yield [first, *view.shortest_chain({first.target}, violation.file, set(onward)), violation.include]
    chain = violation.chain
    for position, include in enumerate(chain):
        if include.source == file and include != violation.include:
            yield [*chain[position:], *chain[:position]] if violation.cycle else chain[position:]


def files_by_view(violations: Iterable[ViolationInView]) -> dict[View, list[int]]:
    files: dict[View, list[int]] = {}
    for found in violations:
        files.setdefault(found.view, []).append(found.violation.file)
    return files


def _merge_nested_cycles(groups: dict[Identity, list[ViolationInView]]) -> None:
    """A cycle that is part of another context's larger one is that one."""
    cycles = [members for members, group in groups.items() if group[0].violation.cycle]
    views = {groups[members][0].view for members in cycles}
    if len(views) < 2:
        return
    larger_with_member: dict[object, list[Identity]] = {}
    for members in sorted(cycles, key=len, reverse=True):
        larger = larger_with_member.get(members[0], ())
        enclosing = [other for other in larger if set(members) < set(other)]
        if enclosing:
            groups[enclosing[0]] += groups.pop(members)
        else:
            for member in members:
                larger_with_member.setdefault(member, []).append(members)

"""The whole verdict on one graph."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import AMBIGUOUS_INCLUDE, NO_FOLDER, OUTSIDE_DOCS, Doubt, DoubtLevel
from incguard.declared.context import ProjectFiles
from incguard.engine.baseline.ratchet import Ratchet
from incguard.engine.dead_configuration import DeadConfiguration
from incguard.engine.findings import Findings
from incguard.engine.folder_remedy import folder_remedy
from incguard.engine.preparing import prepared
from incguard.engine.result import UNUSED, WARNING, Finding, Result, RuleSummary
from incguard.engine.rule_result import RuleResult
from incguard.engine.runner import run_rules
from incguard.engine.settling import without_settled
from incguard.engine.unused_waivers import unused_waivers
from incguard.engine.violations import ViolationInView
from incguard.engine.waivers import Waiver
from incguard.errors import IncguardError, did_you_mean
from incguard.graph.model import IncludeGraph, Notice
from incguard.policy.config import Config
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher


class Scope(NamedTuple):
    """What a run was asked to look at."""

    config: Config
    root: str
    rule_ids: Sequence[str] = ()
    variant: str | None = None
    missing_folders: Sequence[str] = ()  # of the search path
    is_past_release: bool = False  # it may lack what the config names, since the config describes the newest
    has_releases: bool = False  # the project has several
    files: ProjectFiles | None = None
    explains_limits: bool = True

    def rules(self) -> list[Rule]:
        """Those to apply, in the config's order."""
        for rule_id in self.rule_ids:
            self._require_active(rule_id)
        return [rule for rule in self.config.rules if self._applies(rule)]

    def _require_active(self, rule_id: str) -> None:
        rules = {rule.id: rule for rule in self.config.rules}
        active = [rule.id for rule in self.config.rules if rule.severity != "off"]
        if rule_id in active:
            return
        hint = did_you_mean(rule_id, active)
        if rule_id in rules:
            raise rules[rule_id].declared_at.error(f"the rule '{rule_id}' is off.{hint}")
        raise IncguardError(f"{self.config.document.name}: the rule '{rule_id}' does not exist.{hint}")

    def _applies(self, rule: Rule) -> bool:
        if rule.severity == "off":
            return False
        if self.rule_ids and rule.id not in self.rule_ids:
            return False
        if self.variant and rule.variants:
            return self.variant in rule.variants
        return True


def apply_rules(graph: IncludeGraph, scope: Scope, matcher: Matcher | None = None) -> CheckRun:
    settled = without_settled(graph, scope.config.settled)
    matcher = matcher or Matcher(settled)
    rules = [prepared(rule, matcher, scope.files) for rule in scope.rules()]
    rule_results = run_rules(rules, matcher, scope.variant)
    return CheckRun(graph, scope, matcher, rule_results, Findings(settled, scope.explains_limits))


class CheckRun:
    """What the rules found in one graph, before it is compared with the past."""

    def __init__(
        self, graph: IncludeGraph, scope: Scope, matcher: Matcher, rule_results: list[RuleResult], findings: Findings
    ) -> None:
        self.graph = graph
        self.scope = scope
        self.matcher = matcher
        self.rule_results = rule_results
        self._config_name = scope.config.document.name
        self._findings = findings

    def result(self, ratchet: Ratchet | None = None) -> Result:
        report = _Report(self.graph)
        if not self.rule_results:
            remedy = 'Add a [[rule]], or extends = ["recommended"].'
            report.failures.append(f"{self._config_name}: there is no rule to apply. {remedy}")
        for rule_result in self.rule_results:
            self._report_rule(rule_result, ratchet, report)
        for folder in self.scope.missing_folders:
            message = f"the include folder '{folder}' does not exist, so includes that need it are not followed."
            report.findings.append(Finding("include-dirs", UNUSED, WARNING, message, self._config_name))
        self._report_dead_configuration(report)
        return Result(
            findings=report.findings,
            notices=report.notices,
            failures=report.failures,
            moot_failures=report.moot_failures,
            graph=self.graph,
            rules=[_summary(each.rule) for each in self.rule_results],
            config=self._config_name,
            baselined=report.baselined,
            chains_from=self._findings.chains_from,
            suppressed=sum(each.suppressed for each in self.rule_results),
        )

    def doubts_about(self, edges: Collection[tuple[int, int]]) -> list[Finding]:
        """The doubts that these unresolved includes raise. In a full run, older ones may stand in their place."""
        graph = self.matcher.graph.with_doubts_only_at(edges)
        holders = {source for source, _ in edges}
        if not graph.completeness.candidates and holders.isdisjoint(graph.completeness.holders_of_outside_docs):
            return []
        findings = []
        for rule_result in apply_rules(graph, self.scope).rule_results:
            for cause in (AMBIGUOUS_INCLUDE, OUTSIDE_DOCS):
                if doubt := rule_result.doubts.get(cause):
                    findings.append(self._findings.of_doubt(rule_result.rule, doubt, self._config_name))
        return findings

    def _report_rule(self, rule_result: RuleResult, ratchet: Ratchet | None, report: _Report) -> None:
        rule = rule_result.rule
        violations = rule_result.violations
        if ratchet:
            violations, baselined = ratchet.new_violations(rule_result)
            violations += ratchet.newly_discouraged(rule_result)
            report.baselined += baselined
        report.findings += self._findings.of_rule(rule, violations)
        for _, doubt in sorted(rule_result.doubts.items()):
            if doubt.cause == NO_FOLDER and doubt.level == DoubtLevel.FATAL_IF_CLEAN:
                self._report_lack_of_folders(rule_result, doubt, violations, report)
            elif rule_result.is_left_undecided_by(doubt):
                report.failures.append(_undecided(rule, doubt))
            elif not violations or (doubt.level == DoubtLevel.WARNING and not _is_at_a_violation(doubt, violations)):
                report.findings.append(self._findings.of_doubt(rule, doubt, self._config_name))
            else:
                report.notices.append(_may_have_more(rule, doubt))

    def _report_lack_of_folders(
        self, rule_result: RuleResult, doubt: Doubt, new: Sequence[ViolationInView], report: _Report
    ) -> None:
        """Only a finding that is reported makes it moot. A baselined one must not let another through."""
        rule = rule_result.rule
        remedy = folder_remedy(rule_result, self.scope.config, self.matcher, self.scope.variant)
        failure = "\n".join([_undecided(rule, doubt), *remedy])
        if any(found.severity is None for found in new):
            report.notices.append(_may_have_more(rule, doubt))
            report.moot_failures[rule.id] = failure
        else:
            report.failures.append(failure)

    def _report_dead_configuration(self, report: _Report) -> None:
        scope = self.scope
        dead = DeadConfiguration(scope.config, self.matcher, scope.root, scope.is_past_release, scope.has_releases)
        unused_by_rule = {each.rule.id: self._unused_waivers(each) for each in self.rule_results}
        for rule_result in self.rule_results:
            rule = rule_result.rule
            dead.check_patterns(rule)
            dead.check_options(rule)
            dead.check_exemptions(rule, unused_by_rule[rule.id])
        dead.check_suppressions(self.rule_results, unused_by_rule)
        report.findings += sorted(dead.findings, key=lambda finding: (finding.path, finding.line or 0, finding.message))
        report.notices += dead.notices
        report.failures += dead.failures

    def _unused_waivers(self, rule_result: RuleResult) -> set[Waiver]:
        """A waiver may be needed for a file or a branch that the run left out, so only a complete run names any."""
        completeness = self.graph.completeness
        if not completeness.whole or completeness.narrowed or completeness.failures:
            return set()
        if rule_result.without_waivers is None:
            return set()
        return unused_waivers(rule_result, self.matcher, self.scope.variant)


class _Report:
    """The parts of a result, while they are gathered."""

    def __init__(self, graph: IncludeGraph) -> None:
        self.findings: list[Finding] = []
        self.notices = list(graph.provenance.notices)
        self.failures = list(graph.completeness.failures)
        self.moot_failures: dict[str, str] = {}
        self.baselined = 0


def _undecided(rule: Rule, doubt: Doubt) -> str:
    return f"the rule '{rule.id}' cannot be decided: {doubt.message}"


def _may_have_more(rule: Rule, doubt: Doubt) -> Notice:
    return Notice(doubt.cause, f"'{rule.id}' may have more findings: {doubt.message}")


def _summary(rule: Rule) -> RuleSummary:
    return RuleSummary(rule.id, rule.type, rule.reason or rule_type(rule.type).summary)


def _is_at_a_violation(doubt: Doubt, violations: Sequence[ViolationInView]) -> bool:
    """An include can break a rule in one build context, and be unresolved in another. Its line gets one finding."""
    includes = [found.violation.include for found in violations]
    places = {(include.source, include.line) for include in includes if include and include.line}
    return (doubt.file, doubt.line) in places

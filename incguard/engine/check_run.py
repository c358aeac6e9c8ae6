"""The whole verdict on one graph."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import DoubtLevel
from incguard.engine.baseline.ratchet import Ratchet
from incguard.engine.dead_configuration import DeadConfiguration
from incguard.engine.findings import Findings
from incguard.engine.result import UNUSED, WARNING, Finding, Result, RuleSummary
from incguard.engine.runner import run_rules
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


class CheckRun:
    def __init__(self, graph: IncludeGraph, scope: Scope) -> None:
        self.graph = graph
        self._scope = scope
        self._matcher = Matcher(graph)
        self.rule_results = run_rules(scope.rules(), self._matcher, scope.variant)

    def doubts_about(self, edges: Collection[tuple[int, int]]) -> list[Finding]:
        """The doubts that these unresolved includes raise. In a full run, older ones may stand in their place."""
        graph = self.graph.with_doubts_only_at(edges)
        if not graph.completeness.candidates and graph.completeness.holders_of_outside_docs.isdisjoint(
            source for source, _ in edges
        ):
            return []
        findings = []
        for outcome in CheckRun(graph, self._scope).rule_results:
            for cause in ("ambiguous", "outside-docs"):
                if doubt := outcome.doubts.get(cause):
                    findings.append(Findings(graph).of_doubt(outcome.rule, doubt, ""))
        return findings

    def result(self, ratchet: Ratchet | None = None) -> Result:
        graph, scope = self.graph, self._scope
        config_name = scope.config.document.name
        maker = Findings(graph)
        dead = DeadConfiguration(scope.config, self._matcher, scope.root, scope.is_past_release)
        complete = graph.whole and not graph.completeness.narrowed and not graph.completeness.failures
        findings: list[Finding] = []
        notices, failures = list(graph.provenance.notices), list(graph.completeness.failures)
        baselined = 0
        if not self.rule_results:
            failures.append(f'{config_name}: there is no rule to apply. Add a [[rule]], or extends = ["recommended"].')
        for outcome in self.rule_results:
            rule = outcome.rule
            breaches, covered = ratchet.new_breaches(outcome) if ratchet else (outcome.violations, 0)
            baselined += covered
            findings += maker.of_rule(rule, breaches)
            for _, doubt in sorted(outcome.doubts.items()):
                if doubt.level == DoubtLevel.FATAL or (
                    doubt.level == DoubtLevel.FATAL_IF_CLEAN and not outcome.violations
                ):
                    failures.append(f"the rule '{rule.id}' cannot be decided: {doubt.message}")
                elif doubt.level == DoubtLevel.WARNING or not breaches:
                    findings.append(maker.of_doubt(rule, doubt, config_name))
                else:
                    notices.append(Notice(doubt.cause, f"'{rule.id}' may have more findings: {doubt.message}"))
            dead.check_patterns(rule)
            if complete:
                dead.check_exemptions(outcome)
        for folder in scope.missing_folders:
            message = f"the include folder '{folder}' does not exist, so includes that need it are not followed."
            findings.append(Finding("include-dirs", UNUSED, WARNING, message, config_name))
        dead.check_suppressions(self.rule_results, complete)
        findings += sorted(dead.findings, key=lambda finding: (finding.path, finding.line or 0, finding.message))
        return Result(
            findings,
            notices + dead.notices,
            failures + dead.failures,
            graph,
            list(self._summaries()),
            config_name,
            baselined,
            sum(outcome.suppressed for outcome in self.rule_results),
        )

    def _summaries(self) -> Iterator[RuleSummary]:
        for rule in (outcome.rule for outcome in self.rule_results):
            yield RuleSummary(rule.id, rule.type, rule.reason or rule_type(rule.type).summary)

"""The whole verdict on one graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.contract import PREPARED
from incguard.declared.project_files import ProjectFiles
from incguard.engine.coverage import Compared, report_doubts
from incguard.engine.dead_configuration import DeadConfiguration
from incguard.engine.findings import Findings
from incguard.engine.result import Result, RuleSummary
from incguard.engine.runner import RuleResult, Runner, Waiver
from incguard.engine.unused_waivers import unused_waivers
from incguard.errors import IncguardError, did_you_mean
from incguard.graph.model import IncludeGraph
from incguard.graph.view import View
from incguard.policy.config import Config
from incguard.policy.pattern_index import PatternIndex
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher, Taking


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


def apply_rules(graph: IncludeGraph, scope: Scope, index: PatternIndex | None = None) -> CheckRun:
    runner = Runner(graph, scope.config.settled, scope.variant, index)
    rules = [prepared(rule, runner.matcher, scope.files) for rule in scope.rules()]
    return CheckRun(graph, scope, runner, runner.run(rules))


def prepared(rule: Rule, matcher: Matcher, project: ProjectFiles | None) -> Rule:
    """With what the project declares for it. Raises IncguardError if that cannot be read."""
    prepare = rule_type(rule.type).prepare
    if prepare is None or project is None:
        return rule
    result = prepare(project, View(matcher.graph), matcher.select_in(rule.options, Taking.BY_NAME))
    return rule._replace(options={**rule.options, PREPARED: result})


class CheckRun(NamedTuple):
    """What the rules found in one graph, before it is compared with the past."""

    graph: IncludeGraph
    scope: Scope
    runner: Runner
    rule_results: Sequence[RuleResult]


def result_of(run: CheckRun, compared: Sequence[Compared] | None = None) -> Result:
    """`compared` has what is left of each rule's result, if there is a past to compare with."""
    scope = run.scope
    config_name = scope.config.document.name
    outcomes = compared or [Compared(each, each.violations) for each in run.rule_results]
    findings = Findings(run.graph, scope.explains_limits)
    violations = [each for outcome in outcomes for each in findings.of_rule(outcome.result.rule, outcome.violations)]
    coverage = report_doubts(outcomes, run.runner, scope.config)
    dead = dead_configuration(run)
    failures = [*run.graph.completeness.failures, *coverage.failures, *dead.failures]
    if not run.rule_results:
        failures.append(f'{config_name}: there is no rule to apply. Add a [[rule]], or extends = ["recommended"].')
    return Result(
        findings=[
            *violations,
            *coverage.findings,
            *dead.findings,
        ],
        notices=[*run.graph.provenance.notices, *coverage.notices, *dead.notices],
        failures=failures,
        moot_failures=coverage.moot_failures,
        unplaced=coverage.unplaced,
        graph=run.graph,
        rules=[_summary(each.rule) for each in run.rule_results],
        config=config_name,
        baselined=sum(outcome.tolerated for outcome in outcomes),
        chains_from=findings.chains_from,
        suppressed=sum(each.suppressed for each in run.rule_results),
    )


def dead_configuration(run: CheckRun) -> DeadConfiguration:
    scope = run.scope
    dead = DeadConfiguration(scope.config, run.runner.judge, scope.root, scope.is_past_release, scope.has_releases)
    unused_by_rule = {each.rule.id: _unused_waivers(run, each) for each in run.rule_results}
    for result in run.rule_results:
        dead.check_patterns(result.rule)
        dead.check_options(result.rule)
        dead.check_exemptions(result.rule, unused_by_rule[result.rule.id])
    dead.check_suppressions(run.rule_results, unused_by_rule)
    dead.findings.sort(key=lambda finding: (finding.path, finding.line or 0, finding.message))
    dead.check_search_path(scope.missing_folders)
    return dead


def _unused_waivers(run: CheckRun, result: RuleResult) -> set[Waiver]:
    """A waiver may be needed for a file or a branch that the run left out, so only a complete run names any."""
    completeness = run.graph.completeness
    if not completeness.whole or completeness.narrowed or completeness.failures:
        return set()
    return unused_waivers(result, run.runner)


def _summary(rule: Rule) -> RuleSummary:
    return RuleSummary(rule.id, rule.type, rule.reason or rule_type(rule.type).summary)

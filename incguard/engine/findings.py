"""Turns what the checks yield into findings, one for each cause."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, partial

from incguard.checks.contract import Measure
from incguard.engine.limits import LimitBlocks, OverLimit
from incguard.engine.result import ChainStep, Finding, step_of
from incguard.engine.runner import ViolationInView, chains_from, distinct, measure_of
from incguard.graph.depth import LazyChain
from incguard.graph.model import Include, IncludeGraph
from incguard.policy.rules import Rule


class Findings:
    def __init__(self, graph: IncludeGraph, explains_limits: bool) -> None:
        self._graph = graph
        self._explains_limits = explains_limits
        self._violations: dict[tuple[object, ...], list[ViolationInView]] = {}  # by rule and place
        self._step_of = cache(partial(step_of, graph))  # chains share most of their includes

    def of_rule(self, rule: Rule, violations: Iterable[ViolationInView]) -> list[Finding]:
        groups = distinct(violations)
        measure = measure_of(rule)
        if measure and not self._explains_limits:
            findings = [self._unexplained(rule, group) for group in groups]
        elif measure and groups:
            findings = self._of_limit(rule, groups, measure)
        else:
            findings = [self._finding(rule, self._best(group), group) for group in groups]
            self._violations.update({_key(finding): group for finding, group in zip(findings, groups)})
        return sorted(findings, key=_by_place)

    def chains_from(self, finding: Finding, path: str) -> list[list[ChainStep]]:
        """For each include by which another file has a part in the finding, a chain that starts with it."""
        file = self._graph.ids.get(path)
        if file is None:
            return []
        chains: dict[int | None, list[ChainStep]] = {}
        for found in self._violations.get(_key(finding), ()):
            for chain in chains_from(found, file):
                chains.setdefault(chain[0].line, self.steps(chain))
        return list(chains.values())

    def steps(self, includes: Sequence[Include]) -> list[ChainStep]:
        return list(map(self._step_of, includes))

    def _of_limit(self, rule: Rule, groups: list[list[ViolationInView]], measure: Measure) -> list[Finding]:
        items = []
        for group in groups:
            worst = self._best(group)
            items.append(OverLimit(self._finding(rule, worst, group), worst, group))
        return LimitBlocks(measure, self.steps).explain(items)

    def _unexplained(self, rule: Rule, group: list[ViolationInView]) -> Finding:
        """Hundreds of files may be over a limit, and an editor needs the open ones first. So the chain waits."""
        worst = self._best(group)
        chain = worst.violation.chain
        without_chain = worst._replace(violation=worst.violation._replace(chain=()))
        return self._finding(rule, without_chain, group)._replace(chain=LazyChain(lambda: self.steps(chain)))

    def _best(self, group: list[ViolationInView]) -> ViolationInView:
        if len(group) == 1:
            return group[0]
        return min(group, key=self._preference)

    def _finding(self, rule: Rule, best: ViolationInView, group: list[ViolationInView]) -> Finding:
        paths = self._graph.paths
        violation = best.violation
        line = violation.line
        target = violation.subject
        origin = self._graph.provenance.origins.get(violation.file)
        if include := violation.include:
            line = include.line
            target = paths[include.target]
            origin = include.origin or origin
        elif violation.chain:
            line = violation.chain[0].line
        sources: set[int] = set()
        for found in group:
            sources.update(found.violation.sources)
        finding = Finding(
            rule=rule.id,
            type=rule.type,
            severity=best.severity or rule.severity,
            message=violation.message,
            path=paths[violation.file],
            line=line,
            target=target,
            sources=sorted(map(paths.__getitem__, sources)),
            chain=self.steps(violation.chain),
            origin=origin,
            value=violation.value,
            limit=violation.limit,
            reason=rule.reason,
            shown_with=violation.shown_with,
            repair=violation.repair,
        )
        if violation.way and not violation.shown_with:
            others = {found.violation.message for found in group} - {violation.message}
            finding = finding._replace(other_messages=sorted(others))
        if cycle := violation.cycle:
            return finding._replace(members=cycle.members, cut=self.steps(cycle.cut))
        return finding

    def _preference(self, found: ViolationInView) -> tuple[object, ...]:
        """The gravest comes first, and then the one with the shortest chain."""
        violation = found.violation
        size = violation.value or 0
        if violation.cycle:
            size = len(violation.cycle.members)
        is_softened = found.severity is not None
        route = [self._graph.paths[include.source] for include in violation.chain]
        return is_softened, -size, len(route), route, violation.message


def _key(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.path, finding.line, finding.target


def _by_place(finding: Finding) -> tuple[object, ...]:
    return finding.path, finding.line or 0, finding.target or "", finding.members

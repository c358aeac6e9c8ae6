"""Turns what the checks yield into findings, one for each cause."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from incguard.checks.contract import Doubt
from incguard.graph.model import Include, IncludeGraph
from incguard.policy.config import Rule
from incguard.verdict.result import COVERAGE, WARNING, Finding, Step, step_of
from incguard.verdict.runner import Breach


def distinct(breaches: Iterable[Breach]) -> list[list[Breach]]:
    """Groups the breaches of one cause. A tangle that is part of another context's larger one is that one."""
    groups: dict[tuple[object, ...], list[Breach]] = {}
    for breach in breaches:
        groups.setdefault(breach.identity, []).append(breach)
    tangles = {key for key, group in groups.items() if group[0].violation.tangle}
    if len({id(groups[key][0].view) for key in tangles}) > 1:
        larger: dict[object, list[tuple[object, ...]]] = {}
        for key in sorted(tangles, key=len, reverse=True):
            if whole := next((other for other in larger.get(key[0], ()) if set(key) < set(other)), None):
                groups[whole] += groups.pop(key)
            else:
                for member in key:
                    larger.setdefault(member, []).append(key)
    return list(groups.values())


class Findings:
    def __init__(self, graph: IncludeGraph) -> None:
        self._graph = graph
        self._steps: dict[int, tuple[Include, Step]] = {}

    def of_rule(self, rule: Rule, breaches: Iterable[Breach]) -> list[Finding]:
        findings = [self._finding(rule, group) for group in distinct(breaches)]
        return sorted(
            findings, key=lambda finding: (finding.path, finding.line or 0, finding.target or "", finding.members)
        )

    def of_doubt(self, rule: Rule, doubt: Doubt, config: str) -> Finding:
        graph, file = self._graph, doubt.file
        path, origin = (config, None) if file is None else (graph.paths[file], graph.origins.get(file))
        return Finding(rule.id, COVERAGE, WARNING, doubt.message, path, doubt.line, origin=origin)

    def steps(self, includes: Sequence[Include]) -> list[Step]:
        known = self._steps
        for each in includes:
            if id(each) not in known:
                known[id(each)] = each, step_of(self._graph, each)
        return [known[id(each)][1] for each in includes]

    def _finding(self, rule: Rule, group: list[Breach]) -> Finding:
        graph, paths = self._graph, self._graph.paths
        best = group[0] if len(group) == 1 else min(group, key=self._preference)
        violation = best.violation
        include, tangle = violation.include, violation.tangle
        sources = violation.sources if len(group) == 1 else set().union(*(each.violation.sources for each in group))
        return Finding(
            rule.id,
            rule.type,
            best.severity or rule.severity,
            violation.message,
            paths[violation.file],
            include.line if include else violation.chain[0].line if violation.chain else violation.line,
            paths[include.target] if include else violation.subject,
            sorted(map(paths.__getitem__, sources)),
            self.steps(violation.chain),
            (include and include.origin) or graph.origins.get(violation.file),
            violation.value,
            violation.limit,
            tangle.members if tangle else (),
            self.steps(tangle.cut) if tangle else (),
            rule.reason,
        )

    def _preference(self, breach: Breach) -> tuple[object, ...]:
        violation = breach.violation
        size = len(violation.tangle.members) if violation.tangle else violation.value or 0
        route = [self._graph.paths[include.source] for include in violation.chain]
        return breach.severity is not None, -size, len(route), route, violation.message

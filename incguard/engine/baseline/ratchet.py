"""Keeps what is new against a baseline, and points at what made it so."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from copy import copy

from incguard.checks.common.contract import Violation
from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.limits.blame import Blame, added_since_table, new_dependents
from incguard.engine.result import WARNING
from incguard.engine.runner import RuleResult, measure_of
from incguard.engine.violations import ViolationInView, distinct
from incguard.errors import plural
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.rules import Rule

Pairs = AbstractSet[tuple[int, int]]


class Ratchet:
    """`added` holds the edges that an older graph lacks, if there is one to compare with.

    A baseline has no older graph. It may have `recorded_includes`, the table from `includes_under_limits`.
    """

    def __init__(
        self,
        entries: Sequence[BaselineEntry],
        soften_new_sources: bool,
        added: Pairs | None = None,
        recorded_includes: Mapping[str, frozenset[str]] | None = None,
    ) -> None:
        self._recorded_includes = recorded_includes
        self.entries = entries
        self._known: dict[tuple[str, str, str], BaselineEntry] = {}
        self._tangled: dict[str, set[tuple[str, str]]] = {}
        for entry in entries:
            self._tangled.setdefault(entry.rule, set()).update(entry.includes)
            self._known[entry.key[:3]] = self._known.get(entry.key[:3], entry).widened(entry)
        self._new_source_severity = WARNING if soften_new_sources else None
        self._added = added

    def new_violations(self, outcome: RuleResult) -> tuple[list[ViolationInView], int]:
        """The breaches to report, and how many findings the baseline covers."""
        fresh: list[ViolationInView] = []
        covered = 0
        seen: dict[tuple[str, str, str], int] = {}
        for group in sorted(distinct(outcome.violations), key=lambda group: _line(group[0].violation)):
            paths, first = group[0].view.paths, group[0].violation
            key = (
                outcome.rule.id,
                paths[first.file],
                paths[first.include.target] if first.include else first.subject or "",
            )
            seen[key] = seen.get(key, 0) + 1
            entry = self._known.get(key)
            is_repeat = entry is not None and seen[key] > entry.times
            before = len(fresh)
            for breach in group:
                if breach.violation.tangle:
                    fresh += self._in_tangle(breach, self._tangled.get(outcome.rule.id, set()))
                elif breach.violation.value is not None:
                    fresh += self._in_budget(breach, entry)
                else:
                    fresh += [breach] if is_repeat else self._in_routes(breach, entry)
            covered += len(fresh) == before
        return self._with_blame(outcome.rule, fresh), covered

    def _is_added(self, include: Include) -> bool:
        return self._added is not None and (include.source, include.target) in self._added

    def _in_tangle(self, breach: ViolationInView, old: AbstractSet[tuple[str, str]]) -> Iterator[ViolationInView]:
        view, violation = breach.view, breach.violation
        assert violation.tangle
        tangle = copy(violation.tangle)
        new = [each for each in tangle.includes if (view.paths[each.source], view.paths[each.target]) not in old]
        has_grown = len(new) < len(tangle.includes)
        added = list(filter(self._is_added, new))
        if new and not (has_grown or added):
            yield breach
        elif new:
            tangle.cut = added or new
            cycle = tangle.cycle_through(tangle.cut)
            message = f"this include adds to an old tangle: {violation.message}" if has_grown else violation.message
            yield ViolationInView(view, Violation(cycle[0].source, message, cycle[0], (), cycle, tangle=tangle))

    def _in_budget(self, breach: ViolationInView, entry: BaselineEntry | None) -> Iterator[ViolationInView]:
        violation = breach.violation
        if entry is None or entry.value is None:
            yield breach
        elif (violation.value or 0) > entry.value:
            message = f"{violation.message}, up from {entry.value:,}"
            yield breach._replace(violation=violation._replace(message=message))

    def _with_blame(self, rule: Rule, breaches: list[ViolationInView]) -> list[ViolationInView]:
        """Ties each value that is too high to the added include that raised it, if there is one."""
        if not self._added and not self._recorded_includes:
            return breaches
        files_by_view: dict[View, set[int]] = {}
        for breach in breaches:
            if breach.violation.value is not None:
                files_by_view.setdefault(breach.view, set()).add(breach.violation.file)
        measure = measure_of(rule)
        blames = {}
        for view, files in files_by_view.items():
            blames[view] = Blame(view, measure, self._added_in(view, rule), files)
        blamed = []
        for breach in breaches:
            if breach.violation.value is not None:
                breach = self._blamed(rule, breach, blames[breach.view])
            blamed.append(breach)
        return blamed

    def _added_in(self, view: View, rule: Rule) -> Pairs:
        if self._added is not None:
            return self._added
        table = self._recorded_includes or {}
        added = added_since_table(view, table)
        measure = measure_of(rule)
        if measure and measure.inward and not measure.direct:
            added |= new_dependents(view, table, [entry.path for entry in self.entries if entry.rule == rule.id])
        return added

    def _blamed(self, rule: Rule, breach: ViolationInView, blame: Blame) -> ViolationInView:
        violation = breach.violation
        include = blame.include_for(violation.file)
        if include is None:
            return breach
        if self._added is not None:
            return _moved_to(include, breach)
        # The table may be long out of date. If the file would fail without the added includes too, they are not why.
        allowed = violation.limit or 0
        entry = self._known.get((rule.id, breach.view.paths[violation.file], ""))
        if entry and entry.value:
            allowed = max(allowed, entry.value)
        if not blame.was_within(violation.file, allowed):
            return breach
        return breach._replace(raised_by=include)

    def _in_routes(self, breach: ViolationInView, entry: BaselineEntry | None) -> Iterator[ViolationInView]:
        view, violation = breach.view, breach.violation
        paths, include, route = view.paths, violation.include, violation.route
        sources = {file for file in violation.sources if not entry or paths[file] not in entry.sources}
        if entry and not sources:
            return
        if not route or not include or (not entry and (self._added is None or self._is_added(include))):
            yield from [] if entry else [breach]
            return
        if self._added is None:
            assert entry
            old = {file for file in route if paths[file] in entry.sources or paths[file] in entry.via} | {
                violation.file
            }
        else:
            added = self._added
            backward = {file: [each for each in view.includers[file] if (each, file) not in added] for file in route}
            old = walks.reach(backward, [violation.file], route)
        severity = self._new_source_severity if entry else None
        # A file can become a source with no new include, by a move or a change of config.
        if direct := sources & old:
            _, chain = view.trace(violation.file, direct, route)
            message = f"{violation.message}: this include is now reached from {plural(len(direct), 'new file')}"
            yield ViolationInView(
                view, violation._replace(message=message, sources=direct, chain=[*chain, include]), severity
            )
        outside = walks.reach(view.targets, sources - old, route - old)
        for joining in view.includes_of(old, outside):
            reaching, chain = view.trace(joining.source, sources, outside)
            _, onward = view.trace(violation.file, {joining.target}, route)
            place = f"{paths[violation.file]}:{include.line}" if include.line else paths[violation.file]
            message = f"{violation.message}: this is a new route to the include at {place}"
            yield ViolationInView(
                view,
                Violation(joining.source, message, joining, reaching & sources, [*chain, joining, *onward, include]),
                severity,
            )


def _line(violation: Violation) -> int:
    return (violation.include and violation.include.line) or 0


def _moved_to(include: Include, breach: ViolationInView) -> ViolationInView:
    """At the include, the breaches of all the files that it raises become one finding."""
    violation = breach.violation
    message = violation.message
    if include.source != violation.file:
        message = f"through this include, in {breach.view.paths[violation.file]}: {message}"
    moved = violation._replace(file=include.source, message=message, include=include, sources=[violation.file])
    return breach._replace(violation=moved)

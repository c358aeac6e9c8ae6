"""Keeps what is new against a baseline or a revision, and points at what made it so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from copy import copy
from types import MappingProxyType
from typing import Any, NamedTuple

from incguard.checks.contract import Violation
from incguard.engine.check_run import CheckRun, result_of
from incguard.engine.coverage import Compared
from incguard.engine.result import UNUSED, WARNING, Finding, Result
from incguard.engine.runner import RuleResult, ViolationInView, distinct
from incguard.errors import plural
from incguard.graph import walks
from incguard.graph.compact import mapped
from incguard.graph.cycles import Cycle
from incguard.graph.model import Include
from incguard.graph.unknown import Unknown
from incguard.graph.view import View
from incguard.past.back_edges import Pair, at_cut, new_cycles, pair_of
from incguard.past.blame import blame_added_includes, blame_includes_since_table
from incguard.past.entries import BaselineEntry, Subject, subject_of
from incguard.past.old_unknowns import Change, OldDoubts
from incguard.policy.rules import Rule
from incguard.unknowns.judging import Judge

_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Before(NamedTuple):
    """The past, from a baseline or from a revision, in today's paths. Its findings decide the verdict."""

    entries: Sequence[BaselineEntry]
    # The next three decide the blame. A revision knows the first, and a baseline records the second.
    added: AbstractSet[tuple[int, int]] | None = None  # the edges that are new, in today's ids
    includes: Mapping[str, frozenset[str]] = _EMPTY  # see `includes_under_limits`
    orders: Mapping[str, Sequence[str]] = _EMPTY  # by rule. See `order_of`. A renamed folder has no rank in it.
    # A baseline never records warnings.
    doubts: Mapping[str, OldDoubts] = _EMPTY  # by rule
    unused: Sequence[Finding] = ()
    unread: Sequence[Unknown] = ()  # the files whose old text could not be had, and that count as unchanged


def only_new(run: CheckRun, before: Before) -> Result:
    ratchet = _Ratchet(
        before, run.runner.judge, soften_new_sources=run.scope.config.setting("new-sources") == "warning"
    )
    result = result_of(run, list(map(ratchet.compare, run.rule_results)))
    unused = Counter((each.rule, each.path, each.about) for each in before.unused)
    findings = []
    for finding in result.findings:
        unused[finding.rule, finding.path, finding.about] -= 1
        if finding.type != UNUSED or unused[finding.rule, finding.path, finding.about] < 0:
            findings.append(finding)
    return result._replace(findings=findings)


class _Tolerated(NamedTuple):
    """Of one rule, in one variant."""

    entries: Mapping[Subject, BaselineEntry]
    cyclic: AbstractSet[Pair]  # all that the entries for cycles hold
    back_edges: AbstractSet[Pair]


def _tolerated(entries: Sequence[BaselineEntry]) -> _Tolerated:
    by_subject: dict[Subject, BaselineEntry] = {}
    for entry in entries:
        if not entry.members:
            known = by_subject.get(entry.subject)
            by_subject[entry.subject] = known.widened(entry) if known else entry
    back_edges = {pair for entry in entries for pair in entry.back_edges}
    return _Tolerated(by_subject, back_edges.union(*(entry.includes for entry in entries)), back_edges)


class _Ratchet:
    def __init__(self, before: Before, judge: Judge, soften_new_sources: bool) -> None:
        self._judge = judge
        self._before = before
        self._soften_new_sources = soften_new_sources
        self._added = before.added
        self._ranks = {rule: dict(zip(order, range(len(order)))) for rule, order in before.orders.items()}

    def compare(self, result: RuleResult) -> Compared:
        rule = result.rule
        own = [entry for entry in self._before.entries if entry.rule == rule.id]
        variants = {found.variant for found in result.violations}
        tolerated = {variant: _tolerated([each for each in own if each.applies_to(variant)]) for variant in variants}
        violations: list[ViolationInView] = []
        baselined = 0
        times_seen: Counter[tuple[Subject, str | None]] = Counter()
        # In line order, so that of two equal includes it is the later one that is new.
        for group in sorted(distinct(result.violations), key=_line_of_include):
            subject = subject_of(rule.id, group[0])
            times_seen.update({(subject, found.variant) for found in group})
            new = []
            for found in group:
                new += self._new_part(rule, found, tolerated[found.variant], times_seen[subject, found.variant])
            if not new:
                baselined += 1
            violations += new
        violations = self._with_blame(rule, violations, own) + self._newly_discouraged(result)
        withheld = {cause: self._new_among(rule, found, own) for cause, found in result.withheld.items()}
        old = self._old_unknowns(result, withheld)
        return Compared(result, violations, baselined, old, self._before.unread, withheld)

    def _old_unknowns(self, result: RuleResult, withheld: Mapping[str, Sequence[ViolationInView]]) -> set[Unknown]:
        old = self._before.doubts.get(result.rule.id)
        if not old or not old.unknowns:
            return set()
        held_back = {cause: [each.violation.file for each in found] for cause, found in withheld.items()}
        return Change(self._judge, self._added or set()).tolerated(result.doubts, old, held_back)

    def _new_among(
        self, rule: Rule, violations: Sequence[ViolationInView], entries: Sequence[BaselineEntry]
    ) -> list[ViolationInView]:
        tolerated = _tolerated(entries)
        return [found for found in violations if self._new_part(rule, found, tolerated, times_seen=1)]

    def _newly_discouraged(self, result: RuleResult) -> list[ViolationInView]:
        new = []
        for found in result.discouraged:
            if found.violation.include and self._is_added(found.violation.include):
                new.append(found._replace(severity=WARNING))
        return new

    def _new_part(
        self, rule: Rule, found: ViolationInView, tolerated: _Tolerated, times_seen: int
    ) -> list[ViolationInView]:
        violation = found.violation
        if violation.cycle and violation.cycle.grouping:
            return self._new_against_order(rule.id, found, tolerated)
        if violation.cycle:
            return self._new_in_cycle(found, violation.cycle, tolerated.cyclic)
        entry = tolerated.entries.get(subject_of(rule.id, found))
        if violation.value is not None:
            return _new_in_value(found, violation.value, entry)
        if entry is None:
            return self._without_entry(found)
        if times_seen > entry.times:
            return [found]
        return self._new_sources(found, entry)

    def _new_against_order(self, rule_id: str, found: ViolationInView, tolerated: _Tolerated) -> list[ViolationInView]:
        paths = found.view.paths

        def is_old(include: Include) -> bool:
            if self._added is not None:
                return not self._is_added(include)
            return pair_of(include, paths) in tolerated.cyclic

        return list(new_cycles(found, tolerated.back_edges, is_old, self._ranks.get(rule_id, {})))

    def _new_in_cycle(
        self, found: ViolationInView, cycle: Cycle, old_pairs: AbstractSet[tuple[str, str]]
    ) -> list[ViolationInView]:
        paths = found.view.paths
        new = [each for each in cycle.includes if pair_of(each, paths) not in old_pairs]
        if not new:
            return []
        added = [include for include in new if self._is_added(include)]
        message = found.violation.message
        if len(new) == len(cycle.includes) and not added:
            return [found]
        if len(new) < len(cycle.includes):
            # A baseline knows which includes were in the cycle, and not which of the others is the added one.
            is_sure = bool(added) or len(new) == 1
            opening = f"this {new[0].word} makes an old cycle worse" if is_sure else "an old cycle has grown"
            message = f"{opening}: {message}"
        cycle = copy(cycle)
        cycle.cut = added or _few_to_remove(cycle, new)
        return [ViolationInView(found.view, at_cut(cycle, message))]

    def _without_entry(self, found: ViolationInView) -> list[ViolationInView]:
        """If the bad include itself is old, the fault is with whatever now leads to it."""
        violation = found.violation
        if self._added is None or not violation.route or not violation.include or self._is_added(violation.include):
            return [found]
        return _new_routes(found, set(violation.sources), _route_without(self._added, found))

    def _new_sources(self, found: ViolationInView, entry: BaselineEntry) -> list[ViolationInView]:
        violation = found.violation
        sources = set(_unrecorded(violation.sources, entry.sources, found.view))
        if not sources or not violation.route or not violation.include:
            return []
        if self._added is None:
            old_route = _route_in_baseline(entry, found)
        else:
            old_route = _route_without(self._added, found)
        violations = _new_routes(found, sources, old_route)
        if self._soften_new_sources:
            return [each._replace(severity=WARNING) for each in violations]
        return violations

    def _with_blame(
        self, rule: Rule, violations: list[ViolationInView], entries: Sequence[BaselineEntry]
    ) -> list[ViolationInView]:
        if self._added:
            return blame_added_includes(rule, violations, self._added)
        if self._before.includes:
            values = {entry.path: entry.value for entry in _tolerated(entries).entries.values()}
            return blame_includes_since_table(rule, violations, self._before.includes, values)
        return violations

    def _is_added(self, include: Include) -> bool:
        return self._added is not None and (include.source, include.target) in self._added


def _few_to_remove(cycle: Cycle, new: Sequence[Include]) -> list[Include]:
    """Of the includes that are new to a cycle, enough to leave it as it was: first those in its old files."""
    old = set(cycle.includes).difference(new)
    old_files = {include.source for include in old}
    cut = [include for include in new if include.source in old_files]
    left = [include for rest in cycle.without(set(cut)) for include in rest.includes if include not in old]
    return [*cut, *left]


def _new_in_value(found: ViolationInView, value: int, entry: BaselineEntry | None) -> list[ViolationInView]:
    if entry is None or entry.value is None:
        return [found]
    if value <= entry.value:
        return []
    message = f"{found.violation.message}, up from {entry.value:,}"
    return [found._replace(violation=found.violation._replace(message=message))]


def _line_of_include(group: Sequence[ViolationInView]) -> int:
    include = group[0].violation.include
    if include is None:
        return 0
    return include.line or 0


# When more files reach an old bad include: the includes by which they join its old route.


def _route_in_baseline(entry: BaselineEntry, found: ViolationInView) -> AbstractSet[int]:
    """The files of the violation's route that were on it when the entry was recorded."""
    route = found.violation.route
    new = _unrecorded(_unrecorded(route, entry.sources, found.view), entry.via, found.view)
    return route - (new - {found.violation.file})


def _unrecorded(files: Iterable[int], recorded: AbstractSet[str], view: View) -> AbstractSet[int]:
    return mapped(mapped(files, view.paths.__getitem__) - recorded, view.graph.ids.__getitem__)


def _route_without(added: AbstractSet[tuple[int, int]], found: ViolationInView) -> AbstractSet[int]:
    """The files of the violation's route that reach it without any of the added includes."""
    route = found.violation.route
    view = found.view
    # Only a file that reaches an added include can have lost its way, and most of a long route does not.
    includers = [source for source, target in added if source in route and target in route]
    doubtful = walks.reach(view.includers, includers, route) - {found.violation.file}
    old_targets = {file: [each for each in view.targets[file] if (file, each) not in added] for file in doubtful}
    certain = {each for each in walks.step(old_targets, doubtful) - doubtful if each in route}
    old_includers: dict[int, list[int]] = {file: [] for file in doubtful | certain}
    for file, targets in old_targets.items():
        for target in old_includers.keys() & targets:
            old_includers[target].append(file)
    return route - (doubtful - walks.reach(old_includers, certain))


def _new_routes(
    found: ViolationInView, sources: AbstractSet[int], old_route: AbstractSet[int]
) -> list[ViolationInView]:
    """What to report for `sources`, which are new to the violation."""
    view = found.view
    bad_include = found.violation.include
    assert bad_include is not None
    violations = []
    # A file can become a source with no new include, by a move or a change of config.
    if on_old_route := sources & old_route:
        violations.append(_at_bad_include(found, bad_include, on_old_route))
    new_route = walks.reach(view.targets, sources - old_route, found.violation.route - old_route)
    for joining in view.includes_of(old_route, new_route):
        violations.append(_at_joining_include(found, bad_include, joining, sources, new_route))
    return [ViolationInView(view, violation) for violation in violations]


def _message_for(violation: Violation, sources: AbstractSet[int]) -> str:
    return violation.message_for(sources) if violation.message_for else violation.message


def _at_bad_include(found: ViolationInView, bad_include: Include, sources: AbstractSet[int]) -> Violation:
    violation = found.violation
    chain = found.view.shortest_chain(sources, violation.file, violation.route)
    fault = _message_for(violation, sources)
    message = f"{fault}: this {bad_include.word} is now reached from {plural(len(sources), 'new file')}"
    return violation._replace(message=message, sources=sources, chain=[*chain, bad_include])


def _at_joining_include(
    found: ViolationInView,
    bad_include: Include,
    joining: Include,
    sources: AbstractSet[int],
    new_route: AbstractSet[int],
) -> Violation:
    view = found.view
    violation = found.violation
    reaching = walks.reach(view.includers, [joining.source], new_route)
    chain_before = view.shortest_chain(sources, joining.source, new_route)
    chain_after = view.shortest_chain({joining.target}, violation.file, view.reach([joining.target]) & violation.route)
    place = view.paths[violation.file]
    if bad_include.line:
        place += f":{bad_include.line}"
    fault = _message_for(violation, reaching & sources)
    return Violation(
        file=joining.source,
        message=f"{fault}: this is a new route to the {bad_include.word} at {place}",
        include=joining,
        sources=reaching & sources,
        chain=[*chain_before, joining, *chain_after, bad_include],
    )

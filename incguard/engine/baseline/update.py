"""Bringing baseline entries up to date with one graph, without touching what the run did not look at."""

from collections.abc import Collection, Container, Iterable, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import RuleType
from incguard.engine.baseline.blind_spots import BlindSpots
from incguard.engine.baseline.debt import Pair, order_of, pairs_of
from incguard.engine.baseline.entries import BaselineEntry, Key, as_named_in, entries_of
from incguard.engine.baseline.routes import includes_on_routes
from incguard.engine.runner import RuleResult
from incguard.graph.model import IncludeGraph, Reading
from incguard.graph.names import name_of
from incguard.graph.tangles import Grouping


class Coverage(NamedTuple):
    """What the graph does not say about how much of the project the run saw."""

    is_own_input: bool  # the run read all that it reads when no input is named
    sources: Container[str] | None = None  # the project's files, if the input is generated and they are at hand
    absent: Collection[str] = ()  # the project's files and folders that git has no content for
    rules_of_other_config: Collection[str] = ()  # its entries are not for this run to judge, even under the same id


class _Tangles(NamedTuple):
    """All that one rule found today."""

    members: frozenset[str] = frozenset()
    includes: frozenset[Pair] = frozenset()
    grouping: Grouping | None = None


class ReleaseUpdate:
    """For the entries of one release, or of the whole project if it has no releases."""

    def __init__(self, results: Sequence[RuleResult], graph: IncludeGraph, coverage: Coverage) -> None:
        self._graph = graph
        self._coverage = coverage
        self._as_named = as_named_in(graph)
        self._is_whole = graph.whole or coverage.is_own_input
        self._blind_spots = BlindSpots(graph, coverage.absent)
        own_results = [result for result in results if result.rule.id not in coverage.rules_of_other_config]
        self._decided = _decided_rules(own_results, graph)
        self.current: dict[Key, BaselineEntry] = {}
        self._withheld: set[Key] = set()
        self._results = {result.rule.id: result for result in results}
        self._tangles = {result.rule.id: _all_tangles(result) for result in results}
        for result in results:
            self.current.update(entries_of(result.rule.id, result.violations))
            self._withheld.update(entries_of(result.rule.id, chain.from_iterable(result.withheld.values())))

    def has(self, entry: BaselineEntry) -> bool:
        return self._as_named(entry).key in self.current

    def upgraded(self, entry: BaselineEntry) -> BaselineEntry:
        """As format 2 has it. It tolerates the same."""
        tangles = self._tangles.get(entry.rule)
        if entry.members and tangles and tangles.grouping:
            return entry.with_debt(tangles.grouping)
        return entry

    def orders(self, entries: Iterable[BaselineEntry]) -> dict[str, list[str]]:
        """For the rules that have debt among these entries, and tangles today."""
        debts: dict[str, set[Pair]] = {}
        for entry in entries:
            if entry.debt and entry.rule in self._results:
                debts.setdefault(entry.rule, set()).update(entry.debt)
        orders = {rule: order_of(self._results[rule].violations, debt) for rule, debt in debts.items()}
        return {rule: order for rule, order in orders.items() if order}

    def routes(self) -> dict[str, dict[str, set[str]]]:
        return {rule: includes_on_routes(result.violations) for rule, result in self._results.items()}

    def looked_at(self, entry: BaselineEntry) -> bool:
        """Whether the run would have found the entry's violation, if it is still there."""
        if entry.rule not in self._decided:
            return False
        entry = self._as_named(entry)
        if entry.key in self._withheld:
            return False
        if entry.debt and not self._is_whole:
            # Whether it is still in a cycle depends on files that the entry does not name.
            return False
        if not self._is_whole:
            needs_all_files = self._decided[entry.rule].across_contexts
            return (
                not needs_all_files and all(map(self._is_known_in_full, entry.files)) and not self._is_obscured(entry)
            )
        if not is_generated(self._graph):
            return self._include_is_gone(entry) or not self._is_obscured(entry)
        if self._may_miss_branches():
            return False
        if self._include_is_gone(entry):
            return True
        return all(map(self._is_covered, _files_to_cover(entry))) and not self._is_obscured(entry)

    def is_uncovered(self, entry: BaselineEntry) -> bool:
        """Whether the entry is for a file that the project's own docs lack, and that may therefore be deleted."""
        if entry.rule not in self._decided or not is_generated(self._graph):
            return False
        if not self._coverage.is_own_input or self._coverage.sources is not None:
            return False
        return not self._is_obscured(entry) and not self.looked_at(entry)

    def pruned(self, entry: BaselineEntry) -> BaselineEntry | None:
        """What is left of an entry. It is never more than it was."""
        if (renamed := self._as_named(entry)) != entry:
            return entry if self.pruned(renamed) else None
        if entry.members:
            rest = self._rest_of_tangle(entry)
        else:
            rest = _rest_of(entry, self.current.get(entry.key))
        # It is far quicker to see that nothing has changed than that the run looked at every file.
        if rest == entry or not self.looked_at(entry):
            return entry
        return rest

    def is_replaced(self, entry: BaselineEntry) -> bool:
        """Whether today's findings take the entry's place when they are recorded."""
        if self._has_hidden_cycles(entry):
            return False
        if entry.sources and _rest_of(entry, self.current.get(entry.key)) == entry and entry.rule in self._decided:
            return True
        return self.looked_at(entry) or self.is_uncovered(entry)

    def recorded(self, kept: Iterable[BaselineEntry]) -> list[BaselineEntry]:
        """Today's findings, with the old entries that they do not replace."""
        entries = dict(self.current)
        for entry in map(self.upgraded, kept):
            entries[entry.key] = entries.get(entry.key, entry).widened(entry)
        return list(entries.values())

    def _rest_of_tangle(self, entry: BaselineEntry) -> BaselineEntry | None:
        """An old tangle may have split in several, or joined another."""
        now = self._tangles.get(entry.rule, _Tangles())
        includes = entry.includes & now.includes
        debt = entry.debt & now.includes
        if self._blind_spots.may_hide_cycles:
            debt = frozenset(filter(self._has_include, entry.debt))
        if not includes and not debt:
            return None
        if includes == entry.includes and debt == entry.debt:
            return entry
        return entry._replace(members=entry.members & now.members or entry.members, includes=includes, debt=debt)

    def _has_hidden_cycles(self, entry: BaselineEntry) -> bool:
        """Whether some of its debt is in no cycle today, perhaps only because a file could not be read."""
        in_cycles = self._tangles.get(entry.rule, _Tangles()).includes
        return self._blind_spots.may_hide_cycles and any(map(self._has_include, entry.debt - in_cycles))

    def _has_include(self, pair: Pair) -> bool:
        source, target = map(self._graph.ids.get, pair)
        return source is not None and target in self._graph.targets[source]

    def _is_obscured(self, entry: BaselineEntry) -> bool:
        return self._blind_spots.may_hide(entry, depends_on_all_files=self._decided[entry.rule].across_contexts)

    def _is_known_in_full(self, path: str) -> bool:
        file = self._graph.ids.get(path)
        return file is not None and file not in self._graph.gaps

    def _is_covered(self, path: str) -> bool:
        """Generated input describes some of a project's files. Only the sources can say that another is deleted."""
        if path in self._graph.ids:
            return True
        sources = self._coverage.sources
        return sources is not None and path not in sources

    def _may_miss_branches(self) -> bool:
        """An entry that was recorded from the sources may be under an #if that Doxygen did not take."""
        if self._coverage.is_own_input or self._coverage.sources is None:
            return False
        return self._graph.shows_one_configuration

    def _include_is_gone(self, entry: BaselineEntry) -> bool:
        """If so, it does not matter how much is known of its target, or the files that reached it."""
        if not entry.sources or not self._is_known_in_full(entry.path):
            return False
        graph = self._graph
        included = {_bare_name(graph.paths[target]) for target in graph.targets[graph.ids[entry.path]]}
        return _bare_name(entry.target) not in included


def is_generated(graph: IncludeGraph) -> bool:
    """Whether all of it comes from docs or compiler output, which cover what they happen to cover."""
    return bool(graph.provenance.origins) and Reading.ALL.isdisjoint(graph.provenance.readings)


def _decided_rules(results: Sequence[RuleResult], graph: IncludeGraph) -> dict[str, RuleType]:
    """The type of each rule that could be applied in full, by the rule's id."""
    if graph.completeness.narrowed or graph.completeness.failures:
        return {}
    types = {}
    for result in results:
        if result.is_applied_in_full:
            types[result.rule.id] = rule_type(result.rule.type)
    return types


def _files_to_cover(entry: BaselineEntry) -> set[str]:
    is_project_include = bool(entry.sources) and not entry.target.startswith("<")
    if is_project_include:
        return entry.files | {entry.target}
    return entry.files


def _bare_name(path: str) -> str:
    """The same for a project file and for the external that it becomes when the docs lack it."""
    return name_of(path.strip("<>"))


def _all_tangles(result: RuleResult) -> _Tangles:
    members: set[str] = set()
    includes: set[Pair] = set()
    grouping = None
    for found in result.violations:
        if tangle := found.violation.tangle:
            members.update(tangle.members)
            includes |= pairs_of(tangle.includes, found.view.paths)
            grouping = tangle.grouping
    return _Tangles(frozenset(members), frozenset(includes), grouping)


def _rest_of(entry: BaselineEntry, now: BaselineEntry | None) -> BaselineEntry | None:
    if now is None:
        return None
    value = entry.value
    if value is not None and now.value is not None:
        value = min(value, now.value)
    return entry._replace(
        value=value,
        times=min(entry.times, now.times),
        sources=_shared(entry.sources, now.sources),
        via=_shared(entry.via, now.via),
    )


def _shared(recorded: AbstractSet[str], now: AbstractSet[str]) -> AbstractSet[str]:
    shared = now & recorded
    if len(shared) == len(recorded):
        return recorded
    return shared

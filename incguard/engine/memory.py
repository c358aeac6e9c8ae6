"""The third cached stage: where each rule found something, so that the next run can leave out the rest of the graph.

A rule is applied only below the files that had a finding, and those whose includes may have changed. Where it found
nothing and nothing changed, that is no file at all. Findings are never taken from the cache.

A doubt is about many files at once, so it cannot be worked out from some of them. It is kept while no file that the
rule starts from may have changed. Otherwise the rule is applied to the whole graph.
"""

from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from incguard.checks import rule_type
from incguard.checks.common.contract import Doubt, DoubtLevel, Options
from incguard.engine.graph_changes import GraphChanges, GraphRecord, changes_between, record_of
from incguard.engine.rule_result import RuleResult
from incguard.engine.waivers import waivers_of
from incguard.fs.cache import Cache, Key, Stage
from incguard.graph.view import View
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher, Selection


class Recollection(NamedTuple):
    files: AbstractSet[int]  # below which the rule must be applied
    doubts: Sequence[Sequence[Doubt]]  # those about files, for each of `RuleResult.with_and_without_waivers`


class _Entry(NamedTuple):
    """For one rule. It holds only built-in types."""

    selections: list[Any]
    sources: list[str]  # of its violations
    doubts: list[list[tuple[Any, ...]]]


class RuleMemory:
    """`key` stands for the config and the choice of rules."""

    def __init__(self, matcher: Matcher, fingerprints: Sequence[int], cache: Cache, key: Key) -> None:
        self._matcher = matcher
        self._graph = matcher.graph
        self._view = View(matcher.graph)
        self._cache = cache
        self._key = key
        self._record = record_of(matcher.graph, fingerprints)
        self._selections: dict[str, list[Any]] = {}  # by the id of each rule that can be remembered
        self._entries: dict[str, Any] = {}
        self._changes: GraphChanges | None = None
        stored = cache.load(key)
        if stored:
            record, self._entries = stored.result
            self._changes = changes_between(GraphRecord(*record), self._record, self._view)

    def recall(self, rule: Rule, options: Options) -> Recollection | None:
        """None if the rule must be applied to the whole graph."""
        find_starts = rule_type(rule.type).starts
        starts = find_starts(self._view, options) if find_starts else None
        if starts is None:
            return None
        self._selections[rule.id] = self._describe_selections(rule, options)
        if self._changes is None or rule.id not in self._entries:
            return None
        entry = _Entry(*self._entries[rule.id])
        if entry.selections != self._selections[rule.id]:
            return None

        touched = self._changes.stale & starts
        if any(entry.doubts) and (touched or not self._doubts_hold(entry, self._changes)):
            return None
        ids = self._graph.ids
        files = touched.union(ids[path] for path in entry.sources if path in ids)
        doubts = [[Doubt(*fields)._replace(file=ids[path]) for path, _, fields in each] for each in entry.doubts]
        return Recollection(files, doubts)

    def save(self, results: Iterable[RuleResult]) -> None:
        entries = {}
        for result in results:
            # A check may stop at such a doubt, and then it is not known what it would have found.
            is_undecided = any(doubt.level == DoubtLevel.FATAL for doubt in result.doubts.values())
            if result.rule.id in self._selections and not is_undecided:
                entries[result.rule.id] = tuple(self._entry_for(result))
        self._cache.store(self._key, Stage((tuple(self._record), entries), {}))

    def _entry_for(self, result: RuleResult) -> _Entry:
        paths = self._graph.paths
        sources: set[int] = set()
        doubts = []
        for each in result.with_and_without_waivers:
            sources.update(found.violation.file for found in each.violations)
            # The includes of one file share their sources.
            distinct_sources = {id(found.violation.sources): found.violation.sources for found in each.violations}
            sources.update(*distinct_sources.values())
            about_files = [(doubt.file, doubt) for doubt in each.doubts.values() if doubt.file is not None]
            doubts.append([(paths[file], self._include_lines(file), tuple(doubt)) for file, doubt in about_files])
        return _Entry(self._selections[result.rule.id], [paths[file] for file in sources], doubts)

    def _doubts_hold(self, entry: _Entry, changes: GraphChanges) -> bool:
        if changes.has_lost_files:
            return False
        for doubts in entry.doubts:
            for path, lines, _ in doubts:
                file = self._graph.ids[path]
                if file in changes.stale or self._include_lines(file) != lines:
                    return False
        return True

    def _include_lines(self, file: int) -> list[int | None]:
        return [include.line for include in self._graph.includes(file)]

    def _describe_selections(self, rule: Rule, options: Options) -> list[Any]:
        """What other files decide about how the rule treats one.

        That is whether it has waivers, the values that captures take, and the files that a spelling selects.
        """
        selections = list(_selections_in(list(options.values())))
        for exemption in rule.exemptions:
            selections += map(self._matcher.select, (exemption.holders, exemption.targets))
        description: list[Any] = [bool(waivers_of(rule, self._graph))]
        for selection in selections:
            description.append([dict(part.binding) for part in selection.split()])
            for term in selection.selector.leaves():
                if term.pattern and term.pattern.is_spelling:
                    matches = self._matcher.matches(term.pattern, term.pattern.captures)
                    description.append({values: self._own_paths(files) for values, files in matches.items()})
        return description

    def _own_paths(self, files: AbstractSet[int]) -> set[str]:
        return {self._graph.paths[file] for file in files - self._graph.externals}


def _selections_in(value: Any) -> Iterator[Selection]:
    if isinstance(value, Selection):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _selections_in(item)

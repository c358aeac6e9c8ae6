"""The past, as a run on an older graph of the same project shows it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import cache
from typing import Any

from incguard.checks import rule_type
from incguard.engine.check_run import CheckRun, dead_configuration
from incguard.engine.runner import RuleResult
from incguard.fs.revision import Renames
from incguard.graph import walks
from incguard.graph.model import IncludeGraph
from incguard.graph.release import present_paths
from incguard.past.back_edges import order_of
from incguard.past.before import Before
from incguard.past.entries import BaselineEntry, as_named_in, entries_of
from incguard.past.old_unknowns import old_doubts_of
from incguard.policy.pattern_index import Matches, PatternIndex
from incguard.policy.patterns import Pattern
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher
from incguard.policy.selectors import Selector


def before_of(then: CheckRun, now: CheckRun, renames: Mapping[str, str]) -> Before:
    present_path = present_paths(now.graph)
    as_named = as_named_in(now.graph)

    @cache
    def rename(path: str) -> str:
        return renames.get(path) or present_path(path, "")

    entries: list[BaselineEntry] = []
    orders = {}
    doubts = {}
    for old, new in zip(then.rule_results, now.rule_results):
        # Whoever clears a doubt is not to blame for the findings that it held back.
        withheld = [found for of_cause in old.withheld.values() for found in of_cause]
        if withheld and rule_type(old.rule.type).is_about_absence:
            deprived = _deprived(then.graph, now.graph, rename)
            withheld = [found for found in withheld if found.violation.file not in deprived]
        of_rule = entries_of(old.rule, [*old.violations, *withheld])
        orders[old.rule.id] = order_of(old.violations, {pair for entry in of_rule for pair in entry.back_edges})
        if of_rule and renames:
            # Their old includes now join other members, which is a new dependency.
            moved = _files_in_another_member(old.rule, then.runner.matcher, now.runner.matcher, renames)
            moved |= _files_in_another_node(old, new, renames)
            of_rule = list(_without_files([entry.renamed(rename) for entry in of_rule], moved))
        entries += map(as_named, of_rule)
        doubts[old.rule.id] = old_doubts_of(old.doubts, then.graph.paths, rename)
    unused = [finding._replace(path=rename(finding.path)) for finding in dead_configuration(then).findings]
    added = _added_edges(then.graph, now.graph, rename) | _edges_in_more_variants(then.graph, now.graph, rename)
    return Before(entries, added, orders=orders, doubts=doubts, unused=unused)


def _deprived(old: IncludeGraph, new: IncludeGraph, rename: Callable[[str], str]) -> set[int]:
    """The old files that have lost a way to or from an unresolved name. It may have been what a rule asks of them."""
    candidates = old.completeness.candidates
    edges = [candidates.get(file, targets) for file, targets in enumerate(old.targets)]
    above = walks.reverse(edges)
    leading_to_names = walks.reach(above, candidates)
    new_ids = [new.ids.get(rename(path)) for path in old.paths]
    includers = set()
    targets = set()
    for file in old.own_files:
        today = new_ids[file]
        kept = set() if today is None else set(new.targets[today])
        for target in leading_to_names.intersection(old.targets[file]):
            meanings = [target, *candidates.get(target, ())]
            if kept.isdisjoint(map(new_ids.__getitem__, meanings)):
                includers.add(file)
                targets.add(target)
    names = walks.reach(edges, targets).intersection(candidates)
    return walks.reach(edges, names) | walks.reach(above, includers)


def _edges_in_more_variants(old: IncludeGraph, new: IncludeGraph, rename: Callable[[str], str]) -> set[tuple[int, int]]:
    """As when an #ifdef around an include has gone."""
    if len(set(new.contexts.values())) < 2:
        return set()

    def variants_by_edge(graph: IncludeGraph, file: int) -> set[tuple[str, str | None]]:
        contexts = [(each.target, each.contexts or graph.contexts) for each in graph.includes(file)]
        return {(graph.paths[target], graph.contexts[name]) for target, names in contexts for name in names}

    edges = set()
    for file in old.linking.uneven_files if old.linking else ():
        if (source := new.ids.get(rename(old.paths[file]))) is not None:
            had = {(rename(target), variant) for target, variant in variants_by_edge(old, file)}
            edges |= {(source, new.ids[target]) for target, _ in variants_by_edge(new, source) - had}
    return edges


def _added_edges(old: IncludeGraph, new: IncludeGraph, rename: Callable[[str], str]) -> set[tuple[int, int]]:
    """As ids of the new graph."""
    new_ids = [new.ids.get(rename(path)) for path in old.paths]
    old_targets = dict(zip(new_ids, old.targets))
    has_same_ids = new_ids == list(range(len(new.paths)))
    added = set()
    for file, targets in enumerate(new.targets):
        if has_same_ids and targets == old.targets[file]:
            continue
        had = map(new_ids.__getitem__, old_targets.get(file, ()))
        for target in set(targets).difference(had):
            added.add((file, target))
    return added


# What moved files mean for a comparison with an older graph, which is judged by today's config.

# A member's layer, and its captured values or else its place in the list.
_MemberKey = tuple[int, object]


def index_across(renames: Renames, old: IncludeGraph, old_rules: Iterable[Rule]) -> PatternIndex:
    """For the old graph. A pattern that was renamed along with its files selects them under their old names."""
    return _IndexAcrossRenames(old, renames, _pattern_texts(old_rules))


class _IndexAcrossRenames(PatternIndex):
    """A pattern that the old config had is never redirected: what has moved into its reach is new to its rule."""

    def __init__(self, graph: IncludeGraph, renames: Renames, old_patterns: AbstractSet[str]) -> None:
        super().__init__(graph)
        self._old_patterns = old_patterns
        self._after_folder_renames = _index_with_paths(graph, renames.apply_folders)
        self._after_all_renames = _index_with_paths(graph, renames.apply)

    def matches(self, pattern: Pattern, names: tuple[str, ...]) -> Matches:
        matches = super().matches(pattern, names)
        if matches or pattern.is_spelling or pattern.text in self._old_patterns:
            return matches
        # Folders come first, so that a file which has joined a renamed folder is not taken for an old part of it.
        return self._after_folder_renames.matches(pattern, names) or self._after_all_renames.matches(pattern, names)


def _index_with_paths(graph: IncludeGraph, rename: Callable[[str], str]) -> PatternIndex:
    paths = list(map(rename, graph.paths))
    return PatternIndex(IncludeGraph(paths, graph.kinds, graph.targets, graph.includes_by_file, graph.line_counts))


def _pattern_texts(rules: Iterable[Rule]) -> set[str]:
    selectors: list[Selector] = []
    for rule in rules:
        selectors += _selectors_in(list(rule.options.values()))
        for exemption in rule.exemptions:
            selectors += [exemption.includers, exemption.targets]
    return {term.pattern.text for selector in selectors for term in selector.leaves() if term.pattern}


def _selectors_in(value: Any) -> Iterator[Selector]:
    if isinstance(value, Selector):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _selectors_in(item)


def _files_in_another_member(rule: Rule, before: Matcher, now: Matcher, moves: Mapping[str, str]) -> set[str]:
    """The new paths of the files that went from one of the rule's members, layers or captured values to another."""
    files: set[str] = set()
    for name, option in rule_type(rule.type).options.items():
        layers = [rule.options[name]]
        if option.kind == "layers":
            layers = rule.options[name]
        files |= _changed_member(_members_by_path(layers, before), _members_by_path(layers, now), moves)
    return files


def _files_in_another_node(before: RuleResult, now: RuleResult, moves: Mapping[str, str]) -> set[str]:
    """The same for the folders or units of a rule about cycles."""
    return _changed_member(_nodes_by_path(before), _nodes_by_path(now), moves)


def _nodes_by_path(result: RuleResult) -> dict[str, _MemberKey]:
    nodes: dict[str, _MemberKey] = {}
    for found in result.violations:
        if found.violation.cycle and found.violation.cycle.grouping:
            names, node_of_file, _ = found.violation.cycle.grouping.nodes
            nodes.update({found.view.paths[file]: (0, names[node]) for file, node in node_of_file.items()})
    return nodes


def _members_by_path(layers: Iterable[Any], matcher: Matcher) -> dict[str, _MemberKey]:
    members: dict[str, _MemberKey] = {}
    for depth, layer in enumerate(layers):
        for position, selector in enumerate(_selectors_in(layer)):
            for part in matcher.select(selector).split():
                key = (depth, tuple(part.binding.values()) or position)
                members.update({matcher.graph.paths[file]: key for file in part.files})
    return members


def _changed_member(
    before: Mapping[str, _MemberKey], now: Mapping[str, _MemberKey], moves: Mapping[str, str]
) -> set[str]:
    steps = {new: (before[old], now[new]) for old, new in sorted(moves.items()) if old in before and new in now}
    # A member that is gone was renamed to the new one that took most of its files.
    gone = set(before.values()) - set(now.values())
    added = set(now.values()) - set(before.values())
    renamed = {}
    for (old, new), _ in Counter(steps.values()).most_common():
        if old in gone and new in added:
            renamed[old] = new
            gone.remove(old)
            added.remove(new)
    return {path for path, (old, new) in steps.items() if renamed.get(old, old) != new}


def _without_files(entries: Iterable[BaselineEntry], files: AbstractSet[str]) -> Iterator[BaselineEntry]:
    """The entries, with no tolerance left for includes of, in or from these files."""
    for entry in entries:
        is_include = bool(entry.target)
        if is_include and (entry.path in files or entry.target in files):
            continue
        yield entry._replace(
            sources=entry.sources - files,
            includes=frozenset(filter(files.isdisjoint, entry.includes)),
            back_edges=frozenset(filter(files.isdisjoint, entry.back_edges)),
        )

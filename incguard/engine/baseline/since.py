"""The past, as a run on an older graph of the same project shows it."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from incguard.engine.baseline.debt import order_of
from incguard.engine.baseline.entries import BaselineEntry, as_named_in, entries_of
from incguard.engine.baseline.moves import files_in_another_member, files_in_another_node, without_files
from incguard.engine.baseline.ratchet import Before
from incguard.engine.check_run import CheckRun, dead_configuration
from incguard.graph.model import IncludeGraph
from incguard.graph.release import present_paths


def before_of(then: CheckRun, now: CheckRun, renames: Mapping[str, str]) -> Before:
    present_path = present_paths(now.graph)
    as_named = as_named_in(now.graph)

    def rename(path: str) -> str:
        return renames.get(path) or present_path(path, "")

    entries: list[BaselineEntry] = []
    orders = {}
    unknowns = {}
    for old, new in zip(then.rule_results, now.rule_results):
        # Whoever clears a doubt is not to blame for the findings that it held back.
        withheld = [found for of_cause in old.withheld.values() for found in of_cause]
        renamed = entries_of(old.rule, [*old.violations, *withheld])
        orders[old.rule.id] = order_of(old.violations, {pair for entry in renamed for pair in entry.debt})
        if renamed and renames:
            renamed = [entry.renamed(rename) for entry in renamed]
            # Their old includes now join other members, which is a new dependency.
            moved = files_in_another_member(old.rule, then.runner.matcher, now.runner.matcher, renames)
            moved |= files_in_another_node(old, new, renames)
            renamed = list(without_files(renamed, moved))
        entries += map(as_named, renamed)
        keys = {each.key for doubt in old.doubts for each in doubt.unknowns}
        unknowns[old.rule.id] = {(cause, rename(path), detail) for cause, path, detail in keys}
    unused = [finding._replace(path=rename(finding.path)) for finding in dead_configuration(then).findings]
    return Before(entries, _added_edges(then.graph, now.graph, rename), orders=orders, unknowns=unknowns, unused=unused)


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

"""What is new since an older graph of the same project."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from incguard.checks.common.outside_docs import without_count
from incguard.engine.baseline.debt import order_of
from incguard.engine.baseline.entries import BaselineEntry, as_named_in, entries_of
from incguard.engine.baseline.moves import files_in_another_member, without_files
from incguard.engine.baseline.ratchet import Ratchet
from incguard.engine.check_run import CheckRun
from incguard.engine.result import COVERAGE, UNUSED, Result
from incguard.graph.model import IncludeGraph
from incguard.graph.release import present_paths

_PATH_IN_MESSAGE = re.compile(r"[^\s,:()']*[^\s,:()'.]")


def result_since(now: CheckRun, before: CheckRun, renames: Mapping[str, str], soften_new_sources: bool) -> Result:
    present_path = present_paths(now.graph)
    as_named = as_named_in(now.graph)

    def rename(path: str) -> str:
        return renames.get(path) or present_path(path, "")

    entries: list[BaselineEntry] = []
    orders = {}
    for old in before.rule_results:
        renamed = list(entries_of(old).values())
        orders[old.rule.id] = order_of(old.violations, {pair for entry in renamed for pair in entry.debt})
        if renamed and renames:
            renamed = [entry.renamed(rename) for entry in renamed]
            # Their old includes now join other members, which is a new dependency.
            moved = files_in_another_member(old.rule, before.matcher, now.matcher, renames)
            renamed = list(without_files(renamed, moved))
        entries += map(as_named, renamed)
    added = _added_edges(before.graph, now.graph, rename)
    result = now.result(Ratchet(entries, soften_new_sources, added, orders=orders))

    # Doubts and dead configuration that were there already are not new either.
    old_result = before.result(Ratchet(entries, soften_new_sources=False))
    old_warnings = set()
    for each in old_result.findings:
        message = _PATH_IN_MESSAGE.sub(lambda word: rename(word[0]), each.message)
        old_warnings.add((each.rule, rename(each.path), without_count(message)))
    findings = []
    for finding in result.findings:
        is_warning = finding.type in (COVERAGE, UNUSED)
        if not is_warning or (finding.rule, finding.path, without_count(finding.message)) not in old_warnings:
            findings.append(finding)
    new_doubts = [doubt for doubt in now.doubts_about(added) if doubt not in findings]
    return result._replace(findings=findings + new_doubts)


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

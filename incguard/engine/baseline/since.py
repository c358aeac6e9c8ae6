"""What is new since an older graph of the same project."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from incguard.checks.common.outside_docs import without_count
from incguard.engine.baseline.entries import entries_of
from incguard.engine.baseline.ratchet import Ratchet
from incguard.engine.check_run import CheckRun
from incguard.engine.result import COVERAGE, UNUSED, Result
from incguard.graph.model import IncludeGraph


def result_since(now: CheckRun, before: CheckRun, renames: Mapping[str, str], soften_new_sources: bool) -> Result:
    def rename(path: str) -> str:
        return renames.get(path, path)

    entries = [entry.renamed(rename) for each in before.rule_results for entry in entries_of(each).values()]
    added = _added_edges(before.graph, now.graph, rename)
    result = now.result(Ratchet(entries, soften_new_sources, added))

    # Doubts and dead configuration that were there already are not new either.
    old_result = before.result(Ratchet(entries, soften_new_sources=False))
    old_warnings = {(each.rule, rename(each.path), without_count(each.message)) for each in old_result.findings}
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
    added = set()
    for file, targets in enumerate(new.targets):
        had = map(new_ids.__getitem__, old_targets.get(file, ()))
        for target in set(targets).difference(had):
            added.add((file, target))
    return added

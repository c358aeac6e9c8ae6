"""What is new since an older graph of the same project."""

from __future__ import annotations

from collections.abc import Mapping

from incguard.checks.common.outside_docs import without_count
from incguard.engine.baseline.entries import entries_of
from incguard.engine.baseline.ratchet import Ratchet
from incguard.engine.check_run import CheckRun
from incguard.engine.result import COVERAGE, UNUSED, Result


def result_since(now: CheckRun, before: CheckRun, renames: Mapping[str, str], soften_new_sources: bool) -> Result:
    def rename(path: str) -> str:
        return renames.get(path, path)

    old, new = before.graph, now.graph
    entries = [entry.renamed(rename) for outcome in before.rule_results for entry in entries_of(outcome).values()]
    ids = [new.ids.get(rename(path)) for path in old.paths]
    old_targets = {ids[file]: targets for file, targets in enumerate(old.targets)}
    added = {
        (file, target)
        for file, targets in enumerate(new.targets)
        for target in set(targets).difference(map(ids.__getitem__, old_targets.get(file, ())))
    }
    result = now.result(Ratchet(entries, soften_new_sources, added))
    # Doubts and dead configuration that were there already are not new either.
    old_findings = before.result(Ratchet(entries, False)).findings
    standing = {(each.rule, rename(each.path), without_count(each.message)) for each in old_findings}
    findings = [
        finding
        for finding in result.findings
        if finding.type not in (COVERAGE, UNUSED)
        or (finding.rule, finding.path, without_count(finding.message)) not in standing
    ]
    return result._replace(findings=findings + [doubt for doubt in now.doubts_about(added) if doubt not in findings])

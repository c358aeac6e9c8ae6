"""unresolved: every quoted include must lead to exactly one file."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import FILES, Doubt, Options, RuleType, Violation, at_include
from incguard.checks.common.coverage import RequiredEvidence, gap_doubts, named, spelling_doubts
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.graph.view import View

_MESSAGES = {
    MISSING: "is not on the search path, though the project has {}",
    AMBIGUOUS: "is ambiguous: it may mean {}",
    WRONG_CASE: "is found only if letter case is ignored: {}",
}


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files = options["files"].files & view.files
    for include in view.includes_of(view.graph.externals, files):
        if include.problem and include.form == "quote":
            candidates = view.graph.completeness.candidates.get(include.target)
            fault = _MESSAGES[include.problem].format(named(view, candidates)) if candidates else "is not found"
            if include.outside_docs:
                fault = "is not found in the docs. If the project has it, pass --source-root"
            yield at_include(include, f'"{include.spelling}" {fault}')
    yield from spelling_doubts(view)
    yield from gap_doubts(view, files, RequiredEvidence.DIRECT)


RULE = RuleType("Every quoted include must resolve to exactly one file.", {"files": FILES}, check, 'files = "src/"')

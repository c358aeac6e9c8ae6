"""max-lines: a limit on the lines of project code that one file pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.budgets import LIMIT, over_budget
from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Measure, Options, RuleType, Violation
from incguard.checks.common.coverage import RequiredEvidence, first, gap_doubts, named
from incguard.graph.model import Cause
from incguard.graph.view import View


def _own_lines(view: View, file: int) -> int:
    return view.graph.line_count(file) or 0


def measure(options: Options) -> Measure:
    message = "this file comes to {} lines with all that it pulls in"
    return Measure(lambda view: view.closure_lines.__getitem__, message, _own_lines)


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    graph = view.graph
    files = options["files"].files & view.files
    yield from over_budget(view, files, measure(options), options["limit"])
    needed = (view.reach(files) & view.files) - graph.files_with_gap(Cause.EXCLUDED, Cause.UNREADABLE)
    if unknown := {file for file in needed if graph.line_count(file) is None}:
        message = (
            f"the input does not give the length of {named(view, unknown)}. Pass --source-root, or check the sources."
        )
        yield Doubt(
            "lines", message, first(view, unknown), level=DoubtLevel.FATAL if unknown == needed else DoubtLevel.WARNING
        )
    yield from gap_doubts(view, files, RequiredEvidence.REACH)


RULE = RuleType(
    "No file may come to more than `limit` lines, with all the project files that it pulls in.",
    {"files": FILES, "limit": LIMIT},
    check,
    'files = "*.cpp"\nlimit = 50000',
    measure=measure,
)

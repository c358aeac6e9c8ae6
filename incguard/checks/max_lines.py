"""max-lines: a limit on the lines of project code that one file pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.budgets import LIMIT, over_budget
from incguard.checks.contract import FILES, Doubt, Options, RuleType, Violation, Weight
from incguard.checks.coverage import Need, first, gap_doubts, named
from incguard.graph.model import Cause
from incguard.graph.view import View


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    graph = view.graph
    files = options["files"].files & view.files
    message = "this file comes to {} lines with all that it pulls in"
    yield from over_budget(files, view.closure_lines.__getitem__, options["limit"], message)
    needed = (view.reach(files) & view.files) - graph.with_gap(Cause.EXCLUDED, Cause.UNREADABLE)
    if unknown := {file for file in needed if graph.line_count(file) is None}:
        message = (
            f"the input does not give the length of {named(view, unknown)}. Pass --source-root, or check the sources."
        )
        yield Doubt(
            "lines", message, first(view, unknown), weight=Weight.FATAL if unknown == needed else Weight.WARNING
        )
    yield from gap_doubts(view, files, Need.REACH)


RULE = RuleType(
    "No file may come to more than `limit` lines, with all the project files that it pulls in.",
    {"files": FILES, "limit": LIMIT},
    check,
    'files = "*.cpp"\nlimit = 50000',
)

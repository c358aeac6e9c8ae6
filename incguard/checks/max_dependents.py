"""max-dependents: a limit on how many files pull one in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.budgets import LIMIT, over_budget
from incguard.checks.contract import DIRECT, FILES, Doubt, Options, RuleType, Violation, Weight
from incguard.checks.coverage import Need, gap_doubts
from incguard.graph.view import View


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files, limit = options["files"].files, options["limit"]
    if options["direct"]:
        includers = view.direct.includers
        yield from over_budget(files, lambda file: len({*includers[file]} - {file}), limit, "{} files include this one")
    else:
        yield from over_budget(files, view.dependent_counts.__getitem__, limit, "{} files pull this one in")
    if not view.graph.whole:
        message = "the input is only part of the project, so files outside it are not counted. Check the whole project."
        yield Doubt("partial", message, weight=Weight.WARNING_IF_CLEAN)
    yield from gap_doubts(view, view.files, Need.DIRECT if options["direct"] else Need.REACH)


RULE = RuleType(
    "No file may be pulled in by more than `limit` others.",
    {"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check,
    'files = "src/legacy/"\nlimit = 20',
    across_contexts=True,
)

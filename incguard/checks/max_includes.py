"""max-includes: a limit on how many files one pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.budgets import LIMIT, over_budget
from incguard.checks.contract import DIRECT, FILES, Doubt, Options, RuleType, Violation
from incguard.checks.coverage import Need, gap_doubts
from incguard.graph.view import View


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files = options["files"].files & view.files
    if options["direct"]:
        yield from over_budget(files, view.direct_count, options["limit"], "this file includes {} files directly")
    else:
        yield from over_budget(files, view.pulled_in_count, options["limit"], "this file pulls in {} files")
    yield from gap_doubts(view, files, Need.DIRECT if options["direct"] else Need.REACH)


RULE = RuleType(
    "No file may pull in more than `limit` other files.",
    {"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check,
    'files = "include/"\nlimit = 150',
)

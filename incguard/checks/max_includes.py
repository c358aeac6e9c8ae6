"""max-includes: a limit on how many files one pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.budgets import LIMIT, count_as_one, over_budget
from incguard.checks.common.contract import DIRECT, FILES, Doubt, Measure, Options, RuleType, Violation
from incguard.checks.common.coverage import RequiredEvidence, gap_doubts
from incguard.graph.view import View


def measure(options: Options) -> Measure:
    if options.get("direct"):
        return Measure(
            lambda view: view.direct_count, "this file includes {} files directly", count_as_one, direct=True
        )
    return Measure(lambda view: view.pulled_in_count, "this file pulls in {} files", count_as_one)


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files = options["files"].files & view.files
    yield from over_budget(view, files, measure(options), options["limit"])
    yield from gap_doubts(view, files, RequiredEvidence.DIRECT if options["direct"] else RequiredEvidence.REACH)


RULE = RuleType(
    "No file may pull in more than `limit` other files.",
    {"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check,
    'files = "include/"\nlimit = 150',
    measure=measure,
)

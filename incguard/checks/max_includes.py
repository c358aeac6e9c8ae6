"""max-includes: a limit on how many files one pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import DIRECT, FILES, Doubt, Measure, Options, RuleType, Violation
from incguard.checks.common.gaps import direct_or_reach, gap_doubts
from incguard.checks.common.limits import LIMIT, count_as_one, over_limit
from incguard.graph.view import View


def measure(options: Options) -> Measure:
    if options.get("direct"):
        message = "this file includes {} files directly"
        return Measure(lambda view: view.direct_count, message, count_as_one, direct=True)
    return Measure(lambda view: view.pulled_in_count, "this file pulls in {} files", count_as_one)


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files = options["files"].files & view.files
    yield from over_limit(view, files, measure(options), options["limit"])
    yield from gap_doubts(view, files, direct_or_reach(options["direct"]))


RULE = RuleType(
    summary="No file may pull in more than `limit` other files.",
    options={"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check=check,
    example='files = "include/"\nlimit = 150',
    measure=measure,
    judges_files=True,
)

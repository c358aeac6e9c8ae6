"""max-includes: a limit on how many files one pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.contract import (
    DIRECT,
    FILES,
    LIMIT,
    Measure,
    Options,
    RuleType,
    Violation,
    count_as_one,
    following,
    over_limit,
)
from incguard.graph.view import View


def measure(options: Options) -> Measure:
    if options.get("direct"):
        message = "this file includes {} files directly"
        return Measure(lambda view: view.direct_count, message, count_as_one, direct=True)
    return Measure(lambda view: view.pulled_in_count, "this file pulls in {} files", count_as_one)


def check(view: View, options: Options) -> Iterator[Violation]:
    return over_limit(view, options["files"].files & view.files, measure(options), options["limit"])


RULE = RuleType(
    summary="No file may pull in more than `limit` other files.",
    options={"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check=check,
    sight=lambda options: following([options["files"]], options["direct"]),
    example='files = "include/"\nlimit = 150',
    measure=measure,
    judges_files=True,
)

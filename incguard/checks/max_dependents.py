"""max-dependents: a limit on how many files pull one in."""

from __future__ import annotations

from collections.abc import Callable, Iterator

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


def _direct_counts(view: View) -> Callable[[int], int]:
    includers = view.direct.includers
    return lambda file: len(set(includers[file]) - {file})


def _counts(view: View) -> Callable[[int], int]:
    return lambda file: view.dependent_counts[file]


def measure(options: Options) -> Measure:
    if options.get("direct"):
        return Measure(_direct_counts, "{} files include this one", count_as_one, inward=True, direct=True)
    return Measure(_counts, "{} files pull this one in", count_as_one, inward=True)


def check(view: View, options: Options) -> Iterator[Violation]:
    return over_limit(view, options["files"].files, measure(options), options["limit"])


RULE = RuleType(
    summary="No file may be pulled in by more than `limit` others.",
    options={"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check=check,
    sight=lambda options: following([options["files"]], options["direct"], inward=True),
    example='files = "src/legacy/"\nlimit = 20',
    across_contexts=True,
    measure=measure,
    judges_files=True,
)

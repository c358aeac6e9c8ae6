"""max-dependents: a limit on how many files pull one in."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from incguard.checks.common.contract import DIRECT, FILES, Doubt, DoubtLevel, Measure, Options, RuleType, Violation
from incguard.checks.common.gaps import direct_or_reach, gap_doubts
from incguard.checks.common.limits import LIMIT, count_as_one, over_limit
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


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    yield from over_limit(view, options["files"].files, measure(options), options["limit"])
    if not view.graph.whole:
        message = "the input is only part of the project, so files outside it are not counted. Check the whole project."
        yield Doubt("partial", message, level=DoubtLevel.WARNING_IF_CLEAN)
    yield from gap_doubts(view, view.files, direct_or_reach(options["direct"]))


RULE = RuleType(
    summary="No file may be pulled in by more than `limit` others.",
    options={"files": FILES, "limit": LIMIT, "direct": DIRECT},
    check=check,
    example='files = "src/legacy/"\nlimit = 20',
    across_contexts=True,
    measure=measure,
    judges_files=True,
)

"""max-lines: a limit on the lines of project code that one file pulls in."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.contract import FILES, LIMIT, Measure, Options, RuleType, Violation, following, over_limit
from incguard.graph.view import View


def _own_lines(view: View, file: int) -> int:
    return view.graph.line_count(file) or 0


def measure(options: Options) -> Measure:
    message = "this file comes to {} lines with all that it pulls in"
    return Measure(lambda view: view.closure_lines.__getitem__, message, _own_lines)


def check(view: View, options: Options) -> Iterator[Violation]:
    return over_limit(view, options["files"].files & view.files, measure(options), options["limit"])


RULE = RuleType(
    summary="No file may come to more than `limit` lines, with all the project files that it pulls in.",
    options={"files": FILES, "limit": LIMIT},
    check=check,
    sight=lambda options: following([options["files"]], direct=False, lines=True),
    reads_text=True,
    example='files = "*.cpp"\nlimit = 50000',
    measure=measure,
    judges_files=True,
)

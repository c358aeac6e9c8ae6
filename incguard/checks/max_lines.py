"""max-lines: a limit on the lines of project code that one file pulls in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Measure, Options, RuleType, Violation
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts
from incguard.checks.common.limits import LIMIT, over_limit
from incguard.checks.common.wording import first_by_path, some_paths
from incguard.graph.model import Cause
from incguard.graph.view import View


def _own_lines(view: View, file: int) -> int:
    return view.graph.line_count(file) or 0


def measure(options: Options) -> Measure:
    message = "this file comes to {} lines with all that it pulls in"
    return Measure(lambda view: view.closure_lines.__getitem__, message, _own_lines)


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files = options["files"].files & view.files
    yield from over_limit(view, files, measure(options), options["limit"])
    yield from _unknown_length_doubts(view, files)
    yield from gap_doubts(view, files, RequiredEvidence.REACH)


def _unknown_length_doubts(view: View, files: Iterable[int]) -> Iterator[Doubt]:
    graph = view.graph
    counted = (view.reach(files) & view.files) - graph.files_with_gap(Cause.EXCLUDED, Cause.UNREADABLE)
    unknown = {file for file in counted if graph.line_count(file) is None}
    if not unknown:
        return
    level = DoubtLevel.WARNING
    if unknown == counted:
        level = DoubtLevel.FATAL
    problem = f"the input does not give the length of {some_paths(view, unknown)}."
    message = f"{problem} Pass --source-root, or check the sources."
    yield Doubt("lines", message, first_by_path(view, unknown), level=level)


RULE = RuleType(
    summary="No file may come to more than `limit` lines, with all the project files that it pulls in.",
    options={"files": FILES, "limit": LIMIT},
    check=check,
    reads_text=True,
    example='files = "*.cpp"\nlimit = 50000',
    measure=measure,
    judges_files=True,
)

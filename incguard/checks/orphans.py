"""orphans: every header must be included by something."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.contract import FILES, Options, RuleType, Violation, following
from incguard.graph.endings import is_for_others, is_module_interface
from incguard.graph.names import unnumbered
from incguard.graph.view import View


def check(view: View, options: Options) -> Iterator[Violation]:
    for file in options["files"].files & view.files:
        if _is_orphan(view, file):
            is_module = is_module_interface(view.paths[file])
            yield Violation(file, "nothing imports this module" if is_module else "nothing includes this header")


def _is_orphan(view: View, file: int) -> bool:
    return is_for_others(unnumbered(view.paths[file])) and {file}.issuperset(view.includers[file])


RULE = RuleType(
    summary="Every header must be included by some file.",
    options={"files": FILES},
    check=check,
    sight=lambda options: following([options["files"]], direct=False, inward=True),
    example='files = "src/"',
    across_contexts=True,
    is_about_absence=True,
    judges_files=True,
)

"""orphans: every header must be included by something."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.ambiguity import ambiguity_doubts
from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts
from incguard.graph.endings import is_for_others, is_module_interface
from incguard.graph.names import unnumbered
from incguard.graph.view import View


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    if not view.graph.whole:
        message = "it needs the whole project, since a file outside this input may include any header."
        yield Doubt("partial", message, level=DoubtLevel.FATAL)
        return
    unused = {file for file in options["files"].files & view.files if _is_orphan(view, file)}
    maybe_used = unused & set().union(*view.graph.completeness.candidates.values())
    for file in unused - maybe_used:
        is_module = is_module_interface(view.paths[file])
        yield Violation(file, "nothing imports this module" if is_module else "nothing includes this header")
    yield from ambiguity_doubts(view, view.files, maybe_used.__contains__)
    yield from gap_doubts(view, view.files, RequiredEvidence.REACH)


def _is_orphan(view: View, file: int) -> bool:
    return is_for_others(unnumbered(view.paths[file])) and {file}.issuperset(view.includers[file])


RULE = RuleType(
    summary="Every header must be included by some file.",
    options={"files": FILES},
    check=check,
    example='files = "src/"',
    across_contexts=True,
    finds_missing_includes=True,
    judges_files=True,
)

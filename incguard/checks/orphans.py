"""orphans: every header must be included by something."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import FILES, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.coverage import RequiredEvidence, ambiguity_doubts, gap_doubts
from incguard.graph.names import HEADER_ENDINGS, unnumbered
from incguard.graph.view import View


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    if not view.graph.whole:
        message = "it needs the whole project, since a file outside this input may include any header."
        yield Doubt("partial", message, level=DoubtLevel.FATAL)
        return
    unused = {
        file
        for file in options["files"].files & view.files
        if unnumbered(view.paths[file]).endswith(HEADER_ENDINGS) and {file}.issuperset(view.includers[file])
    }
    maybe_used = unused & set().union(*view.graph.completeness.candidates.values())
    yield from (Violation(file, "nothing includes this header") for file in unused - maybe_used)
    yield from ambiguity_doubts(view, view.files, maybe_used.__contains__)
    yield from gap_doubts(view, view.files, RequiredEvidence.REACH)


RULE = RuleType(
    "Every header must be included by some file.",
    {"files": FILES},
    check,
    'files = "src/"',
    across_contexts=True,
    finds_missing_includes=True,
)

"""unresolved: every quoted include must lead to exactly one file."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.contract import FILES, Options, Respell, RuleType, Violation, at_include, following
from incguard.errors import examples
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE, Include
from incguard.graph.names import as_written
from incguard.graph.unknown import ABOUT_TARGETS
from incguard.graph.view import View

_MESSAGES: dict[str | None, str] = {
    MISSING: "is not on the search path, though the project has {}",
    AMBIGUOUS: "is ambiguous: it may mean {}",
    WRONG_CASE: "is found only if letter case is ignored: {}",
}


def check(view: View, options: Options) -> Iterator[Violation]:
    files = options["files"].files & view.files
    for include in view.includes_of(view.graph.externals, files):
        if include.problem in _MESSAGES and include.form in ("quote", "module"):
            message = f"{as_written(include.spelling or '', include.form)} {_fault(view, include)}"
            repair = Respell(include) if include.problem == WRONG_CASE else None
            yield at_include(include, message)._replace(repair=repair)


def _fault(view: View, include: Include) -> str:
    if include.outside_docs:
        return "is not found in the docs. If the project has it, pass --source-root"
    if candidates := view.graph.completeness.candidates.get(include.target):
        return _MESSAGES[include.problem].format(examples(sorted(view.paths[file] for file in candidates)))
    return "is not found"


RULE = RuleType(
    summary="Every quoted include must resolve to exactly one file.",
    options={"files": FILES},
    check=check,
    # That an include's meaning is unknown is what it reports.
    sight=lambda options: following([options["files"]], direct=True, spellings=True, ignores=ABOUT_TARGETS),
    example='files = "src/"',
)

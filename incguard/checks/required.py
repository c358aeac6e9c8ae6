"""required: some files must include something."""

from __future__ import annotations

from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import DIRECT, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.coverage import (
    RequiredEvidence,
    ambiguity_doubts,
    gap_doubts,
    only_by_folder,
    spelling_doubts,
    unplaced,
)
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.graph import walks
from incguard.graph.model import Cause
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    direct = options["direct"] or options["first"]
    view = view.direct if direct else view
    graph = view.graph
    # A file that may hold the include unseen is a doubt, not a violation.
    vague = graph.completeness.gaps.keys() - graph.files_with_gap(
        Cause.MACRO, *(() if direct else (Cause.INFERRED, Cause.REACH_ONLY))
    )
    if blind := list(spelling_doubts(view, options["first"] or options["to"].names_externals)):
        yield blind[0]._replace(level=DoubtLevel.FATAL)
        return
    guesses = Guesses(view, [options["to"]])
    for origin in options["from"].split():
        wanted: Selection = options["to"].bind(origin.binding)
        if wanted.selector.captures and not wanted.exists:
            continue
        files = {file for file in origin.files if file in view.files and file not in vague and file not in wanted.files}
        for file in _lacking(view, files, wanted, direct):
            if doubts := list(_doubts(view, file, wanted, direct, guesses)):
                yield from doubts
            else:
                files.discard(file)
                yield Violation(file, f"this file must include {_name(view, wanted)}", subject=wanted.label)
        if options["first"]:
            for file in files:
                opening = next((include for include in view.includes(file) if include.line), None)
                if opening and not wanted.hits(opening) and any(wanted.hits_in(view, [file])):
                    message = f"this file must include {_name(view, wanted)} first"
                    yield Violation(file, message, line=opening.line, subject=wanted.label)
    yield from gap_doubts(view, options["from"].files, RequiredEvidence.DIRECT if direct else RequiredEvidence.REACH)


def _name(view: View, wanted: Selection) -> str:
    return view.paths[next(iter(wanted.files))] if len(wanted.files) == 1 else wanted.label


def _lacking(view: View, files: AbstractSet[int], wanted: Selection, direct: bool) -> list[int]:
    lacking = files - {include.source for include in wanted.hits_in(view, files)}
    if lacking and not direct:
        region = view.reach(lacking)
        lacking -= walks.reach(view.includers, {include.source for include in wanted.hits_in(view, region)}, region)
    return sorted(lacking, key=view.paths.__getitem__)


def _doubts(view: View, file: int, wanted: Selection, direct: bool, guesses: Guesses) -> Iterator[Doubt]:
    graph = view.graph
    if graph.completeness.candidates or graph.name_only or guesses:
        holders = {file} if direct else view.reach([file])
        yield from outside_doubts(view, held_by(guesses.may_name(wanted), holders), f"the required {wanted.label}")
        yield from ambiguity_doubts(view, holders, wanted.files.__contains__)
        if only_by_folder(wanted):
            yield from unplaced(view, walks.step(view.targets, holders) & graph.name_only, wanted, blocking=True)


RULE = RuleType(
    "Some files must include something.",
    {
        "from": Option("patterns", "The files that must have the include.", required=True),
        "to": Option("patterns", "What they must include; any one match will do.", required=True),
        "direct": DIRECT,
        "first": Option("flag", "It must be the file's first include.", default=False),
    },
    check,
    'from = "**/{name}.cpp"\nto = "**/{name}.h"\nfirst = true',
    finds_missing_includes=True,
)

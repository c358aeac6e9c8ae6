"""required: some files must include something."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.ambiguity import ambiguity_doubts
from incguard.checks.common.contract import DIRECT, Doubt, DoubtLevel, Options, RuleType, Violation
from incguard.checks.common.gaps import direct_or_reach, gap_doubts, spelling_doubts
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.name_only import Ban, source_doubts, target_doubts
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.checks.common.wording import sorted_by_path
from incguard.graph import walks
from incguard.graph.endings import is_module_interface
from incguard.graph.model import Cause
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    direct = options["direct"] or options["first"]
    if direct:
        view = view.direct
    needs_spellings = options["first"] or options["to"].names_externals
    if needs_spellings and (doubt := next(spelling_doubts(view), None)):
        yield doubt._replace(level=DoubtLevel.FATAL)
        return
    # A file that may hold the include unseen is a doubt, not a violation.
    judged = view.files - _files_with_unseen_includes(view, direct)
    guesses = Guesses(view, [options["to"]])
    for origin in options["from"].split():
        wanted: Selection = options["to"].bind(origin.binding)
        # As with main.cpp, which has no main.h to include.
        if wanted.selector.captures and not wanted.exists:
            continue
        files = {file for file in origin.files if file in judged and file not in wanted.files}
        lacking = _lacking(view, files, wanted, direct)
        maybe_served = _pulling_in(view, lacking, wanted.undecided, direct)
        if maybe_served:
            region = maybe_served if direct else view.reach(maybe_served)
            yield from target_doubts(view, [Ban(region, [wanted], origin=origin)])
        for file in sorted_by_path(view, lacking):
            doubts = list(_doubts(view, file, wanted, direct, guesses))
            yield from doubts
            if not doubts and file not in maybe_served:
                yield Violation(file, _demand(view, wanted), subject=wanted.label)
        if options["first"]:
            yield from _not_first(view, files - lacking, wanted)
    yield from source_doubts(view, view.graph.name_only, options["from"])
    yield from gap_doubts(view, options["from"].files, direct_or_reach(direct))


def _files_with_unseen_includes(view: View, direct: bool) -> set[int]:
    harmless = [Cause.MACRO]
    if not direct:
        harmless += [Cause.INFERRED, Cause.REACH_ONLY]
    return view.graph.completeness.gaps.keys() - view.graph.files_with_gap(*harmless)


def _lacking(view: View, files: set[int], wanted: Selection, direct: bool) -> set[int]:
    lacking = files - {include.source for include in wanted.hits_in(view, files)}
    if direct or not lacking:
        return lacking
    region = view.reach(lacking)
    holders = {include.source for include in wanted.hits_in(view, region)}
    return lacking - walks.reach(view.includers, holders, region)


def _pulling_in(view: View, files: AbstractSet[int], targets: AbstractSet[int], direct: bool) -> AbstractSet[int]:
    if not targets:
        return frozenset()
    holders = walks.step(view.includers, targets)
    return files & (holders if direct else walks.reach(view.includers, holders))


def _not_first(view: View, files: Iterable[int], wanted: Selection) -> Iterator[Violation]:
    for file in files:
        # An include with no line is not written in the file.
        first = next((include for include in view.includes(file) if include.line), None)
        if first and not wanted.hits(first) and first.target not in wanted.undecided:
            yield Violation(file, f"{_demand(view, wanted)} first", line=first.line, subject=wanted.label)


def _demand(view: View, wanted: Selection) -> str:
    name = wanted.label
    if len(wanted.files) == 1:
        name = view.paths[min(wanted.files)]
    verb = "import" if is_module_interface(name) else "include"
    return f"this file must {verb} {name}"


def _doubts(view: View, file: int, wanted: Selection, direct: bool, guesses: Guesses) -> Iterator[Doubt]:
    """The ways in which the file may have the include after all."""
    if not view.graph.completeness.candidates and not guesses:
        return
    holders = {file}
    if not direct:
        holders = view.reach([file])
    yield from outside_doubts(view, held_by(guesses.may_name(wanted), holders), f"the required {wanted.label}")
    yield from ambiguity_doubts(view, holders, wanted.files.__contains__)


RULE = RuleType(
    summary="Some files must include something.",
    options={
        "from": Option("patterns", "The files that must have the include.", required=True),
        "to": Option("patterns", "What they must include; any one match will do.", required=True),
        "direct": DIRECT,
        "first": Option("flag", "It must be the file's first include.", default=False),
    },
    check=check,
    example='from = "**/{name}.cpp"\nto = "**/{name}.h"\nfirst = true',
    finds_missing_includes=True,
    judges_files=True,
    subject="from",
)

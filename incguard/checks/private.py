"""private: only some files may include these."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import Doubt, Options, RuleType, Violation, at_include
from incguard.checks.common.coverage import (
    RequiredEvidence,
    ambiguity_doubts,
    gap_doubts,
    only_by_folder,
    spelling_doubts,
    unplaced,
)
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.outside_docs import outside_doubts
from incguard.graph import walks
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    view = view.direct
    for hidden in options["files"].split():
        yield from _check_part(view, hidden, options["visible-to"] and options["visible-to"].bind(hidden.binding))
    yield from _outside_doubts(view, options["files"], options["visible-to"])
    graph = view.graph
    if graph.name_only:
        included = walks.step(view.targets, view.files) & graph.name_only
        yield from unplaced(view, included - options["files"].files, options["files"], blocking=True)
    yield from spelling_doubts(view, options["files"].names_externals)
    yield from gap_doubts(view, view.files, RequiredEvidence.DIRECT)


def _outside_doubts(view: View, private: Selection, visible_to: Selection | None) -> Iterator[Doubt]:
    guesses = Guesses(view, [private])
    if not guesses:
        return
    # A capture may take a value that no documented file gives it.
    for part in private.among(guesses.matcher).split():
        hidden = private.bind(part.binding)
        insiders = set(hidden.files)
        if visible_to:
            insiders |= visible_to.bind(part.binding).files
        includes = [each for each in guesses.may_name(part) if each.source not in insiders and not hidden.hits(each)]
        yield from outside_doubts(view, includes, f"in {hidden.label}, which is private")


def _check_part(view: View, hidden: Selection, visible_to: Selection | None) -> Iterator[Violation | Doubt]:
    graph = view.graph
    insiders = hidden.files | visible_to.files if visible_to else hidden.files
    possible = hidden.files if not hidden.by_spelling else set(range(len(view.paths)))
    holders = walks.step(view.includers, possible) - insiders
    friends = visible_to or hidden
    if only_by_folder(friends):
        yield from unplaced(view, holders & graph.name_only, friends)
        holders -= graph.name_only
    for include in hidden.hits_in(view, holders):
        yield at_include(include, f"{view.paths[include.target]} is private to {friends.label}")
    nodes = [node for node, files in graph.completeness.candidates.items() if not hidden.files.isdisjoint(files)]
    yield from ambiguity_doubts(view, walks.step(view.includers, nodes) - insiders, hidden.files.__contains__)


RULE = RuleType(
    "Some files may be included directly only by each other and by those listed.",
    {
        "files": Option("patterns", "The private files.", required=True),
        "visible-to": Option("patterns", "The other files that may include them."),
    },
    check,
    'files = "src/{lib}/detail/"\nvisible-to = "src/{lib}/"',
)

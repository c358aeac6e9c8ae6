"""private: only some files may include these."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.common.ambiguity import ambiguity_doubts
from incguard.checks.common.contract import Doubt, Options, RuleType, Violation, at_include
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts, spelling_doubts_for_externals
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.name_only import name_only_doubts, only_by_folder
from incguard.checks.common.optional import bound, files_of
from incguard.checks.common.outside_docs import outside_doubts
from incguard.checks.common.unseen import unseen_doubts
from incguard.graph import walks
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    view = view.direct
    private: Selection = options["files"]
    for part in private.split():
        yield from _check_part(view, part, bound(options["visible-to"], part.binding))
    yield from _outside_doubts(view, private, options["visible-to"])
    if view.graph.name_only:
        included = walks.step(view.targets, view.files) & view.graph.name_only
        yield from name_only_doubts(view, included - private.files, private, blocking=True)
    yield from spelling_doubts_for_externals(view, [private])
    yield from gap_doubts(view, view.files, RequiredEvidence.DIRECT, is_ban=True)
    yield from unseen_doubts(view, None)


def _check_part(view: View, private: Selection, visible_to: Selection | None) -> Iterator[Violation | Doubt]:
    name_only = view.graph.name_only
    insiders = private.files | files_of(visible_to)
    targets: Iterable[int] = private.files
    if private.by_spelling:
        # An include of any file may be spelled so.
        targets = range(len(view.paths))
    holders = walks.step(view.includers, targets) - insiders
    friends = visible_to or private
    if only_by_folder(friends):
        yield from name_only_doubts(view, holders & name_only, friends)
        holders -= name_only
    for include in private.hits_in(view, holders):
        yield at_include(include, f"{view.paths[include.target]} is private to {friends.label}")
    candidates = view.graph.completeness.candidates
    maybe_private = [external for external, files in candidates.items() if not private.files.isdisjoint(files)]
    outsiders = walks.step(view.includers, maybe_private) - insiders
    yield from ambiguity_doubts(view, outsiders, private.files.__contains__)


def _outside_doubts(view: View, private: Selection, visible_to: Selection | None) -> Iterator[Doubt]:
    guesses = Guesses(view, [private])
    if not guesses:
        return
    # A capture may take a value that no documented file gives it.
    for guessed in private.among(guesses.matcher).split():
        part = private.bind(guessed.binding)
        insiders = part.files | files_of(bound(visible_to, guessed.binding))
        includes = [each for each in guesses.may_name(guessed) if each.source not in insiders and not part.hits(each)]
        yield from outside_doubts(view, includes, f"in {part.label}, which is private")


RULE = RuleType(
    summary="Some files may be included directly only by each other and by those listed.",
    options={
        "files": Option("patterns", "The private files.", required=True),
        "visible-to": Option("patterns", "The other files that may include them."),
    },
    check=check,
    example='files = "src/{lib}/detail/"\nvisible-to = "src/{lib}/"',
    starts=lambda view, _options: view.files,
)

"""private: only some files may include these."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.common.ambiguity import ambiguity_doubts
from incguard.checks.common.contract import PREPARED, Doubt, Options, RuleType, Violation, at_include
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts, spelling_doubts_for_externals
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.name_only import Ban, source_doubts, target_doubts
from incguard.checks.common.optional import bound, files_of
from incguard.checks.common.outside_docs import outside_doubts
from incguard.checks.common.pragmas import pragma_violations
from incguard.checks.common.unseen import unseen_doubts
from incguard.declared.context import ProjectFiles
from incguard.declared.iwyu import private_headers
from incguard.graph import walks
from incguard.graph.model import Reading
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def prepare(project: ProjectFiles, view: View, options: Options) -> object:
    if not options["iwyu"]:
        return None
    return private_headers(project, [view.paths[file] for file in view.files])


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    view = view.direct
    if options["files"]:
        yield from _check_selected(view, options["files"], options["visible-to"])
    if options["iwyu"]:
        yield from _check_marked(view, options)
    yield from gap_doubts(view, view.files, RequiredEvidence.DIRECT, is_ban=True)
    yield from unseen_doubts(view, None)


def _check_marked(view: View, options: Options) -> Iterator[Violation | Doubt]:
    if Reading.ALL.isdisjoint(view.graph.provenance.readings) and not options[PREPARED]:
        yield Doubt("iwyu", "no source with an IWYU pragma is at hand. Check the sources, or pass --source-root.")
    yield from pragma_violations(view, options[PREPARED], files_of(options["files"]) | files_of(options["visible-to"]))


def _check_selected(view: View, private: Selection, visible_to: Selection | None) -> Iterator[Violation | Doubt]:
    for part in private.split():
        yield from _check_part(view, part, bound(visible_to, part.binding))
    yield from _outside_doubts(view, private, visible_to)
    if view.graph.name_only:
        # With a capture, a file is an insider for one value only.
        insiders = set() if private.has_free_capture else private.certain | files_of(visible_to)
        outsiders = view.files - insiders
        yield from target_doubts(view, [Ban(outsiders, [private])])
    yield from spelling_doubts_for_externals(view, [private])


def _check_part(view: View, private: Selection, visible_to: Selection | None) -> Iterator[Violation | Doubt]:
    insiders = private.files | files_of(visible_to)
    targets: Iterable[int] = private.files
    if private.by_spelling:
        # An include of any file may be spelled so.
        targets = range(len(view.paths))
    holders = walks.step(view.includers, targets) - insiders
    friends = visible_to or private
    yield from source_doubts(view, holders, friends)
    for include in private.hits_in(view, holders - friends.undecided):
        if include.target not in private.undecided:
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
        "files": Option("patterns", "The private files.", required=True, unless="iwyu"),
        "visible-to": Option("patterns", "The other files that may include them."),
        "iwyu": Option("flag", "Add the headers that are marked `IWYU pragma: private`.", default=False),
    },
    check=check,
    subject="",
    reads_text=True,
    example='files = "src/{lib}/detail/"\nvisible-to = "src/{lib}/"',
    prepare=prepare,
)

"""allowed: some files may include only what is listed."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.ambiguity import ambiguity_doubt
from incguard.checks.common.contract import Doubt, Options, RuleType, Violation, at_include
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts, spelling_doubts, spelling_doubts_for_externals
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.name_only import Ban, holders_without_folder, source_doubts, target_doubts
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.checks.common.unseen import unseen_doubts
from incguard.checks.common.wording import sorted_by_path
from incguard.graph import walks
from incguard.graph.model import UNREAD_HEADER, Include
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    view = view.direct
    guesses = Guesses(view, [options["from"], options["to"]])
    for origin in options["from"].split():
        permitted = options["to"].bind(origin.binding)
        unsettled = _unsettled(guesses, origin, permitted)
        own_view = view.without(unsettled)
        if options["form"]:
            holders = origin.files & view.files
            own_view = own_view.without(each for each in view.includes_in(holders) if each.form != options["form"])
            unsettled = [include for include in unsettled if include.form == options["form"]]
        yield from _check_part(own_view, origin, permitted)
        if permitted.names_externals:
            yield from outside_doubts(view, unsettled, "an allowed file of the project")
        else:
            yield from outside_doubts(view, unsettled, "a file that is not allowed here")
    yield from spelling_doubts_for_externals(view, [options["to"]])
    if options["form"]:
        yield from spelling_doubts(view)
    yield from gap_doubts(view, options["from"].files, RequiredEvidence.DIRECT, is_ban=True)
    yield from unseen_doubts(view, [options["from"]])


def _unsettled(guesses: Guesses, origin: Selection, permitted: Selection) -> list[Include]:
    """The includes of headers outside the docs whose verdict depends on whether the project has them."""
    includes = [include for include in held_by(guesses.includes, origin.files) if not permitted.hits(include)]
    if not includes:
        return []
    seem_allowed = guesses.seem_to_name(origin) | guesses.seem_to_name(permitted)
    if permitted.names_externals:
        # The others are findings either way.
        return [include for include in includes if include in seem_allowed]
    return [each for each in includes if each not in seem_allowed and guesses.looks_like_the_projects(each)]


def _check_part(view: View, origin: Selection, permitted: Selection) -> Iterator[Violation | Doubt]:
    graph = view.graph
    unplaced = origin.undecided | permitted.undecided
    for include in _unlisted_includes(view, origin, permitted):
        target = include.target
        if _depends_on_candidates(view, include, origin, permitted):
            possible = graph.completeness.candidates[target]
            if risky := [file for file in possible if file not in origin.files and file not in permitted.files]:
                yield ambiguity_doubt(view, include, risky, {target})
        elif include.spelling is None and target in permitted.maybe_by_spelling:
            continue  # `spelling_doubts` says so
        elif target not in unplaced and (target not in graph.externals or permitted.names_externals):
            yield at_include(include, f"{view.paths[target]} is not among the {include.word}s allowed here")
    if unplaced:
        sources = origin.certain & view.files
        cleared = origin.certain | permitted.certain
        yield from target_doubts(view, [Ban(sources, [permitted, origin], cleared, origin)])
        if not sources:
            yield from source_doubts(view, holders_without_folder(view), origin)


def _depends_on_candidates(view: View, include: Include, origin: Selection, permitted: Selection) -> bool:
    candidates = view.graph.completeness.candidates.get(include.target)
    if not include.problem or not candidates:
        return False
    if not permitted.names_externals:
        return True
    # As an external it is a finding, so it is one unless it may be an allowed file.
    may_be_allowed = any(file in origin.files or file in permitted.files for file in candidates)
    return may_be_allowed and include.problem != UNREAD_HEADER


def _unlisted_includes(view: View, origin: Selection, permitted: Selection) -> list[Include]:
    holders = sorted_by_path(view, origin.certain & view.files)
    # Most targets can be cleared by id alone, which spares making the details of their includes.
    suspects = walks.step(view.targets, holders) - origin.files
    if not permitted.by_spelling:
        suspects -= permitted.files
    if not permitted.names_externals:
        suspects -= view.graph.externals - view.graph.completeness.candidates.keys()
    return [include for include in view.includes_of(suspects, holders) if not permitted.hits(include)]


RULE = RuleType(
    summary="Some files may directly include only each other and what is listed.",
    options={
        "from": Option("patterns", "The files that the rule restricts.", required=True),
        "to": Option(
            "patterns", "What they may include. Outside headers are checked only if it names one.", required=True
        ),
        "form": Option("text", "Check only the includes of this form.", choices=("quote", "angle", "module")),
    },
    check=check,
    example='from = "src/core/"\nto = ["src/base/", "@std", "<boost/optional.hpp>"]',
)

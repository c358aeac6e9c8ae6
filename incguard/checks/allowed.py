"""allowed: some files may include only what is listed."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.common.contract import Doubt, Options, RuleType, Violation, at_include
from incguard.checks.common.coverage import (
    RequiredEvidence,
    ambiguity,
    gap_doubts,
    only_by_folder,
    spelling_doubts,
    unplaced,
)
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    view = view.direct
    guesses = Guesses(view, [options["from"], options["to"]])
    for origin in options["from"].split():
        permitted = options["to"].bind(origin.binding)
        unsettled = _unsettled(guesses, origin, permitted)
        yield from _check_part(view.without(unsettled), origin, permitted)
        risk = "an allowed file of the project" if permitted.names_externals else "a file that is not allowed here"
        yield from outside_doubts(view, unsettled, risk)
    yield from spelling_doubts(view, options["to"].names_externals)
    yield from gap_doubts(view, options["from"].files, RequiredEvidence.DIRECT)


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
    holders = sorted(origin.files & view.files, key=view.paths.__getitem__)
    suspects = walks.step(view.targets, holders) - origin.files
    if not permitted.by_spelling:
        suspects -= permitted.files
    if not permitted.names_externals:
        suspects -= graph.externals - graph.completeness.candidates.keys()
    by_folder = next(filter(only_by_folder, (permitted, origin)), None)
    unknown = set()
    for include in view.includes_of(suspects, holders):
        target = include.target
        if permitted.hits(include):
            continue
        if include.problem and target in graph.completeness.candidates:
            if risky := [
                file
                for file in graph.completeness.candidates[target]
                if file not in origin.files and file not in permitted.files
            ]:
                yield ambiguity(view, include, risky)
        elif by_folder and target in graph.name_only:
            unknown.add(target)
        elif target not in graph.externals or permitted.names_externals:
            yield at_include(include, f"{view.paths[target]} is not among the includes allowed here")
    if by_folder:
        yield from unplaced(view, unknown, by_folder, blocking=True)


RULE = RuleType(
    "Some files may directly include only each other and what is listed.",
    {
        "from": Option("patterns", "The files that the rule restricts.", required=True),
        "to": Option("patterns", "What they may include. Externals are checked only if it names one.", required=True),
    },
    check,
    'from = "src/core/"\nto = ["src/base/", "@std", "<boost/optional.hpp>"]',
)

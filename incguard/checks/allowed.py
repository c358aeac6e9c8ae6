"""allowed: some files may include only what is listed."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.checks.contract import Options, RuleType, Sight, Violation, at_include, following
from incguard.graph import walks
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation]:
    view = view.direct
    for origin in options["from"].split():
        permitted: Selection = options["to"].bind(origin.binding)
        includers = origin.files & view.files
        # Most targets can be cleared by id alone, which spares making the details of their includes.
        suspects = walks.step(view.targets, includers) - origin.files
        if not permitted.by_spelling:
            suspects -= permitted.files
        if not permitted.names_externals:
            suspects -= view.graph.externals
        for include in view.includes_of(suspects, includers):
            if options["form"] in (None, include.form) and not permitted.hits(include):
                yield at_include(include, f"{view.paths[include.target]} is not among the {include.word}s allowed here")


def sight(options: Options) -> Sight:
    return following([options["from"]], direct=True, goals=[options["to"]], spellings=bool(options["form"]))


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
    sight=sight,
    example='from = "src/core/"\nto = ["src/base/", "@std", "<boost/optional.hpp>"]',
)

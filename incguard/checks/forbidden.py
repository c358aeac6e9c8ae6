"""forbidden: some files must not pull in some others."""

from __future__ import annotations

from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import DIRECT, THROUGH, Doubt, Options, RuleType, Violation
from incguard.checks.common.coverage import RequiredEvidence, ambiguity_doubts, gap_doubts, spelling_doubts, unplaced
from incguard.checks.common.guesses import Guesses
from incguard.checks.common.outside_docs import held_by, outside_doubts
from incguard.checks.common.tracing import traced
from incguard.graph import walks
from incguard.graph.view import View
from incguard.policy.options import Option
from incguard.policy.selection import Selection


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    direct = options["direct"]
    view = view.direct if direct else view
    examined: set[int] = set()
    guesses = Guesses(view, [options["to"]])
    for origin in options["from"].split():
        banned: Selection = options["to"].bind(origin.binding)
        through = options["through"].bind(origin.binding) if options["through"] else None
        wrappers = through.files if through else frozenset()
        sources = (origin.files & view.files) - wrappers
        if direct:
            region, onward = sources, view
        elif banned.by_spelling:
            # The same file may be banned under one spelling and a stepping stone under another.
            onward = view.without(banned.hits_in(view, view.reach(sources)))
            region = walks.reach(onward.targets, sources, avoiding=wrappers)
        else:
            region = walks.reach(view.targets, sources, avoiding=banned.files | wrappers)
            onward = view.without(banned.hits_in(view, region)) if sources & banned.files else view
        bad = [include for include in banned.hits_in(view, region) if include.target not in wrappers]
        subject = "no file may" if origin.label == "any file" else f"{origin.label} must not"
        message = f"{subject} include {banned.label}"
        yield from traced(onward, dict.fromkeys(bad, message), sources, None if direct else region, wrappers)
        yield from _doubts(view, origin, banned, wrappers, region, direct)
        unsettled = held_by(guesses.may_name(banned, unless=guesses.paths_in(through)), region)
        yield from outside_doubts(view, set(unsettled).difference(bad), f"in {banned.label}")
        examined |= region
    yield from spelling_doubts(view, options["to"].names_externals)
    yield from gap_doubts(
        view, options["from"].files, RequiredEvidence.DIRECT if direct else RequiredEvidence.REACH, lambda: examined
    )


def _doubts(
    view: View, origin: Selection, banned: Selection, wrappers: AbstractSet[int], region: AbstractSet[int], direct: bool
) -> Iterator[Doubt]:
    graph = view.graph
    if not graph.completeness.candidates and not graph.name_only:
        return
    leading = banned.files - wrappers
    leading = leading if direct else walks.reach(view.includers, leading, avoiding=wrappers)
    yield from ambiguity_doubts(view, region, leading.__contains__)
    met = walks.step(view.targets, region) if graph.name_only else set()
    yield from unplaced(view, (met & graph.name_only) - banned.files - origin.files - wrappers, banned, blocking=True)
    if graph.name_only:
        holders = leading | walks.step(view.includers, leading)
        yield from unplaced(view, (holders & graph.name_only) - region - banned.files - wrappers, origin)


RULE = RuleType(
    "Some files must not pull in some others, directly or through any chain.",
    {
        "from": Option("patterns", "The files that the rule protects.", required=True),
        "to": Option("patterns", "What they must not pull in.", required=True),
        "direct": DIRECT,
        "through": THROUGH,
    },
    check,
    'from = "src/cl/"\nto = "src/neon/"',
)

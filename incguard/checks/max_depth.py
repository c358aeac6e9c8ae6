"""max-depth: no chain may be longer than a limit."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from incguard.checks.common.budgets import LIMIT, over_budget
from incguard.checks.common.contract import FILES, Doubt, Measure, Options, RuleType, Violation
from incguard.checks.common.coverage import RequiredEvidence, gap_doubts
from incguard.graph.deepest import MAX_STEPS, DeepestChains, LazyChain
from incguard.graph.view import View


def measure(options: Options) -> Measure:
    return Measure(lambda view: DeepestChains(view).depth, "includes nest {} deep")


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files, limit = options["files"].files & view.files, options["limit"]
    chains = DeepestChains(view)
    for violation in over_budget(view, files, measure(options), limit):
        file = violation.file
        # When the depth comes from a map's rows, the known edges may not show a chain that long.
        if view.depths[file] > limit:
            steps = MAX_STEPS if view.depths[file] <= MAX_STEPS else min(limit + 1, MAX_STEPS)
            violation = violation._replace(chain=LazyChain(partial(chains.chain, file, steps)))
        yield violation
    measured = view.reach(files & view.graph.completeness.depths.keys())
    yield from gap_doubts(view, files - measured, RequiredEvidence.STRUCTURE, lambda: view.reach(files))


RULE = RuleType(
    "No file may start a chain of more than `limit` includes.",
    {"files": FILES, "limit": LIMIT},
    check,
    "limit = 10",
    measure=measure,
)

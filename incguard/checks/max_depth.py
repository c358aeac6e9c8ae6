"""max-depth: no chain may be longer than a limit."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from incguard.checks.contract import FILES, LIMIT, Measure, Options, RuleType, Sight, Violation, over_limit
from incguard.graph.depth import MAX_STEPS, DeepestChains, LazyChain
from incguard.graph.view import View


def measure(options: Options) -> Measure:
    return Measure(lambda view: DeepestChains(view).depth, "includes nest {} deep")


def check(view: View, options: Options) -> Iterator[Violation]:
    files = options["files"].files & view.files
    limit = options["limit"]
    chains = DeepestChains(view)
    for violation in over_limit(view, files, measure(options), limit):
        depth = view.depths[violation.file]
        # When the depth comes from a map's rows, the known edges may not show a chain that long.
        if depth > limit:
            chain = LazyChain(partial(chains.chain, violation.file, _steps_to_show(depth, limit)))
            violation = violation._replace(chain=chain)
        else:
            violation = violation._replace(chain=chains.chain_to_unnamed(violation.file))
        yield violation


def _steps_to_show(depth: int, limit: int) -> int:
    """All of a chain that fits. Of a longer one, only enough to pass the limit."""
    if depth <= MAX_STEPS:
        return MAX_STEPS
    return min(limit + 1, MAX_STEPS)


RULE = RuleType(
    summary="No file may start a chain of more than `limit` includes.",
    options={"files": FILES, "limit": LIMIT},
    check=check,
    sight=lambda options: Sight([options["files"]]),
    example="limit = 10",
    measure=measure,
    judges_files=True,
)

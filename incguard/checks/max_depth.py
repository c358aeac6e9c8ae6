"""max-depth: no chain may be longer than a limit."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from incguard.checks.common.contract import FILES, Doubt, Measure, Options, RuleType, Violation
from incguard.checks.common.gaps import RequiredEvidence, gap_doubts
from incguard.checks.common.limits import LIMIT, over_limit
from incguard.graph.deepest import MAX_STEPS, DeepestChains, LazyChain
from incguard.graph.view import View


def measure(options: Options) -> Measure:
    return Measure(lambda view: DeepestChains(view).depth, "includes nest {} deep")


def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
    files = options["files"].files & view.files
    limit = options["limit"]
    chains = DeepestChains(view)
    for violation in over_limit(view, files, measure(options), limit):
        depth = view.depths[violation.file]
        # When the depth comes from a map's rows, the known edges may not show a chain that long.
        if depth > limit:
            chain = LazyChain(partial(chains.chain, violation.file, _steps_to_show(depth, limit)))
            violation = violation._replace(chain=chain)
        yield violation
    depths = view.graph.completeness.depths
    # Another file's map will do if it is shallow enough, or if all maps are here, so that a file with none is a leaf.
    tops = [file for file, depth in depths.items() if file in files or depth <= limit + 1 or view.graph.whole]
    measured_by_maps = view.reach(tops)
    yield from gap_doubts(view, files - measured_by_maps, RequiredEvidence.STRUCTURE, lambda: view.reach(files))


def _steps_to_show(depth: int, limit: int) -> int:
    """All of a chain that fits. Of a longer one, only enough to pass the limit."""
    if depth <= MAX_STEPS:
        return MAX_STEPS
    return min(limit + 1, MAX_STEPS)


RULE = RuleType(
    summary="No file may start a chain of more than `limit` includes.",
    options={"files": FILES, "limit": LIMIT},
    check=check,
    example="limit = 10",
    measure=measure,
    judges_files=True,
)

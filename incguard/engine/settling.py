"""The config's `settled`: what its user has looked at raises no doubt."""

from __future__ import annotations

from incguard.checks.common.gaps import DOUBTED_CAUSES
from incguard.graph.model import Gap, IncludeGraph
from incguard.graph.names import unnumbered
from incguard.policy.config import Settled
from incguard.policy.selectors import Selector


def without_settled(graph: IncludeGraph, settled: Settled) -> IncludeGraph:
    """For the rules only. A baseline must still know what the run did not see."""
    if settled.files:
        graph = _without_doubts(graph, settled.files)
    if graph.name_only:
        graph = graph.with_completeness(settled_holders=_settled_holders(graph, settled))
    return graph


def _settled_holders(graph: IncludeGraph, settled: Settled) -> dict[int, set[int]]:
    paths = {file: unnumbered(graph.paths[file]) for file in graph.own_files}
    pairs = [({file for file in paths if holders.accepts(paths[file])}, targets) for holders, targets in settled.pairs]
    if settled.files:
        pairs.append((set(graph.own_files), settled.files))
    by_file: dict[int, set[int]] = {}
    for holders, targets in pairs:
        for file in graph.name_only:
            if _takes(targets, paths[file]):
                by_file.setdefault(file, set()).update(holders)
    return by_file


def _takes(targets: Selector, name: str) -> bool:
    """Doxygen tells namesakes apart by a folder or two. Whoever settled a bare Id.h has not looked at neon/Id.h."""
    if "/" in name:
        targets = Selector([term for term in targets.terms if term.negated or term.group or "/" in term.text])
    return targets.accepts(name)


def _without_doubts(graph: IncludeGraph, settled: Selector) -> IncludeGraph:
    completeness = graph.completeness
    gaps = {}
    for file, gap in completeness.gaps.items():
        if gap.cause not in DOUBTED_CAUSES or not settled.accepts(graph.paths[file]):
            gaps[file] = gap
        elif gap.also:
            gaps[file] = Gap(gap.also)
    # An external's path is its spelling, in angle brackets.
    externals = {file for file in graph.externals if settled.accepts(graph.paths[file][1:-1], spelling=True)}
    graph = graph.with_completeness(
        gaps=gaps,
        unseen=[each for each in completeness.unseen if not settled.accepts(each.path)],
        candidates={file: meant for file, meant in completeness.candidates.items() if file not in externals},
    )
    return graph.with_externals_known(externals)

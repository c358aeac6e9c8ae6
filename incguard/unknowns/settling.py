"""The config's `settled`: what its user has looked at raises no doubt."""

from __future__ import annotations

from functools import cache

from incguard.graph.model import IncludeGraph
from incguard.graph.names import unnumbered
from incguard.graph.unknown import ABOUT_TARGETS, NOT_IN_GRAPH, OPEN_ENDED, Unknown
from incguard.policy.config import Settled
from incguard.policy.selectors import Selector


def without_settled(graph: IncludeGraph, settled: Settled) -> IncludeGraph:
    """For the rules only. A baseline must still know what the run did not see."""
    if settled.files is None:
        return graph
    accepts = cache(settled.files.accepts)

    def is_settled(unknown: Unknown) -> bool:
        if unknown.cause in ABOUT_TARGETS:
            return accepts(unknown.spelling, spelling=True)
        return unknown.cause in (*OPEN_ENDED, *NOT_IN_GRAPH) and accepts(unknown.path)

    return graph.with_completeness(unknowns=[each for each in graph.completeness.unknowns if not is_settled(each)])


def settled_includers(graph: IncludeGraph, settled: Settled) -> dict[int, set[int]]:
    """For a file with no folder: those that the config allows to include it, wherever it is."""
    if not graph.name_only:
        return {}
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

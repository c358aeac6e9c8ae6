"""Where a graph differs from the one that an earlier run checked."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.checks.common.ambiguity import maybe_leading_to
from incguard.graph.model import IncludeGraph
from incguard.graph.view import View


class GraphRecord(NamedTuple):
    """All that a rule can learn of a graph's files, but for line numbers. It holds only built-in types."""

    joined_paths: str  # one string is several times quicker to store and to compare
    fingerprints: Sequence[int]
    candidates: dict[str, list[str]]
    # What is not tracked file by file, since it hardly ever changes.
    whole_graph: tuple[object, ...]


class GraphChanges(NamedTuple):
    stale: set[int]  # the files that are new or changed, and those that may pull one in
    has_lost_files: bool


def record_of(graph: IncludeGraph, fingerprints: Sequence[int]) -> GraphRecord:
    paths = graph.paths
    completeness = graph.completeness
    candidates = {paths[file]: sorted(map(paths.__getitem__, meant)) for file, meant in completeness.candidates.items()}
    gaps = {paths[file]: tuple(gap) for file, gap in completeness.gaps.items()}
    whole_graph = (gaps, list(graph.contexts.items()), completeness.ignores_case)
    return GraphRecord("\0".join(paths), fingerprints, candidates, whole_graph)


def changes_between(old: GraphRecord, new: GraphRecord, view: View) -> GraphChanges | None:
    """`view` is of the whole new graph. None if anything may have changed."""
    if old.whole_graph != new.whole_graph:
        return None
    graph = view.graph
    old_fingerprints: Sequence[int | None] = old.fingerprints
    has_lost_files = False
    if old.joined_paths != new.joined_paths:
        by_path = dict(zip(old.joined_paths.split("\0"), old.fingerprints))
        old_fingerprints = [by_path.pop(path, None) for path in graph.paths]
        has_lost_files = bool(by_path)
    changed = {file for file, (before, now) in enumerate(zip(old_fingerprints, new.fingerprints)) if before != now}
    for external in old.candidates.keys() | new.candidates.keys():
        if old.candidates.get(external) != new.candidates.get(external) and external in graph.ids:
            changed.add(graph.ids[external])

    # Most edits are to files that nothing includes, and this spares turning the graph round.
    if changed.isdisjoint(view.maybe_included):
        return GraphChanges(changed, has_lost_files)
    return GraphChanges(maybe_leading_to(view, changed, avoiding=frozenset()), has_lost_files)

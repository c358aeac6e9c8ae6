"""Dropping the claims "A reaches B" that other edges already explain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from incguard.graph.walks import reach, step


def unexplained(
    known: Sequence[Sequence[int]],
    claims: Mapping[int, set[int]],
    paths: Sequence[str],
) -> dict[int, list[int]]:
    """For each claiming file, the targets that it needs an edge to. What reaches what stays exactly as it was."""
    edges = list(known)
    for file, targets in claims.items():
        edges[file] = [*known[file], *targets]
    remaining = {}
    # Small claims first: they are deep in the graph, so later walks cross edges that are already thinned.
    for file in sorted(claims, key=lambda file: (len(claims[file]), paths[file])):
        edges[file] = known[file]
        explained = reach(edges, known[file])
        kept: set[int] = set()
        for target in sorted(claims[file] - explained, key=paths.__getitem__):
            if target in explained:
                continue
            if edges[target]:
                below = reach(edges, [target])
                kept -= step(edges, below)
                explained |= below
            explained.add(target)
            kept.add(target)
        remaining[file] = sorted(kept, key=paths.__getitem__)
        edges[file] = [*known[file], *remaining[file]]
    return remaining

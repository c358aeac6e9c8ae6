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

    # Small claims first: they are deep in the graph, so later walks cross edges that are already thinned.
    def smallest_first(file: int) -> tuple[int, str]:
        return len(claims[file]), paths[file]

    needed = {}
    for file in sorted(claims, key=smallest_first):
        edges[file] = known[file]
        needed[file] = _needed_claims(edges, known[file], claims[file], paths)
        edges[file] = [*known[file], *needed[file]]
    return needed


def _needed_claims(
    edges: Sequence[Sequence[int]], known_targets: Sequence[int], claimed: set[int], paths: Sequence[str]
) -> list[int]:
    explained = reach(edges, known_targets)
    needed: set[int] = set()
    for target in sorted(claimed - explained, key=paths.__getitem__):
        if target in explained:
            continue
        if edges[target]:
            # This claim explains all that lies below it, earlier claims too.
            below = reach(edges, [target])
            needed -= step(edges, below)
            explained |= below
        explained.add(target)
        needed.add(target)
    return sorted(needed, key=paths.__getitem__)

"""Breadth-first walks. They work a level at a time with set operations, which run at C speed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Protocol, TypeVar

Edges = Sequence[Sequence[int]] | Mapping[int, Sequence[int]]
Node = TypeVar("Node")  # a file's id, or its path


class Adjacency(Protocol[Node]):
    """Gives the files that one leads to."""

    def __getitem__(self, file: Node, /) -> Iterable[Node]: ...


def step(edges: Adjacency[Node], files: Iterable[Node]) -> set[Node]:
    """The files one edge away from `files`."""
    following: set[Node] = set()
    following.update(*map(edges.__getitem__, files))
    return following


def levels(
    edges: Adjacency[Node],
    starts: Iterable[Node],
    within: AbstractSet[Node] | None = None,
    avoiding: AbstractSet[Node] = frozenset(),
) -> Iterator[set[Node]]:
    """`starts`, then the new files at each further distance."""
    frontier = set(starts)
    seen = set(frontier)
    while frontier:
        yield frontier
        frontier = step(edges, frontier) - seen
        if within is not None:
            frontier &= within
        if avoiding:
            frontier = frontier - avoiding
        seen |= frontier


def reach(
    edges: Adjacency[Node],
    starts: Iterable[Node],
    within: AbstractSet[Node] | None = None,
    avoiding: AbstractSet[Node] = frozenset(),
) -> set[Node]:
    """`starts` and all that they lead to."""
    reached: set[Node] = set()
    reached.update(*levels(edges, starts, within, avoiding))
    return reached


def descend(edges: Edges, way_down: Sequence[AbstractSet[int]], start: int, paths: Sequence[str]) -> list[int]:
    """A path from `start` through one file of each level of `way_down`, last level first.

    Ties go to the first path in sort order, so that the answer does not depend on how files were numbered.
    """
    route = [start]
    for level in reversed(way_down):
        next_files = [file for file in edges[route[-1]] if file in level]
        route.append(min(next_files, key=paths.__getitem__))
    return route


def reverse(edges: Sequence[Sequence[int]], sources: Collection[int] | None = None) -> Sequence[Sequence[int]]:
    """The edges turned round: all, or those that leave `sources`."""
    if sources is None:
        sources = range(len(edges))
    no_edges: list[int] = []
    backward = [no_edges] * len(edges)
    for target in step(edges, sources):
        backward[target] = []
    for source in sorted(sources):
        for target in edges[source]:
            backward[target].append(source)
    return backward

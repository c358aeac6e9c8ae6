"""The part of a view that some files pull in, as a small graph of its own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.graph.copying import renumbered_facts
from incguard.graph.model import Completeness, Include, IncludeGraph
from incguard.graph.view import View


class Subgraph:
    """Work on `view` costs as much as the part is large, however large the whole is."""

    def __init__(self, whole: View, files: Iterable[int]) -> None:
        self._whole = whole
        self.outer_ids = sorted(whole.reach(files), key=whole.paths.__getitem__)
        self.inner_ids = {file: index for index, file in enumerate(self.outer_ids)}
        graph = self._build_graph()
        self.view = View(graph)
        self.size = len(graph.paths) + sum(map(len, graph.targets))

    def _build_graph(self) -> IncludeGraph:
        whole = self._whole
        inner_ids = self.inner_ids
        targets = []
        for file in self.outer_ids:
            targets.append([inner_ids[target] for target in whole.targets[file]])
        unnamed = renumbered_facts(whole.graph.completeness.unnamed, inner_ids)
        return IncludeGraph(
            paths=[whole.paths[file] for file in self.outer_ids],
            kinds=[whole.graph.kinds[file] for file in self.outer_ids],
            targets=targets,
            includes_by_file=_Renumbered(whole, self.outer_ids, inner_ids),
            line_counts=list(map(whole.graph.line_count, self.outer_ids)),
            completeness=Completeness(unnamed=unnamed),
        )

    def without(self, include: Include) -> View:
        """`view`, less an include of the whole graph."""
        if include.source not in self.inner_ids or include.target not in self.inner_ids:
            return self.view
        return self.view.without([_renumbered(include, self.inner_ids)])

    def to_outer(self, include: Include) -> Include:
        return _renumbered(include, self.outer_ids)


class _Renumbered(NamedTuple):
    whole: View
    outer_ids: Sequence[int]
    inner_ids: Mapping[int, int]

    def of(self, file: int) -> list[Include]:
        return [_renumbered(include, self.inner_ids) for include in self.whole.includes(self.outer_ids[file])]


def _renumbered(include: Include, ids: Sequence[int] | Mapping[int, int]) -> Include:
    return include._replace(source=ids[include.source], target=ids[include.target])

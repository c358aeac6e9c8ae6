"""The part of a view that some files pull in, as a small graph of its own."""

from __future__ import annotations

from collections.abc import Iterable

from incguard.graph.model import Completeness, Include, IncludeGraph
from incguard.graph.view import View


class Subgraph:
    """Work on `view` costs as much as the part is large, however large the whole is."""

    def __init__(self, whole: View, files: Iterable[int]) -> None:
        self._whole = whole
        self.outer_ids = sorted(whole.reach(files), key=whole.paths.__getitem__)
        self.inner_ids = {file: index for index, file in enumerate(self.outer_ids)}
        paths = [whole.paths[file] for file in self.outer_ids]
        kinds = [whole.graph.kinds[file] for file in self.outer_ids]
        inner_id = self.inner_ids.__getitem__
        targets = [list(map(inner_id, whole.targets[file])) for file in self.outer_ids]
        unnamed = whole.graph.completeness.unnamed
        inner_unnamed = {inner_id(file): boxes for file, boxes in unnamed.items() if file in self.inner_ids}
        graph = IncludeGraph(
            paths, kinds, targets, self._includes, self._line_count, Completeness(unnamed=inner_unnamed)
        )
        self.view = View(graph)
        self.size = len(paths) + sum(map(len, targets))

    def without(self, include: Include) -> View:
        """`view`, less an include of the whole graph."""
        if include.source not in self.inner_ids or include.target not in self.inner_ids:
            return self.view
        return self.view.without([self._to_inner(include)])

    def to_outer(self, include: Include) -> Include:
        return include._replace(source=self.outer_ids[include.source], target=self.outer_ids[include.target])

    def _to_inner(self, include: Include) -> Include:
        return include._replace(source=self.inner_ids[include.source], target=self.inner_ids[include.target])

    def _includes(self, file: int) -> list[Include]:
        return [self._to_inner(include) for include in self._whole.includes(self.outer_ids[file])]

    def _line_count(self, file: int) -> int | None:
        return self._whole.graph.line_count(self.outer_ids[file])

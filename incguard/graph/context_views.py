"""The views of a graph that has several build contexts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from incguard.graph.model import IncludeGraph
from incguard.graph.view import View


class ContextViews:
    """Makes each as it is needed, since a build can have hundreds."""

    def __init__(self, graph: IncludeGraph) -> None:
        self._graph = graph

    def names(self, variant: str | None) -> Sequence[str | None]:
        """None stands for the only context."""
        return _contexts_of(self._graph, variant) if self._graph.contexts else [None]

    def of(self, context: str | None) -> View:
        graph = self._graph
        if context is None:
            return View(graph)
        groups = [files for names, files in self._files_by_contexts.items() if context in names]
        files = self._in_every_context.union(*groups)
        targets: list[Sequence[int]] = [()] * len(graph.paths)
        for file in files:
            targets[file] = graph.targets[file]
        replaced = {}
        for file in files.intersection(graph.linking.uneven_files) if graph.linking else files:
            kept = [each for each in graph.includes(file) if each.contexts is None or context in each.contexts]
            replaced[file] = kept
            targets[file] = [include.target for include in kept]
        return View(graph, files, replaced, targets)

    @cached_property
    def _files_by_contexts(self) -> dict[frozenset[str], list[int]]:
        """Most files share their set of contexts with many others."""
        files: dict[frozenset[str], list[int]] = {}
        for file, names in self._graph.file_contexts.items():
            files.setdefault(names, []).append(file)
        return files

    @cached_property
    def _in_every_context(self) -> frozenset[int]:
        return self._graph.own_files.difference(self._graph.file_contexts)


def context_views(graph: IncludeGraph, variant: str | None = None) -> Iterator[View]:
    """One for each build context of `variant`."""
    views = ContextViews(graph)
    return map(views.of, views.names(variant))


def merged_view(graph: IncludeGraph, variant: str | None = None) -> View:
    """Every include that exists in some context of `variant`. Its chains may mix contexts."""
    view = View(graph)
    names = set(_contexts_of(graph, variant))
    if len(names) == len(graph.contexts):
        return view
    of_other_variants = []
    for include in view.includes_in(view.files):
        if include.contexts is not None and include.contexts.isdisjoint(names):
            of_other_variants.append(include)
    return view.without(of_other_variants)


def _contexts_of(graph: IncludeGraph, variant: str | None) -> list[str]:
    return [name for name, its_variant in graph.contexts.items() if its_variant == variant]

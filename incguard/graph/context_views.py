"""The views of a graph that has several build contexts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet

from incguard.graph.model import IncludeGraph
from incguard.graph.view import View


def context_views(graph: IncludeGraph, variant: str | None = None) -> Iterator[View]:
    """One view for each build context of `variant`, made as it is needed, since a build can have hundreds."""
    if not graph.contexts:
        yield View(graph)
        return
    # Most files share their set of contexts with many others.
    files_by_contexts: dict[frozenset[str], list[int]] = {}
    for file, names in graph.file_contexts.items():
        files_by_contexts.setdefault(names, []).append(file)
    in_every_context = graph.own_files - graph.file_contexts.keys()
    for name in _contexts_of(graph, variant):
        groups = [files for names, files in files_by_contexts.items() if name in names]
        yield _context_view(graph, name, in_every_context.union(*groups))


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


def _context_view(graph: IncludeGraph, context: str, files: AbstractSet[int]) -> View:
    targets: list[Sequence[int]] = [()] * len(graph.paths)
    for file in files:
        targets[file] = graph.targets[file]
    uneven = files
    if graph.linking:
        uneven = files & graph.linking.uneven_files
    replaced = {}
    for file in uneven:
        kept = [each for each in graph.includes(file) if each.contexts is None or context in each.contexts]
        replaced[file] = kept
        targets[file] = [include.target for include in kept]
    return View(graph, files, replaced, targets)


def _contexts_of(graph: IncludeGraph, variant: str | None) -> list[str]:
    return [name for name, its_variant in graph.contexts.items() if its_variant == variant]

"""A graph with some of its files, or some of its includes, taken out."""

from __future__ import annotations

from collections.abc import Collection

from incguard.graph import walks
from incguard.graph.builder import GraphBuilder
from incguard.graph.copying import NewIds, copy_facts, renumbered_includes, unknowns_by_file
from incguard.graph.model import IncludeGraph
from incguard.graph.unknown import Cause


def restrict(graph: IncludeGraph, roots: Collection[int], included: Collection[int]) -> IncludeGraph:
    """`roots` and the files that reach `included`, with all that those pull in or may pull in."""
    starts = walks.reach(walks.reverse(graph.targets), included)
    starts.update(roots)
    # An include leads on to every file that it may mean.
    candidates = graph.completeness.candidates
    edges = [list(candidates.get(file, targets)) for file, targets in enumerate(graph.targets)]
    for guess in graph.unknowns(Cause.GUESSED):
        edges[graph.ids[guess.path]] += map(graph.ids.__getitem__, guess.may_mean or ())

    builder = GraphBuilder()
    new_ids = {}
    for file in sorted(walks.reach(edges, starts)):
        new_ids[file] = builder.file(graph.paths[file], graph.kinds[file])
    for file in new_ids:
        _copy_contents(graph, file, builder, new_ids)
    copy_facts(graph, builder, new_ids)
    builder.unknowns = unknowns_by_file(graph, builder, new_ids)
    builder.has_spellings = graph.completeness.has_spellings
    return builder.finish()


def set_aside(graph: IncludeGraph, excluded: Collection[int], generated: Collection[int]) -> IncludeGraph:
    """Without the includes of `excluded` files, and with `generated` files as externals."""
    if not generated and graph.files_with_gap(Cause.EXCLUDED).issuperset(excluded):
        return graph

    builder = GraphBuilder()
    new_ids = {}
    for file, path in enumerate(graph.paths):
        if file in generated:
            new_ids[file] = builder.external(path)
        else:
            new_ids[file] = builder.file(path, graph.kinds[file])
    for file in graph.own_files.difference(excluded, generated):
        _copy_contents(graph, file, builder, new_ids)
    copy_facts(graph, builder, new_ids)
    builder.unknowns = unknowns_by_file(graph, builder, new_ids)
    for file in excluded:
        builder.set_gap(new_ids[file], Cause.EXCLUDED)
    for file in generated:
        builder.unknowns.pop(new_ids[file], None)
    builder.whole = graph.whole
    builder.has_spellings = graph.completeness.has_spellings
    return builder.finish()


def _copy_contents(graph: IncludeGraph, file: int, builder: GraphBuilder, new_ids: NewIds) -> None:
    builder.line_counts[new_ids[file]] = graph.line_count(file)
    builder.includes[new_ids[file]] = renumbered_includes(graph, file, new_ids)

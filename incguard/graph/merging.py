"""Joining graphs into one, and cutting a part out of one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from incguard.graph import walks
from incguard.graph.builder import GraphBuilder, gap_rank
from incguard.graph.model import NAME_ONLY, STATED, Cause, Gap, Include, IncludeGraph
from incguard.graph.names import could_mean, name_of, unnumbered

Fact = TypeVar("Fact")


def merge(graphs: Sequence[IncludeGraph]) -> IncludeGraph:
    if len(graphs) == 1:
        return graphs[0]
    builder = GraphBuilder()
    merged = builder.graph
    placed: dict[str, list[str]] = {}
    for path in sorted({graph.paths[file] for graph in graphs for file in graph.own_files - graph.name_only}):
        builder.file(path)
        placed.setdefault(name_of(path), []).append(path)
    best: dict[int, int] = {}
    spelled_out: set[int] = set()
    for graph in graphs:
        ids = _join_files(builder, graph, placed)
        for old, new in enumerate(ids):
            gap = graph.gaps.get(old)
            if graph.has_spellings and not gap and old not in graph.unnamed:
                spelled_out.add(new)
            if new not in best or gap_rank(gap) < best[new]:
                best[new] = gap_rank(gap)
                merged.gaps.pop(new, None)
                merged.gaps.update({new: gap} if gap else {})
            builder.line_counts[new] = builder.line_counts.get(new) or graph.line_count(old)
            moved = [each._replace(source=new, target=ids[each.target]) for each in graph.includes(old)]
            if old in graph.holders_of_outside_docs:
                moved = [_found_in_other_docs(include, builder, placed) for include in moved]
            builder.includes[new] = _join_includes(builder.includes[new], moved)
        _carry_facts(graph, merged, dict(enumerate(ids)))
    for file in best.keys() - merged.gaps.keys():
        builder.includes[file] = [include for include in builder.includes[file] if include.evidence == STATED]
    # A map's box count and depth stand in for headers that it cannot name, so an input that names them outranks it.
    for file in spelled_out:
        merged.depths.pop(file, None)
        merged.unnamed.pop(file, None)
    merged.whole = any(graph.whole for graph in graphs)
    merged.has_spellings = any(graph.has_spellings for graph in graphs)
    return builder.finish()


def _join_files(builder: GraphBuilder, graph: IncludeGraph, placed: dict[str, list[str]]) -> list[int]:
    """A name-only file joins the one placed file whose path ends in its name, unless its own graph has that too."""
    ids = []
    for path, kind in zip(graph.paths, graph.kinds):
        if kind != NAME_ONLY:
            ids.append(builder.file(path, kind))
            continue
        matches = [other for other in placed.get(name_of(path), ()) if f"/{other}".endswith(f"/{path}")]
        if len(matches) == 1 and matches[0] not in graph.ids:
            ids.append(builder.ids[matches[0]])
        elif path in builder.ids and builder.graph.kinds[builder.ids[path]] == NAME_ONLY:
            ids.append(builder.ids[path])
        else:
            ids.append(builder.name_only(unnumbered(path)))
    return ids


def _found_in_other_docs(include: Include, builder: GraphBuilder, placed: dict[str, list[str]]) -> Include:
    """One library's docs lack the headers of the next. `<x.h>` could be anyone's, so it is left as it is."""
    spelling = include.spelling or ""
    if not include.outside_docs or (include.form != "quote" and "/" not in spelling):
        return include
    matches = [path for path in placed.get(name_of(spelling), ()) if could_mean(spelling, path)]
    if len(matches) != 1:
        return include
    return include._replace(target=builder.ids[matches[0]], problem=None, outside_docs=False)


def _join_includes(old: list[Include], new: Iterable[Include]) -> list[Include]:
    """Two inputs' accounts of one file, with each include once, in its best-known form."""
    if not old:
        return list(new)
    joined: dict[tuple[int, int | None], Include] = {}
    strongest = sorted([*old, *new], key=lambda each: (each.line is None, each.evidence != STATED, each.evidence))
    for include in strongest:
        key = (include.target, include.line)
        if include.line is None:
            key = next((other for other in joined if other[0] == include.target), key)
        first = joined.setdefault(key, include)
        if first.contexts is not None and include.line is not None:
            joined[key] = first._replace(contexts=include.contexts and first.contexts | include.contexts)
    return list(joined.values())


def restrict(graph: IncludeGraph, roots: Collection[int], included: Collection[int]) -> IncludeGraph:
    """`roots` and the files that reach `included`, with all that those pull in or may pull in."""
    starts = walks.reach(walks.reverse(graph.targets), included).union(roots)
    edges = [graph.candidates.get(file, targets) for file, targets in enumerate(graph.targets)]
    builder = GraphBuilder()
    ids = {file: builder.file(graph.paths[file], graph.kinds[file]) for file in sorted(walks.reach(edges, starts))}
    for old, new in ids.items():
        builder.line_counts[new] = graph.line_count(old)
        builder.includes[new] = [each._replace(source=new, target=ids[each.target]) for each in graph.includes(old)]
    _carry_facts(graph, builder.graph, ids)
    builder.graph.gaps = _moved(graph.gaps, ids)
    builder.graph.has_spellings = graph.has_spellings
    return builder.finish()


def set_aside(graph: IncludeGraph, excluded: Collection[int], generated: Collection[int]) -> IncludeGraph:
    """Without the includes of `excluded` files, and with `generated` files as externals."""
    if not generated and not any(graph.targets[file] or file not in graph.gaps for file in excluded):
        graph.gaps.update(dict.fromkeys(excluded, Gap(Cause.EXCLUDED)))
        return graph
    builder = GraphBuilder()
    ids = {
        file: builder.external(path) if file in generated else builder.file(path, kind)
        for file, (path, kind) in enumerate(zip(graph.paths, graph.kinds))
    }
    for old in graph.own_files.difference(excluded, generated):
        builder.line_counts[ids[old]] = graph.line_count(old)
        builder.includes[ids[old]] = [
            each._replace(source=ids[old], target=ids[each.target]) for each in graph.includes(old)
        ]
    kept = builder.graph
    _carry_facts(graph, kept, ids)
    kept.gaps = _moved({file: gap for file, gap in graph.gaps.items() if file not in generated}, ids)
    kept.gaps.update({ids[file]: Gap(Cause.EXCLUDED) for file in excluded if file not in generated})
    kept.whole, kept.has_spellings = graph.whole, graph.has_spellings
    return builder.finish()


def _moved(facts: Mapping[int, Fact], ids: Mapping[int, int]) -> dict[int, Fact]:
    return {ids[file]: fact for file, fact in facts.items() if file in ids}


def _carry_facts(graph: IncludeGraph, merged: IncludeGraph, ids: Mapping[int, int]) -> None:
    merged.depths.update(_moved(graph.depths, ids))
    merged.unnamed.update(_moved(graph.unnamed, ids))
    merged.origins.update(_moved(graph.origins, ids))
    merged.documents.update({document: ids[file] for document, file in graph.documents.items() if file in ids})
    for node, files in _moved(graph.candidates, ids).items():
        merged.candidates[node] = sorted({*merged.candidates.get(node, ()), *map(ids.__getitem__, files)})
    merged.contexts.update(graph.contexts)
    for file, names in _moved(graph.file_contexts, ids).items():
        merged.file_contexts[file] = names | merged.file_contexts.get(file, names)
    moved = [each._replace(file=ids[each.file]) for each in graph.suppressions if each.file in ids]
    merged.suppressions = list(dict.fromkeys(merged.suppressions + moved))
    merged.unread = sorted({*merged.unread, *graph.unread})
    merged.notices = list(dict.fromkeys(merged.notices + graph.notices))
    merged.failures = list(dict.fromkeys(merged.failures + graph.failures))
    merged.narrowed |= graph.narrowed
    merged.docs_met_sources |= graph.docs_met_sources
    merged.readings = list(dict.fromkeys(merged.readings + graph.readings))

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
    placed: dict[str, list[str]] = {}
    for path in sorted({graph.paths[file] for graph in graphs for file in graph.own_files - graph.name_only}):
        builder.file(path)
        placed.setdefault(name_of(path), []).append(path)
    best: dict[int, int] = {}
    spelled_out: set[int] = set()
    for graph in graphs:
        ids = _join_files(builder, graph, placed)
        for old, new in enumerate(ids):
            gap = graph.completeness.gaps.get(old)
            if graph.completeness.has_spellings and not gap and old not in graph.completeness.unnamed:
                spelled_out.add(new)
            if new not in best or gap_rank(gap) < best[new]:
                best[new] = gap_rank(gap)
                builder.gaps.pop(new, None)
                builder.gaps.update({new: gap} if gap else {})
            builder.line_counts[new] = builder.line_counts.get(new) or graph.line_count(old)
            moved = [each._replace(source=new, target=ids[each.target]) for each in graph.includes(old)]
            if old in graph.completeness.holders_of_outside_docs:
                moved = [_found_in_other_docs(include, builder, placed) for include in moved]
            builder.includes[new] = _join_includes(builder.includes[new], moved)
        _carry_facts(graph, builder, dict(enumerate(ids)))
    for file in best.keys() - builder.gaps.keys():
        builder.includes[file] = [include for include in builder.includes[file] if include.evidence == STATED]
    # A map's box count and depth stand in for headers that it cannot name, so an input that names them outranks it.
    for file in spelled_out:
        builder.depths.pop(file, None)
        builder.unnamed.pop(file, None)
    builder.whole = any(graph.whole for graph in graphs)
    builder.has_spellings = any(graph.completeness.has_spellings for graph in graphs)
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
        elif path in builder.ids and builder.kinds[builder.ids[path]] == NAME_ONLY:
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
    edges = [graph.completeness.candidates.get(file, targets) for file, targets in enumerate(graph.targets)]
    builder = GraphBuilder()
    ids = {file: builder.file(graph.paths[file], graph.kinds[file]) for file in sorted(walks.reach(edges, starts))}
    for old, new in ids.items():
        builder.line_counts[new] = graph.line_count(old)
        builder.includes[new] = [each._replace(source=new, target=ids[each.target]) for each in graph.includes(old)]
    _carry_facts(graph, builder, ids)
    builder.gaps = _moved(graph.completeness.gaps, ids)
    builder.has_spellings = graph.completeness.has_spellings
    return builder.finish()


def set_aside(graph: IncludeGraph, excluded: Collection[int], generated: Collection[int]) -> IncludeGraph:
    """Without the includes of `excluded` files, and with `generated` files as externals."""
    if not generated and not any(graph.targets[file] or file not in graph.completeness.gaps for file in excluded):
        gaps = {**graph.completeness.gaps, **dict.fromkeys(excluded, Gap(Cause.EXCLUDED))}
        return graph.with_completeness(gaps=gaps)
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
    _carry_facts(graph, builder, ids)
    builder.gaps = _moved({file: gap for file, gap in graph.completeness.gaps.items() if file not in generated}, ids)
    builder.gaps.update({ids[file]: Gap(Cause.EXCLUDED) for file in excluded if file not in generated})
    builder.whole, builder.has_spellings = graph.whole, graph.completeness.has_spellings
    return builder.finish()


def _moved(facts: Mapping[int, Fact], ids: Mapping[int, int]) -> dict[int, Fact]:
    return {ids[file]: fact for file, fact in facts.items() if file in ids}


def _carry_facts(graph: IncludeGraph, builder: GraphBuilder, ids: Mapping[int, int]) -> None:
    builder.depths.update(_moved(graph.completeness.depths, ids))
    builder.unnamed.update(_moved(graph.completeness.unnamed, ids))
    builder.origins.update(_moved(graph.provenance.origins, ids))
    builder.documents.update(
        {document: ids[file] for document, file in graph.provenance.documents.items() if file in ids}
    )
    for node, files in _moved(graph.completeness.candidates, ids).items():
        builder.candidates[node] = sorted({*builder.candidates.get(node, ()), *map(ids.__getitem__, files)})
    builder.contexts.update(graph.contexts)
    for file, names in _moved(graph.file_contexts, ids).items():
        builder.file_contexts[file] = names | builder.file_contexts.get(file, names)
    moved = [each._replace(file=ids[each.file]) for each in graph.suppressions if each.file in ids]
    builder.suppressions = list(dict.fromkeys(builder.suppressions + moved))
    builder.unread = sorted({*builder.unread, *graph.completeness.unread})
    builder.notices = list(dict.fromkeys([*builder.notices, *graph.provenance.notices]))
    builder.failures = list(dict.fromkeys([*builder.failures, *graph.completeness.failures]))
    builder.narrowed |= graph.completeness.narrowed
    builder.docs_met_sources |= graph.completeness.docs_met_sources
    builder.readings = list(dict.fromkeys([*builder.readings, *graph.provenance.readings]))

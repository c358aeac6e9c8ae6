"""Copying what one graph knows into a builder that numbers the files differently."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeVar

from incguard.graph.builder import GraphBuilder
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.unknown import GAPS, NOT_IN_GRAPH, Cause, Unknown

Fact = TypeVar("Fact")
# Each file's id in the builder, by its id in the graph. Files that are not copied are left out.
NewIds = Mapping[int, int]


def renumbered_includes(graph: IncludeGraph, file: int, new_ids: NewIds) -> list[Include]:
    source = new_ids[file]
    return [include._replace(source=source, target=new_ids[include.target]) for include in graph.includes(file)]


def renumbered_facts(facts: Mapping[int, Fact], new_ids: NewIds) -> dict[int, Fact]:
    return {new_ids[file]: fact for file, fact in facts.items() if file in new_ids}


def unknowns_by_file(graph: IncludeGraph, builder: GraphBuilder, new_ids: NewIds) -> dict[int, list[Unknown]]:
    """For `GraphBuilder.unknowns`, where a file may have another path."""

    def renamed(path: str) -> str:
        return builder.paths[new_ids[graph.ids[path]]]

    by_file: dict[int, list[Unknown]] = {}
    for each in graph.completeness.unknowns:
        if each.cause not in (*GAPS, Cause.GUESSED) or graph.ids[each.path] not in new_ids:
            continue
        copy = each._replace(path=renamed(each.path))
        if each.may_mean:
            copy = copy._replace(may_mean=tuple(map(renamed, each.may_mean)), target=renamed(each.target))
        by_file.setdefault(new_ids[graph.ids[each.path]], []).append(copy)
    return by_file


def copy_facts(graph: IncludeGraph, builder: GraphBuilder, new_ids: NewIds) -> None:
    """Each caller decides on the rest: a file's includes, lines and unknowns, `whole` and `has_spellings`."""
    _copy_completeness(graph, builder, new_ids)
    _copy_provenance(graph, builder, new_ids)

    builder.contexts.update(graph.contexts)
    for file, names in renumbered_facts(graph.file_contexts, new_ids).items():
        builder.file_contexts[file] = names.union(builder.file_contexts.get(file, ()))

    suppressions = []
    for suppression in graph.suppressions:
        if suppression.file in new_ids:
            suppressions.append(suppression._replace(file=new_ids[suppression.file]))
    builder.suppressions = _without_repeats(builder.suppressions, suppressions)


def _copy_completeness(graph: IncludeGraph, builder: GraphBuilder, new_ids: NewIds) -> None:
    completeness = graph.completeness
    builder.depths.update(renumbered_facts(completeness.depths, new_ids))
    builder.unnamed.update(renumbered_facts(completeness.unnamed, new_ids))
    for external, files in renumbered_facts(completeness.candidates, new_ids).items():
        candidates = {new_ids[file] for file in files}
        candidates.update(builder.candidates.get(external, ()))
        builder.candidates[external] = sorted(candidates)
    builder.unread = sorted({*builder.unread, *completeness.unread})
    builder.unseen = _without_repeats(builder.unseen, graph.unknowns(*NOT_IN_GRAPH))
    builder.failures = _without_repeats(builder.failures, completeness.failures)
    builder.narrowed |= completeness.narrowed
    builder.ignores_case |= completeness.ignores_case
    builder.docs_met_sources |= completeness.docs_met_sources


def _copy_provenance(graph: IncludeGraph, builder: GraphBuilder, new_ids: NewIds) -> None:
    provenance = graph.provenance
    builder.origins.update(renumbered_facts(provenance.origins, new_ids))
    for document, file in provenance.documents.items():
        if file in new_ids:
            builder.documents[document] = new_ids[file]
    builder.notices = _without_repeats(builder.notices, provenance.notices)
    builder.readings = _without_repeats(builder.readings, provenance.readings)


def _without_repeats(old: Iterable[Fact], new: Iterable[Fact]) -> list[Fact]:
    return list(dict.fromkeys([*old, *new]))

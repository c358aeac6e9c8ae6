"""Joining the graphs of several inputs into one."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.graph.builder import GraphBuilder
from incguard.graph.copying import copy_facts, renumbered_includes, unknowns_by_file
from incguard.graph.model import NAME_ONLY, STATED, Include, IncludeGraph
from incguard.graph.names import FileIndex, could_mean, unnumbered
from incguard.graph.unknown import Unknown, first_gap, gap_rank


def merge(graphs: Sequence[IncludeGraph]) -> IncludeGraph:
    if len(graphs) == 1:
        return graphs[0]
    full_paths: set[str] = set()
    for graph in graphs:
        full_paths.update(graph.paths[file] for file in graph.own_files - graph.name_only)
    merger = _Merger(sorted(full_paths))
    for graph in graphs:
        merger.add(graph)
    return merger.finish()


class _Merger:
    def __init__(self, full_paths: Sequence[str]) -> None:
        """`full_paths` are those of the project files whose folder some input knows."""
        self._builder = GraphBuilder()
        self._index = FileIndex(full_paths)
        for path in full_paths:
            self._builder.file(path)
        # The files of which some input names every include.
        self._fully_named: set[int] = set()

    def add(self, graph: IncludeGraph) -> None:
        builder = self._builder
        new_ids = {file: self._id_for(graph, file) for file in range(len(graph.paths))}
        unknowns = unknowns_by_file(graph, builder, new_ids)
        for file, new_id in new_ids.items():
            # The input that knows most about a file speaks for it.
            own = unknowns.get(new_id, [])
            if new_id not in builder.unknowns or _rank(own) < _rank(builder.unknowns[new_id]):
                builder.unknowns[new_id] = own
            if _names_every_include(graph, file):
                self._fully_named.add(new_id)
            if not builder.line_counts.get(new_id):
                builder.line_counts[new_id] = graph.line_count(file)
            includes = list(map(self._resolve_in_other_docs, renumbered_includes(graph, file, new_ids)))
            builder.includes[new_id] = _join_includes(builder.includes[new_id], includes)
        copy_facts(graph, builder, new_ids)
        builder.whole |= graph.whole
        builder.has_spellings |= graph.completeness.has_spellings

    def finish(self) -> IncludeGraph:
        builder = self._builder
        for file, unknowns in builder.unknowns.items():
            if not first_gap(unknowns):
                # One input knows all of the file's includes, so what others inferred adds nothing.
                builder.includes[file] = [include for include in builder.includes[file] if include.evidence == STATED]
        # A map's box count and depth stand in for headers that it cannot name, so an input that names them outranks it.
        for file in self._fully_named:
            builder.depths.pop(file, None)
            builder.unnamed.pop(file, None)
        return builder.finish()

    def _id_for(self, graph: IncludeGraph, file: int) -> int:
        """A name-only file joins the one file whose full path ends in its name, unless its own graph has that too."""
        builder = self._builder
        path = graph.paths[file]
        if graph.kinds[file] != NAME_ONLY:
            return builder.file(path, graph.kinds[file])
        matches = self._index.ending_with(path)
        if len(matches) == 1 and matches[0] not in graph.ids:
            return builder.ids[matches[0]]
        known = builder.ids.get(path)
        if known is not None and builder.kinds[known] == NAME_ONLY:
            return known
        return builder.name_only(unnumbered(path))

    def _resolve_in_other_docs(self, include: Include) -> Include:
        """One library's docs lack the headers of the next. `<x.h>` could be anyone's, so it is left as it is."""
        if not include.outside_docs:
            return include
        spelling = include.spelling or ""
        if include.form != "quote" and "/" not in spelling:
            return include
        namesakes = self._index.with_name_of(spelling)
        matches = [path for path in namesakes if could_mean(spelling, path)]
        if len(matches) != 1:
            return include
        return include._replace(target=self._builder.ids[matches[0]], problem=None, outside_docs=False)


def _rank(unknowns: Sequence[Unknown]) -> tuple[int, int]:
    gap = first_gap(unknowns)
    return gap_rank(gap.cause if gap else None), len(unknowns)


def _names_every_include(graph: IncludeGraph, file: int) -> bool:
    completeness = graph.completeness
    return completeness.has_spellings and file not in graph.gaps and file not in completeness.unnamed


def _join_includes(old: list[Include], new: list[Include]) -> list[Include]:
    """Two inputs' accounts of one file, with each include once, in its best-known form."""
    if not old:
        return new
    by_target_and_line: dict[tuple[int, int | None], Include] = {}
    targets = set()
    for include in sorted(old + new, key=_best_known_first):
        if include.line is None and include.target in targets:
            continue
        targets.add(include.target)
        key = (include.target, include.line)
        if key in by_target_and_line:
            by_target_and_line[key] = _with_contexts_of_both(by_target_and_line[key], include)
        else:
            by_target_and_line[key] = include
    return list(by_target_and_line.values())


def _best_known_first(include: Include) -> tuple[bool, bool, str]:
    return include.line is None, include.evidence != STATED, include.evidence


def _with_contexts_of_both(kept: Include, other: Include) -> Include:
    """An include that names no contexts is in all of them."""
    if kept.contexts is None:
        return kept
    if not other.contexts:
        return kept._replace(contexts=other.contexts)
    return kept._replace(contexts=kept.contexts | other.contexts)

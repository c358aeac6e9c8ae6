"""Joining the graphs of several inputs into one."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.graph.builder import GraphBuilder, gap_rank
from incguard.graph.copying import copy_facts, renumbered_includes
from incguard.graph.model import NAME_ONLY, STATED, Gap, Include, IncludeGraph
from incguard.graph.names import could_mean, ends_with_path, name_of, unnumbered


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
        self._paths_by_name: dict[str, list[str]] = {}
        for path in full_paths:
            self._builder.file(path)
            self._paths_by_name.setdefault(name_of(path), []).append(path)
        # For each file, the gap in the input that knows most about it.
        self._smallest_gaps: dict[int, Gap | None] = {}
        # The files of which some input names every include.
        self._fully_named: set[int] = set()

    def add(self, graph: IncludeGraph) -> None:
        builder = self._builder
        new_ids = {file: self._id_for(graph, file) for file in range(len(graph.paths))}
        for file, new_id in new_ids.items():
            self._note_gap(new_id, graph.completeness.gaps.get(file))
            if _names_every_include(graph, file):
                self._fully_named.add(new_id)
            if not builder.line_counts.get(new_id):
                builder.line_counts[new_id] = graph.line_count(file)
            includes = renumbered_includes(graph, file, new_ids)
            if file in graph.completeness.holders_of_outside_docs:
                includes = [self._resolve_in_other_docs(include) for include in includes]
            builder.includes[new_id] = _join_includes(builder.includes[new_id], includes)
        copy_facts(graph, builder, new_ids)
        builder.whole |= graph.whole
        builder.has_spellings |= graph.completeness.has_spellings

    def finish(self) -> IncludeGraph:
        builder = self._builder
        for file, gap in self._smallest_gaps.items():
            if gap:
                builder.gaps[file] = gap
            else:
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
        namesakes = self._paths_by_name.get(name_of(path), ())
        matches = [namesake for namesake in namesakes if ends_with_path(namesake, path)]
        if len(matches) == 1 and matches[0] not in graph.ids:
            return builder.ids[matches[0]]
        known = builder.ids.get(path)
        if known is not None and builder.kinds[known] == NAME_ONLY:
            return known
        return builder.name_only(unnumbered(path))

    def _note_gap(self, file: int, gap: Gap | None) -> None:
        gaps = self._smallest_gaps
        if file not in gaps:
            gaps[file] = gap
        elif gap_rank(gap) < gap_rank(gaps[file]):
            # Gaps are listed in the order in which they were settled.
            del gaps[file]
            gaps[file] = gap

    def _resolve_in_other_docs(self, include: Include) -> Include:
        """One library's docs lack the headers of the next. `<x.h>` could be anyone's, so it is left as it is."""
        if not include.outside_docs:
            return include
        spelling = include.spelling or ""
        if include.form != "quote" and "/" not in spelling:
            return include
        namesakes = self._paths_by_name.get(name_of(spelling), ())
        matches = [path for path in namesakes if could_mean(spelling, path)]
        if len(matches) != 1:
            return include
        return include._replace(target=self._builder.ids[matches[0]], problem=None, outside_docs=False)


def _names_every_include(graph: IncludeGraph, file: int) -> bool:
    completeness = graph.completeness
    return completeness.has_spellings and file not in completeness.gaps and file not in completeness.unnamed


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

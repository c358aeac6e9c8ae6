"""New graphs from old ones: several joined, or a part of one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from incguard.graph import walks
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import (
    EXTERNAL,
    NAME_ONLY,
    PROJECT,
    REACHED,
    STATED,
    Include,
    IncludeGraph,
    ListedIncludes,
    Reading,
)
from incguard.graph.names import FileIndex, could_mean, name_of, unnumbered
from incguard.graph.unknown import KEPT_BY_FILE, NOT_IN_GRAPH, OPEN_ENDED, Cause, Unknown, first_gap, gap_rank

# Joining the graphs of several inputs into one.


def merge(graphs: Sequence[IncludeGraph]) -> IncludeGraph:
    if len(graphs) == 1:
        return graphs[0]
    full_paths: set[str] = set()
    for graph in graphs:
        full_paths.update(graph.paths[file] for file in graph.own_files - graph.name_only)
    merger = _Merger(sorted(full_paths))
    for graph in graphs:
        merger.add(_without_log_contexts(graph))
    return merger.finish()


def _without_log_contexts(graph: IncludeGraph) -> IncludeGraph:
    """A log's contexts hold only the files that its build read, and would cut another input's chains short."""
    if not graph.contexts or Reading.LOG not in graph.provenance.readings or graph.completeness.has_spellings:
        return graph

    def for_all(include: Include) -> Include:
        """What only some of the jobs that read a file have is not what its include means in all."""
        is_in_all = include.contexts == graph.file_contexts.get(include.source)
        return include._replace(contexts=None, evidence=include.evidence if is_in_all else REACHED)

    rows = [list(map(for_all, graph.includes(file))) for file in range(len(graph.paths))]
    return IncludeGraph(
        graph.paths,
        graph.kinds,
        graph.targets,
        ListedIncludes(rows),
        graph.line_counts,
        graph.completeness,
        graph.provenance,
    )


class _Merger:
    def __init__(self, full_paths: Sequence[str]) -> None:
        """`full_paths` are those of the project files whose folder some input knows."""
        self._builder = GraphBuilder()
        self._index = FileIndex(full_paths)
        for path in full_paths:
            self._builder.file(path)
        # The files of which some input names every include, each with the headers that its command forces in.
        # Like a log's includes, those have no line and no spelling.
        self._fully_named: dict[int, set[int]] = {}
        # By file, those that a compiler saw it include or reach.
        self._seen_by_compiler: dict[int, set[int]] = {}
        # By file, that a log leaves out its precompiled or forced header.
        self._hidden_headers: dict[int, Unknown] = {}

    def add(self, graph: IncludeGraph) -> None:
        builder = self._builder
        new_ids = {file: self._id_for(graph, file) for file in range(len(graph.paths))}
        unknowns = unknowns_by_file(graph, builder, new_ids)
        is_from_compiler = not {Reading.LOG, Reading.DEPFILES}.isdisjoint(graph.provenance.readings)
        for file, new_id in new_ids.items():
            # The input that knows most about a file speaks for it.
            own = unknowns.get(new_id, [])
            if new_id not in builder.unknowns or _rank(own) < _rank(builder.unknowns[new_id]):
                builder.unknowns[new_id] = own
            self._hidden_headers.update((new_id, each) for each in own if each.cause == Cause.HIDDEN_HEADERS)
            if not builder.line_counts.get(new_id):
                builder.line_counts[new_id] = graph.line_count(file)
            includes = list(map(self._resolve_in_other_docs, renumbered_includes(graph, file, new_ids)))
            if _names_every_include(graph, file):
                forced = self._fully_named.setdefault(new_id, set())
                forced.update(each.target for each in includes if each.line is None)
            builder.includes[new_id] = _join_includes(builder.includes[new_id], includes)
            if is_from_compiler and includes:
                seen = self._seen_by_compiler.setdefault(new_id, set())
                seen.update(each.target for each in includes if each.spelling is None)
        copy_facts(graph, builder, new_ids)
        builder.whole |= graph.whole
        builder.has_spellings |= graph.completeness.has_spellings

    def finish(self) -> IncludeGraph:
        builder = self._builder
        self._drop_what_was_inferred()
        self._note_unexplained()
        self._keep_hidden_headers()
        # A map's box count and depth stand in for headers that it cannot name, so an input that names them outranks it.
        for file in self._fully_named:
            builder.depths.pop(file, None)
            builder.unnamed.pop(file, None)
        return builder.finish()

    def _drop_what_was_inferred(self) -> None:
        """Where one input knows all of a file's includes, others can only say which file one of those means."""
        builder = self._builder
        for file, unknowns in builder.unknowns.items():
            if first_gap(unknowns):
                continue
            stated = [include for include in builder.includes[file] if include.evidence == STATED]
            if file in self._fully_named and file in self._seen_by_compiler:
                stated = self._with_logged_meanings(stated, forced=self._fully_named[file])
            builder.includes[file] = stated

    def _with_logged_meanings(self, includes: Sequence[Include], forced: Collection[int]) -> list[Include]:
        """One file's. One that only a log has stays if it has the name of an include that was not resolved."""
        builder = self._builder
        written = [each for each in includes if each.spelling or each.line or each.target in forced]
        unresolved = [builder.paths[each.target][1:-1] for each in written if builder.kinds[each.target] == EXTERNAL]
        names = {name_of(spelling).lower() for spelling in unresolved}
        logged = [each for each in includes if each not in written and builder.kinds[each.target] == PROJECT]
        return written + [each for each in logged if name_of(builder.paths[each.target]).lower() in names]

    def _note_unexplained(self) -> None:
        """What a compiler saw and no include leads to. It is no edge, since the output may be old and has no chain."""
        builder = self._builder
        edges = [
            builder.candidates.get(file) or [each.target for each in includes]
            for file, includes in enumerate(builder.includes)
        ]
        incomplete = set()
        excluded = set()
        for file, unknowns in builder.unknowns.items():
            edges[file] = [*edges[file], *(builder.ids[path] for each in unknowns for path in each.files_meant)]
            if any(each.cause in OPEN_ENDED for each in unknowns):
                incomplete.add(file)
            if any(each.cause == Cause.EXCLUDED for each in unknowns):
                excluded.add(file)
        for file, seen in self._seen_by_compiler.items():
            explained = walks.reach(edges, [file])
            rest = [each for each in seen - explained - excluded if builder.kinds[each] == PROJECT]
            # A file that may include anything explains it, and has its own warning.
            if rest and explained.isdisjoint(incomplete):
                path = builder.paths[file]
                may_mean = tuple(sorted(builder.paths[each] for each in rest))
                builder.unknowns[file] = [
                    *builder.unknowns[file],
                    Unknown(Cause.UNEXPLAINED, path, None, "", may_mean, path),
                ]

    def _keep_hidden_headers(self) -> None:
        """The sources know all of a unit's text, but only its command names a precompiled or forced header."""
        builder = self._builder
        if Reading.DATABASE in builder.readings or Reading.CMAKE_REPLY in builder.readings:
            return
        for file in self._fully_named.keys() & self._hidden_headers.keys():
            builder.unknowns[file] = [self._hidden_headers[file], *builder.unknowns[file]]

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
    return gap_rank(gap.cause if gap else None), sum(each.cause != Cause.LEADS_OUT for each in unknowns)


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


# Copying what one graph knows into a builder that numbers the files differently.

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
        if each.cause not in KEPT_BY_FILE or graph.ids[each.path] not in new_ids:
            continue
        copy = each._replace(path=renamed(each.path))
        if each.files_meant:
            copy = copy._replace(may_mean=tuple(map(renamed, each.files_meant)), target=renamed(each.target))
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


# A graph with some of its files, or some of its includes, taken out.


def restrict(graph: IncludeGraph, roots: Collection[int], included: Collection[int]) -> IncludeGraph:
    """`roots` and the files that reach `included`, with all that those pull in or may pull in."""
    starts = walks.reach(walks.reverse(graph.targets), included)
    starts.update(roots)
    # An include leads on to every file that it may mean.
    candidates = graph.completeness.candidates
    edges = [list(candidates.get(file, targets)) for file, targets in enumerate(graph.targets)]
    for guess in graph.unknowns(Cause.GUESSED, Cause.UNEXPLAINED):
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

"""Follows the includes that lead out of the docs through the sources, where those are at hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from incguard.cpp.directive import ANGLE, QUOTE, HeaderName
from incguard.fs.cache import Cache
from incguard.fs.snapshot import Tree
from incguard.fs.workers import Workers
from incguard.graph.builder import GraphBuilder
from incguard.graph.conventions import is_system_header
from incguard.graph.endings import is_source
from incguard.graph.model import EXTERNAL, PROJECT, UNREAD_HEADER, Include, IncludeGraph, Notice
from incguard.graph.names import FileIndex, as_written, folder_of, without_ascent
from incguard.graph.unknown import GAPS, Cause, Unknown
from incguard.link.reader import read_sources
from incguard.link.resolver import Resolver, Resolvers
from incguard.link.sources import Sources, SourceSettings
from incguard.link.unknowns import ambiguity_notice


def follow_into_sources(
    builder: GraphBuilder, tree: Tree, settings: SourceSettings, workers: Workers | None, cache: Cache | None
) -> list[str]:
    """Returns the files that were added to the graph."""
    documented_count = len(builder.paths)
    leaving = _includes_that_may_leave(builder, tree, settings)
    # All the sources are read, since include roots are inferred from all. Docs that cover the project are spared it.
    if leaving:
        follower = _Follower(
            builder, read_sources(Sources(tree, [""], settings), cache or Cache(), workers or Workers())
        )
        follower.follow(leaving)
    builder.unread = _unread(builder, tree, settings)
    added = range(documented_count, len(builder.paths))
    return [builder.paths[file] for file in added if builder.kinds[file] == PROJECT]


def _includes_that_may_leave(builder: GraphBuilder, tree: Tree, settings: SourceSettings) -> set[Include]:
    """Also those that the docs did resolve, since Doxygen links a name to a namesake if it lacks the right file."""
    undocumented = FileIndex(path for path in (*tree.files, *tree.aliases) if path not in builder.ids)
    has_search_path = any(each.search.folders for each in settings.flags.values())
    leaving = set()
    for file, includes in enumerate(builder.includes):
        if builder.kinds[file] != PROJECT or settings.is_set_aside(builder.paths[file]):
            continue
        for include in includes:
            if include.spelling is None:
                continue
            # Only a search path can make <time.h> mean a file of the project.
            if include.form == ANGLE and is_system_header(include.spelling) and not has_search_path:
                continue
            # It may be generated, be in a submodule that is absent, or have a prefix that its path lacks.
            is_unknown_to_docs = builder.kinds[include.target] == EXTERNAL and not is_system_header(include.spelling)
            if is_unknown_to_docs or undocumented.roots(without_ascent(include.spelling)):
                leaving.add(include)
    return leaving


def _unread(builder: GraphBuilder, tree: Tree, settings: SourceSettings) -> list[str]:
    unread = [path for path in tree.files if is_source(path) and path not in builder.ids]
    if settings.is_generated:
        unread = [path for path in unread if not settings.is_generated(path, False)]
    return sorted(unread)


class _Follower:
    """Copies from the graph of the sources into that of the docs. A documented file keeps the includes that it has."""

    def __init__(self, builder: GraphBuilder, source_graph: IncludeGraph) -> None:
        self._builder = builder
        self._source_graph = source_graph
        self._added: list[int] = []

    def follow(self, leaving: set[Include]) -> None:
        for file in sorted({include.source for include in leaving}):
            includes: list[Include] = []
            for include in self._builder.includes[file]:
                if include in leaving:
                    self._forget_guess(include)
                    includes += self._resolved(include)
                else:
                    includes.append(include)
            self._builder.includes[file] = list(dict.fromkeys(includes))
        # The list grows as includes lead to new files.
        for file in self._added:
            self._copy_file(file)
        self._copy_suppressions()
        self._update_ambiguities()

    def _resolved(self, include: Include) -> list[Include]:
        """Several, if variants resolve it differently."""
        in_sources = self._same_in_sources(include)
        if not in_sources:
            return [self._resolved_alone(include)]
        docs_have_a_file = self._builder.kinds[include.target] != EXTERNAL
        sources_have_a_file = any(self._source_graph.kinds[each.target] != EXTERNAL for each in in_sources)
        self._carry_guesses(include, None if sources_have_a_file else self._builder.paths[include.target])
        if docs_have_a_file and not sources_have_a_file:
            return [include]
        self._carry_unknowns(include)
        return [self._copied(each, include.source)._replace(origin=include.origin) for each in in_sources]

    def _forget_guess(self, include: Include) -> None:
        """One that was made among the documented files alone."""
        unknowns = self._builder.unknowns.get(include.source, [])
        unknowns[:] = [each for each in unknowns if (each.cause, each.line) != (Cause.GUESSED, include.line)]

    def _carry_guesses(self, include: Include, by_docs: str | None) -> None:
        """Doxygen's choice among namesakes is a guess too. `by_docs` is that, where the sources make none."""
        path = self._builder.paths[include.source]
        for unknown in self._open_includes.get((path, include.line), ()):
            if unknown.cause != Cause.GUESSED:
                if by_docs not in (unknown.may_mean or ()):
                    continue
                rivals = tuple(each for each in unknown.may_mean or () if each != by_docs)
                unknown = unknown._replace(cause=Cause.GUESSED, may_mean=rivals, target=by_docs or "")
            for meant in unknown.may_mean or ():
                self._id_in_docs(meant)
            if unknown.may_mean:
                self._builder.unknowns.setdefault(include.source, []).append(unknown)

    def _carry_unknowns(self, include: Include) -> None:
        """Those about a header that is absent, or that the build makes."""
        of_file = self._unknowns.get(self._builder.paths[include.source], ())
        causes = (Cause.ABSENT, Cause.MACRO, Cause.LEADS_OUT)
        at_line = [each for each in of_file if each.cause in causes and each.line == include.line]
        self._builder.unknowns.setdefault(include.source, []).extend(at_line)

    @cached_property
    def _open_includes(self) -> dict[tuple[str, int | None], list[Unknown]]:
        by_place: dict[tuple[str, int | None], list[Unknown]] = defaultdict(list)
        for unknown in self._source_graph.unknowns(Cause.AMBIGUOUS, Cause.GUESSED):
            by_place[unknown.path, unknown.line].append(unknown)
        return by_place

    def _same_in_sources(self, include: Include) -> list[Include]:
        file = self._source_graph.ids.get(self._builder.paths[include.source])
        if file is None:
            return []
        on_line = [each for each in self._includes_of(file) if each.line == include.line]
        return [each for each in on_line if each.spelling == include.spelling]

    def _resolved_alone(self, include: Include) -> Include:
        """For an include that stale docs show, and the sources no longer have."""
        name = HeaderName(include.spelling or "", include.form or QUOTE)
        resolution = self._resolver.resolve(name, folder_of(self._builder.paths[include.source]))
        if resolution.path is not None:
            return include._replace(target=self._id_in_docs(resolution.path), problem=None)
        if resolution.candidates and self._builder.kinds[include.target] == EXTERNAL:
            self._add_candidates(include.target, resolution.candidates)
            return include._replace(problem=resolution.problem)
        return include

    @cached_property
    def _unknowns(self) -> dict[str, list[Unknown]]:
        """Those of the sources that their includes do not carry, by path."""
        by_path: dict[str, list[Unknown]] = defaultdict(list)
        for unknown in self._source_graph.unknowns(*GAPS, Cause.LEADS_OUT, Cause.GUESSED):
            by_path[unknown.path].append(unknown)
        return by_path

    @cached_property
    def _resolver(self) -> Resolver:
        assert self._source_graph.linking
        return Resolvers(self._source_graph.linking.compilation).of_default_build()

    def _includes_of(self, file: int) -> Iterator[Include]:
        """Drawn graphs know no variants, so only the default build's includes can join them."""
        source_graph = self._source_graph
        for include in source_graph.includes(file):
            if include.contexts is None or self._builder.contexts:
                yield include
            elif any(source_graph.contexts[name] is None for name in include.contexts):
                yield include._replace(contexts=None)

    def _copied(self, include: Include, includer: int) -> Include:
        """An include of the sources, with the ids of the docs' graph."""
        source_graph = self._source_graph
        path = source_graph.paths[include.target]
        if source_graph.kinds[include.target] != EXTERNAL:
            return include._replace(source=includer, target=self._id_in_docs(path))
        node = self._builder.file(path, EXTERNAL)
        candidates = source_graph.completeness.candidates
        if include.problem and include.target in candidates:
            self._add_candidates(node, [source_graph.paths[file] for file in candidates[include.target]])
        return include._replace(source=includer, target=node)

    def _add_candidates(self, node: int, paths: Iterable[str]) -> None:
        known = self._builder.candidates.get(node, ())
        self._builder.candidates[node] = sorted({*known, *map(self._id_in_docs, paths)})

    def _id_in_docs(self, path: str) -> int:
        """A file that the docs lack is added, and will be followed in its turn."""
        is_new = path not in self._builder.ids
        file = self._builder.file(path)
        if is_new:
            self._added.append(file)
        return file

    def _copy_file(self, file: int) -> None:
        builder = self._builder
        source_graph = self._source_graph
        path = builder.paths[file]
        original = source_graph.ids.get(path)
        if original is None:
            # It has an unusual ending, and only stale docs include it.
            builder.set_gap(file, Cause.UNDOCUMENTED)
            return
        builder.includes[file] = [self._copied(include, file) for include in self._includes_of(original)]
        builder.line_counts[file] = source_graph.line_count(original)
        builder.unknowns[file] = self._unknowns[path]
        for unknown in self._unknowns[path]:
            for meant in unknown.files_meant:
                self._id_in_docs(meant)
        gap = source_graph.gaps.get(original)
        if gap and gap.cause == Cause.UNREADABLE:
            builder.failures.append(f"{path}: cannot be read: {gap.detail}")

    def _copy_suppressions(self) -> None:
        added = {self._builder.paths[file]: file for file in self._added}
        for suppression in self._source_graph.suppressions:
            file = added.get(self._source_graph.paths[suppression.file])
            if file is not None:
                self._builder.suppressions.append(suppression._replace(file=file))

    def _update_ambiguities(self) -> None:
        """The sources settle some of the docs' ambiguous includes, and bring others."""
        builder = self._builder
        unresolved = []
        for includes in builder.includes:
            unresolved += [each for each in includes if each.problem and each.target in builder.candidates]
        builder.candidates = {include.target: builder.candidates[include.target] for include in unresolved}
        notices: list[Notice] = [notice for notice in builder.notices if notice.code != "ambiguous"]
        if names := {
            as_written(each.spelling or "", each.form) for each in unresolved if each.problem != UNREAD_HEADER
        }:
            notices.append(ambiguity_notice(names))
        builder.notices = notices

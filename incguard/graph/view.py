"""A graph as one rule sees it: one build context, less the includes that are excepted."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.compact import Numbering, reaching_masks
from incguard.graph.components import Components, Structure
from incguard.graph.model import REACHED, Include, IncludeGraph

_SMALL_SHARE = 1 / 20


class View:
    """`files` are the project's files in this view, and `targets[file]` the files that one includes."""

    def __init__(
        self,
        graph: IncludeGraph,
        files: AbstractSet[int] | None = None,
        replaced: Mapping[int, Sequence[Include]] | None = None,
        targets: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self.graph = graph
        self.paths = graph.paths
        if files is None:
            files = graph.own_files
        if targets is None:
            targets = graph.targets
        self.files = files
        self.targets = targets
        # The includes of the files that have fewer here than in the graph.
        self._replaced = replaced or {}

    def includes(self, file: int) -> Sequence[Include]:
        """The includes that `file` holds, in source order."""
        if not self.targets[file]:
            return ()
        return self._replaced.get(file) or self.graph.includes(file)

    def includes_in(self, files: Iterable[int]) -> Iterator[Include]:
        for file in files:
            yield from self.includes(file)

    def includes_of(self, targets: AbstractSet[int], includers: Iterable[int]) -> Iterator[Include]:
        """The includes of `targets` that `includers` hold."""
        for includer in includers:
            # Include records are made on demand, so ask only for those of the files that matter.
            if targets.isdisjoint(self.targets[includer]):
                continue
            for include in self.includes(includer):
                if include.target in targets:
                    yield include

    def include_between(self, source: int, target: int) -> Include:
        """The first include of `target` in `source`, which must have one."""
        index = self.targets[source].index(target)
        return self.includes(source)[index]

    def reach(self, files: Iterable[int]) -> set[int]:
        """`files` and all that they pull in."""
        return walks.reach(self.targets, files)

    def chain(self, route: Sequence[int]) -> list[Include]:
        """The includes that join each file of `route` to the next."""
        return [self.include_between(source, target) for source, target in pairwise(route)]

    def without(self, hidden: Iterable[Include]) -> View:
        hidden_by_includer: dict[int, set[Include]] = {}
        for include in hidden:
            hidden_by_includer.setdefault(include.source, set()).add(include)
        if not hidden_by_includer:
            return self
        replaced = dict(self._replaced)
        targets = list(self.targets)
        for file, hidden_here in hidden_by_includer.items():
            kept = [include for include in self.includes(file) if include not in hidden_here]
            replaced[file] = kept
            targets[file] = [include.target for include in kept]
        return View(self.graph, self.files, replaced, targets)

    def below(self, files: Iterable[int]) -> View:
        """Only those of `files` that are in this view, with all that they pull in. Work on it costs no more."""
        kept = self.reach(filter(self.files.__contains__, files)) & self.files
        targets: list[Sequence[int]] = [()] * len(self.paths)
        for file in kept:
            targets[file] = self.targets[file]
        return View(self.graph, kept, self._replaced, targets)

    def with_files(self, files: AbstractSet[int]) -> View:
        """Also with these, which this build context lacks. They have their includes of all contexts."""
        if not files:
            return self
        targets = list(self.targets)
        for file in files:
            targets[file] = self.graph.targets[file]
        return View(self.graph, self.files | files, self._replaced, targets)

    @cached_property
    def direct(self) -> View:
        """Without the edges that only say that one file reaches another."""
        includers = self.graph.completeness.includers_of_reached
        return self.without(include for include in self.includes_in(includers) if include.evidence == REACHED)

    @cached_property
    def _includers(self) -> Sequence[int]:
        """The files that may have includes here. Going by these keeps the work on a small view small."""
        if len(self.files) == len(self.graph.own_files):
            return range(len(self.paths))
        return sorted(self.files)

    @cached_property
    def includers(self) -> Sequence[Sequence[int]]:
        """For each file, the files that include it."""
        return walks.reverse(self.targets, self._includers)

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.targets, self._includers)

    @cached_property
    def components(self) -> Components:
        return self.structure.components

    @cached_property
    def depths(self) -> list[int]:
        return self.structure.depths

    @cached_property
    def closure_sizes(self) -> list[int]:
        return self.structure.closure_sizes()

    def pulled_in_count(self, file: int) -> int:
        count = self.closure_sizes[file] - 1
        boxes = self.graph.completeness.unnamed.get(file)
        if boxes:
            count += boxes.direct + boxes.indirect
        return count

    def direct_count(self, file: int) -> int:
        others = set(self.direct.targets[file]) - {file}
        count = len(others)
        boxes = self.graph.completeness.unnamed.get(file)
        if boxes:
            count += boxes.direct
        return count

    @cached_property
    def closure_lines(self) -> list[int]:
        """For each file, its lines with those of all that it pulls in. Unknown counts are 0."""
        lines = [self.graph.line_count(file) or 0 for file in range(len(self.paths))]
        return self.structure.closure_sizes(lines)

    @cached_property
    def dependent_counts(self) -> list[int]:
        """For each file, how many others pull it in within some build context."""
        if len(self.graph.contexts) < 2:
            sizes = Structure(self.includers).closure_sizes()
            return [size - 1 for size in sizes]
        counts = [0] * len(self.paths)
        for file in self.files:
            for target in self.reach_in_contexts(file) - {file}:
                counts[target] += 1
        return counts

    def reach_in_contexts(self, start: int) -> set[int]:
        """Like `reach`, for a view that holds several contexts: no chain mixes them."""
        # For each file, the contexts in which `start` reaches it.
        reached_in = {start: frozenset(self.graph.contexts)}
        pending = [start]
        while pending:
            file = pending.pop()
            for include in self.includes(file):
                contexts = reached_in[file]
                if include.contexts is not None:
                    contexts &= include.contexts
                known = reached_in.get(include.target, frozenset())
                if not contexts <= known:
                    reached_in[include.target] = known | contexts
                    pending.append(include.target)
        return set(reached_in)

    def shortest_chain(self, sources: AbstractSet[int], goal: int, within: AbstractSet[int]) -> list[Include]:
        """From one of `sources`, of which one must reach `goal`."""
        nearer: list[set[int]] = []
        for level in walks.levels(self.includers, [goal], within):
            if starts := level & sources:
                start = min(starts, key=self.paths.__getitem__)
                return self.chain(walks.descend(self.targets, nearer, start, self.paths))
            nearer.append(level)
        raise AssertionError("no source reaches the goal")

    def reaching(self, goals: Collection[int], within: AbstractSet[int]) -> tuple[Numbering[int], dict[int, int]]:
        """For each goal, a mask of itself and the files that reach it."""
        includers = self._includers_among(within, goals)
        numbering = Numbering(sorted(walks.reach(includers, goals, within)))
        positions = numbering.positions
        backward = []
        for file in numbering.items:
            backward.append([positions[each] for each in includers[file] if each in positions])
        return numbering, dict(zip(goals, reaching_masks(backward, [positions[goal] for goal in goals])))

    def _includers_among(self, *parts: Collection[int]) -> walks.Edges:
        """It may have other files too. A small part is not worth turning the whole graph round."""
        if sum(map(len, parts)) > len(self.files) * _SMALL_SHARE:
            return self.includers
        includers: dict[int, list[int]] = {file: [] for part in parts for file in part}
        for file in sorted(includers):
            for target in filter(includers.__contains__, self.targets[file]):
                includers[target].append(file)
        return includers


# The views of a graph that has several build contexts.


class ContextChoice(NamedTuple):
    name: str | None  # of a context, or with `is_merged`, of the variant whose contexts are taken together
    is_merged: bool = False


class ContextViews:
    """Makes each as it is needed, since a build can have hundreds."""

    def __init__(self, graph: IncludeGraph) -> None:
        self._graph = graph

    def names(self, variant: str | None) -> Sequence[str | None]:
        """None stands for the only context."""
        return _contexts_of(self._graph, variant) if self._graph.contexts else [None]

    def at(self, choice: ContextChoice) -> View:
        return merged_view(self._graph, choice.name) if choice.is_merged else self.of(choice.name)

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

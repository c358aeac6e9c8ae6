"""A graph as one rule sees it: one build context, less the includes that are excepted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import pairwise

from incguard.graph import walks
from incguard.graph.closures import closure_sizes
from incguard.graph.components import Components, find_components, longest_chains
from incguard.graph.model import REACHED, Include, IncludeGraph


class View:
    """`files` are the project's files in this view, and `targets[file]` the files that one includes."""

    def __init__(
        self,
        graph: IncludeGraph,
        files: AbstractSet[int] | None = None,
        replaced: Mapping[int, Sequence[Include]] | None = None,
        targets: list[list[int]] | None = None,
    ) -> None:
        self.graph = graph
        self.paths = graph.paths
        self.files = graph.own_files if files is None else files
        self.targets = graph.targets if targets is None else targets
        self._replaced = replaced or {}

    def includes(self, file: int) -> Sequence[Include]:
        """The includes that `file` holds, in source order."""
        if not self.targets[file]:
            return ()
        return self._replaced.get(file) or self.graph.includes(file)

    def includes_in(self, files: Iterable[int]) -> Iterator[Include]:
        for file in files:
            yield from self.includes(file)

    def includes_of(self, targets: AbstractSet[int], holders: Iterable[int]) -> Iterator[Include]:
        """The includes of `targets` that `holders` hold."""
        for holder in holders:
            if not targets.isdisjoint(self.targets[holder]):
                yield from (include for include in self.includes(holder) if include.target in targets)

    def reach(self, files: Iterable[int]) -> set[int]:
        """`files` and all that they pull in."""
        return walks.reach(self.targets, files)

    def chain(self, route: Sequence[int]) -> list[Include]:
        """The includes that join each file of `route` to the next."""
        return [self.includes(source)[self.targets[source].index(target)] for source, target in pairwise(route)]

    def without(self, hidden: Iterable[Include]) -> View:
        by_holder: dict[int, set[Include]] = {}
        for include in hidden:
            by_holder.setdefault(include.source, set()).add(include)
        if not by_holder:
            return self
        replaced, targets = dict(self._replaced), list(self.targets)
        for file, gone in by_holder.items():
            replaced[file] = kept = [include for include in self.includes(file) if include not in gone]
            targets[file] = [include.target for include in kept]
        return View(self.graph, self.files, replaced, targets)

    @cached_property
    def direct(self) -> View:
        """Without the edges that only say that one file reaches another."""
        holders = self.graph.completeness.holders_of_reached
        return self.without(include for include in self.includes_in(holders) if include.evidence == REACHED)

    @cached_property
    def includers(self) -> list[list[int]]:
        """For each file, the files that include it."""
        return walks.reverse(self.targets)

    @cached_property
    def components(self) -> Components:
        return find_components(self.targets)

    @cached_property
    def depths(self) -> list[int]:
        return longest_chains(self.targets, self.components)

    @cached_property
    def closure_sizes(self) -> list[int]:
        return closure_sizes(self.targets, self.includers, self.components)

    def pulled_in_count(self, file: int) -> int:
        boxes = self.graph.completeness.unnamed.get(file)
        return self.closure_sizes[file] - 1 + (boxes.direct + boxes.indirect if boxes else 0)

    def direct_count(self, file: int) -> int:
        boxes = self.graph.completeness.unnamed.get(file)
        return len(set(self.direct.targets[file]) - {file}) + (boxes.direct if boxes else 0)

    @cached_property
    def closure_lines(self) -> list[int]:
        """For each file, its lines with those of all that it pulls in. Unknown counts are 0."""
        lines = [self.graph.line_count(file) or 0 for file in range(len(self.paths))]
        return closure_sizes(self.targets, self.includers, self.components, lines)

    @cached_property
    def dependent_counts(self) -> list[int]:
        """For each file, how many others pull it in within some build context."""
        if len(self.graph.contexts) < 2:
            return [size - 1 for size in closure_sizes(self.includers, self.targets, find_components(self.includers))]
        counts = [0] * len(self.paths)
        for file in self.files:
            for target in self.reach_in_contexts(file) - {file}:
                counts[target] += 1
        return counts

    def reach_in_contexts(self, start: int) -> set[int]:
        """Like `reach`, for a view that holds several contexts: no chain mixes them."""
        arrived = {start: frozenset(self.graph.contexts)}
        pending = [start]
        while pending:
            for include in self.includes(file := pending.pop()):
                contexts = arrived[file] if include.contexts is None else arrived[file] & include.contexts
                known = arrived.get(include.target, frozenset())
                if not contexts <= known:
                    arrived[include.target] = known | contexts
                    pending.append(include.target)
        return set(arrived)

    def trace(
        self,
        goal: int,
        sources: AbstractSet[int],
        within: AbstractSet[int] | None = None,
    ) -> tuple[set[int], list[Include]]:
        """The files that reach `goal`, and a shortest chain to it from one of `sources`, which must exist."""
        rings = list(walks.levels(self.includers, [goal], within))
        distance = next(index for index, ring in enumerate(rings) if not sources.isdisjoint(ring))
        start = min(rings[distance] & sources, key=self.paths.__getitem__)
        chain = self.chain(walks.descend(self.targets, rings[:distance], start, self.paths))
        return set().union(*rings), chain


def context_views(graph: IncludeGraph, variant: str | None = None) -> Iterator[View]:
    """One view for each build context of `variant`, made as it is needed, since a build can have hundreds."""
    if not graph.contexts:
        yield View(graph)
        return
    members: dict[str, set[int]] = {name: set() for name, owner in graph.contexts.items() if owner == variant}
    for file, names in graph.file_contexts.items():
        for name in names & members.keys():
            members[name].add(file)
    everywhere = graph.own_files - graph.file_contexts.keys()
    for name, files in members.items():
        files |= everywhere
        replaced: dict[int, list[Include]] = {}
        targets: list[list[int]] = [[]] * len(graph.paths)
        for file in files:
            replaced[file] = [each for each in graph.includes(file) if each.contexts is None or name in each.contexts]
            targets[file] = [include.target for include in replaced[file]]
        yield View(graph, files, replaced, targets)


def merged_view(graph: IncludeGraph, variant: str | None = None) -> View:
    """Every include that exists in some context of `variant`. Its chains may mix contexts."""
    names = {name for name, owner in graph.contexts.items() if owner == variant}
    if len(names) == len(graph.contexts):
        return View(graph)
    every = View(graph)
    return every.without(
        each for each in every.includes_in(every.files) if each.contexts is not None and not each.contexts & names
    )

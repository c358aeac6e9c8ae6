"""The graph of all that is possible: each include that may mean some files leads to every one of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.graph import walks
from incguard.graph.model import POSSIBLE, PROJECT, Include, IncludeGraph
from incguard.graph.unknown import Unknown
from incguard.graph.view import ContextViews, View, merged_view
from incguard.policy.selection import Matcher


class _Open(NamedTuple):
    """An unknown, in ids."""

    unknown: Unknown
    target: int
    may_mean: Sequence[int]


class _PossibleIncludes(NamedTuple):
    certain: IncludeGraph
    by_holder: Mapping[int, Sequence[_Open]]

    def of(self, file: int) -> Sequence[Include]:
        includes = list(self.certain.includes(file))
        for unknown, target, may_mean in self.by_holder.get(file, ()):
            written = next(each for each in includes if each.target == target and each.line == unknown.line)
            possible = written._replace(evidence=POSSIBLE, problem=None, outside_docs=False)
            includes += [possible._replace(target=meant) for meant in may_mean]
        return includes


class Possible:
    """Files keep their ids. Those that are only guessed to exist come after them."""

    def __init__(self, matcher: Matcher, by_holder: Mapping[int, Sequence[_Open]]) -> None:
        self.matcher = matcher
        self.holders = by_holder.keys()
        self._by_holder = by_holder
        self._views = ContextViews(matcher.graph)

    def view(self, context: str | None, variant: str | None, is_merged: bool) -> View:
        graph = self.matcher.graph
        view = merged_view(graph, variant) if is_merged else self._views.of(context)
        if len(view.files) == len(graph.own_files):
            return view
        # An include may mean a file that no command of this context reaches.
        meant = walks.step(view.targets, view.files & self.holders) - view.files
        return view.with_files(walks.reach(graph.targets, meant, avoiding=view.files) & graph.own_files)

    def unknown_at(self, include: Include) -> Unknown | None:
        """For an include of the certain graph."""
        of_holder = self._by_holder.get(include.source, ())
        return next(
            (each for each, target, _ in of_holder if (target, each.line) == (include.target, include.line)), None
        )

    def unknowns_behind(self, includes: Iterable[Include]) -> Iterator[Unknown]:
        """For those of the includes that are only possible."""
        paths = self.matcher.graph.paths
        for include in includes:
            if include.evidence == POSSIBLE:
                for unknown, _, may_mean in self._by_holder[include.source]:
                    if unknown.line == include.line and include.target in may_mean:
                        yield unknown._replace(may_mean=(paths[include.target],))

    def holders_of_all(self, unknowns: Iterable[Unknown]) -> set[int]:
        """The files that have no unknown but these."""
        ids = self.matcher.graph.ids
        counts = Counter(ids[each.path] for each in unknowns)
        return {holder for holder, count in counts.items() if count == len(self._by_holder[holder])}

    def unknowns_between(self, view: View, holders: Iterable[int], goals: AbstractSet[int]) -> Iterator[Unknown]:
        """Those in `holders` that may mean one of `goals`, in a view of this graph."""
        meeting = set(goals).intersection
        for holder in self.holders & holders:
            present = meeting(view.targets[holder])
            for unknown, _, may_mean in self._by_holder[holder] if present else ():
                if present.issuperset(may_mean):
                    yield unknown
                elif risky := [file for file in may_mean if file in present]:
                    yield unknown._replace(may_mean=tuple(map(view.paths.__getitem__, risky)))


def possible_graph(matcher: Matcher, unknowns: Sequence[Unknown]) -> Possible:
    """`unknowns` are of the matcher's graph, and are about includes."""
    certain = matcher.graph
    meanings = {unknown.may_mean or () for unknown in unknowns}
    guessed = sorted({path for paths in meanings for path in paths} - certain.ids.keys())
    ids = (
        {**certain.ids, **{path: file for file, path in enumerate(guessed, len(certain.paths))}}
        if guessed
        else certain.ids
    )
    in_ids = {paths: [ids[path] for path in paths] for paths in meanings}

    by_holder: dict[int, list[_Open]] = {}
    targets = [*certain.targets, *[()] * len(guessed)]
    for unknown in unknowns:
        holder = ids[unknown.path]
        may_mean = in_ids[unknown.may_mean or ()]
        by_holder.setdefault(holder, []).append(_Open(unknown, ids[unknown.target], may_mean))
        targets[holder] = [*targets[holder], *may_mean]

    linking = certain.linking
    if linking:
        names = {(each.detail, each.may_mean): each for each in unknowns}.values()
        spellings = [(each.spelling, ids[path]) for each in names for path in each.may_mean or ()]
        linking = linking._replace(spellings=[*linking.spellings, *spellings])
    graph = IncludeGraph(
        paths=[*certain.paths, *guessed],
        kinds=[*certain.kinds, *[PROJECT] * len(guessed)],
        targets=targets,
        includes_by_file=_PossibleIncludes(certain, by_holder),
        line_counts=[*certain.line_counts, *[None] * len(guessed)],
        completeness=certain.completeness._replace(unknowns=()),
        provenance=certain.provenance,
        contexts=certain.contexts,
        file_contexts=certain.file_contexts,
        linking=linking,
    )
    return Possible(Matcher(graph, None if guessed else matcher.index), by_holder)

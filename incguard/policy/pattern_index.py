"""The files of one graph that a pattern matches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from incguard.graph.model import IncludeGraph
from incguard.graph.standard import STANDARD_HEADERS
from incguard.policy.path_index import Hit, PathIndex
from incguard.policy.patterns import Pattern, Values

Matches = dict[Values, set[int]]


class PatternIndex:
    """Matches each pattern once."""

    def __init__(self, graph: IncludeGraph, of_same_paths: PatternIndex | None = None) -> None:
        self._graph = graph
        self._of_same_paths = of_same_paths
        self._matches: dict[tuple[str, tuple[str, ...]], Matches] = {}

    def matches(self, pattern: Pattern, names: tuple[str, ...]) -> Matches:
        """The files that match, by the values that they give to the captures `names`."""
        if self._of_same_paths and not pattern.is_spelling:
            return self._of_same_paths.matches(pattern, names)
        key = (pattern.text, names)
        if key not in self._matches:
            matches: Matches = {}
            for values, files in self._hits(pattern, names):
                matches.setdefault(values, set()).update(files)
            self._matches[key] = matches
        return self._matches[key]

    @cached_property
    def standard_headers(self) -> frozenset[int]:
        names = {file: self._external_name(file) for file in self._graph.externals}
        if self._graph.completeness.ignores_case:
            names = {file: name.lower() for file, name in names.items()}
        return frozenset(file for file, name in names.items() if name in STANDARD_HEADERS)

    def match_spelling(self, pattern: Pattern, spelling: str) -> Values | None:
        if self._graph.completeness.ignores_case:
            return pattern.ignoring_case.match_at(spelling)
        return pattern.match_at(spelling)

    def _hits(self, pattern: Pattern, names: tuple[str, ...]) -> Iterable[Hit]:
        if names != pattern.captures:
            return self._hits_for_fewer_captures(pattern, names)
        if pattern.is_spelling:
            return self._spelling_hits(pattern)
        if pattern.text == "**":
            return [((), self._graph.own_files)]
        return self._path_index.hits(pattern)

    def _hits_for_fewer_captures(self, pattern: Pattern, names: tuple[str, ...]) -> Iterator[Hit]:
        positions = [pattern.captures.index(name) for name in names]
        for values, files in self.matches(pattern, pattern.captures).items():
            yield tuple(values[position] for position in positions), files

    def _spelling_hits(self, pattern: Pattern) -> Iterator[Hit]:
        for spelling, files in self._files_by_spelling.items():
            values = self.match_spelling(pattern, spelling)
            if values is not None:
                yield values, files

    @cached_property
    def _path_index(self) -> PathIndex:
        return PathIndex(self._graph.paths, self._graph.kinds)

    @cached_property
    def _files_by_spelling(self) -> dict[str, set[int]]:
        graph = self._graph
        spellings = {self._external_name(file): {file} for file in graph.externals}
        for spelling, target in graph.linking.spellings if graph.linking else self._spellings_of_includes():
            spellings.setdefault(spelling.replace("\\", "/"), set()).add(target)
        return spellings

    def _spellings_of_includes(self) -> Iterator[tuple[str, int]]:
        for file in self._graph.own_files:
            for include in self._graph.includes(file):
                if include.spelling is not None:
                    yield include.spelling, include.target

    def _external_name(self, file: int) -> str:
        """Without its angle brackets."""
        return self._graph.paths[file][1:-1]

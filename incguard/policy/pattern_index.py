"""The files of one graph that a pattern matches."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from incguard.graph.conventions import STANDARD_HEADERS
from incguard.graph.model import EXTERNAL, NAME_ONLY, IncludeGraph
from incguard.graph.names import folder_of, unnumbered
from incguard.policy.patterns import UNKNOWN_FOLDER, Pattern, Values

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


# The project's files whose paths a pattern matches.

# Files that match, and what they all give to the captures. A plain tuple, since there may be one for each file.
Hit = tuple[Values, Iterable[int]]


class PathIndex:
    """Matches a folder at a time. `paths` and `kinds` are a graph's."""

    def __init__(self, paths: Sequence[str], kinds: Sequence[str]) -> None:
        self._paths = paths
        self._name_only = []
        self._files_by_folder: dict[str, list[int]] = defaultdict(list)
        for file, kind in enumerate(kinds):
            if kind == NAME_ONLY:
                self._name_only.append(file)
            elif kind != EXTERNAL:
                self._files_by_folder[folder_of(paths[file])].append(file)
        self._sorted_folders = sorted(self._files_by_folder)
        self._hits: dict[str, list[Hit]] = {}

    def hits(self, pattern: Pattern) -> list[Hit]:
        if pattern.text not in self._hits:
            self._hits[pattern.text] = list(self._path_hits(pattern))
        return self._hits[pattern.text]

    def _path_hits(self, pattern: Pattern) -> Iterator[Hit]:
        for folder in self._folders_below(pattern.literal_folder):
            files = self._files_by_folder[folder]
            if folder:
                # `src/*` matches the folder `src/` itself with an empty name, which rightly selects all below it.
                values = pattern.match(folder)
                if values is not None:
                    yield values, files
                    continue
                if pattern.folder_only:
                    continue
            yield from self._file_hits(pattern, folder, files)
        yield from self._name_only_hits(pattern)

    def _folders_below(self, top: str) -> list[str]:
        """With `top` itself, which is empty or ends in `/`."""
        folders = self._sorted_folders
        if not top:
            return folders
        # "0" is the character after "/".
        return folders[bisect_left(folders, top) : bisect_left(folders, f"{top[:-1]}0")]

    def _file_hits(self, pattern: Pattern, folder: str, files: list[int]) -> Iterator[Hit]:
        paths = self._paths
        position = 0
        if not pattern.anchored:
            # The folders above were tried already.
            position = len(folder)
        for file in files:
            values = pattern.match_at(paths[file], position)
            if values is not None:
                yield values, (file,)

    def _name_only_hits(self, pattern: Pattern) -> Iterator[Hit]:
        for file in self._name_only:
            name = unnumbered(self._paths[file])
            values = pattern.match(UNKNOWN_FOLDER + name)
            if values is not None:
                yield values, (file,)

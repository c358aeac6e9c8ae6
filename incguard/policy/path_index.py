"""The project's files whose paths a pattern matches."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from incguard.graph.model import EXTERNAL, NAME_ONLY
from incguard.graph.names import folder_of, unnumbered
from incguard.policy.patterns import UNKNOWN_FOLDER, Pattern, Values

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

"""The project's files, looked up by the end of their paths."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from incguard.graph.names import name_of


class Namesakes:
    """Finds the files that a spelling could mean, whatever the search path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths_by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            # This runs for every file in every run, and a call to name_of would slow it.
            name = path.rpartition("/")[2]
            self._paths_by_name[name].append(path)
        self._roots_by_spelling: dict[str, list[str]] = {}

    def roots(self, spelling: str) -> list[str]:
        """The folders that would take the spelling to a file, if they were on the search path."""
        roots = self._roots_by_spelling.get(spelling)
        if roots is None:
            roots = self._find_roots(spelling)
            self._roots_by_spelling[spelling] = roots
        return roots

    def ignoring_case(self, spelling: str) -> list[str]:
        """The paths that end in the spelling, in any letter case."""
        suffix = "/" + spelling.lower()
        paths = []
        for name in self._names_by_lower_case.get(name_of(suffix), ()):
            for path in self._paths_by_name[name]:
                if f"/{path}".lower().endswith(suffix):
                    paths.append(path)
        return paths

    def _find_roots(self, spelling: str) -> list[str]:
        suffix = "/" + spelling
        roots = []
        for path in self._paths_by_name.get(name_of(spelling), ()):
            if path.endswith(suffix) or path == spelling:
                roots.append(path.removesuffix(spelling))
        return roots

    @cached_property
    def _names_by_lower_case(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = defaultdict(list)
        for name in self._paths_by_name:
            names[name.lower()].append(name)
        return names

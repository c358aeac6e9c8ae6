"""The project's files, looked up by the end of their paths."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from incguard.graph.names import name_of


class Namesakes:
    """Finds the files that a spelling could mean, whatever the search path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths_by_name: dict[str, list[str]] = defaultdict(list)  # in lower case
        for path in paths:
            # This runs for every file in every run, and a call to name_of would slow it.
            self._paths_by_name[path.rpartition("/")[2].lower()].append(path)
        self._roots_by_spelling: dict[str, list[str]] = {}

    def roots(self, spelling: str) -> list[str]:
        """The folders that would take the spelling to a file, if they were on the search path."""
        roots = self._roots_by_spelling.get(spelling)
        if roots is None:
            suffix = "/" + spelling
            paths = self._paths_by_name.get(name_of(spelling).lower(), ())
            roots = [path.removesuffix(spelling) for path in paths if path.endswith(suffix) or path == spelling]
            self._roots_by_spelling[spelling] = roots
        return roots

    def ignoring_case(self, spelling: str) -> list[str]:
        """The paths that end in the spelling, in any letter case."""
        suffix = "/" + spelling.lower()
        return [path for path in self._paths_by_name.get(name_of(suffix), ()) if f"/{path}".lower().endswith(suffix)]

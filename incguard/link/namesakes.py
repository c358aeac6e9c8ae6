"""The project's files, looked up by the end of their paths."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence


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
            paths = self.with_name_of(spelling)
            roots = [path.removesuffix(spelling) for path in paths if path.endswith(suffix) or path == spelling]
            self._roots_by_spelling[spelling] = roots
        return roots

    def with_name_of(self, spelling: str) -> Sequence[str]:
        """The paths that have its last name, in any letter case."""
        return self._paths_by_name.get(spelling.rpartition("/")[2].lower(), ())

    def ignoring_case(self, spelling: str) -> list[str]:
        """The paths that end in the spelling, in any letter case."""
        suffix = "/" + spelling.lower()
        return [path for path in self.with_name_of(spelling) if f"/{path}".lower().endswith(suffix)]

"""The search that a compiler makes: beside the includer, and then along the search path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.graph import standard
from incguard.graph.model import AMBIGUOUS
from incguard.graph.names import is_absolute
from incguard.link.lookup import HeaderLookup, Resolution
from incguard.link.settings import SearchPath


class Search:
    def __init__(self, lookup: HeaderLookup, search_path: SearchPath) -> None:
        self._lookup = lookup
        self._search_path = search_path
        self._is_empty = not (
            search_path.folders or search_path.quote_folders or search_path.prefixes or search_path.frameworks
        )
        self._found_on_path: dict[HeaderName, Resolution | None] = {}

    def find(self, name: HeaderName, folder: str) -> Resolution | None:
        """For an include in `folder`. None if no place has the file."""
        if not self._search_path.searches_beside:
            return self._find_on_path(name)
        if name.form == QUOTE:
            beside = self._lookup.find(folder + name.spelling, self._search_path.ignores_case)
            if beside:
                return beside
        if self._is_empty and not is_absolute(name.spelling):
            return None
        if name not in self._found_on_path:
            self._found_on_path[name] = self._find_on_path(name)
        return self._found_on_path[name]

    def find_next(self, spelling: str, includer: str, found_as: str) -> Resolution | None:
        """#include_next searches on from the folder in which the includer was found, by the spelling `found_as`."""
        folders = self.folders_for(QUOTE)
        found_in = _folder_that_gave(includer, found_as, folders)
        if found_in is not None:
            folders = folders[folders.index(found_in) + 1 :]
        return self._first_but(includer, spelling, folders)

    def find_other(self, spelling: str, includer: str) -> Resolution | None:
        """#include_next, in a file that was not found through the search path."""
        return self._first_but(includer, spelling, self.folders_for(QUOTE))

    def places(self, name: HeaderName, folder: str) -> Iterator[str]:
        """Where `find` looks."""
        if name.form == QUOTE:
            yield folder + name.spelling
        yield from self._places(name.spelling, self.folders_for(name.form))

    def folders_for(self, form: str) -> tuple[str, ...]:
        if form == QUOTE:
            return self._search_path.quote_folders + self._search_path.folders
        return self._search_path.folders

    def _first_but(self, includer: str, spelling: str, folders: Sequence[str]) -> Resolution | None:
        for hit in self._hits(spelling, folders):
            if hit.path != includer:
                return hit
        return None

    def _find_on_path(self, name: HeaderName) -> Resolution | None:
        hits = self._hits(name.spelling, self.folders_for(name.form))
        first = next(hits, None)
        if first and first.path and self._may_be_hidden_by_system(name):
            return Resolution(None, AMBIGUOUS, (first.path,))
        if first is None or not self._search_path.unordered:
            return first
        paths = {hit.path for hit in (first, *hits)}
        if len(paths) == 1:
            return first
        return Resolution(None, AMBIGUOUS, tuple(sorted(path for path in paths if path)))

    def _may_be_hidden_by_system(self, name: HeaderName) -> bool:
        """A late folder's header stands in for the system's only where that is missing, which is not known."""
        late_folders = self._search_path.late_folders
        if not late_folders or not standard.is_system_header(name.spelling):
            return False
        early_folders = [folder for folder in self._search_path.folders if folder not in late_folders]
        if name.form == QUOTE:
            early_folders += self._search_path.quote_folders
        return not any(self._hits(name.spelling, early_folders))

    def _hits(self, spelling: str, folders: Sequence[str]) -> Iterator[Resolution]:
        for place in self._places(spelling.replace("\\", "/"), folders):
            hit = self._lookup.find(place, self._search_path.ignores_case)
            if hit:
                yield hit

    def _places(self, spelling: str, folders: Sequence[str]) -> Iterator[str]:
        if is_absolute(spelling):
            yield spelling
            return
        for prefix, folder in self._search_path.prefixes:
            if spelling.startswith(prefix):
                yield folder + spelling.removeprefix(prefix)
        for folder in folders:
            yield folder + spelling
        framework, slash, rest = spelling.partition("/")
        if slash:
            for folder in self._search_path.frameworks:
                yield f"{folder}{framework}.framework/Headers/{rest}"
                yield f"{folder}{framework}.framework/PrivateHeaders/{rest}"


def _folder_that_gave(includer: str, spelling: str, folders: Sequence[str]) -> str | None:
    """The one from which the spelling leads to it. Otherwise, the deepest folder above it."""
    above = [folder for folder in folders if includer.startswith(folder)]
    for folder in above:
        if folder + spelling == includer:
            return folder
    return max(above, key=len, default=None)

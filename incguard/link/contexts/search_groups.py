"""The builds whose search paths must give the same answer for a name."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.link.contexts.folder_index import FolderIndex
from incguard.link.inference import InferredRoots
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.settings import SearchPath


class SearchGroup(NamedTuple):
    builds: int
    resolver: Resolver


class SearchGroups:
    """A folder that lacks a header has no part in finding it. Without such folders, most search paths are equal."""

    def __init__(self, lookup: HeaderLookup, searches: Sequence[SearchPath], roots: InferredRoots | None) -> None:
        """`searches` has each build's."""
        self._lookup = lookup
        self._roots = roots
        builds_by_search: dict[SearchPath, int] = defaultdict(int)
        for build, search in enumerate(searches):
            builds_by_search[search] |= 1 << build
        # Whether one is exact depends on all its folders, so that is settled before any is left out.
        self._searches = [search._replace(exact=lookup.is_exact(search)) for search in builds_by_search]
        self._builds = list(builds_by_search.values())

        self._searches_with: dict[str, list[int]] = defaultdict(list)  # the positions, by folder
        for position, search in enumerate(self._searches):
            for folder in search.quote_folders + search.folders:
                self._searches_with[folder].append(position)
        self._index = FolderIndex(lookup, list(self._searches_with))
        self._all_search_beside = all(search.searches_beside for search in searches)
        self._resolvers: dict[SearchPath, Resolver] = {}
        self._groups: dict[frozenset[str], list[SearchGroup]] = {}

        self._whole = [SearchGroup(builds, self._resolver(each)) for each, builds in zip(self._searches, self._builds)]
        self._without_folders: dict[SearchPath, int] = defaultdict(int)
        for search, builds in zip(self._searches, self._builds):
            self._without_folders[_with_only((), search)] |= builds
        self._ignores_case = any(search.ignores_case for search in searches)

    def deciding_folders(self, name: HeaderName) -> Container[str] | None:
        """As `Resolver.deciding_folders`, for whichever build needs most."""
        return self._resolver(SearchPath(ignores_case=self._ignores_case)).deciding_folders(name)

    def for_name(self, name: HeaderName, folder: str, wanted: int) -> Iterator[SearchGroup]:
        """Groups that cover the `wanted` builds, and perhaps more, for an include in `folder`."""
        if name.form == QUOTE and self._all_search_beside and self._lookup.find(folder + name.spelling):
            yield from _meeting(wanted, self._groups_for(frozenset()))
            return
        if not _only_leads_down(name.spelling):
            yield from self.with_whole_paths(wanted)
            return
        # Where a header is not found, it matters in which folders it could yet appear.
        misses_matter = self._lookup.has_generated or self._lookup.absent
        for group in _meeting(wanted, self._groups_for(self._index.that_may_hold(name.spelling))):
            if misses_matter and group.resolver.search.find(name, folder) is None:
                yield from self.with_whole_paths(wanted & group.builds)
            else:
                yield group

    def with_whole_paths(self, wanted: int) -> Iterator[SearchGroup]:
        return _meeting(wanted, self._whole)

    def _groups_for(self, folders: frozenset[str]) -> list[SearchGroup]:
        """For a name that only these folders may hold."""
        if folders in self._groups:
            return self._groups[folders]
        builds_by_search: dict[SearchPath, int] = defaultdict(int)
        with_a_folder = 0
        for position in sorted({position for folder in folders for position in self._searches_with[folder]}):
            builds_by_search[_with_only(folders, self._searches[position])] |= self._builds[position]
            with_a_folder |= self._builds[position]
        for search, builds in self._without_folders.items():
            builds_by_search[search] = builds & ~with_a_folder
        groups = [SearchGroup(builds, self._resolver(search)) for search, builds in builds_by_search.items() if builds]
        self._groups[folders] = groups
        return groups

    def _resolver(self, search: SearchPath) -> Resolver:
        if search not in self._resolvers:
            self._resolvers[search] = Resolver(self._lookup, search, self._roots)
        return self._resolvers[search]


def _meeting(wanted: int, groups: Sequence[SearchGroup]) -> Iterator[SearchGroup]:
    return (group for group in groups if group.builds & wanted)


def _with_only(folders: Container[str], search: SearchPath) -> SearchPath:
    is_kept = folders.__contains__
    return search._replace(
        folders=tuple(filter(is_kept, search.folders)),
        quote_folders=tuple(filter(is_kept, search.quote_folders)),
        late_folders=tuple(filter(is_kept, search.late_folders)),
    )


def _only_leads_down(spelling: str) -> bool:
    return "\\" not in spelling and {"", ".", ".."}.isdisjoint(spelling.split("/"))

"""The builds whose search paths must give the same answer for a name."""

import os
from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.fs.text import to_nfc
from incguard.graph.names import folder_of, name_of
from incguard.link.inference import InferredRoots
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.sources import SearchPath


class SearchGroup(NamedTuple):
    builds: int
    resolver: Resolver


class SearchGroups:
    """A folder that lacks a header has no part in finding it. Without such folders, most search paths are equal."""

    def __init__(self, lookup: HeaderLookup, searches: Sequence[SearchPath], roots: InferredRoots | None) -> None:
        """`searches` has each build's."""
        self._lookup = lookup
        self._roots = roots
        self.all_builds = (1 << len(searches)) - 1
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
        self._index = _FolderIndex(lookup, list(self._searches_with))
        self.has_folders = bool(self._searches_with)
        self.all_search_beside = all(search.searches_beside for search in searches)
        self._resolvers: dict[SearchPath, Resolver] = {}
        self._groups: dict[frozenset[str], list[SearchGroup]] = {}

        self.whole = [SearchGroup(builds, self._resolver(each)) for each, builds in zip(self._searches, self._builds)]
        self.only_resolver = self.whole[0].resolver if len(self.whole) == 1 else None
        self._without_folders: dict[SearchPath, int] = defaultdict(int)
        for search, builds in zip(self._searches, self._builds):
            self._without_folders[_with_only((), search)] |= builds
        self.ignores_case = any(search.ignores_case for search in searches)
        self._neediest = self._resolver(SearchPath(ignores_case=self.ignores_case))

    def deciding_folders(self, name: HeaderName) -> Container[str] | None:
        """As `Resolver.deciding_folders`, for whichever build needs most."""
        return self._neediest.deciding_folders(name)

    def for_name(self, name: HeaderName, folder: str, wanted: int) -> list[SearchGroup]:
        """Groups that cover the `wanted` builds, and perhaps more, for an include in `folder`."""
        if self.only_resolver:
            return self.whole
        if name.form == QUOTE and self.all_search_beside and self._lookup.find(folder + name.spelling):
            return _meeting(wanted, self._groups_for(frozenset()))
        if not _only_leads_down(name.spelling):
            return self.with_whole_paths(wanted)
        # Where a header is not found, it matters in which folders it could yet appear.
        misses_matter = self._lookup.has_generated or self._lookup.absent
        groups = []
        for group in _meeting(wanted, self._groups_for(self._index.that_may_hold(name.spelling))):
            if misses_matter and group.resolver.search.find(name, folder) is None:
                groups += self.with_whole_paths(wanted & group.builds)
            else:
                groups.append(group)
        return groups

    def with_whole_paths(self, wanted: int) -> list[SearchGroup]:
        return _meeting(wanted, self.whole)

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


def _meeting(wanted: int, groups: Sequence[SearchGroup]) -> list[SearchGroup]:
    return [group for group in groups if group.builds & wanted]


def _with_only(folders: Container[str], search: SearchPath) -> SearchPath:
    is_kept = folders.__contains__
    return search._replace(
        folders=tuple(filter(is_kept, search.folders)),
        quote_folders=tuple(filter(is_kept, search.quote_folders)),
        late_folders=tuple(filter(is_kept, search.late_folders)),
        borrowed=tuple(filter(is_kept, search.borrowed)),
    )


def _only_leads_down(spelling: str) -> bool:
    return "\\" not in spelling and {"", ".", ".."}.isdisjoint(spelling.split("/"))


class _Place(NamedTuple):
    search_folder: str
    full_path: str  # of the search folder, or of something below it


class _Level(NamedTuple):
    """What the search folders have at one path below them."""

    by_name: dict[str, list[_Place]]  # in lower case
    unreadable: list[str]  # the search folders in which anything may be there


class _FolderIndex:
    """Which search folders may hold a header. Probing a thousand build folders for each name would take minutes.

    It may name too many, as it ignores letter case, and never too few.
    """

    def __init__(self, lookup: HeaderLookup, folders: Collection[str]) -> None:
        self._lookup = lookup
        self._folders = folders
        self._by_lower_case: dict[str, list[str]] = defaultdict(list)
        for folder in folders:
            self._by_lower_case[folder.lower()].append(folder)
        self._levels: dict[str, _Level] = {}
        # A name in quotes is asked about once for each folder that includes it.
        self._by_spelling: dict[str, frozenset[str]] = {}

    def that_may_hold(self, spelling: str) -> frozenset[str]:
        """For a spelling that only leads down, with no `.` or `..` in it."""
        if spelling not in self._by_spelling:
            self._by_spelling[spelling] = self._find(spelling)
        return self._by_spelling[spelling]

    def _find(self, spelling: str) -> frozenset[str]:
        folders: list[str] = []
        for path in self._lookup.index.ignoring_case(spelling):
            folders += self._by_lower_case.get(path[: -len(spelling)].lower(), ())
        # The project's listing lacks what git ignores, and all that is outside the root.
        level = self._level(folder_of(spelling).lower())
        folders += [place.search_folder for place in level.by_name.get(name_of(spelling).lower(), ())]
        return frozenset(folders + level.unreadable)

    def _level(self, subfolder: str) -> _Level:
        level = self._levels.get("")
        if level is None:
            root = self._lookup.tree.root
            level = self._list([_Place(folder, os.path.join(root, folder)) for folder in self._folders], [])
            self._levels[""] = level
        path = ""
        for name in subfolder.split("/")[:-1]:
            path += f"{name}/"
            if path not in self._levels:
                self._levels[path] = self._list(level.by_name.get(name, ()), level.unreadable)
            level = self._levels[path]
        return level

    def _list(self, places: Sequence[_Place], unreadable_above: list[str]) -> _Level:
        level = _Level({}, list(unreadable_above))
        for place in places:
            try:
                subfolders, files = self._lookup.tree.snapshot.list_folder(place.full_path)
            except (FileNotFoundError, NotADirectoryError, ValueError):
                continue
            except OSError:
                level.unreadable.append(place.search_folder)
                continue
            for name in (*subfolders, *files):
                below = _Place(place.search_folder, os.path.join(place.full_path, name))
                level.by_name.setdefault(to_nfc(name).lower(), []).append(below)
        return level

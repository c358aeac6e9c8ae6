"""Which of many search folders may hold a header. Probing a thousand build folders for each name would take minutes."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from incguard.fs.text import to_nfc
from incguard.graph.names import folder_of, name_of
from incguard.link.lookup import HeaderLookup


class _Place(NamedTuple):
    search_folder: str
    full_path: str  # of the search folder, or of something below it


class _Level(NamedTuple):
    """What the search folders have at one path below them."""

    by_name: dict[str, list[_Place]]  # in lower case
    unreadable: list[str]  # the search folders in which anything may be there


class FolderIndex:
    """It may name too many, as it ignores letter case, and never too few."""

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
        for path in self._lookup.namesakes.ignoring_case(spelling):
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

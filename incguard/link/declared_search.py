"""The search paths and prefixes that build files declare, where no compile command gives them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.graph.bitsets import bits_of, fold_masks
from incguard.graph.components import find_components
from incguard.graph.conventions import is_system_header
from incguard.graph.names import FileIndex


class DeclaredSearch(NamedTuple):
    """A target goes by its position, and a set of targets by a mask. Each searches what its dependencies declare."""

    dependencies: Sequence[Sequence[int]]
    targets_in: Mapping[str, int]  # by folder: those that have a file there
    roots: Mapping[str, str]  # by the same folders: the one that is searched first for a name in quotes
    folders: Mapping[str, int]  # the search folders, each with the targets that declare it
    own_folders: Mapping[str, int]  # those that only such a target itself searches
    prefixed: Mapping[str, Mapping[str, int]]  # for a spelling: the paths that it stands for, with their targets
    foreign: Mapping[str, int]  # by the first word of a spelling: the targets that use another repository of that name
    test_only: int


class DeclaredMeanings:
    def __init__(self, search: DeclaredSearch, index: FileIndex) -> None:
        self._search = search
        self._index = index

    def of(self, name: HeaderName, folder: str) -> list[str] | None:
        """The paths that an include in `folder` may mean: none if it is outside the project, and None if not known.

        One that the build generates does not exist yet.
        """
        search = self._search
        users = search.targets_in.get(folder, 0)
        roots = self._index.roots(name.spelling)
        if users and name.form == QUOTE and search.roots[folder] in roots:
            return [search.roots[folder] + name.spelling]
        providers = dict(search.prefixed.get(name.spelling, {}))
        for root in roots if users else ():
            if mask := search.folders.get(root, 0) | search.own_folders.get(root, 0) & users:
                providers[root + name.spelling] = providers.get(root + name.spelling, 0) | mask
        is_foreign = search.foreign.get(name.spelling.partition("/")[0].partition(".")[0], 0) & users
        # Tests fake the headers of a system or a library under their real names.
        is_faked = name.form != QUOTE and users & ~search.test_only and _all_within(providers, search.test_only)
        is_system = is_faked or is_system_header(name.spelling)
        if len(providers) > 1 or is_foreign or is_system:
            found = [self._found_by(target, providers) for target in bits_of(users)]
            # Which of the folder's targets has the include is not known here.
            if is_system and not (found and all(found)):
                return [] if providers and users and not any(found) else None
            if any(found) or is_foreign:
                return sorted(set().union(*found))
        # A header that no dependency gives is still the one that was meant.
        return list(providers) or None

    def _found_by(self, target: int, providers: Mapping[str, int]) -> list[str]:
        own = [path for path, mask in providers.items() if mask >> target & 1]
        return own or [path for path, mask in providers.items() if mask & self._below[target]]

    @cached_property
    def _below(self) -> list[int]:
        """For each target: itself, and all that it depends on."""
        edges = self._search.dependencies
        masks = [1 << target for target in range(len(edges))]
        fold_masks(masks, edges, find_components(edges).bottom_up())
        return masks


def _all_within(providers: Mapping[str, int], targets: int) -> bool:
    return bool(providers) and not any(mask & ~targets for mask in providers.values())

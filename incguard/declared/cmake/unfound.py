"""Headers that a source cannot find, though another target's search path has them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import cached_property, reduce
from operator import or_

from incguard.declared.cmake.links import INTERFACE_LIBRARY, Links
from incguard.declared.cmake.owners import Consumers, Listed, is_header_form_of
from incguard.declared.targets import Key, Owners
from incguard.fs.snapshot import Tree, path_below
from incguard.graph.bitsets import fold_masks
from incguard.graph.components import find_components
from incguard.graph.conventions import SYSTEM_FOLDERS, is_system_header
from incguard.graph.endings import is_header
from incguard.graph.names import folder_of, name_of
from incguard.graph.view import View


class Unfound:
    """A folder that holds such a header stands in the model as a target, with the key of `folder_key`."""

    def __init__(
        self,
        view: View,
        tree: Tree,
        listed: Mapping[Key, Listed],
        consumers: Consumers,
        unlinked: Mapping[str, list[Key]],
    ) -> None:
        """`unlinked` has the folders that some library would pass on, if anything linked it."""
        self._view = view
        self._tree = tree
        self._listed = listed
        self._consumers = consumers
        self._folders_with: dict[str, list[str]] = {}
        self.holders: dict[str, int] = defaultdict(int)  # by folder
        self.heirs: dict[str, int] = defaultdict(int)
        for key, each in listed.items():
            for folder, is_inherited in each.search.items():
                self.holders[folder] |= consumers.bits.get(key, 0)
                self.heirs[folder] |= consumers.bits.get(key, 0) if is_inherited else 0
        self._would_pass_on = unlinked
        # Those of them that no target searches.
        self._unlinked = {folder: keys for folder, keys in unlinked.items() if keys and folder not in self.holders}
        self.holders.update(dict.fromkeys(self._unlinked, 0))

    def includes(self, made: AbstractSet[str]) -> Iterator[tuple[str, str, bool, list[str]]]:
        """Each with its file, its spelling, whether it may mean another header, and the folders that have this one.

        Those of the headers that are `made`, by full path, are given even where they are found.
        """
        view = self._view
        made_by_name = defaultdict(list)
        for header in sorted(made):
            made_by_name[os.path.basename(header)].append(header)
        for include in view.includes_of(view.graph.externals, view.files) if self.holders else ():
            spelling = include.spelling
            if not spelling or not include.line:
                continue
            tail = os.sep + os.path.normpath(spelling)
            roots = [each.removesuffix(tail) for each in made_by_name.get(name_of(spelling), ())]
            with_made = [root for root in roots if root in self.holders]
            folders = sorted({*self._find(spelling), *with_made})
            finders = reduce(or_, map(self.holders.__getitem__, folders), 0)
            is_unfound = bool(folders and self._compilers[include.source] & ~finders)
            path = view.paths[include.source]
            if (with_made or is_unfound) and not (include.form == "quote" and self._is_beside(path, spelling, made)):
                yield path, spelling, is_unfound and include.condition is not None, folders

    def _is_beside(self, path: str, spelling: str, made: AbstractSet[str]) -> bool:
        header = os.path.normpath(os.path.join(self._tree.root, folder_of(path), spelling))
        return header in made or self._tree.snapshot.is_file(header)

    def providers(self, folder: str, spelling: str, links: Mapping[Key, Links]) -> list[Key]:
        """Where the same targets link several libraries, only their names can tell which one has the folder."""
        if folder in self._unlinked:
            return self._unlinked[folder][:1]
        fitting = self._consumers.providers(self.holders[folder], self.heirs[folder])
        # `m` and /usr/lib/libz.so are drawn too, and are no targets.
        fitting = [key for key in fitting if "::" in key or links[key].type != "UNKNOWN_LIBRARY"] or fitting
        last = [key for key in fitting if links[key].interface.isdisjoint(fitting)] or fitting
        words = _words_in(f"{name_of(folder_of(folder)[:-1])}/{name_of(folder)}/{spelling}")
        named = [key for key in last if words & _words_in(links[key].name)]
        return named or last or self._would_pass_on.get(folder, [])[:1]

    def is_kept_by(self, key: Key, folder: str) -> bool:
        """Whether the target searches the folder, and some target that links it does not."""
        holders = self.holders[folder]
        return bool(self._consumers.bits.get(key, 0) & holders and self._consumers.of[key] & ~holders)

    def header_only_forms(self, owners: Collection[Key], folder: str, links: Mapping[Key, Links]) -> list[Key]:
        """Of a fetched library, whose CMake files are not read. All that link such a form get the folder by a link."""
        named = [key for key in links if is_header_form_of(key, owners)] if owners else []
        masks = {key: self._consumers.of[key] for key in named if links[key].type == INTERFACE_LIBRARY}
        return [key for key, mask in masks.items() if mask and not mask & ~self.heirs[folder]]

    def vendored(self, links: Mapping[Key, Links], owned: Collection[str]) -> dict[str, Owners]:
        """The owners of the project's files in a folder that only an imported or an unlinked library has searched."""
        owners = {}
        for folder, holders in self.holders.items():
            inside = holders == self.heirs[folder] and path_below(folder, self._tree.root)
            providers = self.providers(folder, "", links) if inside else []
            if providers and (folder in self._unlinked or all(links[key].is_imported for key in providers)):
                paths = [path for path in self._view.paths if path.startswith(f"{inside}/")]
                owners.update({} if any(path in owned for path in paths) else dict.fromkeys(paths, tuple(providers)))
        return owners

    def headers_in(self, build: str) -> dict[str, int]:
        """Those that are there, by full path, each with the targets that include it. Git may ignore them or not."""
        view = self._view
        users: dict[str, int] = defaultdict(int)
        for include in view.includes_of(view.graph.externals, view.files):
            for folder in self._find(include.spelling) if include.spelling else ():
                header = os.path.join(folder, include.spelling or "")
                users[header] |= self._compilers[include.source] & self.holders[folder]
        for file in view.files:
            users[self._tree.full_path(view.paths[file])] |= self._compilers[file]
        return {
            header: mask for header, mask in users.items() if mask and is_header(header) and path_below(header, build)
        }

    def _find(self, spelling: str) -> list[str]:
        if spelling not in self._folders_with:
            near = () if is_system_header(spelling) else self._folders_by_entry.get(spelling.partition("/")[0], ())
            is_file = self._tree.snapshot.is_file
            self._folders_with[spelling] = [folder for folder in near if is_file(os.path.join(folder, spelling))]
        return self._folders_with[spelling]

    @cached_property
    def _folders_by_entry(self) -> dict[str, list[str]]:
        """Every compiler searches the system's folders, whether or not it is told to."""
        by_entry = defaultdict(list)
        for folder in sorted(self.holders):
            # The compiler skips a folder that it cannot read too.
            with suppress(OSError, ValueError):
                subfolders, files = (
                    ([], []) if f"{folder}/" in SYSTEM_FOLDERS else self._tree.snapshot.list_folder(folder)
                )
                for name in (*subfolders, *files):
                    by_entry[name].append(folder)
        return by_entry

    @cached_property
    def _compilers(self) -> list[int]:
        """For each file, the targets whose sources reach it."""
        view = self._view
        masks = [0] * len(view.paths)
        for key, each in self._listed.items():
            for path in each.compiled & view.graph.ids.keys():
                masks[view.graph.ids[path]] |= self._consumers.bits[key]
        fold_masks(masks, view.includers, find_components(view.includers).bottom_up())
        return masks


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", text.lower()))


def folder_key(folder: str) -> Key:
    return f"folder {folder}"

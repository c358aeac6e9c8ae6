"""Which of CMake's targets owns each file, and each header that only a search folder gives."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import cached_property, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from incguard.declared.cmake.links import INTERFACE_LIBRARY, Links
from incguard.declared.cmake.written import Written
from incguard.declared.targets import Key, Owners, bits_by_key, closures
from incguard.fs.snapshot import Tree, path_below
from incguard.graph.bitsets import fold_masks
from incguard.graph.components import find_components
from incguard.graph.conventions import SYSTEM_FOLDERS, is_system_header
from incguard.graph.endings import is_header, is_unit
from incguard.graph.names import ancestors, folder_of, name_of, without_ending
from incguard.graph.units import unit_names
from incguard.graph.view import View

_FAKE = re.compile(r"(?i)[-_]?(fake|mock|stub)s?[-_]?")


class Listed(NamedTuple):
    """What the reply has for one target. Files go by their paths from the root."""

    own: set[str]
    inherited: set[str]
    compiled: set[str]
    private: set[str]
    public: set[str]
    search: Mapping[str, bool]  # full paths, and whether a link brought each
    is_program: bool
    # Those of its search folders that are in the project.
    own_folders: tuple[str, ...]
    linked_folders: tuple[str, ...]


class Consumers:
    """The targets that compile something, as masks."""

    def __init__(self, links: Mapping[Key, Links], compiling: Iterable[Key]) -> None:
        self.bits = bits_by_key(compiling)
        # For each target, those that get what it passes on: certainly, and perhaps.
        self.of = self._find({key: (each.compile, each.interface) for key, each in links.items()})
        self._possible = self._find(
            {key: (each.compile | each.possible, each.interface | each.possible) for key, each in links.items()}
        )

    def mask_of(self, keys: Iterable[Key]) -> int:
        return sum(self.bits.get(key, 0) for key in set(keys))

    def providers(self, holders: int, heirs: int) -> list[Key]:
        """The targets that may have passed something on. `holders` have it, and `heirs` got it by a link."""
        fitting = {key: mask & heirs for key, mask in self._possible.items() if not self.of[key] & ~holders}
        most = max(map(int.bit_count, fitting.values()), default=0)
        best = {key for key, mask in fitting.items() if mask and mask.bit_count() == most}
        # It comes from the end of a chain of links, unless a target on the way has it as its own.
        having = [key for key in best if self.bits.get(key, 0) & holders & ~heirs]
        # A target that is built with its own links would have the thing itself, had it come from further on.
        return sorted(having or [key for key in best if not self.bits.get(key, 0) & heirs])

    def _find(self, links: Mapping[Key, tuple[set[Key], set[Key]]]) -> dict[Key, int]:
        """`links` has those that each target is compiled with, and those that it passes on."""
        direct: dict[Key, int] = defaultdict(int)
        passers: dict[Key, list[Key]] = {key: [] for key in links}
        for key, (compiled_with, passed_on) in links.items():
            for used in compiled_with:
                direct[used] |= self.bits.get(key, 0)
            for used in passed_on & passers.keys():
                passers[used].append(key)
        return closures(direct, passers)


def find_owners(
    view: View,
    listed: Mapping[Key, Listed],
    consumers: Consumers,
    written: Written,
    configured: Mapping[str, Collection[Key]],
) -> dict[str, Owners]:
    """By path: the targets that list it, or else those of the source of its name. The config overrides both."""
    owners: dict[str, set[Key]] = defaultdict(set)
    heirs: dict[str, list[Key]] = defaultdict(list)
    for key, each in listed.items():
        for path in each.own:
            owners[path].add(key)
        for path in each.inherited:
            heirs[path].append(key)
    # Before CMake 4.3, the sources that a target only passes on are listed under its consumers alone.
    for path in heirs.keys() - owners.keys():
        mask = consumers.mask_of(heirs[path])
        providers = set(consumers.providers(mask, mask))
        owners[path] = providers & written.listing.get(name_of(path), set()) or providers or set(heirs[path])
    owners.update({path: set(keys) for path, keys in configured.items()})

    paths = view.paths
    unit_of = {paths[file]: unit for file, unit in unit_names(view.graph, view.files).items()}
    sources: dict[str, list[str]] = defaultdict(list)
    for path in filter(is_unit, owners.keys() & unit_of.keys()):
        sources[unit_of[path]].append(path)
    programs = {key for key, each in listed.items() if each.is_program}
    for header in filter(is_header, unit_of.keys() - configured.keys()):
        # A program may list all headers, for an IDE to show.
        is_listed = not programs.issuperset(owners.get(header, ()))
        for source in sources.get(unit_of[header], []):
            if folder_of(source) == folder_of(header):
                owners[header] |= owners[source]
            elif not is_listed:
                # A tool often has the name of the library whose header it gets.
                tools = {key for key in owners[source] & programs if header.startswith(listed[key].linked_folders)}
                owners[header] |= owners[source] - tools
    return {path: tuple(sorted(keys)) for path, keys in owners.items() if keys}


def shared_with_header_libraries(
    owners: Mapping[str, Owners], folders: Mapping[str, list[Key]], root: str, configured: Collection[str]
) -> dict[str, Owners]:
    """An INTERFACE library that passes on another's folder is its header-only form, or its API.

    That holds if it is named after the other, or if the folder has no third one's headers. One that passes on the
    folder of many targets owns nothing, or any include would pass.
    """
    below: dict[str, list[str]] = defaultdict(list)
    for path in filter(is_header, owners.keys() - configured) if folders else ():
        for folder in ancestors(folder_of(path)):
            below[folder].append(path)
    shared: dict[str, Owners] = {}
    for folder, libraries in folders.items():
        inside = path_below(folder, root)
        headers = below.get(f"{inside}/", []) if inside else []
        has_one_owner = bool(headers and set.intersection(*(set(owners[path]) for path in headers)))
        for path, library in product(headers, libraries):
            if has_one_owner or _is_named_after(library, owners[path]):
                shared[path] = tuple(sorted({*shared.get(path, owners[path]), library}))
    return shared


def borrowed_headers(
    view: View, listed: Mapping[Key, Listed], consumers: Consumers, owners: Mapping[str, Owners]
) -> dict[Key, set[str]]:
    """For tests: the headers that they fake, and the internal ones of a library that they test."""
    borrowed: dict[Key, set[str]] = defaultdict(set)
    headers: dict[Key, list[str]] = defaultdict(list)
    for path in filter(is_header, owners):
        for key in owners[path]:
            headers[key].append(path)
    searchers: dict[str, list[Key]] = defaultdict(list)
    for key, each in listed.items():
        for folder in each.own_folders if not each.is_program else ():
            searchers[folder].append(key)
    for key, each in listed.items():
        if faked := {header for source in each.compiled for header in _faked_by(source, view)}:
            for user in [key, *(user for user, bit in consumers.bits.items() if bit & consumers.of[key])]:
                borrowed[user] |= faked
        # The library passes on one folder, and the program reaches into another.
        for library in {key for folder in each.linked_folders if each.is_program for key in searchers[folder]}:
            inner = [path for path in headers[library] if not path.startswith(each.linked_folders)]
            if consumers.of[library] & consumers.bits.get(key, 0):
                borrowed[key].update(path for path in inner if path.startswith(each.own_folders))
    return borrowed


def _faked_by(source: str, view: View) -> list[str]:
    """As fakes/gpio.c or gpio_mock.c fakes the gpio.h that it includes."""
    if not _FAKE.search(source) or source not in view.graph.ids:
        return []
    stem = _FAKE.sub("", without_ending(name_of(source)))
    included = [view.paths[file] for file in view.targets[view.graph.ids[source]]]
    return [path for path in included if without_ending(name_of(path)) == stem]


def _is_named_after(library: Key, others: Iterable[Key]) -> bool:
    return library.startswith(tuple(key + mark for key in others for mark in "-_."))


# Headers that a source cannot find, though another target's search path has them.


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
        """`unlinked` has the folders that some library of headers would pass on, if anything linked it."""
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
        return [key for key in last if words & _words_in(links[key].name)] or last

    def header_only_forms(self, owners: Collection[Key], folder: str, links: Mapping[Key, Links]) -> list[Key]:
        """Of a fetched library, whose CMake files are not read. All that link such a form get the folder by a link."""
        named = [key for key in links if _is_named_after(key, owners)] if owners else []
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

"""Which of CMake's targets owns each file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from collections.abc import Set as AbstractSet
from functools import reduce
from itertools import product
from operator import or_
from types import MappingProxyType
from typing import NamedTuple

from incguard.declared.cmake.links import Links
from incguard.declared.cmake.written import Written
from incguard.declared.targets import Key, Owners, bits_by_key, closures
from incguard.fs.snapshot import Tree, path_below
from incguard.graph import walks
from incguard.graph.endings import is_header, is_unit
from incguard.graph.names import ancestors, folder_of, name_of, without_ending
from incguard.graph.units import unit_names
from incguard.graph.view import View

_HEADER_FORM = re.compile(r"(?i)[-_.]?(headers?([-_]?only)?|hdrs?|api|interface|includes?)$")
_MAIN = re.compile(r"\bmain\s*\(")
_FAKE = re.compile(r"(?i)[-_]?(fake|mock|stub)s?[-_]?")


class Listed(NamedTuple):
    """What the reply has for one target. Files go by their paths from the root."""

    own: AbstractSet[str] = frozenset()
    inherited: AbstractSet[str] = frozenset()
    compiled: AbstractSet[str] = frozenset()
    private: AbstractSet[str] = frozenset()
    public: AbstractSet[str] = frozenset()
    search: Mapping[str, bool] = MappingProxyType({})  # full paths, and whether a link brought each
    is_program: bool = False
    own_folders: AbstractSet[str] = frozenset()  # the search folders in the project that no link brought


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

    def with_consumers(self, keys: Collection[Key]) -> int:
        return reduce(or_, map(self.of.__getitem__, keys), self.mask_of(keys))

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
    tree: Tree,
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
                # A tool often has the name of the library whose header it includes.
                is_tool = owners[source] <= programs and _MAIN.search(tree.read_text(source))
                owners[header] |= set() if is_tool else owners[source]
    return {path: tuple(sorted(keys)) for path, keys in owners.items() if keys}


def with_twins(configured: Mapping[str, list[Key]], listed: Mapping[Key, Listed]) -> dict[str, list[Key]]:
    """A library's static and shared forms compile the same sources. What the config gives to one is the other's too."""
    twins: dict[Key, list[Key]] = {}
    for key in {key for keys in configured.values() for key in keys} & listed.keys():
        sources = listed[key].compiled
        twins[key] = [other for other, each in listed.items() if sources and sources <= each.compiled]
    return {path: sorted(set(keys).union(*(twins.get(key, ()) for key in keys))) for path, keys in configured.items()}


def shared_with_header_libraries(
    owners: Mapping[str, Owners], folders: Mapping[str, list[Key]], root: str, configured: Collection[str]
) -> dict[str, Owners]:
    """An INTERFACE library that passes on another's folder is its header-only form, or its API.

    That holds if its name says so, or if the folder has no third one's headers. One that passes on the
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
            if has_one_owner or is_header_form_of(library, owners[path]):
                shared[path] = tuple(sorted({*shared.get(path, owners[path]), library}))
    return shared


def internal_files(
    listed: Mapping[Key, Listed], consumers: Consumers, heirs: Mapping[str, int], owners: Mapping[str, Owners]
) -> set[str]:
    """Those that a target does not offer to others. Its tests may reach in all the same.

    They are its sources, and if it passes on some folders, the headers that are in none of those.
    `heirs` has, for each search folder in the project, the targets that get it by a link.
    """
    passed_on = {
        key: tuple(folder for folder in each.own_folders if not consumers.of[key] & ~heirs[folder])
        for key, each in listed.items()
        if consumers.of[key]
    }
    public = set().union(*(each.public | each.inherited for each in listed.values()))
    sources = set().union(*(each.compiled for each in listed.values())) - public
    return set(filter(is_unit, sources)) | {
        path
        for path in filter(is_header, owners.keys() - public)
        for key in owners[path]
        if passed_on.get(key) and not path.startswith(passed_on[key])
    }


def faked_headers(view: View, listed: Mapping[Key, Listed], consumers: Consumers) -> dict[Key, set[str]]:
    """By the targets that compile a fake, or link one."""
    faked: dict[Key, set[str]] = defaultdict(set)
    for key, each in listed.items():
        if headers := {header for source in each.compiled for header in _faked_by(source, view)}:
            for user in [key, *(user for user, bit in consumers.bits.items() if bit & consumers.of[key])]:
                faked[user] |= headers
    return faked


def _faked_by(source: str, view: View) -> list[str]:
    """As fakes/gpio.c or gpio_mock.c fakes the gpio.h that it includes, perhaps by way of its own header."""
    if not _FAKE.search(source) or source not in view.graph.ids:
        return []
    stem = _FAKE.sub("", without_ending(name_of(source)))
    direct = view.targets[view.graph.ids[source]]
    included = [view.paths[file] for file in (*direct, *walks.step(view.targets, direct))]
    return [path for path in included if without_ending(name_of(path)) == stem]


def is_header_form_of(library: Key, others: Collection[Key]) -> bool:
    """By its name, as fmt-header-only is of fmt."""
    return _HEADER_FORM.sub("", library) in others

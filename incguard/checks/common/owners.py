"""Which of CMake's targets owns each file, and in what role."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from incguard.declared.cmake import Build
from incguard.graph import walks
from incguard.graph.endings import is_header, is_unit
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.graph.units import unit_names
from incguard.graph.view import View
from incguard.policy.selection import Selection

Owners = tuple[str, ...]  # sorted. Any one of them may answer for the file.


class Role(NamedTuple):
    owners: Owners
    is_compiled: bool  # its own target's sources pull it in, or it is one
    is_exported: bool  # another target pulls it in


class Ownership:
    """`view` is of all build contexts together."""

    def __init__(self, view: View, build: Build, configured: Mapping[str, Selection]) -> None:
        self._view = view
        self.build = build
        self.owners = _find_owners(view, build, configured)
        self._shared = set(view.files) - self.owners.keys()
        self.files_by_role: dict[Role, set[int]] = defaultdict(set)
        compiled, exported = self._find_uses()
        for file, owners in sorted(self.owners.items(), key=lambda item: item[1]):
            self.files_by_role[Role(owners, file in compiled, file in exported)].add(file)

    def files_by_target(self) -> dict[str, set[int]]:
        """A file of several targets goes with the first."""
        files: dict[str, set[int]] = defaultdict(set)
        for role, of_role in self.files_by_role.items():
            files[role.owners[0]] |= of_role
        return dict(files)

    def ownerless_headers(self) -> list[int]:
        """Those that some target pulls in, by path. What the build generates is left out."""
        view = self._view
        reached = walks.reach(view.targets, walks.step(view.targets, self.owners) & self._shared, self._shared)
        generated = self.build.own_folder or "\0"
        return sorted(
            (file for file in reached if not view.paths[file].startswith(generated)), key=view.paths.__getitem__
        )

    def suggested_owners(self, headers: Sequence[int]) -> dict[str, list[str]]:
        """For a person to start from, and never for a verdict."""
        paths = self._view.paths
        # A library of headers that lists none is often named after its one header.
        empty = [name for name, target in self.build.targets.items() if target.is_interface and not target.files]
        in_folder: dict[str, Counter[str]] = defaultdict(Counter)
        for file, owners in self.owners.items():
            in_folder[folder_of(paths[file])].update(owners)
        table: dict[str, list[str]] = defaultdict(list)
        for header in headers:
            stem = without_ending(name_of(paths[header]))
            namesakes = Counter(name for name in empty if name == stem or name.endswith(f"_{stem}"))
            includers = Counter(owner for each in self._view.includers[header] for owner in self.owners.get(each, ()))
            neighbours = in_folder[folder_of(paths[header])]
            if likely := namesakes or includers & neighbours or neighbours or includers:
                table[min(likely, key=lambda name: (-likely[name], len(name), name))].append(paths[header])
        return dict(sorted(table.items()))

    def _find_uses(self) -> tuple[set[int], set[int]]:
        """The files that are compiled for their own target, and those that are for another."""
        view = self._view
        files_by_owners: dict[Owners, set[int]] = defaultdict(set)
        for file, owners in self.owners.items():
            files_by_owners[owners].add(file)
        sources = {view.graph.ids.get(path) for target in self.build.targets.values() for path in target.compiled}
        compiled: set[int] = set()
        entered: set[int] = set()
        for owners, files in files_by_owners.items():
            compiled |= self._reach_among(files & sources, owners)
            included = walks.step(view.targets, self._reach_among(files, owners)) & self.owners.keys()
            entered.update(file for file in included if set(owners).isdisjoint(self.owners[file]))
        exported: set[int] = set()
        for owners, files in files_by_owners.items():
            exported |= self._reach_among(files & entered, owners)
        return compiled, exported

    def _reach_among(self, files: set[int], owners: Owners) -> set[int]:
        """By way of these targets' files, and of those that have no owner."""
        own = set(owners)
        reached = set(files)
        frontier = files
        while frontier:
            included = walks.step(self._view.targets, frontier) - reached
            frontier = {
                each for each in included if each in self._shared or own.intersection(self.owners.get(each, ()))
            }
            reached |= frontier
        return reached


def _find_owners(view: View, build: Build, configured: Mapping[str, Selection]) -> dict[int, Owners]:
    """The target that lists it, or else that of the source of its name. The config overrides both."""
    ids = view.graph.ids
    listed: dict[int, set[str]] = defaultdict(set)
    by_config: dict[int, set[str]] = defaultdict(set)
    for name, target in build.targets.items():
        for path in target.files & ids.keys():
            listed[ids[path]].add(name)
        if name in configured:
            for file in configured[name].files & view.files:
                by_config[file].add(name)

    unit_of = unit_names(view.graph, view.files)
    of_unit: dict[str, set[str]] = defaultdict(set)
    for file in listed:
        if is_unit(view.paths[file]):
            of_unit[unit_of[file]] |= by_config.get(file) or listed[file]
    headers = [file for file in view.files if is_header(view.paths[file]) and unit_of[file] in of_unit]
    by_source = {file: of_unit[unit_of[file]] for file in headers}
    return {file: tuple(sorted(names)) for file, names in (by_source | listed | by_config).items()}

"""Says which files of the project a compilation is about. A unit is never guessed."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from incguard.errors import examples
from incguard.graph.endings import is_unit
from incguard.graph.model import EXTERNAL, NAME_ONLY, PROJECT
from incguard.graph.names import folder_of, is_absolute, name_of, without_ending
from incguard.readers.compiler.build_paths import joined, normalized
from incguard.readers.compiler.build_records import Record
from incguard.readers.compiler.compilations import Compilation
from incguard.readers.compiler.locator import Locator, Place
from incguard.readers.compiler.objects import likeliest_sources, source_names, spells_source, target_folder
from incguard.readers.compiler.working_folders import WorkingFolders


class Unit(NamedTuple):
    place: Place  # EXTERNAL for one that the build made, or that lies outside the root
    why_unknown: str = ""


class Placed(NamedTuple):
    compilation: Compilation
    unit: Unit
    headers: Sequence[Place]  # one for each of the compilation's
    folder: str
    records: Sequence[Record]

    def files(self) -> list[Place]:
        return [self.unit.place, *self.headers]

    def names(self) -> set[str]:
        """Of all the files that it shows, in lower case. A link and its target may differ in name."""
        names = {short_name(path) for path in self.compilation.paths()}
        return names.union(short_name(place.path) for place in self.files())


@lru_cache(maxsize=1 << 16)
def short_name(path: str) -> str:
    return name_of(path.replace("\\", "/")).lower()


def place_compilation(compilation: Compilation, locator: Locator, folders: WorkingFolders) -> Placed:
    records = folders.records_of(compilation)
    folder = folders.find(compilation, records)
    unit = _unit_of(compilation, folder, records, locator)
    if not folder and unit.place.path in locator.tree.files and not compilation.source:
        # With the source known, the folder may be told after all.
        folder = folders.find(compilation._replace(source=name_of(unit.place.path)), records)
    headers = [locator.place(header.path, folder) for header in compilation.headers]
    return Placed(compilation, unit, headers, folder, records)


def unknown_unit(compilation: Compilation, candidates: Sequence[str] = ()) -> Unit:
    why = f"{compilation.document}:{compilation.line}"
    if candidates:
        why += f" could be about {examples(candidates)}"
    name = f"(unit of {os.path.basename(compilation.document)})"
    return Unit(Place(name, NAME_ONLY), why)


def _unit_of(compilation: Compilation, folder: str, records: Sequence[Record], locator: Locator) -> Unit:
    recorded = {locator.place(record.source, record.folder) for record in records}
    has_own_path = compilation.source != "" and not compilation.is_only_named
    if len(recorded) == 1 and not has_own_path:
        return Unit(recorded.pop())
    if compilation.is_only_named:
        return _unit_by_name(compilation, locator)
    if compilation.source:
        return _unit_by_path(compilation, folder, locator)
    if compilation.target:
        return _unit_by_object(compilation, folder, locator)
    return unknown_unit(compilation)


def _unit_by_name(compilation: Compilation, locator: Locator) -> Unit:
    source = normalized(compilation.source)
    if is_absolute(source) or ("/" in source and locator.project_file(source, locator.root)):
        return Unit(locator.place(source, locator.root))
    candidates = locator.ending_with(source) or locator.named(source)
    if candidates:
        return _one_of(candidates, compilation, locator)
    return Unit(Place(source, PROJECT if "/" in source else NAME_ONLY))


def _unit_by_path(compilation: Compilation, folder: str, locator: Locator) -> Unit:
    source = normalized(compilation.source)
    if is_absolute(source) or (folder and locator.exists(compilation.source, folder)):
        return Unit(locator.place(compilation.source, folder))
    if candidates := locator.ending_with(source):
        return _one_of(candidates, compilation, locator)
    if "/" not in source and compilation.has_depths:
        return Unit(Place(source, NAME_ONLY))
    return Unit(locator.place(source, folder))


def _unit_by_object(compilation: Compilation, folder: str, locator: Locator) -> Unit:
    target = compilation.target
    # Where make says that it works in build/app or in app, a.o is made from a source in app.
    has_folder = compilation.folder != "" and folder != "" and not target_folder(target)
    full_target = joined(folder, target) if has_folder else target
    for name in source_names(target):
        namesakes = locator.units_called(name)
        if has_folder:
            beside = [folder_of(full_target) + name_of(path) for path in namesakes]
            found = {locator.place(path, folder) for path in beside if locator.exists(path, folder)}
            if len(found) == 1:
                return Unit(found.pop())
        if candidates := likeliest_sources(full_target, namesakes):
            return _one_of(candidates, compilation, locator)
    name = without_ending(name_of(normalized(target)))
    if spells_source(target) and not locator.units_called(name):
        # The project has no such file, so the build made it, or else the sources are not at hand.
        has_sources = any(map(is_unit, locator.tree.files))
        return Unit(Place(name, EXTERNAL if has_sources else NAME_ONLY))
    return unknown_unit(compilation)


def _one_of(candidates: Sequence[str], compilation: Compilation, locator: Locator) -> Unit:
    files = sorted({locator.tree.real(path) or path for path in candidates})
    if len(files) > 1:
        return unknown_unit(compilation, files)
    return Unit(Place(files[0], PROJECT))

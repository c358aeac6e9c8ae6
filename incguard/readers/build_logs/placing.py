"""Says which files of the project a compilation is about. A unit is never guessed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from incguard.errors import examples
from incguard.fs.snapshot import Tree
from incguard.graph.endings import is_unit
from incguard.graph.model import EXTERNAL, NAME_ONLY, PROJECT
from incguard.graph.names import FileIndex, ancestors, folder_of, is_absolute, name_of, without_ascent, without_ending
from incguard.readers.build_logs.build_records import BuildRecords, Record
from incguard.readers.build_logs.compilations import (
    Compilation,
    likeliest_sources,
    source_names,
    spells_source,
    target_folder,
)
from incguard.readers.build_paths import BuildFiles, joined, normalized, with_closing_slash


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


# Finds the file that a path in a depfile or a log stands for.

# What precedes a system header's spelling in its path.
_SYSTEM_FOLDER = re.compile(
    r"(?i)^.*/(include|ucrt|um|shared)/([\w-]+-linux-[\w-]+/)?(c\+\+/(v1|[\d.]+)/([\w-]+-linux-[\w-]+/)?)?"
)


class Place(NamedTuple):
    path: str  # an external's is its spelling
    kind: str


class Locator:
    """A `folder` is where the compiler ran, as an absolute path. It is empty if that is not known."""

    def __init__(self, tree: Tree, build_files: BuildFiles) -> None:
        self.tree = tree
        self.root = normalized(tree.root)
        self._build_files = build_files
        self.place = cache(self._find_place)
        self.exists = cache(self._find_whether_exists)

    def project_file(self, path: str, folder: str) -> str | None:
        place = self.place(path, folder)
        if place.kind == PROJECT and place.path in self.tree.files:
            return place.path
        return None

    def named(self, name: str) -> Sequence[str]:
        """The project's files and links that have this name, in any letter case."""
        return self._index.with_name_of(name)

    def ending_with(self, path: str) -> list[str]:
        return self._index.ending_with(without_ascent(normalized(path)))

    def units_called(self, name: str) -> Sequence[str]:
        """With or without their ending."""
        return self._units_by_name.get(name, ())

    def _find_place(self, written_path: str, folder: str) -> Place:
        path = normalized(written_path)
        if not folder and not is_absolute(path):
            # With no sources at hand, a relative path is all there is to tell the project's files by.
            guess = without_ascent(path)
            return Place(self.tree.real(guess) or guess, PROJECT)
        relative_path = self._from_root(written_path, folder)
        if not relative_path:
            return Place(_SYSTEM_FOLDER.sub("", path), EXTERNAL)
        real_path = self.tree.real(relative_path) or self._in_other_case(relative_path)
        if real_path:
            return Place(real_path, PROJECT)
        return Place(relative_path, EXTERNAL)

    def _from_root(self, written_path: str, folder: str) -> str | None:
        path = joined(folder, written_path)
        # After a link, `..` does not lead back to where the link is.
        as_walked = os.path.join(folder, written_path)
        goes_up = "/../" in as_walked and os.path.isabs(as_walked) and self._is_file(as_walked)
        if goes_up and (through_links := self.tree.relative(as_walked)):
            return through_links
        relative_path = self._build_files.relative(path)
        is_below_root = path.startswith(with_closing_slash(self.root))
        if relative_path is None and is_below_root:
            # The folder is one of this machine's, though the build's absolute paths are another's.
            return self.tree.relative(path)
        return relative_path

    def _in_other_case(self, path: str) -> str | None:
        """Windows and macOS open a file by any letter case, and compilers repeat the one in the include."""
        matches = [each for each in self.named(name_of(path)) if each.lower() == path.lower()]
        if len(matches) == 1 and not self._is_file(self.tree.full_path(path)):
            return self.tree.real(matches[0])
        return None

    def _find_whether_exists(self, path: str, folder: str) -> bool:
        """As a file of the project, or of the build."""
        return self.project_file(path, folder) is not None or self._is_file(joined(folder, path))

    def _is_file(self, path: str) -> bool:
        return "\0" not in path and self.tree.snapshot.is_file(path)

    @cached_property
    def _index(self) -> FileIndex:
        return FileIndex(sorted((*self.tree.files, *self.tree.aliases)))

    @cached_property
    def _units_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(filter(is_unit, self.tree.files)):
            name = name_of(path)
            by_name.setdefault(name, []).append(path)
            by_name.setdefault(without_ending(name), []).append(path)
        return by_name


# Finds the folder in which the compiler ran, since the paths in its output start from there.

_SAMPLE_SIZE = 50
# Build folders are looked for this far below the root, as in out/build/debug.
_BUILD_FOLDER_DEPTH = 3


class WorkingFolders:
    def __init__(self, locator: Locator, records: BuildRecords) -> None:
        self._locator = locator
        self._records = records
        self.around = cache(self._find_around)

    def records_of(self, compilation: Compilation) -> list[Record]:
        """Several, if the document is in no build folder and more than one knows the object."""
        if not compilation.target:
            return []
        for folder in (*self._stated(compilation), *self.around(compilation.document)):
            if record := self._records.find(compilation.target, folder):
                return [record]
        records = [self._records.find(compilation.target, folder) for folder in self._build_folders]
        return [record for record in records if record]

    def find(self, compilation: Compilation, records: Sequence[Record]) -> str:
        """Of the likely folders, the first from which most paths lead to files. Empty if none fits, or several do."""
        paths = [header.path for header in compilation.headers if not is_absolute(header.path)][:_SAMPLE_SIZE]
        if compilation.source and not compilation.is_only_named and not is_absolute(compilation.source):
            paths.append(compilation.source)
        stated = self._stated(compilation)
        recorded = [record.folder for record in records]
        if not paths:
            return next(iter(stated + recorded), "")
        best_folder = ""
        most_files = 0
        for folder in (*stated, *recorded, *self._by_depfile(compilation), *self.around(compilation.document)):
            files = self._count_files(paths, folder)
            if files == len(paths) or (files and folder in stated):
                return folder
            if files > most_files:
                best_folder = folder
                most_files = files
        counts = {folder: self._count_files(paths, folder) for folder in self._by_source(compilation)}
        most_by_source = max(counts.values(), default=0)
        if most_by_source <= most_files:
            return best_folder
        best = [folder for folder, files in counts.items() if files == most_by_source]
        return best[0] if len(best) == 1 else ""

    def _count_files(self, paths: Sequence[str], folder: str) -> int:
        return sum(self._locator.exists(path, folder) for path in paths)

    def _stated(self, compilation: Compilation) -> list[str]:
        if not compilation.folder:
            return []
        if is_absolute(compilation.folder):
            return [normalized(compilation.folder)]
        folders = [joined(start, compilation.folder) for start in self.around(compilation.document)]
        return [folder for folder in folders if "\0" not in folder and self._locator.tree.snapshot.is_folder(folder)]

    def _by_depfile(self, compilation: Compilation) -> list[str]:
        """A depfile usually lies beside its object, whose path starts from the working folder."""
        if compilation.has_depths or not compilation.target:
            return []
        around = self.around(compilation.document)
        beside = with_closing_slash(around[0].removesuffix("/.deps"))
        return [folder for folder in around if folder_of(joined(folder, compilation.target)) == beside]

    def _by_source(self, compilation: Compilation) -> Iterator[str]:
        """Those from which the source's path leads to a file of the project."""
        if not compilation.source or is_absolute(compilation.source):
            return
        source = normalized(compilation.source)
        tail = without_ascent(source)
        # Which subfolder it was cannot be told, and does not matter to paths that leave it.
        subfolders = "-/" * source.count("../")
        for path in self._locator.ending_with(source):
            yield joined(self._locator.root, path.removesuffix(tail) + subfolders)

    def _find_around(self, document: str) -> list[str]:
        """The document's folder, those above it, and the root."""
        folder = normalized(os.path.dirname(self._locator.tree.snapshot.real_path(document)))
        # The last of the ancestors is the empty path.
        above = ancestors(with_closing_slash(folder))[:-1]
        return list(dict.fromkeys([*map(normalized, above), self._locator.root]))

    @cached_property
    def _build_folders(self) -> list[str]:
        snapshot = self._locator.tree.snapshot
        found = []
        folders = [self._locator.root]
        for _ in range(_BUILD_FOLDER_DEPTH + 1):
            below = []
            for folder in folders:
                try:
                    listing = snapshot.list_folder(folder)
                except OSError:
                    continue
                if "build.ninja" in listing.files or "CMakeCache.txt" in listing.files:
                    found.append(folder)
                else:
                    below += [f"{folder}/{name}" for name in listing.subfolders if not name.startswith(".")]
            folders = below
        return found

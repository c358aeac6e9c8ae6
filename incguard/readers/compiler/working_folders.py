"""Finds the folder in which the compiler ran, since the paths in its output start from there."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from incguard.graph.names import ancestors, folder_of, is_absolute, without_ascent
from incguard.readers.compiler.build_paths import joined, normalized, with_closing_slash
from incguard.readers.compiler.build_records import BuildRecords, Record
from incguard.readers.compiler.compilations import Compilation
from incguard.readers.compiler.locator import Locator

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

"""Gives each path in a depfile or a log its node in the graph."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from incguard.errors import IncguardError
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL
from incguard.graph.names import ancestors, is_absolute, name_of, without_ascent
from incguard.readers.compiler.build_paths import BuildPathMap, joined, normalized, with_closing_slash
from incguard.readers.compiler.compilations import Compilation

# What precedes a system header's spelling in its path.
_SYSTEM_FOLDER = re.compile(
    r"(?i)^.*/(include|ucrt|um|shared)/([\w-]+-linux-[\w-]+/)?(c\+\+/(v1|[\d.]+)/([\w-]+-linux-[\w-]+/)?)?"
)
_SAMPLE_SIZE = 50


class Locator:
    """`working_folder` is where the compiler ran, or None if that is not known."""

    def __init__(self, builder: GraphBuilder, tree: Tree, compilations: Sequence[Compilation]) -> None:
        self._builder = builder
        self._tree = tree
        self._root = with_closing_slash(normalized(tree.root))
        self._files: dict[tuple[str | None, str], int] = {}
        written_paths: set[str] = set()
        for compilation in compilations:
            written_paths.update(file.path for file in compilation.files())
        self._build_paths = BuildPathMap(tree, map(normalized, written_paths))

    def working_folder(self, compilation: Compilation) -> str | None:
        """Of the document's folder, those above it and the root, the first from which most paths lead to files."""
        relative_paths = [file.path for file in compilation.files() if not is_absolute(file.path)]
        sample = [normalized(path) for path in relative_paths[:_SAMPLE_SIZE]]
        document_folder = normalized(os.path.dirname(self._tree.snapshot.real_path(compilation.document)))
        # The last of the ancestors is the empty path.
        folders = ancestors(with_closing_slash(document_folder))[:-1]
        best_folder = None
        most_files = 0
        for folder in (*folders, self._root):
            files = [path for path in sample if self._is_project_file(path, folder)]
            if len(files) > most_files:
                best_folder = folder
                most_files = len(files)
        return best_folder

    def unit(self, compilation: Compilation, working_folder: str | None) -> int:
        builder = self._builder
        if compilation.unit is None:
            return builder.name_only(f"(unit of {os.path.basename(compilation.document)})")
        path = normalized(compilation.unit.path)
        if not is_absolute(path) and not self._is_project_file(path, working_folder or self._root):
            unit = self._unit_by_end_of_path(path, compilation)
            if unit is not None:
                return unit
        unit = self.file(path, working_folder)
        if builder.kinds[unit] != EXTERNAL:
            return unit
        # A generated unit is kept for the project's headers that it reads.
        if any(self._build_paths.file(normalized(header.path)) for header in compilation.headers):
            return builder.name_only(name_of(path))
        raise IncguardError(f"{compilation.document}: {path} is not under {self._tree.root}. Pass --source-root.")

    def file(self, written_path: str, working_folder: str | None) -> int:
        key = (working_folder, written_path)
        if key not in self._files:
            self._files[key] = self._locate(normalized(written_path), working_folder)
        return self._files[key]

    def _unit_by_end_of_path(self, path: str, compilation: Compilation) -> int | None:
        """cl echoes only the name, and a build tool only the object's path."""
        matches = [file for file in self._tree.files if f"/{file}".endswith(f"/{path}")]
        if len(matches) == 1:
            return self._builder.file(matches[0])
        if "/" in path or not compilation.has_depths:
            return None
        if path in self._builder.ids:
            return self._builder.ids[path]
        return self._builder.name_only(path)

    def _locate(self, path: str, working_folder: str | None) -> int:
        is_guessed = False
        if is_absolute(path):
            relative_path = self._build_paths.relative(path)
        elif working_folder is not None:
            relative_path = self._from_root(path, working_folder)
        else:
            # With no sources at hand, a relative path is all there is to tell the project's files by.
            relative_path = without_ascent(path)
            is_guessed = True
        if not relative_path:
            return self._builder.external(_SYSTEM_FOLDER.sub("", path))
        real_path = self._tree.real(relative_path)
        if real_path or is_guessed:
            return self._builder.file(real_path or relative_path)
        return self._builder.external(relative_path)

    def _is_project_file(self, path: str, working_folder: str) -> bool:
        return self._tree.real(self._from_root(path, working_folder) or "") is not None

    def _from_root(self, path: str, working_folder: str) -> str | None:
        full_path = joined(working_folder, path)
        if not full_path.startswith(self._root):
            return None
        return full_path.removeprefix(self._root)

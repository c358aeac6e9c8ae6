"""Paths that a build wrote, perhaps on another machine, as paths in this tree."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from incguard.fs.snapshot import Snapshot, Tree, path_below
from incguard.fs.text import to_nfc
from incguard.graph.names import ancestors, folder_of, is_absolute

MAX_PATH_LENGTH = 4096


def normalized(path: str) -> str:
    """With `/`, composed accents, no dots to resolve, and a capital drive letter."""
    path = posixpath.normpath(to_nfc(path).replace("\\", "/"))
    if path[1:3] == ":/":
        return path[0].upper() + path[1:]
    return path


def joined(folder: str, path: str) -> str:
    if not folder or is_absolute(path):
        return normalized(path)
    return normalized(f"{folder}/{path}")


def with_closing_slash(folder: str) -> str:
    return folder.rstrip("/") + "/"


def has_drive(path: str) -> bool:
    return path[1:2] == ":"


class BuildPathMap:
    """`samples` are paths of files that the build used, from which the project's root in that build is found."""

    def __init__(self, tree: Tree, samples: Iterable[str]) -> None:
        self._tree = tree
        self._relative_paths: dict[str, str | None] = {}
        self._is_in_project: dict[str, bool] = {}
        # None if the build was made here.
        self.foreign_root = self._find_foreign_root(filter(is_absolute, samples))

    def relative(self, path: str) -> str | None:
        """An absolute path from the build as a path below the root, whether or not it exists; None if outside."""
        if path not in self._relative_paths:
            self._relative_paths[path] = self._find_relative(path)
        return self._relative_paths[path]

    def file(self, path: str) -> str | None:
        """None unless it is one of the project's files."""
        return self._tree.real(self.relative(path) or "")

    def is_in_project(self, path: str) -> bool:
        """Whether it is a file of the project, or any folder in it: one that git ignores may hold links."""
        if path not in self._is_in_project:
            is_folder = self.relative(path) is not None and self._tree.snapshot.is_folder(self.full_path(path))
            self._is_in_project[path] = is_folder or self.file(path) is not None
        return self._is_in_project[path]

    def is_of_build(self, path: str, build_folder: str) -> bool:
        """Whether it lies where a build writes files: below the project's root, or below the command's folder."""
        return path.startswith(with_closing_slash(build_folder)) or self.relative(path) is not None

    def canonical(self, path: str) -> str:
        """The same for all the paths that lead to one place in the project."""
        relative_path = self.relative(path)
        if relative_path is None:
            return path
        return joined(self.foreign_root or self._tree.root, relative_path)

    def folder(self, path: str) -> str:
        """As a search path has it."""
        relative_path = self.relative(path)
        if relative_path == "":
            return ""
        return with_closing_slash(relative_path or path)

    def full_path(self, path: str) -> str:
        relative_path = self.relative(path)
        if relative_path is None:
            return path
        return self._tree.full_path(relative_path)

    def _find_relative(self, path: str) -> str | None:
        root = self.foreign_root
        if root is None:
            return self._local_relative(path)
        rest = path[len(root) :]
        if has_drive(root) and f"{path}/".lower().startswith(root.lower()):
            return self._tree.real(rest) or self._ignoring_case(rest) or rest
        if f"{path}/".startswith(root):
            return rest
        return None

    def _local_relative(self, path: str) -> str | None:
        if not os.path.isabs(path):
            return None
        # A listed file has no link on its way, so the disk need not be asked.
        rest = path_below(path, self._tree.root) or path
        if rest in self._tree.files:
            return rest
        relative_path = self._tree.relative(path)
        # In an ASCII locale, the disk cannot be asked about other names.
        if relative_path is None and rest != path and not rest.isascii():
            return rest
        return relative_path

    def _find_foreign_root(self, samples: Iterable[str]) -> str | None:
        foreign: set[str] = set()
        for path in samples:
            if path not in foreign and self._tree.real(self._local_relative(path) or ""):
                return None
            foreign.add(path)
        votes: Counter[str] = Counter()
        for path in foreign:
            root = self._shortest_root(path)
            if root:
                votes[root] += 1
        return max(sorted(votes), key=lambda root: votes[root], default=None)

    def _shortest_root(self, path: str) -> str | None:
        """The shortest start of the path whose rest is in the tree."""
        for slash in re.finditer("/", path):
            rest = path[slash.end() :]
            if self._tree.real(rest) or (has_drive(path) and self._ignoring_case(rest)):
                return path[: slash.end()]
        return None

    def _ignoring_case(self, path: str) -> str | None:
        """Windows tools change the case of paths."""
        return self._paths_by_lower_case.get(path.lower())

    @cached_property
    def _paths_by_lower_case(self) -> dict[str, str]:
        """Of files and of folders."""
        folders: set[str] = set()
        for path in self._tree.files:
            folders.update(ancestors(folder_of(path)))
        paths = [folder.removesuffix("/") for folder in sorted(folders)]
        paths += self._tree.files
        return {path.lower(): path for path in paths}


class BuildFiles(BuildPathMap):
    """Also reads the build's own files, by the paths that the build had for them."""

    def __init__(self, tree: Tree, samples: Iterable[str], snapshot: Snapshot) -> None:
        super().__init__(tree, samples)
        self._snapshot = snapshot

    def exists(self, path: str) -> bool:
        return self._snapshot.is_file(self.full_path(path))

    def read(self, path: str) -> bytes:
        return self._snapshot.read(self.full_path(path))

    def read_text(self, path: str) -> str:
        return self._snapshot.read_text(self.full_path(path))

"""Finds the file that a path in a depfile or a log stands for."""

import os
import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from incguard.fs.tree import Tree
from incguard.graph.endings import is_unit
from incguard.graph.model import EXTERNAL, PROJECT
from incguard.graph.names import FileIndex, is_absolute, name_of, without_ascent, without_ending
from incguard.readers.compiler.build_paths import BuildFiles, joined, normalized, with_closing_slash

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

"""Paths that a build wrote, perhaps on another machine, as paths in this tree."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree
from incguard.graph.names import is_absolute

MAX_PATH_LENGTH = 4096


def joined(folder: str, path: str) -> str:
    full = path if is_absolute(path) or not folder else f"{folder}/{path}"
    full = posixpath.normpath(to_nfc(full).replace("\\", "/"))
    return full[0].upper() + full[1:] if full[1:3] == ":/" else full


class BuildPathMap:
    """`samples` are paths of files that the build used, from which the project's root in that build is found."""

    def __init__(self, tree: Tree, samples: Iterable[str]) -> None:
        self._tree = tree
        self._known: dict[str, str | None] = {}
        self.foreign_root = self._find_root([path for path in set(samples) if is_absolute(path)])

    def _find_root(self, samples: Sequence[str]) -> str | None:
        if any(self._tree.real(self._tree.relative(path) or "") for path in samples if os.path.isabs(path)):
            return None
        votes: Counter[str] = Counter()
        for path in samples:
            cuts = (match.end() for match in re.finditer("/", path))
            if cut := next((cut for cut in cuts if self._in_tree(path[cut:], path[1:2] == ":")), None):
                votes[path[:cut]] += 1
        return max(sorted(votes), key=votes.__getitem__, default=None)

    def _in_tree(self, path: str, ignore_case: bool) -> str | None:
        return self._tree.real(path) or (self._folded.get(path.lower()) if ignore_case else None)

    @cached_property
    def _folded(self) -> dict[str, str]:
        """Windows tools change the case of paths."""
        folders = {path[:index] for path in self._tree.stamps for index, mark in enumerate(path) if mark == "/"}
        return {path.lower(): path for path in (*folders, *self._tree.stamps)}

    def relative(self, path: str) -> str | None:
        """An absolute path from the build as a path below the root, whether or not it exists; None if outside."""
        if path not in self._known:
            root = self.foreign_root
            if root is None:
                self._known[path] = self._tree.relative(path) if os.path.isabs(path) else None
            elif root[1:2] == ":" and f"{path}/".lower().startswith(root.lower()):
                self._known[path] = self._in_tree(path[len(root) :], True) or path[len(root) :]
            else:
                self._known[path] = path[len(root) :] if f"{path}/".startswith(root) else None
        return self._known[path]

    def file(self, path: str) -> str | None:
        return self._tree.real(self.relative(path) or "")

    def folder(self, path: str) -> str:
        """As a search path has it."""
        inside = self.relative(path)
        return "" if inside == "" else f"{(inside or path).rstrip('/')}/"

    def on_disk(self, path: str) -> str:
        inside = self.relative(path)
        return path if inside is None else self._tree.on_disk(inside)

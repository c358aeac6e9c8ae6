"""What lies at one path, as far as an include is concerned."""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from incguard.fs.tree import Tree, is_outside
from incguard.link.namesakes import Namesakes
from incguard.link.settings import SourceSettings


class Resolution(NamedTuple):
    """With no `path`, the include is external."""

    path: str | None = None
    problem: str | None = None
    candidates: tuple[str, ...] = ()
    inferred_root: str | None = None  # if no search path led to it
    has_project_namesake: bool = False  # it was taken for the system's all the same


EXTERNAL_HEADER = Resolution()


class HeaderLookup:
    """What the resolvers for different builds share."""

    def __init__(self, tree: Tree, settings: SourceSettings) -> None:
        self.tree = tree
        self.hints = settings.hints
        self._is_generated = settings.is_generated
        self._unlisted: dict[str, Resolution | None] = {}

    @cached_property
    def namesakes(self) -> Namesakes:
        return Namesakes([*self.tree.files, *self.tree.aliases])

    def is_generated_path(self, path: str) -> bool:
        return self._is_generated is not None and self._is_generated(path, False)

    def is_generated_spelling(self, spelling: str) -> bool:
        return self._is_generated is not None and self._is_generated(spelling, True)

    def at(self, path: str) -> Resolution | None:
        """None if there is no such file. One that is ignored, generated or outside the project is external."""
        real = self.tree.real(path)
        if real is not None:
            return self._listed(real)
        if path not in self._unlisted:
            self._unlisted[path] = self._probe(path)
        return self._unlisted[path]

    def _listed(self, path: str) -> Resolution:
        if self.is_generated_path(path):
            return EXTERNAL_HEADER
        return Resolution(path)

    def _probe(self, path: str) -> Resolution | None:
        tree = self.tree
        leaves_root = is_outside(path)
        # Without git, the listing has every file below the root.
        if not leaves_root and not tree.uses_git:
            return None
        full_path = os.path.join(tree.root, path)
        if not tree.snapshot.is_file(full_path):
            return None
        if leaves_root:
            # The path may come back in, as ../project/a.h does.
            real = tree.real(tree.relative(full_path) or "")
            if real is not None:
                return self._listed(real)
        return EXTERNAL_HEADER

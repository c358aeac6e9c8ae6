"""What lies at one path, as far as an include is concerned."""

import os
from functools import cached_property
from typing import NamedTuple

from incguard.fs.tree import is_outside
from incguard.graph.endings import TEMPLATE_ENDINGS
from incguard.graph.names import normalize_path
from incguard.link.settings import SearchPath
from incguard.link.sources import Sources
from incguard.link.unlisted import UnlistedHeaders


class Resolution(NamedTuple):
    """With no `path`, the include is external."""

    path: str | None = None
    problem: str | None = None
    candidates: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # other files that it may mean, if `path` is only the likeliest
    inferred_root: str | None = None  # if no search path led to it
    has_project_namesake: bool = False  # it was taken for the system's all the same
    unlisted: str | None = None  # the file that it is, or is made from, if that is on the disk but not the project's
    absent: str | None = None  # the part of the project that it may be in, and that is not on the disk


EXTERNAL_HEADER = Resolution()


class HeaderLookup:
    """What the resolvers for different builds share."""

    def __init__(self, sources: Sources) -> None:
        settings = sources.settings
        self.tree = tree = sources.tree
        self.index = sources.index
        self.hints = settings.hints
        self.forced_headers = {header for unit in sources.units for header in unit.forced}
        self.absent = [path for path in sorted(tree.absent) if not settings.is_set_aside(path)]
        self.has_generated = settings.is_generated is not None
        self._is_generated = settings.is_generated
        self._unlisted: dict[str, Resolution | None] = {}
        self._real_folders: dict[str, str | None] = {}
        self._is_folder: dict[str, bool] = {}

        of_commands = sources.searches
        given = [flags.search for flags in settings.flags.values()]
        folders = [folder for search in given + of_commands for folder in search.quote_folders + search.folders]
        is_inferred = not of_commands and any(search.inferred for search in given)
        self.unlisted_headers = UnlistedHeaders(self, folders, is_inferred, sources.watched_macros)

    @cached_property
    def templates(self) -> dict[str, str]:
        """By the path of the file that the build would make of each."""
        paths = [path for path in self.tree.files if path.endswith(TEMPLATE_ENDINGS)]
        # Of several, the first ending wins.
        return {
            path.removesuffix(ending): path
            for ending in reversed(TEMPLATE_ENDINGS)
            for path in paths
            if path.endswith(ending)
        }

    def may_be_beside(self, spelling: str, folder: str, ignores_case: bool) -> bool:
        """Whether an include in quotes may mean something in its own folder, be it a file that is yet to be made."""
        place = folder + spelling
        return bool(self.has_generated or self.absent or place in self.templates or self.find(place, ignores_case))

    def is_generated_path(self, path: str) -> bool:
        return self._is_generated is not None and self._is_generated(path, False)

    def is_generated_spelling(self, spelling: str) -> bool:
        return self._is_generated is not None and self._is_generated(spelling, True)

    def is_exact(self, search: SearchPath) -> bool:
        """Whether what the search does not find is certainly not the project's."""
        return search.exact and not any(map(self.is_yet_to_be_made, search.folders))

    def is_yet_to_be_made(self, folder: str) -> bool:
        """Whether a search folder lies below the root and is missing. A build may fill it with links or copies."""
        if folder not in self._is_folder:
            full_path = os.path.join(self.tree.root, folder)
            self._is_folder[folder] = is_outside(folder) or self.tree.snapshot.is_folder(full_path)
        return not self._is_folder[folder]

    def find(self, place: str, ignores_case: bool = False) -> Resolution | None:
        """Like `at`, for a folder and a spelling that have just been joined."""
        path = normalize_path(place)
        if self.tree.has_links and "/../" in place:
            path = self._past_links(place) or path
        found = self.at(path)
        if found or not ignores_case:
            return found
        for other in sorted(self.index.ignoring_case(path)):
            if len(other) == len(path):
                return self.at(other)
        return None

    def at(self, path: str) -> Resolution | None:
        """None if there is no such file. One that is ignored, generated or outside the project is external."""
        real = self.tree.real(path)
        if real is not None:
            return self._listed(real)
        if path not in self._unlisted:
            self._unlisted[path] = self._probe(path)
        return self._unlisted[path]

    def _past_links(self, place: str) -> str | None:
        """A `..` after a link leads up from where the link ends."""
        before, _, after = place.rpartition("/../")
        if before not in self._real_folders:
            self._real_folders[before] = self.tree.relative(os.path.join(self.tree.root, before))
        folder = self._real_folders[before]
        if folder is None:
            return None
        return normalize_path(f"{folder or '.'}/../{after}")

    def _listed(self, path: str) -> Resolution:
        if self.is_generated_path(path):
            self.unlisted_headers.note_generated(path)
            return EXTERNAL_HEADER
        return Resolution(path)

    def _probe(self, path: str) -> Resolution | None:
        tree = self.tree
        # Without git, the listing has every file below the root.
        if not tree.uses_git and not is_outside(path):
            return None
        full_path = os.path.join(tree.root, path)
        if not tree.snapshot.is_file(full_path):
            return None
        # The path may come back in, as ../project/a.h does, or be a link in a build folder.
        real = tree.real(tree.relative(full_path) or "")
        if real is not None:
            # Windows opens a file by any letter case. Whether an include may is up to `ignore-case`, on every system.
            if os.path.normcase(real) == os.path.normcase(path):
                return None
            return self._listed(real)
        if self.is_generated_path(path):
            self.unlisted_headers.note_generated(path)
            return EXTERNAL_HEADER
        return Resolution(unlisted=path)

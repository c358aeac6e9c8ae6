"""Headers that are on the disk but are not the project's: generated, ignored by git, or outside the root.

They are external, and yet one may include the project's files, or be a copy of one. A chain would then go unseen.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from incguard.cpp.directive import QUOTE, HeaderName
from incguard.cpp.scan import Scan, scan
from incguard.graph.names import folder_of, is_absolute, name_of, normalize_path
from incguard.graph.standard import SYSTEM_FOLDERS, is_system_header

if TYPE_CHECKING:
    from incguard.link.lookup import HeaderLookup, Resolution

_MAX_GUESSED_FOLDERS = 200


class _Step(NamedTuple):
    """Where one header's includes may lead."""

    project_files: set[str]
    unlisted: set[str]


class UnlistedHeaders:
    """One serves all builds, with their `folders` pooled. It may so find too much, which only raises a doubt."""

    def __init__(
        self, lookup: HeaderLookup, folders: Sequence[str], is_inferred: bool, watched: frozenset[str]
    ) -> None:
        self.scans: dict[str, Scan] = {}  # of those that an include has led to
        self._watched = watched
        self._lookup = lookup
        self._tree = lookup.tree
        self._folders = folders
        self._is_inferred = is_inferred
        self._steps: dict[str, _Step] = {}
        self._harmless: set[str] = set()

    def project_files_behind(self, header: str) -> tuple[str, ...]:
        """Those that it may include, directly or through other such headers, or that one of these is a copy of."""
        project_files: set[str] = set()
        seen = {header}
        pending = [header]
        while pending:
            step = self._step(pending.pop())
            project_files |= step.project_files
            new = step.unlisted - seen - self._harmless
            seen |= new
            pending += new
        if not project_files:
            self._harmless |= seen
        return tuple(sorted(project_files))

    def note_generated(self, header: str) -> None:
        """The config says that it is not to be followed. It may still change a macro that a build sets."""
        if self._watched and header not in self.scans:
            self.scans[header] = scan(self.content(header), self._watched)

    def on_disk(self, spelling: str) -> Iterator[Resolution]:
        """What the spelling leads to from any build's folders, or with none given, from a likely build folder."""
        for folder in self._folders_by_entry.get(spelling.partition("/")[0], ()):
            found = self._lookup.at(normalize_path(folder + spelling))
            if found:
                yield found

    def _step(self, header: str) -> _Step:
        if header not in self._steps:
            self._steps[header] = self._read(header)
        return self._steps[header]

    def _read(self, header: str) -> _Step:
        step = _Step(set(), set())
        data = self.content(header)
        if not data:
            return step
        step.project_files.update(self._originals(header, data))
        self.scans[header] = scan(data, self._watched)
        for directive in self.scans[header].directives:
            if not directive.names_header:
                continue
            for found in self._meanings(directive.name, folder_of(header)):
                if found.path:
                    step.project_files.add(found.path)
                if found.unlisted:
                    step.unlisted.add(found.unlisted)
        return step

    def content(self, path: str) -> bytes:
        if path.startswith(SYSTEM_FOLDERS):
            return b""
        try:
            return self._tree.snapshot.read(os.path.join(self._tree.root, path))
        except OSError:
            # A compiler could not read it either.
            return b""

    def _originals(self, header: str, data: bytes) -> Iterator[str]:
        """A build may copy the project's headers into a folder of its own."""
        name = name_of(header)
        for root in self._lookup.index.roots(name):
            found = self._lookup.at(root + name)
            if found and found.path and found.path != header and self.content(found.path) == data:
                yield found.path

    def _meanings(self, name: HeaderName, folder: str) -> Iterator[Resolution]:
        spelling = normalize_path(name.spelling)
        if is_absolute(spelling) or name.form == QUOTE:
            beside = self._lookup.at(normalize_path(os.path.join(folder, spelling)))
            if beside:
                yield beside
                return
        if is_system_header(spelling):
            return
        yield from self.on_disk(spelling)
        if self._is_inferred:
            for root in self._lookup.index.roots(spelling):
                found = self._lookup.at(root + spelling)
                if found:
                    yield found

    @cached_property
    def _folders_by_entry(self) -> dict[str, list[str]]:
        """The folders that hold each name. Probing each folder for each include would take far longer."""
        folders = list(self._folders)
        if self._is_inferred:
            folders += self._likely_build_folders()
        by_entry: dict[str, list[str]] = defaultdict(list)
        for folder in dict.fromkeys(folders):
            by_entry[".."].append(folder)
            if not folder.startswith(SYSTEM_FOLDERS):
                subfolders, files = self._entries(folder)
                for name in (*subfolders, *files):
                    by_entry[name].append(folder)
        return by_entry

    def _likely_build_folders(self) -> list[str]:
        """The top folders that git ignores, and the folders in them, such as build/include/."""
        if not self._tree.uses_git:
            return []
        listed = {path.partition("/")[0] for path in self._tree.files}
        tops = [top for top in self._subfolders("") if top.rstrip("/") not in listed]
        inner = [folder for top in tops for folder in self._subfolders(top)]
        return (tops + inner)[:_MAX_GUESSED_FOLDERS]

    def _subfolders(self, folder: str) -> list[str]:
        names, _ = self._entries(folder)
        return [f"{folder}{name}/" for name in names if not name.startswith(".")]

    def _entries(self, folder: str) -> tuple[list[str], list[str]]:
        try:
            return self._tree.snapshot.list_folder(os.path.join(self._tree.root, folder))
        except (OSError, ValueError):
            return [], []

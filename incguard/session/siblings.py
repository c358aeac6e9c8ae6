"""A project's releases as far as file names show them, for runs that must not read the other releases."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence

from incguard.fs.paths import shown_path
from incguard.fs.snapshot import path_below
from incguard.graph.endings import is_source
from incguard.graph.release import Release
from incguard.readers.discovery import Found, find_loose_docs
from incguard.readers.doxygen.formats import decode_page_name, home_of, is_site, page_by_name
from incguard.readers.inputs import Input, Kind
from incguard.readers.release_names import FolderGroup, group_folders, known_as, release_folder
from incguard.session.input_patterns import is_taken_out
from incguard.session.project import Project


class DocsByName:
    """`homes` has the sites and folders of graphs in each release folder. `groups` are the releases, oldest first."""

    def __init__(self, project: Project, more_documents: Iterable[str] = ()) -> None:
        self._project = project
        listed = [os.path.join(project.root, path) for path in project.tree.files if page_by_name(path)]
        pages = _pages_by_home([*listed, *map(os.path.abspath, more_documents)])
        self.homes: dict[str, list[str]] = {}
        described: dict[str, set[str]] = {}
        for home in sorted(pages):
            if is_taken_out(project.configured_inputs, os.path.join(home, ""), project.context):
                continue
            folder = release_folder(project.snapshot, project.root, home)
            self.homes.setdefault(folder, []).append(shown_path(home))
            described.setdefault(folder, set()).update(pages[home])
        self.groups: list[FolderGroup] = group_folders(described)

    @property
    def newest(self) -> str | None:
        """None unless there are several."""
        return self.groups[-1].name if len(self.groups) > 1 else None

    def own_homes(self, folders: Iterable[str]) -> list[str]:
        """What `check` reads of these, when it is given no input. A run's HTML and XML say the same, so one will do."""
        return [self.homes[folder][0] for folder in folders if self._is_own_input(self.homes[folder][0])]

    def read_own(self, name: str) -> list[Release]:
        [group] = [group for group in self.groups if group.name == name]
        return self.read(self.own_homes(group.folders))

    def read(self, homes: Sequence[str]) -> list[Release]:
        """`homes` are all of one release. If it cannot be read it has a failure, which hides no other's findings."""
        project = self._project
        inputs = [each for home in homes for each in self._inputs_in(home)]
        if not inputs:
            return []
        releases = project.read(Found(inputs, []), project.context._replace(may_be_empty=True))
        # As for `check`, the configured inputs are the whole project.
        if project.configured_inputs and all(map(self._is_own_input, homes)):
            return [release.as_whole_project() for release in releases]
        return releases

    def is_all_named(self, release: Release) -> bool:
        """Whether the command line names, as folders, all that the configured inputs hold of the release."""
        project = self._project
        named = [project.snapshot.real_path(name) for name in project.request.inputs]
        folders = next((group.folders for group in self.groups if group.name == release.folder), [])

        def is_named(home: str) -> bool:
            return any(path_below(project.snapshot.real_path(home), name) is not None for name in named)

        own = [folder for folder in folders if self.own_homes([folder])]
        return bool(project.configured_inputs and own) and all(any(map(is_named, self.homes[each])) for each in own)

    def _is_own_input(self, home: str) -> bool:
        project = self._project
        if not project.configured_inputs:
            return not any(is_source(path) for path in project.tree.files)
        names = project.own_input_names(project.context._replace(may_be_empty=True))
        full_home = os.path.abspath(home)
        return any(path_below(full_home, os.path.abspath(name.path)) is not None for name in names)

    def _inputs_in(self, home: str) -> list[Input]:
        """A site is read from its index, as `check` reads it, so pages left by earlier runs are ignored."""
        snapshot = self._project.snapshot
        if is_site(snapshot, home, snapshot.list_folder(home).files):
            return [Input(Kind.SITE, home)]
        files = []
        for path, folder in snapshot.walk(home):
            # With CREATE_SUBDIRS, the graphs lie in folders such as d1/d2f/.
            folder.subfolders[:] = [name for name in folder.subfolders if name.startswith("d") and len(name) <= 3]
            files += [os.path.normpath(os.path.join(path, name)) for name in folder.files]
        return find_loose_docs([file for file in files if home_of(file) == home], self._project.context)


def _pages_by_home(documents: Iterable[str]) -> dict[str, set[str]]:
    """A page's name stands for the file that it describes."""
    pages: dict[str, set[str]] = {}
    for document in documents:
        page = page_by_name(document) or os.path.basename(document)
        name = decode_page_name(page) or page
        # Doxygen's versions differ in how they write capitals.
        pages.setdefault(home_of(document), set()).add(name.lower())
    return pages


def has_other_releases(project: Project, folders: Collection[str]) -> bool:
    groups = DocsByName(project).groups
    unseen = [group for group in groups if not known_as(group.name, folders)]
    return len(groups) > 1 and bool(unseen)

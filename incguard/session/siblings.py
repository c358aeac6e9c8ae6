"""A project's releases as far as file names show them, for runs that must not read the other releases."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from incguard.fs.paths import shown_path
from incguard.readers.doxygen.folders import home_of, page_by_name
from incguard.readers.doxygen.page_names import decode_page_name
from incguard.readers.release_names import FolderGroup, group_folders, known_as, release_folder
from incguard.session.input_patterns import is_taken_out
from incguard.session.project import Project


class DocsByName:
    """`homes` has the sites and folders of graphs in each release folder. `groups` are the releases, oldest first."""

    def __init__(self, project: Project, more_documents: Iterable[str] = ()) -> None:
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

"""A repository as one commit has it."""

import os
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from incguard.fs import git
from incguard.fs.checkout import MAX_LINKS
from incguard.fs.files import not_found
from incguard.fs.listing import FoundFiles, build_listing
from incguard.fs.objects import LINK_MODE, SUBMODULE_MODE, Entry, ObjectStore
from incguard.fs.snapshot import Folder, Listing, Snapshot, path_below
from incguard.fs.text import decode_name


class _Repository(NamedTuple):
    store: ObjectStore
    commit: str


class CommitSnapshot(Snapshot):
    """It holds nothing that was not committed. It is read in one process, since it has a pipe to git.

    It has each submodule at its recorded commit, if that is here. `today` says what the folders above `top` are called,
    and what git ignores.
    """

    def __init__(self, today: Snapshot, top: str, commit: str) -> None:
        self._today = today
        self._top = top
        self._listings: dict[str, Listing] = {}
        # These are by path from the top.
        self._blobs: dict[str, str] = {}
        self._link_blobs: dict[str, str] = {}
        self._repositories: dict[str, _Repository] = {}  # by folder, which is empty or ends in `/`
        self._missing_submodules: dict[str, str] = {}  # with the commit
        store = ObjectStore(top)
        try:
            entries = store.entries(commit)
        except git.GitError as error:
            raise git.with_remedy_for_history(error, top, commit) from None
        self._add_entries("", _Repository(store, commit), entries)

    def read(self, path: str) -> bytes:
        inside = self._locate(path) or ""
        if inside not in self._blobs:
            raise not_found()
        return self._read_object(inside, self._blobs[inside])

    def is_file(self, path: str) -> bool:
        return self._locate(path) in self._blobs

    def is_folder(self, path: str) -> bool:
        return self._locate(path) in self._folders

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def link_target(self, path: str) -> str | None:
        folder, name = os.path.split(os.path.abspath(path))
        inside = path_below(os.path.join(self._follow_links(folder), name), self._top)
        if inside not in self._link_blobs:
            return None
        return self._target_of(inside)

    def real_path(self, path: str) -> str:
        return self._follow_links(path)

    def list_folder(self, path: str) -> Folder:
        inside = self._locate(path)
        if inside is None or inside not in self._folders:
            raise not_found()
        stored = self._folders[inside]
        linked_folders = [name for name in stored.files if self.is_folder(os.path.join(path, name))]
        files = set(stored.files).difference(linked_folders)
        return Folder(sorted(stored.subfolders + linked_folders), sorted(files))

    def list_files(self, root: str) -> Listing:
        if root not in self._listings:
            found = self._find_below(root, "")
            found.uses_git = True
            self._listings[root] = build_listing(self, root, found, lambda folder: self._find_below(root, folder))
        return self._listings[root]

    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        """By today's rules, just as a revision is judged by today's config."""
        return self._today.ignored(root, paths)

    def _add_entries(self, folder: str, repository: _Repository, entries: list[Entry]) -> None:
        self._repositories[folder] = repository
        for entry in entries:
            path = folder + entry.path
            if entry.mode == LINK_MODE:
                self._link_blobs[path] = entry.object
            elif entry.mode != SUBMODULE_MODE:
                self._blobs[path] = entry.object
            elif submodule := repository.store.submodule(entry, os.path.join(self._top, path), repository.commit):
                self._add_entries(f"{path}/", _Repository(submodule.store, entry.object), submodule.entries)
            else:
                self._missing_submodules[path] = entry.object

    def _read_object(self, path: str, blob: str) -> bytes:
        folder = max(filter(path.startswith, self._repositories), key=len)
        store, commit = self._repositories[folder]
        try:
            return store.read(blob)
        except git.GitError as error:
            raise git.with_remedy_for_history(error, os.path.normpath(f"{self._top}/{folder}"), commit) from None

    @cached_property
    def _folders(self) -> dict[str, Folder]:
        """Links are among the files here."""
        folders = {"": Folder([], [])}

        def add(path: str) -> Folder:
            if path not in folders:
                folders[path] = Folder([], [])
                parent, _, name = path.rpartition("/")
                add(parent).subfolders.append(name)
            return folders[path]

        for path in (*self._blobs, *self._link_blobs):
            folder, _, name = path.rpartition("/")
            add(folder).files.append(name)
        return folders

    def _locate(self, path: str) -> str | None:
        """The real path, from the top."""
        try:
            return path_below(self._follow_links(path), self._top)
        except ValueError:
            return None

    def _follow_links(self, path: str) -> str:
        full = os.path.abspath(path)
        for _ in range(MAX_LINKS):
            if path_below(full, self._top) is None:
                full = self._today.real_path(full)
            inside = path_below(full, self._top)
            further = inside and self._past_first_link(inside)
            if not further:
                break
            full = further
        return full

    def _past_first_link(self, path: str) -> str | None:
        """From a path from the top to a full one. None if it goes through no link."""
        link = self._link_on_the_way(path)
        if link is None:
            return None
        return self._through(link, self._target_of(link), path)

    def _through(self, link: str, target: str, path: str) -> str:
        return os.path.normpath(os.path.join(self._top, os.path.dirname(link), target) + path.removeprefix(link))

    def _link_on_the_way(self, path: str) -> str | None:
        while path and path not in self._blobs:
            if path in self._link_blobs:
                return path
            path = path.rpartition("/")[0]
        return None

    def _target_of(self, link: str) -> str:
        return decode_name(self._read_object(link, self._link_blobs[link]))

    def _find_below(self, root: str, folder: str) -> FoundFiles:
        """`folder` is from `root`, and is empty or ends in `/`."""
        found = FoundFiles()
        inside = self._locate(f"{root}/{folder}")
        if inside is None:
            return found
        prefix = f"{inside}/".lstrip("/")
        for path, blob in self._blobs.items():
            if path.startswith(prefix):
                found.versions[folder + path.removeprefix(prefix)] = blob
        for path in self._link_blobs:
            if path.startswith(prefix):
                found.links.append(folder + path.removeprefix(prefix))
        return found

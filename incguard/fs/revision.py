"""A project's files as they were at a git revision."""

from __future__ import annotations

import errno
import os
import posixpath

from incguard.errors import IncguardError
from incguard.fs import git
from incguard.fs.snapshot import Folder, Snapshot
from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree

_LINK, _SUBMODULE = "120000", "160000"
_MAX_LINKS = 40


def _entries(root: str, commit: str) -> dict[str, tuple[str, str]]:
    """Each path's mode and object id."""
    listing = git.run(root, "ls-tree", "-r", "-z", commit)
    if listing is None:
        raise IncguardError(f"git cannot list the files of {commit}")
    split = (line.partition("\t") for line in git.names(listing))
    return {path: (facts[:6], facts.rpartition(" ")[2]) for facts, _, path in split}


def tree_at(current: Tree, commit: str) -> Tree:
    """Files that have not changed keep their stamps, so they are neither fetched from git nor scanned again."""
    root = current.root
    tree = Tree(root)
    tree.names_on_disk, tree.uses_git = current.names_on_disk, current.uses_git
    changed = set(git.names(git.run(root, "diff-index", "-z", "--relative", "--name-only", commit)))
    wanted: dict[str, tuple[str, str]] = {}
    for name, (mode, blob) in _entries(root, commit).items():
        path = to_nfc(name)
        if mode == _SUBMODULE:
            # A submodule's history is another repository's, so it counts as it is now.
            tree.stamps.update({each: stamp for each, stamp in current.stamps.items() if each.startswith(f"{path}/")})
        elif mode != _LINK and name not in changed and path in current.stamps:
            tree.stamps[path] = current.stamps[path]
        else:
            wanted[path] = mode, blob
    for (path, (mode, _)), data in zip(wanted.items(), git.read_blobs(root, [blob for _, blob in wanted.values()])):
        if mode == _LINK:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(data)))
            tree.links[path] = "" if target == "." else to_nfc(target)
        else:
            tree.put(path, data)
    tree.expand_links()
    return tree


class RevisionSnapshot(Snapshot):
    """The repository at `top` as a commit has it. It is read in one process, since it holds a pipe to git."""

    def __init__(self, top: str, commit: str) -> None:
        self._top = top
        self._objects = git.ObjectReader(top)
        self._files: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self._folders = {top: Folder([], [])}
        for name, (mode, blob) in _entries(top, commit).items():
            path = os.path.join(top, *name.split("/"))
            if mode == _SUBMODULE:
                continue
            table = self._links if mode == _LINK else self._files
            table[path] = blob
            self._folder(os.path.dirname(path)).files.append(os.path.basename(path))

    def _folder(self, path: str) -> Folder:
        if path not in self._folders:
            self._folders[path] = Folder([], [])
            self._folder(os.path.dirname(path)).subfolders.append(os.path.basename(path))
        return self._folders[path]

    def close(self) -> None:
        self._objects.close()

    def read(self, path: str) -> bytes:
        blob = self._files.get(self.real_path(path))
        if blob is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return self._objects.read(blob)

    def is_file(self, path: str) -> bool:
        return self.real_path(path) in self._files

    def is_folder(self, path: str) -> bool:
        return self.real_path(path) in self._folders

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def real_path(self, path: str) -> str:
        full = os.path.abspath(path)
        if not full.startswith(os.path.join(self._top, "")):
            full = os.path.realpath(full)
        for _ in range(_MAX_LINKS):
            link = self._first_link(full)
            if link is None:
                break
            target = os.fsdecode(self._objects.read(self._links[link]))
            full = os.path.normpath(os.path.join(os.path.dirname(link), target) + full[len(link) :])
        return full

    def _first_link(self, path: str) -> str | None:
        while self._links and path not in self._files and path not in self._folders:
            if path in self._links:
                return path
            if path == os.path.dirname(path):
                break
            path = os.path.dirname(path)
        return None

    def list_folder(self, path: str) -> Folder:
        stored = self._folders.get(self.real_path(path))
        if stored is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        linked_folders = [name for name in stored.files if self.is_folder(os.path.join(path, name))]
        files = set(stored.files).difference(linked_folders)
        return Folder(sorted(stored.subfolders + linked_folders), sorted(files))

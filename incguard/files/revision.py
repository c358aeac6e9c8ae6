"""A project's files as they were at a git revision."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence

from incguard.errors import IncguardError
from incguard.files import git
from incguard.files.text import composed
from incguard.files.tree import Tree

_LINK, _SUBMODULE = "120000", "160000"


def _entries(root: str, commit: str, paths: Sequence[str] = ()) -> dict[str, tuple[str, str]]:
    """Each path's mode and object id."""
    listing = git.run(root, "--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *paths)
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
        path = composed(name)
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
            tree.links[path] = "" if target == "." else composed(target)
        else:
            tree.put(path, data)
    tree.expand_links()
    return tree


def export(root: str, commit: str, path: str, destination: str) -> bool:
    """Writes the file or folder `path`, as it was, below `destination`. False if the commit does not have it."""
    files = {
        name: blob
        for name, (mode, blob) in _entries(root, commit, [path]).items()
        if mode not in (_LINK, _SUBMODULE) and ".." not in name.split("/")
    }
    for name, data in zip(files, git.read_blobs(root, list(files.values()))):
        os.makedirs(os.path.dirname(target := os.path.join(destination, name)), exist_ok=True)
        with open(target, "wb") as file:
            file.write(data)
    return bool(files)

"""Folders that stand side by side and should keep apart, such as backends."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incguard.graph.names import ancestors, folder_of, name_of
from incguard.graph.view import View
from incguard.init.parts import count_uses, subfolder_by_path

_PARENT_NAME = re.compile(
    r"backends?|drivers|plug-?ins|modules|platforms?|ports?|arch|targets|codecs|providers|adapters|hal", re.I
)
_SHARED_FOLDER = re.compile(r"(common|core|base|shared|utils?|include|generic)/$", re.I)
# A folder with one of these is one backend, and not the parent of several.
_PART_OF_ONE = re.compile(r"/(impl|details?|src)/$", re.I)
_MAX_PARENTS = 3


class Siblings(NamedTuple):
    parent: str
    shared: list[str]  # the folders that the others build on


def find_siblings(view: View, paths: Sequence[str]) -> Iterator[Siblings]:
    for parent in _likely_parents(paths)[:_MAX_PARENTS]:
        part_of = subfolder_by_path(paths, parent)
        folders = set(part_of.values())
        if any(map(_PART_OF_ONE.search, folders)):
            continue
        users = Counter(use.used for use in count_uses(view, part_of))
        shared = sorted(folder for folder in folders if _is_shared(folder, users[folder], len(folders)))
        if len(folders) - len(shared) > 1:
            yield Siblings(parent, shared)


def _likely_parents(paths: Sequence[str]) -> list[str]:
    """The highest first."""
    parents = set()
    for own_folder in {folder_of(path) for path in paths}:
        for folder in ancestors(own_folder):
            if _PARENT_NAME.fullmatch(name_of(folder.removesuffix("/"))):
                parents.add(folder)
    return sorted(parents, key=lambda folder: (folder.count("/"), folder))


def _is_shared(folder: str, users: int, siblings: int) -> bool:
    """One user is enough for a folder that is named so. Any other needs two, and over a third of its siblings."""
    if _SHARED_FOLDER.search(folder):
        return users > 0
    return users > max(siblings // 3, 1)

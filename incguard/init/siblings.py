"""Folders that stand side by side and should keep apart, such as backends."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from incguard.graph.names import ancestors, folder_name, folder_of, folders_above
from incguard.graph.view import View
from incguard.init.parts import count_uses, subfolder_by_path
from incguard.policy.prefixes import names_like

_PARENT_NAME = re.compile(
    r"backends?|drivers|plug-?ins|modules|platforms?|ports?|arch|targets|codecs|providers|adapters|hal", re.I
)
_BACKEND_NAME = re.compile(
    r"(open)?[cg]l|gles|neon|sve|avx\w*|sse\w*|cuda|hip|rocm|sycl|metal|vulkan|d3d\d*|dx\d+|[cgn]pu|ref(erence)?", re.I
)
_SHARED_FOLDER = re.compile(r"(common|core|base|shared|utils?|include|generic)/$", re.I)
# A folder with one of these is one backend, and not the parent of several.
_PART_OF_ONE = re.compile(r"/(impl|details?|src)/$", re.I)
_MAX_PARENTS = 3


class Siblings(NamedTuple):
    parent: str
    shared: list[str]  # the folders that the others build on

    def keeps_apart(self, folder: str) -> bool:
        return ancestors(folder)[1:2] == (self.parent,) and folder not in self.shared


def find_siblings(view: View, paths: Sequence[str], more_parents: Collection[str] = ()) -> Iterator[Siblings]:
    likely = _likely_parents(paths)[:_MAX_PARENTS]
    for parent in [*likely, *sorted(set(more_parents).difference(likely))]:
        part_of = subfolder_by_path(paths, parent)
        folders = set(part_of.values())
        if any(map(_PART_OF_ONE.search, folders)):
            continue
        users = Counter(use.used for use in count_uses(view, part_of))
        shared = sorted(folder for folder in folders if _is_shared(folder, users[folder], len(folders)))
        if len(folders) - len(shared) > 1:
            yield Siblings(parent, shared)


def parents_of_backends(paths: Sequence[str]) -> set[str]:
    """Those with two folders such as cl/ and neon/."""
    return _parents_of_several(
        folder for folder in folders_above(paths) if _BACKEND_NAME.fullmatch(folder_name(folder))
    )


def parents_of_prefixed_folders(paths: Sequence[str]) -> set[str]:
    """Those with two folders whose files are named after them, as cl/Cl* and neon/Neon*."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        for folder in ancestors(folder_of(path))[:-1]:
            by_folder.setdefault(folder, []).append(path)
    prefixed = [folder for folder, own in by_folder.items() if 2 * len(names_like(folder, own)) > len(own)]
    return _parents_of_several(prefixed)


def _parents_of_several(folders: Iterable[str]) -> set[str]:
    counts = Counter(ancestors(folder)[1] for folder in folders)
    return {parent for parent, count in counts.items() if count > 1}


def _likely_parents(paths: Sequence[str]) -> list[str]:
    """The highest first."""
    parents = [folder for folder in folders_above(paths) if _PARENT_NAME.fullmatch(folder_name(folder))]
    return sorted(parents, key=lambda folder: (folder.count("/"), folder))


def _is_shared(folder: str, users: int, siblings: int) -> bool:
    """One user is enough for a folder that is named so. Any other needs two, and over a third of its siblings."""
    if _SHARED_FOLDER.search(folder):
        return users > 0
    return users > max(siblings // 3, 1)

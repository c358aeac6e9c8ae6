"""The names of releases: which folders are one release, and in which order releases come."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.fs.snapshot import Snapshot
from incguard.fs.text import to_nfc
from incguard.readers.doxygen.folders import FORMAT_FOLDERS

# In a version, a word comes before the end, as in 1.0-rc1 < 1.0, and the end before a number, as in 1.0 < 1.0.1.
_WORD, _END, _NUMBER = range(3)


class FolderGroup(NamedTuple):
    """The folders of one release."""

    name: str
    folders: list[str]


def release_folder(snapshot: Snapshot, root: str, docs: str) -> str:
    """The folder of the Doxygen run that wrote `docs`, from the project root."""
    real = snapshot.real_path(docs)
    if not _is_inside(real, root) and _is_inside(os.path.abspath(docs), root):
        real = os.path.abspath(docs)
    parent, name = os.path.split(real)
    if name in FORMAT_FOLDERS and parent != root:
        real = parent
    elif name in FORMAT_FOLDERS and snapshot.is_folder(os.path.join(root, "html")):
        real = os.path.join(root, "html")
    if os.path.splitdrive(real)[0] == os.path.splitdrive(root)[0]:
        real = os.path.relpath(real, root)
    return to_nfc(real.replace(os.sep, "/"))


def _is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def group_folders(described: Mapping[str, AbstractSet[str]]) -> list[FolderGroup]:
    """Sorts folders into releases, oldest first. `described` has the files that each folder describes.

    Folders stay together as far up as no two of them describe the same file. Those that share no file with any
    other, such as the docs of a second library, are a part of every release.
    """
    groups = _split(sorted(described), 0, described)
    if len(groups) == 1:
        return [FolderGroup(common_folder(groups[0]), groups[0])]
    first_describer: dict[str, str] = {}
    rivals: set[str] = set()
    for folder, files in described.items():
        for file in files:
            if first_describer.setdefault(file, folder) != folder:
                rivals.update((folder, first_describer[file]))
    shared = [folder for group in groups if rivals.isdisjoint(group) for folder in group]
    releases = [FolderGroup(common_folder(group), group + shared) for group in groups if not rivals.isdisjoint(group)]
    return sorted(releases, key=lambda release: version_order(release.name))


def _split(folders: list[str], depth: int, described: Mapping[str, AbstractSet[str]]) -> list[list[str]]:
    file_sets = [described[folder] for folder in folders]
    if sum(map(len, file_sets)) == len(set().union(*file_sets)):
        return [folders]
    by_subfolder: dict[tuple[str, ...], list[str]] = {}
    for folder in folders:
        by_subfolder.setdefault(tuple(folder.split("/")[: depth + 1]), []).append(folder)
    return [group for below in by_subfolder.values() for group in _split(below, depth + 1, described)]


def common_folder(folders: Sequence[str]) -> str:
    common = posixpath.commonprefix([folder.split("/") for folder in folders])
    return "/".join(common) or "."


def version_order(name: str) -> tuple[bool, list[tuple[int, int, str]], str]:
    """A sort key. Numbers compare as numbers, and a name with none, such as latest, comes last."""
    numbered = [part for part in name.split("/") if re.search("[0-9]", part)]
    version = re.sub("^[^0-9]*", "", numbered[-1]) if numbered else ""
    tokens = []
    for token in re.findall("[0-9]+|[a-z]+", version.lower()):
        if token.isdigit():
            tokens.append((_NUMBER, int(token), ""))
        else:
            tokens.append((_WORD, 0, token))
    return not numbered, [*tokens, (_END, 0, "")], name


def known_as(name: str, known: Iterable[str]) -> str | None:
    """The known release that is `name`, or that holds it."""
    holding = [other for other in known if f"{name}/".startswith(f"{other}/")]
    return max(holding, key=len, default=None)


def nearest_release(name: str, known: Collection[str]) -> str | None:
    """The one before `name` in version order, or else the one after it."""
    # Where several libraries each keep their releases in a folder, only the library's own compare.
    beside = [other for other in known if posixpath.dirname(other) == posixpath.dirname(name)]
    if any(re.search("[0-9]", posixpath.basename(other)) for other in beside):
        known = beside
    earlier = [other for other in known if version_order(other) < version_order(name)]
    if earlier:
        return max(earlier, key=version_order)
    return min(known, key=version_order, default=None)

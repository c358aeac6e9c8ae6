"""The names of releases: which folders are one release, and in which order releases come."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.fs.paths import relative_path
from incguard.fs.snapshot import Snapshot, path_below
from incguard.fs.text import to_nfc
from incguard.readers.doxygen.formats import FORMAT_FOLDERS

# In a version, a word comes before the end, as in 1.0-rc1 < 1.0, and the end before a number, as in 1.0 < 1.0.1.
_WORD, _END, _NUMBER = range(3)


class _Token(NamedTuple):
    kind: int
    number: int = 0
    word: str = ""


class _VersionKey(NamedTuple):
    has_no_number: bool
    tokens: list[_Token]
    name: str  # settles ties


class FolderGroup(NamedTuple):
    """The folders of one release."""

    name: str
    folders: list[str]


def release_folder(snapshot: Snapshot, root: str, docs: str) -> str:
    """The folder of the Doxygen run that wrote `docs`, from the project root."""
    real = snapshot.real_path(docs)
    as_named = os.path.abspath(docs)
    # Docs that a link brings into the project go by the link's name.
    if path_below(real, root) is None and path_below(as_named, root) is not None:
        real = as_named
    parent, name = os.path.split(real)
    if name in FORMAT_FOLDERS and parent != root:
        real = parent
    elif name in FORMAT_FOLDERS and snapshot.is_folder(os.path.join(root, "html")):
        # For a run that wrote to the root itself, html/ names the release, so that its xml/ is not taken for another.
        real = os.path.join(root, "html")
    return to_nfc(relative_path(real, root))


def group_folders(described: Mapping[str, AbstractSet[str]]) -> list[FolderGroup]:
    """Sorts folders into releases, oldest first. `described` has the files that each folder describes.

    Folders stay together as far up as no two of them describe the same file. Those that share no file with any
    other, such as the docs of a second library, are a part of every release.
    """
    if not described:
        return []
    groups = _split(sorted(described), 0, described)
    if len(groups) == 1:
        return [FolderGroup(common_folder(groups[0]), groups[0])]

    overlapping = _overlapping_folders(described)
    shared = []
    release_groups = []
    for group in groups:
        if overlapping.isdisjoint(group):
            shared += group
        else:
            release_groups.append(group)
    releases = [FolderGroup(common_folder(group), group + shared) for group in release_groups]
    return sorted(releases, key=lambda release: version_order(release.name))


def _overlapping_folders(described: Mapping[str, AbstractSet[str]]) -> set[str]:
    """Those that describe a file which another describes too."""
    first_folder_of: dict[str, str] = {}
    overlapping: set[str] = set()
    for folder, files in described.items():
        for file in files:
            first = first_folder_of.setdefault(file, folder)
            if first != folder:
                overlapping.update((first, folder))
    return overlapping


def _split(folders: list[str], depth: int, described: Mapping[str, AbstractSet[str]]) -> list[list[str]]:
    """Into groups in which no file is described twice. The folders have their first `depth` steps in common."""
    file_sets = [described[folder] for folder in folders]
    distinct_files = set().union(*file_sets)
    if len(distinct_files) == sum(map(len, file_sets)):
        return [folders]
    by_subfolder: dict[tuple[str, ...], list[str]] = {}
    for folder in folders:
        steps = folder.split("/")[: depth + 1]
        by_subfolder.setdefault(tuple(steps), []).append(folder)
    groups = []
    for below in by_subfolder.values():
        groups += _split(below, depth + 1, described)
    return groups


def common_folder(folders: Sequence[str]) -> str:
    common = posixpath.commonprefix([folder.split("/") for folder in folders])
    return "/".join(common) or "."


def version_order(name: str) -> _VersionKey:
    """A sort key. Numbers compare as numbers, and a name with none, such as latest, comes last."""
    numbered = [part for part in name.split("/") if re.search("[0-9]", part)]
    version = ""
    if numbered:
        # What comes before the first digit, such as a v, is no part of it.
        version = re.sub("^[^0-9]*", "", numbered[-1])
    tokens = []
    for token in re.findall("[0-9]+|[a-z]+", version.lower()):
        if token.isdigit():
            tokens.append(_Token(_NUMBER, number=int(token)))
        else:
            tokens.append(_Token(_WORD, word=token))
    tokens.append(_Token(_END))
    return _VersionKey(has_no_number=not numbered, tokens=tokens, name=name)


def is_versioned(name: str) -> bool:
    return not name.startswith("..") and not version_order(name).has_no_number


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

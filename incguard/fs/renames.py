"""Which files and folders have moved since a commit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from incguard.fs import git
from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree


class Renames(NamedTuple):
    """Old paths to new ones, from the root. A folder's has no closing `/`."""

    files: Mapping[str, str] = {}
    folders: Mapping[str, str] = {}

    def inverted(self) -> Renames:
        files = {new: old for old, new in self.files.items()}
        folders = {new: old for old, new in self.folders.items()}
        return Renames(files, folders)

    def apply(self, path: str) -> str:
        return self.files.get(path) or self.apply_folders(path)

    def apply_folders(self, path: str) -> str:
        """Where the path would be if it had only moved with its folder."""
        for folder in (path, *folders_above(path)):
            if folder in self.folders:
                return self.folders[folder] + path.removeprefix(folder)
        return path


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def find_renames(old: Tree, commit: str, today: Tree, is_source: Callable[[str], bool]) -> Renames:
    """What git sees, and the sources that were moved without telling it."""
    gone = old.files.keys() - today.files.keys()
    added = today.files.keys() - old.files.keys()
    if not gone or not added:
        return Renames()
    files = {to_nfc(before): to_nfc(after) for before, after in git.renames(today.root, commit).items()}
    added_sources = set(filter(is_source, added))
    files |= _pairs_by_content(old, gone - files.keys(), today, added_sources - set(files.values()))
    same_names = _pairs_by_name(gone - files.keys(), added_sources - set(files.values()))
    files |= {before: after for before, after in same_names.items() if _are_alike(old, before, today, after)}

    # A small file whose includes were respelled has too little of its content left, but it has its name.
    likely = files | same_names
    by_folder = Renames(folders=_renamed_folders(likely, old.files, today.files))

    # These outrank the others, since content cannot tell which of several equal files went where.
    with_folder = {path: by_folder.apply(path) for path in gone if by_folder.apply(path) in added}
    taken = set(with_folder.values())
    files = {before: after for before, after in files.items() if after not in taken}
    return Renames(files | with_folder, by_folder.folders)


def _pairs_by_content(old: Tree, gone: Iterable[str], today: Tree, added: Iterable[str]) -> dict[str, str]:
    added_by_content = _by_content(today, added)
    if not added_by_content:
        return {}
    gone_by_content = _by_content(old, gone)
    in_both = gone_by_content.keys() & added_by_content.keys()
    return {gone_by_content[content]: added_by_content[content] for content in in_both}


def _by_content(tree: Tree, paths: Iterable[str]) -> dict[bytes, str]:
    """Empty files are left out, since they are all alike."""
    by_content: dict[bytes, str] = {}
    for path in sorted(paths):
        try:
            content = tree.read(path)
        except OSError:
            continue
        if content:
            by_content.setdefault(content, path)
    return by_content


def _are_alike(old: Tree, before: str, today: Tree, after: str) -> bool:
    """Whether half of the larger is in both, which is what git asks of a rename."""
    try:
        lines_then, lines_now = Counter(old.read(before).splitlines()), Counter(today.read(after).splitlines())
    except OSError:
        return False
    return 2 * (lines_then & lines_now).total() >= max(lines_then.total(), lines_now.total(), 1)


def _pairs_by_name(gone: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    gone_by_name = _by_unique_name(gone)
    added_by_name = _by_unique_name(added)
    return {path: added_by_name[name] for name, path in gone_by_name.items() if name in added_by_name}


def _by_unique_name(paths: Iterable[str]) -> dict[str, str]:
    names = {path: path.rpartition("/")[2] for path in paths}
    counts = Counter(names.values())
    return {name: path for path, name in names.items() if counts[name] == 1}


def _renamed_folders(
    moves: Mapping[str, str], old_files: Collection[str], todays_files: Collection[str]
) -> dict[str, str]:
    """A folder was renamed if none of its files stayed, and most of those that moved went to one new folder."""
    votes = Counter(pair for move in moves.items() for pair in _folder_pairs(*move))
    moved_from = Counter(folder for path in moves for folder in folders_above(path))
    old_folders = {folder for path in old_files for folder in folders_above(path)}
    kept_folders = {folder for path in old_files if path in todays_files for folder in folders_above(path)}

    origins: dict[str, str] = {}
    for old, new in sorted(votes, key=lambda pair: (-votes[pair], pair)):
        has_majority = votes[old, new] * 2 > moved_from[old]
        if has_majority and old not in kept_folders and new not in old_folders:
            origins.setdefault(new, old)

    def joined_another(old: str, new: str) -> bool:
        return any(above in origins and not old.startswith(f"{origins[above]}/") for above in folders_above(new))

    return {old: new for new, old in origins.items() if not joined_another(old, new)}


def _folder_pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The renames of a folder that would explain this move."""
    for old_folder, new_folder in zip(folders_above(old), folders_above(new)):
        yield old_folder, new_folder
        if old_folder.rpartition("/")[2] != new_folder.rpartition("/")[2]:
            return

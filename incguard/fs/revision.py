"""A project's sources as they were at a git revision."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from incguard.fs import git
from incguard.fs.commit import CommitSnapshot
from incguard.fs.git import git_folder_of
from incguard.fs.listing import NEVER_WALKED, FoundFiles, has_content_of
from incguard.fs.snapshot import NO_VERSION, Folder, Listing, Parse, Parsed, Snapshot, Tree, path_below
from incguard.fs.text import to_nfc
from incguard.fs.workers import Workers

_MAX_COMPARISONS = 2500  # past that, only files of the same name are compared


class RevisionSnapshot(CommitSnapshot):
    """A commit, with what no commit can hold as it is today: ignored files and links, and all outside the checkout.

    Without those, a generated header would be missing at every revision, and its includes would seem to be new.
    What cannot be had, and has not changed, is as it is today too.

    Today's search path, compile commands and ignored links name what has since been renamed by its new name.
    `real_path` gives the old one for it.
    """

    def __init__(self, today: Tree, top: str, commit: str, is_source: Callable[[str], bool]) -> None:
        super().__init__(today.snapshot, top, commit)
        self._tree_today = today
        self._ignored_links: dict[str, str | None] = {}
        self._old_names = Renames()
        self.renames = Renames()
        self.behind_filters: set[str] = set()  # by today's paths. They were read as they are today.

        changed: Collection[str] = ()
        if today.absent or self._missing_submodules:
            changed = git.staged_changes(top, commit)
        self._absent = self._leave_out_absent(changed)
        # Those that are at another commit today, by full path, with the old commit. They are empty here.
        self.unknown_submodules: dict[str, str] = {}
        self._as_today: tuple[str, ...] = ()  # the other submodules that are missing
        self._sort_missing_submodules(changed)

        self.renames = find_renames(Tree(self, today.root), commit, today, is_source)
        self._old_names = self.renames.inverted()

    def read(self, path: str) -> bytes:
        if self._is_unchanged(path) or self._is_beyond_git(path):
            return self._today.read(self._follow_links(path))
        stored = super().read(path)
        return self._in_place_of_filtered(path, stored) or stored

    def parse_files(self, parse: Parse, paths: Sequence[str], workers: Workers) -> Iterator[Parsed]:
        """Nothing is kept: a file that is read from the checkout may have been edited since that was listed."""
        return (parsed._replace(matches_version=False) for parsed in super().parse_files(parse, paths, workers))

    def is_file(self, path: str) -> bool:
        real = self._locate(path)
        if real in self._blobs:
            return True
        if real is not None:
            path = os.path.join(self._top, real)
        return self._today.is_file(path) and self._is_beyond_git(path)

    def is_folder(self, path: str) -> bool:
        if super().is_folder(path):
            return True
        real = self._locate(path)
        if real is not None:
            path = os.path.join(self._top, real)
        return self._today.is_folder(path) and self._is_beyond_git(path)

    def real_path(self, path: str) -> str:
        return self._with_old_name(self._follow_links(path))

    def list_folder(self, path: str) -> Folder:
        real = self._follow_links(path)
        if not super().is_folder(real):
            if self._is_beyond_git(real):
                return self._today.list_folder(real)
            return super().list_folder(real)
        committed = super().list_folder(real)
        if not self._today.is_folder(real):
            return committed
        today = self._today.list_folder(real)
        others = {*today.subfolders, *today.files}.difference(committed.subfolders, committed.files, NEVER_WALKED)
        subfolders = [name for name in others if self.is_folder(os.path.join(real, name))]
        files = [name for name in others if self.is_file(os.path.join(real, name))]
        return Folder(sorted(committed.subfolders + subfolders), sorted(committed.files + files))

    def list_files(self, root: str) -> Listing:
        listing = super().list_files(root)
        if root != self._tree_today.root:
            return listing
        return listing._replace(absent=self._absent)

    def _in_place_of_filtered(self, path: str, stored: bytes) -> bytes | None:
        """Today's content, if git stores the file in a form that only its filter can read, as Git LFS does.

        The filter is a program that the repository names, so it is not run.
        """
        today = self._tree_today
        name = self.renames.apply(self._name_today(self._follow_links(path)) or "")
        if not stored.strip() or name not in today.files or not self._today.is_file(today.full_path(name)):
            return None
        content = self._today.read(today.full_path(name))
        has_common_line = not set(filter(_has_words, stored.splitlines())).isdisjoint(content.splitlines())
        if has_common_line or not git.has_filter(today.root, name):
            return None
        self.behind_filters.add(name)
        return content

    def _leave_out_absent(self, changed: Collection[str]) -> dict[str, str]:
        """A partial clone has their old content no more than their new. Returns those that have not changed.

        The others are not called absent here, so that today's doubts about them are new.
        """
        today = self._tree_today
        unchanged = {}
        for path, cause in today.absent.items():
            inside = path_below(os.path.normpath(today.full_path(path)), self._top) or ""
            self._blobs.pop(inside, None)
            self._link_blobs.pop(inside, None)
            if not _is_at_or_below(inside, changed):
                unchanged[path] = cause
        return unchanged

    def _sort_missing_submodules(self, changed: Collection[str]) -> None:
        for path, commit in self._missing_submodules.items():
            place = os.path.join(self._top, *path.split("/"))
            is_absent = f"{self._name_today(place)}/" in self._tree_today.absent
            # One that is checked out has its own commit, which is therefore another.
            is_checked_out = git_folder_of(place) is not None and not is_absent
            if is_checked_out or _is_at_or_below(path, changed):
                self.unknown_submodules[place] = commit
            else:
                self._as_today += (f"{path}/",)

    def _name_today(self, real: str) -> str | None:
        """As today's listing would have it."""
        name = path_below(real, self._tree_today.root)
        return name and to_nfc(name)

    def _with_old_name(self, real: str) -> str:
        name = self._name_today(real)
        if not name or not self._old_names.files:
            return real
        return os.path.join(self._tree_today.root, *self._old_names.apply(name).split("/"))

    def _past_first_link(self, path: str) -> str | None:
        further = super()._past_first_link(path)
        if further or path in self._blobs:
            return further
        for link in reversed([path, *folders_above(path)]):
            if link not in self._ignored_links:
                self._ignored_links[link] = self._ignored_link_target(link)
            if target := self._ignored_links[link]:
                return self._with_old_name(self._through(link, target, path))
        return None

    def _ignored_link_target(self, path: str) -> str | None:
        if path in self._folders or path in self._blobs:
            return None
        full = os.path.join(self._top, *path.split("/"))
        target = self._today.link_target(full)
        if target is None or not self._is_beyond_git_at(path, full):
            return None
        return target

    def _is_unchanged(self, path: str) -> bool:
        """Then the checkout's copy is quicker to read, and has been through any filter."""
        real = self._follow_links(path)
        blob = self._blobs.get(path_below(real, self._top) or "")
        if blob is None:
            return False
        version = self._tree_today.files.get(self._name_today(real) or "", NO_VERSION)
        return has_content_of(version, blob)

    def _is_beyond_git(self, path: str) -> bool:
        inside = self._locate(path)
        if inside is None:
            return True
        return self._is_beyond_git_at(inside, os.path.join(self._top, *inside.split("/")))

    def _is_beyond_git_at(self, inside: str, full: str) -> bool:
        """Links are not followed. `inside` is from the top."""
        if f"{inside}/".startswith(self._as_today):
            return True
        if inside in self._blobs:
            return False
        name = self._name_today(full)
        if name is None:
            return bool(self._today.ignored(self._top, [inside]))
        # Today's listing has all that git does not ignore, and asking it needs no process.
        return self._tree_today.real(name) is None and name not in self._links_and_folders_today

    @cached_property
    def _links_and_folders_today(self) -> set[str]:
        links = self._today.list_files(self._tree_today.root).links
        folders = {path.rpartition("/")[0] for path in (*self._tree_today.files, *links)}
        return {*links, *folders, *(above for folder in folders for above in folders_above(folder))}

    def _find_below(self, root: str, folder: str) -> FoundFiles:
        place = self._follow_links(f"{root}/{folder}")
        if self._locate(place) is None:
            return _walk(self._today, place, folder)
        found = super()._find_below(root, folder)
        for submodule in self._as_today:
            if name := path_below(os.path.normpath(os.path.join(self._top, submodule)), place):
                found.add(self._find_in_submodule(f"{folder}{name}/"))
        return found

    def _find_in_submodule(self, folder: str) -> FoundFiles:
        today = self._tree_today
        found = FoundFiles()
        for path, version in today.files.items():
            if path.startswith(folder):
                found.versions[path] = version
        found.links.extend(path for path in today.aliases if path.startswith(folder))
        return found


def _has_words(line: bytes) -> bool:
    return re.search(rb"[a-z]{2}", line) is not None


def _is_at_or_below(path: str, places: Collection[str]) -> bool:
    return any(each in places for each in (path, *folders_above(path)))


def _walk(snapshot: Snapshot, place: str, name: str) -> FoundFiles:
    """What is below `place`, a real path, as paths that start with `name`."""
    found = FoundFiles()
    pending = [(place, name)]
    for folder, prefix in pending:
        try:
            subfolders, files = snapshot.list_folder(folder)
        except OSError:
            # Today's run reports it.
            continue
        for entry in sorted({*subfolders, *files} - NEVER_WALKED):
            path = os.path.join(folder, entry)
            if snapshot.link_target(path) is not None:
                found.links.append(prefix + entry)
            elif entry in subfolders:
                pending.append((path, f"{prefix}{entry}/"))
            else:
                found.versions[prefix + entry] = NO_VERSION
    return found


# Which files and folders have moved since a commit.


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
    files |= _pairs_by_likeness(old, gone - files.keys(), today, added_sources - set(files.values()))

    # A small file whose includes were respelled has too little of its content left, but it has its name.
    likely = files | _pairs_by_name(gone - files.keys(), added_sources - set(files.values()))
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


def _pairs_by_likeness(old: Tree, gone: Collection[str], today: Tree, added: Collection[str]) -> dict[str, str]:
    """Those that have half of the larger in common, which is what git asks of a rename. The likest come first."""
    pairs = list(_pairs_by_name(gone, added).items())
    if len(gone) * len(added) <= _MAX_COMPARISONS:
        pairs = list(product(gone, added))
    lines_then = {path: _lines_of(old, path) for path in {before for before, _ in pairs}}
    lines_now = {path: _lines_of(today, path) for path in {after for _, after in pairs}}
    scored = []
    for before, after in pairs:
        larger = max(lines_then[before].total(), lines_now[after].total(), 1)
        scored.append((-(lines_then[before] & lines_now[after]).total() / larger, before, after))
    found: dict[str, str] = {}
    for score, before, after in sorted(scored):
        if score <= -0.5 and before not in found and after not in found.values():
            found[before] = after
    return found


def _lines_of(tree: Tree, path: str) -> Counter[bytes]:
    try:
        return Counter(tree.read(path).splitlines())
    except OSError:
        return Counter()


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

"""Finding the files of a git checkout: those on the disk, and those that only git's objects have."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from incguard.fs import git
from incguard.fs.files import MAX_FILE_BYTES, read_regular_file, too_large
from incguard.fs.git import GitError, are_of_one_repository, empty_submodules, git_folder_of, may_be_sparse, top_level
from incguard.fs.listing import DiskFinder, FoundFiles
from incguard.fs.objects import LINK_MODE, SUBMODULE_MODE, Entry, ObjectStore
from incguard.fs.paths import command_line, relative_path
from incguard.fs.snapshot import path_below
from incguard.fs.text import decode_name

NOT_CHECKED_OUT = "the submodule is not checked out: run `git submodule update --init --recursive`"
_NOT_FETCHED = "it is not checked out, and git does not have its content here"
_FILTERED = "it is not checked out, and its content comes from a git filter"


class CheckoutFinder:
    """Paths are from the root. A folder is empty, or ends in `/`."""

    def __init__(self, root: str, disk: DiskFinder, off_disk: OffDiskFiles) -> None:
        self._root = root
        self._prefix = os.path.join(root, "")
        self._disk = disk
        self._off_disk = off_disk
        self._found = FoundFiles()

    def find(self) -> FoundFiles:
        """Raises GitError if git refuses the checkout, since a walk would read what it ignores."""
        try:
            work_tree = read_work_tree(self._root)
        except git.NoCheckoutError as error:
            return self._walk_without_git(error)
        # So it is in a folder that an outer repository ignores.
        if not (work_tree.blobs or work_tree.unverified or work_tree.submodules):
            return self._disk.walk("")
        self._found.uses_git = True
        self._add_work_tree("", work_tree)
        return self._found

    def _walk_without_git(self, error: git.NoCheckoutError) -> FoundFiles:
        """As in a container that has no git, or that has a worktree without its repository."""
        top = top_level(self._root) or self._root
        if may_be_sparse(top):
            raise error
        found = self._disk.walk("")
        found.git_failure = f"({error.reason}): {error.remedy}"
        for place in empty_submodules(top):
            if path := path_below(place, self._root):
                found.absent[f"{path}/"] = NOT_CHECKED_OUT
        return found

    def _add_work_tree(self, folder: str, work_tree: WorkTree) -> None:
        found = self._found
        if folder:
            found.versions.update({folder + path: blob for path, blob in work_tree.blobs.items()})
        else:
            found.versions.update(work_tree.blobs)
        # A filter, such as Git LFS, can give one object several contents.
        for path in work_tree.filtered:
            if blob := work_tree.blobs.get(path):
                found.versions[folder + path] = self._disk.filtered_version(folder + path, blob)
        for path, cause in work_tree.unreadable.items():
            found.unreadable[folder + path] = cause

        to_inspect = []
        off_disk = []
        for path in work_tree.unverified:
            found.versions.pop(folder + path, None)
            if path in work_tree.skipped and not os.path.lexists(self._prefix + folder + path):
                off_disk.append(work_tree.skipped[path])
            else:
                to_inspect.append(folder + path)
        for path in self._disk.inspect(to_inspect, found):
            self._add_untracked_checkout(path)

        links_as_files = [entry for entry in work_tree.links if folder + entry.path in found.versions]
        if off_disk or links_as_files or work_tree.submodules:
            place = os.path.normpath(self._prefix + folder)
            top = top_level(place) or place
            store = ObjectStore(top)
            explain = partial(self._with_remedy, top, may_be_sparse(top))
            self._add_from_objects(folder, off_disk, store, explain, set(work_tree.filtered))
            self._restore_links(folder, links_as_files, store)
            for entry in work_tree.submodules:
                from_top = path_below(os.path.join(place, entry.path), top) or entry.path
                self._add_submodule(folder + entry.path, entry._replace(path=from_top), store, "")

    def _restore_links(self, folder: str, entries: Sequence[Entry], store: ObjectStore) -> None:
        """Git for Windows by default checks out a link as a file that holds the target's name."""
        local = store.local(entry.object for entry in entries)
        for entry in entries:
            if entry.object not in local:
                continue
            path = folder + entry.path
            target = store.read(entry.object)
            if _has_content(self._prefix + path, target):
                self._found.versions.pop(path, None)
                self._found.links.append(path)
                self._off_disk.add_link(self._prefix + path, decode_name(target))

    def _with_remedy(self, top: str, is_sparse: bool, path: str, cause: str) -> str:
        """The command is for the root, and overwrites no edit."""
        from_top = path_below(os.path.normpath(self._prefix + path), top) or path
        command = ["git"]
        if top != self._root:
            command += ["-C", relative_path(top, self._root)]
        if is_sparse:
            command += ["sparse-checkout", "add", from_top.rpartition("/")[0] or from_top]
        else:
            command += ["checkout", "--ignore-skip-worktree-bits", "--", from_top]
        return f"{cause}: run `{command_line(*command)}`"

    def _add_untracked_checkout(self, path: str) -> None:
        place = self._prefix + path
        if git_folder_of(place) is None:
            return
        is_linked_worktree = are_of_one_repository(place, top_level(os.path.dirname(place)) or self._root)
        if is_linked_worktree:
            return
        if refusal := self._add_checkout(f"{path}/"):
            self._found.absent[f"{path}/"] = refusal

    def _add_checkout(self, folder: str) -> str | None:
        """If git refuses it, returns the cause and its remedy."""
        try:
            work_tree = read_work_tree(self._prefix + folder)
        except git.GitError as error:
            return f"git refuses the checkout {folder} ({error.reason}): {error.remedy}"
        self._add_work_tree(folder, work_tree)
        return None

    def _add_submodule(self, path: str, entry: Entry, parent: ObjectStore, parent_commit: str) -> None:
        found = self._found
        place = self._prefix + path
        folder = f"{path}/"
        if os.path.islink(place) or os.path.isfile(place):
            self._disk.inspect([path], found)
            return
        refusal = None
        if git_folder_of(place):
            refusal = self._add_checkout(folder)
            if refusal is None:
                return
        on_disk = FoundFiles()
        if os.path.isdir(place):
            on_disk = self._disk.walk(folder)
        if refusal is None and (on_disk.versions or on_disk.links or on_disk.unreadable):
            # It was copied here without its .git, as into a container.
            found.add(on_disk)
            return

        submodule = parent.submodule(entry, place, parent_commit)
        if submodule is None:
            found.absent[folder] = refusal or NOT_CHECKED_OUT
            return
        if refusal:
            self._doubt_untracked(folder, submodule.entries, on_disk, refusal)
        off_disk = []
        for each in submodule.entries:
            if each.mode == SUBMODULE_MODE:
                self._add_submodule(folder + each.path, each, submodule.store, entry.object)
            elif os.path.lexists(self._prefix + folder + each.path):
                # It may have been edited.
                self._disk.inspect([folder + each.path], found)
            else:
                off_disk.append(each)
        self._add_from_objects(folder, off_disk, submodule.store, lambda _path, _cause: refusal or NOT_CHECKED_OUT)

    def _doubt_untracked(self, folder: str, entries: Sequence[Entry], on_disk: FoundFiles, refusal: str) -> None:
        """Only git could say which of the other files in a submodule that it refuses are ignored."""
        tracked = {folder + entry.path for entry in entries}
        inner = tuple(f"{folder}{entry.path}/" for entry in entries if entry.mode == SUBMODULE_MODE)
        for path in (*on_disk.versions, *on_disk.links):
            if path not in tracked and not path.startswith(inner):
                self._found.absent[path] = refusal

    def _add_from_objects(
        self,
        folder: str,
        entries: Sequence[Entry],
        store: ObjectStore,
        explain: Callable[[str, str], str],
        filtered: Collection[str] = (),
    ) -> None:
        """`explain` takes the path of one that cannot be read and the cause, and gives the text for the user."""
        found = self._found
        local = store.local(entry.object for entry in entries)
        for entry in entries:
            path = folder + entry.path
            if entry.object not in local:
                found.absent[path] = explain(path, _NOT_FETCHED)
            elif entry.mode == LINK_MODE:
                self._off_disk.add_link(self._prefix + path, decode_name(store.read(entry.object)))
                found.links.append(path)
            elif entry.path in filtered:
                found.absent[path] = explain(path, _FILTERED)
            else:
                self._off_disk.add_file(self._prefix + path, store, entry.object)
                found.versions[path] = entry.object


def _has_content(path: str, content: bytes) -> bool:
    try:
        return read_regular_file(path, len(content)) == content
    except OSError:
        return False


# What git knows of the files in a checkout. It spares a `stat` for each, and its ids survive a fresh clone.

# Without these, a user's settings could make git miss an edit that keeps a file's size and time.
_THOROUGH = ("-c", "core.trustctime=true", "-c", "core.checkStat=default")
# An entry of `ls-files --stage -v` for an ordinary file that git watches, and that is in no conflict.
_WATCHED = ("H 100644", "H 100755")
_UNREADABLE_FOLDER = r"could not open directory '(.*)': (.*)"


class WorkTree(NamedTuple):
    blobs: dict[str, str]  # the object that the index has for each ordinary file
    # Those that git does not vouch for: edited, deleted, untracked, assumed unchanged, skipped, and links.
    unverified: list[str]
    skipped: dict[str, Entry]  # those that git does not expect on the disk, as in a sparse checkout
    links: list[Entry]
    submodules: list[Entry]
    filtered: list[str]  # the files that have a filter attribute
    unreadable: dict[str, str]  # folders, with the cause


def read_work_tree(folder: str) -> WorkTree:
    """Raises GitError."""
    # They run side by side. The index comes first, so that it is parsed while git answers the others.
    index_query = git.Query(folder, "ls-files", "-z", "--stage", "-v")
    untracked_query = git.Query(folder, "ls-files", "-z", "--others", "--exclude-standard")
    try:
        index = index_query.reply()
    except git.GitError:
        untracked_query.abandon()
        raise
    edited_query = git.Query(
        folder, *_THOROUGH, "diff-files", "-z", "--name-only", "--relative", "--ignore-submodules=all"
    )
    filtered_query = git.Query(folder, "ls-files", "-z", ".", ":(exclude,attr:!filter)")
    blobs, special = _parse_index(index.names())
    edited = _names_unless_failed(edited_query)
    filtered = _names_unless_failed(filtered_query)
    untracked_reply = untracked_query.reply()
    untracked = [path.rstrip("/") for path in untracked_reply.names() if path != "./"]
    unreadable = {path: cause.lower() for path, cause in re.findall(_UNREADABLE_FOLDER, untracked_reply.errors)}

    if edited is None or filtered is None:
        # These two only spare a `stat` for each file, so nothing is lost without them.
        edited = list(blobs)

    submodules = {entry.path: entry for _, entry in special if entry.mode == SUBMODULE_MODE}
    links = [entry for _, entry in special if entry.mode == LINK_MODE]
    skipped = {entry.path: entry for tag, entry in special if tag in "Ss"}
    unverified = dict.fromkeys([entry.path for _, entry in special] + edited + untracked)
    files = [path for path in unverified if path not in submodules]
    return WorkTree(blobs, files, skipped, links, list(submodules.values()), filtered or [], unreadable)


def _names_unless_failed(query: git.Query) -> list[str] | None:
    try:
        return query.reply().names()
    except git.GitError:
        return None


def _parse_index(lines: list[str]) -> tuple[dict[str, str], list[tuple[str, Entry]]]:
    """The objects of the ordinary files, and the other entries with their tags. Git expands a sparse index."""
    if not lines:
        return {}, []
    # All start with fields of the same widths, and slicing them is several times as fast as splitting.
    path_start = lines[0].index("\t") + 1
    blob_field = slice(len(_WATCHED[0]) + 1, path_start - len(" 0\t"))
    blobs = {line[path_start:]: line[blob_field] for line in lines if line.startswith(_WATCHED)}
    if len(blobs) == len(lines):
        return blobs, []
    special = []
    for line in [line for line in lines if not line.startswith(_WATCHED)]:
        tag, mode, object_id, _ = line[:path_start].split()
        # Inside a submodule that is not checked out, git lists the submodule itself.
        if line[path_start:] != "./":
            special.append((tag, Entry(line[path_start:], mode, object_id)))
    return blobs, special


# Tracked files that are not on the disk, though nobody deleted them. They are read from git's objects.

MAX_LINKS = 40


class _Blob(NamedTuple):
    store: ObjectStore
    id: str


class OffDiskFiles:
    """Paths are absolute. `folders` is empty in nearly every checkout, and then nothing else need be asked."""

    def __init__(self) -> None:
        self.files: dict[str, _Blob] = {}
        self.links: dict[str, str] = {}  # what each says
        self.folders: set[str] = set()  # all that are above those

    def add_file(self, path: str, store: ObjectStore, blob: str) -> None:
        self.files[self._add_path(path)] = _Blob(store, blob)

    def add_link(self, path: str, target: str) -> None:
        self.links[self._add_path(path)] = target

    def read(self, real_path: str) -> bytes:
        """Raises OSError."""
        store, blob = self.files[real_path]
        try:
            data = store.read(blob)
        except GitError as error:
            raise OSError(errno.EIO, f"git failed ({error.reason}): {error.remedy}") from None
        if len(data) > MAX_FILE_BYTES:
            raise too_large(MAX_FILE_BYTES)
        return data

    def real_path(self, path: str) -> str:
        """Follows the links that are on the disk, and these."""
        real = os.path.realpath(path)
        for _ in range(MAX_LINKS):
            link = self._link_on_the_way(real)
            if link is None:
                break
            target = os.path.join(os.path.dirname(link), self.links[link])
            real = os.path.realpath(target + real.removeprefix(link))
        return real

    def _link_on_the_way(self, path: str) -> str | None:
        while self.links and path != os.path.dirname(path):
            if path in self.links:
                return path
            path = os.path.dirname(path)
        return None

    def _add_path(self, path: str) -> str:
        path = os.path.normpath(path)
        folder = os.path.dirname(path)
        while folder not in self.folders:
            self.folders.add(folder)
            folder = os.path.dirname(folder)
        return path

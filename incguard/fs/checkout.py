"""Finding the files of a git checkout: those on the disk, and those that only git's objects have."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial

from incguard.fs import git
from incguard.fs.files import read_regular_file
from incguard.fs.finding import DiskFinder
from incguard.fs.git_folders import are_of_one_repository, empty_submodules, git_folder_of, may_be_sparse, top_level
from incguard.fs.listing import FoundFiles
from incguard.fs.objects import LINK_MODE, SUBMODULE_MODE, Entry, ObjectStore
from incguard.fs.off_disk import OffDiskFiles
from incguard.fs.paths import relative_path
from incguard.fs.shell import command_line
from incguard.fs.snapshot import path_below
from incguard.fs.text import decode_name
from incguard.fs.work_tree import WorkTree, read_work_tree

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

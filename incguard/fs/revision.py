"""A project's sources as they were at a git revision."""

from __future__ import annotations

import os

from incguard.fs.commit import CommitSnapshot
from incguard.fs.finding import NEVER_WALKED, has_content_of
from incguard.fs.listing import FoundFiles
from incguard.fs.snapshot import NO_VERSION, Listing, Snapshot, path_below
from incguard.fs.text import to_nfc
from incguard.fs.tree import Tree


class RevisionSnapshot(CommitSnapshot):
    """A commit, with what no commit can hold as it is today: ignored files, and all outside the checkout.

    Without those, a generated header would be missing at every revision, and its includes would seem to be new.
    A submodule whose commit is not here is as it is today too, and what is absent today is absent.
    """

    def __init__(self, today: Tree, top: str, commit: str) -> None:
        super().__init__(today.snapshot, top, commit)
        self._tree_today = today
        self._submodule_prefixes = tuple(f"{path}/" for path in self._missing_submodules)
        self._leave_out_absent()

    def read(self, path: str) -> bytes:
        if self._is_unchanged(path) or self._is_beyond_git(path):
            return self._today.read(self.real_path(path))
        return super().read(path)

    def is_file(self, path: str) -> bool:
        if super().is_file(path):
            return True
        return self._today.is_file(path) and self._is_beyond_git(path)

    def is_folder(self, path: str) -> bool:
        if self._today.is_folder(path) and self._locate(path) is None:
            return True
        return super().is_folder(path)

    def list_files(self, root: str) -> Listing:
        listing = super().list_files(root)
        if root != self._tree_today.root:
            return listing
        return listing._replace(absent=self._tree_today.absent)

    def _leave_out_absent(self) -> None:
        """A partial clone has their old content no more than their new."""
        today = self._tree_today
        for path in today.absent:
            inside = path_below(os.path.normpath(today.full_path(path)), self._top) or ""
            self._blobs.pop(inside, None)
            self._link_blobs.pop(inside, None)

    def _is_unchanged(self, path: str) -> bool:
        """Then the checkout's copy is quicker to read, and has been through any filter."""
        blob = self._blobs.get(self._locate(path) or "")
        if blob is None:
            return False
        name = path_below(self.real_path(path), self._tree_today.root)
        version = self._tree_today.files.get(to_nfc(name or ""), NO_VERSION)
        return has_content_of(version, blob)

    def _is_beyond_git(self, path: str) -> bool:
        inside = self._locate(path)
        if inside is None or inside.startswith(self._submodule_prefixes):
            return True
        if inside in self._blobs:
            return False
        name = path_below(self.real_path(path), self._tree_today.root)
        if name is None:
            return bool(self._today.ignored(self._top, [inside]))
        # Today's listing has all that git does not ignore, and asking it needs no process.
        return self._tree_today.real(to_nfc(name)) is None

    def _find_below(self, root: str, folder: str) -> FoundFiles:
        place = self.real_path(f"{root}/{folder}")
        if self._locate(place) is None:
            return _walk(self._today, place, folder)
        found = super()._find_below(root, folder)
        for name in self.missing_submodules(place):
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

    def real_path(self, path: str) -> str:
        real = super().real_path(path)
        inside = path_below(real, self._top)
        if inside and inside.startswith(self._submodule_prefixes):
            return self._today.real_path(real)
        return real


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

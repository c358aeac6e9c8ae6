"""Finding the files under a project root, from git or by a walk."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Mapping
from itertools import filterfalse
from operator import attrgetter

from incguard.fs import git
from incguard.fs.cache import Cache
from incguard.fs.text import cause_of, to_nfc
from incguard.fs.tree import UNSETTLED, Tree

_NEVER_WALKED = frozenset({".git", ".hg", ".svn", "CMakeFiles"})
# A file written this recently could change again without its time changing. FAT's tick is the coarsest.
_TICK_NS = 2_100_000_000
_STAMPED_FACTS = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")
_STALE_FOLDERS = 50  # reading fewer again is quicker than storing the list
# A folder's stamp, its subfolders, its files that need a stamp, and its other files.
_Listing = tuple[int, list[str], list[str], list[str]]


def list_tree(root: str, stamped: tuple[str, ...], cache: Cache | None = None) -> Tree:
    """In a git checkout, the tracked and unignored files; elsewhere, all. `stamped` are the endings worth a stamp."""
    lister = _Lister(Tree(root), stamped)
    lister.tree.uses_git = git.top_level(root) is not None and lister.ask_git("")
    if not lister.tree.uses_git:
        known: dict[str, _Listing] = (cache and cache.load(("folders", root))) or {}
        listings = lister.walk("", known)
        if cache and sum(listing is not known.get(folder) for folder, listing in listings.items()) > _STALE_FOLDERS:
            cache.store(("folders", root), listings)
    lister.finish()
    return lister.tree


class _Lister:
    def __init__(self, tree: Tree, stamped: tuple[str, ...]) -> None:
        self.tree = tree
        self._stamped = stamped
        self._settled_before = time.time_ns() - _TICK_NS
        self._outside: dict[str, str] = {}
        self._links: list[str] = []

    def ask_git(self, folder: str) -> bool:
        """False if git lists nothing here, as in a folder that an outer repository ignores."""
        place = f"{self.tree.root}/{folder}"
        untracked = git.start(place, "ls-files", "-z", "--others", "--exclude-standard")
        tracked = git.names(git.run(place, "ls-files", "-z", "--cached"))
        self._add([folder + path for path in tracked] if folder else tracked)
        output, warnings = untracked.communicate() if untracked else (b"", b"")
        others = [folder + path.rstrip("/") for path in git.names(output) if path != "./"]
        self._add(others)
        for warning in os.fsdecode(warnings).splitlines():
            if "could not open directory '" in warning:
                self.tree.unreadable[folder + warning.split("'")[1]] = warning.rpartition(": ")[2].lower()
        return bool(tracked or others)

    def walk(self, top: str, known: Mapping[str, _Listing]) -> dict[str, _Listing]:
        """A folder whose stamp is as it was in `known` has the same entries, and is not read again."""
        listings = {}
        pending = [top]
        to_stamp: list[str] = []
        for folder in pending:
            try:
                stamp = self._stamp(os.stat(f"{self.tree.root}/{folder}"))
                listing = known.get(folder)
                if listing is None or stamp == UNSETTLED or listing[0] != stamp:
                    listing = self._read_folder(folder, stamp)
            except OSError as error:
                self.tree.unreadable[folder or "./"] = cause_of(error)
                continue
            listings[folder] = listing
            pending += listing[1]
            to_stamp += listing[2]
            self.tree.stamps.update(dict.fromkeys(listing[3], UNSETTLED))
        self._add(to_stamp)
        return listings

    def _read_folder(self, folder: str, stamp: int) -> _Listing:
        folders: list[str] = []
        stamped: list[str] = []
        others: list[str] = []
        with os.scandir(f"{self.tree.root}/{folder}") as entries:
            for entry in entries:
                name = entry.name
                if name in _NEVER_WALKED:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{name}/")
                else:
                    (stamped if name.endswith(self._stamped) or entry.is_symlink() else others).append(folder + name)
        return stamp, folders, stamped, others

    def _stamp(self, status: os.stat_result) -> int:
        facts = _STAMPED_FACTS(status)
        return hash(facts) if facts[0] < self._settled_before > facts[1] else UNSETTLED

    def _add(self, paths: Iterable[str]) -> None:
        stamps, prefix = self.tree.stamps, f"{self.tree.root}/"
        lstat, is_regular, stamp = os.lstat, stat.S_ISREG, self._stamp
        for path in paths:
            try:
                status = lstat(prefix + path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                stamps[path] = UNSETTLED  # reading it will name the cause
                continue
            if is_regular(status.st_mode):
                stamps[path] = stamp(status)
            elif stat.S_ISLNK(status.st_mode):
                self._links.append(path)
            elif stat.S_ISDIR(status.st_mode) and os.path.exists(f"{prefix}{path}/.git"):
                self.ask_git(f"{path}/")

    def finish(self) -> None:
        tree = self.tree
        while self._links:
            self._links.sort(reverse=True)
            self._follow(self._links.pop())
        for path in list(filterfalse(str.isascii, tree.stamps)):
            if to_nfc(path) not in tree.stamps:
                tree.stamps[to_nfc(path)] = tree.stamps.pop(path)
                tree.names_on_disk[to_nfc(path)] = path
        tree.expand_links()

    def _follow(self, link: str) -> None:
        tree = self.tree
        real = os.path.realpath(f"{tree.root}/{link}")
        known = tree.relative(real)
        for place, path in self._outside.items():
            if known is None and f"{real}{os.sep}".startswith(place + os.sep):
                known = path + real[len(place) :].replace(os.sep, "/")
        if known is not None:
            tree.links[to_nfc(link)] = known
        elif os.path.isfile(real):
            self._outside[real] = link
            tree.stamps[link] = UNSETTLED
        elif os.path.isdir(real) and not f"{tree.root}{os.sep}".startswith(os.path.join(real, "")):
            self._outside[real] = link
            self.walk(f"{link}/", {})

"""The files under a project root."""

from __future__ import annotations

import os
import stat
import time
from bisect import bisect_left
from collections.abc import Iterable

from incguard.files import git
from incguard.files.text import cause_of, composed, read_regular_file

_NEVER_WALKED = frozenset({".git", ".hg", ".svn", "CMakeFiles"})
# A file written this recently could change again without its time changing. FAT's tick is the coarsest.
_TICK_NS = 2_100_000_000
UNSETTLED = 0


class Tree:
    """Paths are relative, with `/` and composed accents.

    `stamps` has one entry per real file, which changes when the file does. `aliases` maps each path through a
    symlink to the real one.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.stamps: dict[str, int] = {}
        self.aliases: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self.contents: dict[str, bytes] = {}  # files that are not read from disk
        self.names_on_disk: dict[str, str] = {}
        self.uses_git = False

    def on_disk(self, path: str) -> str:
        return f"{self.root}/{self.names_on_disk.get(path, path)}"

    def read(self, path: str) -> bytes:
        """Raises OSError."""
        return self.contents[path] if path in self.contents else read_regular_file(self.on_disk(path))

    def put(self, path: str, data: bytes) -> None:
        self.stamps[path] = UNSETTLED
        self.contents[path] = data

    def real(self, path: str) -> str | None:
        return path if path in self.stamps else self.aliases.get(path)

    def relative(self, path: str) -> str | None:
        """`path`, a place on disk, as a path in this tree; empty for the root, None outside."""
        for full in (os.path.realpath(path), os.path.abspath(path)):
            if f"{full}{os.sep}".startswith(os.path.join(self.root, "")):
                return composed(full[len(os.path.join(self.root, "")) :].replace(os.sep, "/"))
        return None

    def expand_links(self) -> None:
        """Links are followed one level, so a link to a folder above it cannot loop."""
        ordered = sorted(self.stamps) if self.links else []
        for link, target in self.links.items():
            if target in self.stamps:
                self.aliases[link] = target
                continue
            prefix = f"{target}/" if target else ""
            end = bisect_left(ordered, f"{target}0") if target else len(ordered)
            for path in ordered[bisect_left(ordered, prefix) : end]:
                self.aliases[f"{link}/{path[len(prefix) :]}"] = path


def list_tree(root: str) -> Tree:
    """In a git checkout, the tracked and unignored files; elsewhere, all."""
    lister = _Lister(Tree(root))
    lister.tree.uses_git = git.top_level(root) is not None and lister.ask_git("")
    if not lister.tree.uses_git:
        lister.walk("")
    lister.finish()
    return lister.tree


class _Lister:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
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

    def walk(self, top: str) -> None:
        pending = [top]
        while pending:
            folder = pending.pop()
            files = []
            try:
                with os.scandir(f"{self.tree.root}/{folder}") as entries:
                    for entry in entries:
                        if entry.name in _NEVER_WALKED:
                            continue
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(f"{folder}{entry.name}/")
                        else:
                            files.append(folder + entry.name)
            except OSError as error:
                self.tree.unreadable[folder or "./"] = cause_of(error)
            self._add(files)

    def _add(self, paths: Iterable[str]) -> None:
        stamps, prefix, settled_before = self.tree.stamps, f"{self.tree.root}/", self._settled_before
        lstat, is_regular = os.lstat, stat.S_ISREG
        for path in paths:
            try:
                status = lstat(prefix + path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                stamps[path] = UNSETTLED  # reading it will name the cause
                continue
            if is_regular(status.st_mode):
                changed, written = status.st_ctime_ns, status.st_mtime_ns
                settled = changed < settled_before and written < settled_before
                stamps[path] = hash((changed, written, status.st_size, status.st_ino)) if settled else UNSETTLED
            elif stat.S_ISLNK(status.st_mode):
                self._links.append(path)
            elif stat.S_ISDIR(status.st_mode) and os.path.exists(f"{prefix}{path}/.git"):
                self.ask_git(f"{path}/")

    def finish(self) -> None:
        tree = self.tree
        while self._links:
            self._links.sort(reverse=True)
            self._follow(self._links.pop())
        for path in [path for path in tree.stamps if not path.isascii() and composed(path) != path]:
            if composed(path) not in tree.stamps:
                tree.stamps[composed(path)] = tree.stamps.pop(path)
                tree.names_on_disk[composed(path)] = path
        tree.expand_links()

    def _follow(self, link: str) -> None:
        tree = self.tree
        real = os.path.realpath(f"{tree.root}/{link}")
        known = tree.relative(real)
        for place, path in self._outside.items():
            if known is None and f"{real}{os.sep}".startswith(place + os.sep):
                known = path + real[len(place) :].replace(os.sep, "/")
        if known is not None:
            tree.links[composed(link)] = known
        elif os.path.isfile(real):
            self._outside[real] = link
            tree.stamps[link] = UNSETTLED
        elif os.path.isdir(real) and not f"{tree.root}{os.sep}".startswith(os.path.join(real, "")):
            self._outside[real] = link
            self.walk(f"{link}/")

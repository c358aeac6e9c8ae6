"""The files as of one moment. Every project file is read or probed through one of these."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import MAX_FILE_BYTES, cause_of, too_large
from incguard.fs.text import decode, to_nfc, without_fences
from incguard.fs.workers import Workers

Parse = Callable[[bytes], Any]
# Two files with the same version have the same content. It is git's id, or made from `stat`.
Version = str | int
# Of a file that may change unnoticed, and so is always read.
NO_VERSION = ""


class Folder(NamedTuple):
    """The names in one folder, sorted. A link counts as what it leads to."""

    subfolders: list[str]
    files: list[str]


class Listing(NamedTuple):
    """A project's files. Paths are relative to its root, with `/` and composed accents."""

    versions: Mapping[str, Version]  # of each real file
    aliases: Mapping[str, str] = {}  # from each path through a link to the real one
    links: Mapping[str, str] = {}  # what each link leads to, which may be a folder, or nothing yet
    adopted: Mapping[str, str] = {}  # from each real path outside the root to the link that brings it in
    unreadable: Mapping[str, str] = {}  # folders, with the cause
    # Tracked folders (ending in `/`) and files whose content cannot be had, with the cause and its remedy.
    absent: Mapping[str, str] = {}
    stored_names: Mapping[str, str] = {}  # of the paths whose accents are stored in another way
    deleted: Collection[str] = ()  # git tracks these, so it would not ignore them if they came back
    uses_git: bool = False  # so there may be ignored files beside these
    git_failure: str = ""  # why there is a .git, and yet the folder was walked; with the remedy


class Parsed(NamedTuple):
    """What `Snapshot.parse_files` made of one file: a value, or else an error."""

    value: Any
    error: str = ""
    matches_version: bool = True  # False if the file may have changed since it was listed


class DiskFiles(NamedTuple):
    """Files that may be opened directly. One that cannot be is to be read through the snapshot after all."""

    paths: Sequence[str] = ()
    settled_second: int = 0  # a file that last changed before this one has the content of its version


class Snapshot(ABC):
    """Paths are absolute, or relative to the working folder. All but `link_target` follow links."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Raises OSError."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def exists(self, path: str) -> bool:
        """True for a pipe or a device too."""

    @abstractmethod
    def link_target(self, path: str) -> str | None:
        """What the link says, or None if it is no link."""

    @abstractmethod
    def real_path(self, path: str) -> str:
        """Absolute, with every link followed. Raises ValueError if no file can have this name."""

    @abstractmethod
    def list_folder(self, path: str) -> Folder:
        """Raises OSError."""

    @abstractmethod
    def list_files(self, root: str) -> Listing:
        """In a git checkout, the tracked and the unignored files below `root`, a real path. Elsewhere, all."""

    @abstractmethod
    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        """Those of `paths`, which are relative to `root`, that git ignores, whether or not they exist."""

    def modified_at(self, path: str) -> int | None:
        """In nanoseconds. None if there is no such file, or if files have no times here."""
        return None

    def peek(self, path: str) -> bytes:
        """As `read`, for a file that may turn out to be no input, such as last time's report."""
        return self.read(path)

    def rely_on(self, paths: Iterable[str]) -> None:  # noqa: B027
        """Says that these files are inputs, though their content came another way than `read`, as from the cache."""

    def read_pieces(self, path: str) -> Iterator[bytes]:
        """For a file that may be too large for `read`. Raises OSError, perhaps only as the pieces are taken."""
        yield self.read(path)

    def parse_files(self, parse: Parse, paths: Sequence[str], workers: Workers) -> Iterator[Parsed]:
        """Applies `parse` to each file, in their order. With one job, a file is read only when its turn comes."""
        return (parse_file(self.read, parse, path) for path in paths)

    def on_disk(self, paths: Sequence[str]) -> DiskFiles:
        """Those among these files of a listing."""
        return DiskFiles()

    def read_text(self, path: str, limit: int = MAX_FILE_BYTES) -> str:
        """For a config, a baseline and the like. Raises IncguardError."""
        try:
            data = self.read(path)
            if len(data) > limit:
                raise too_large(limit)
        except OSError as error:
            raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None
        text = decode(data)
        # A fence further down is the user's own text, as in a rule's reason.
        return without_fences(text) if text.lstrip().startswith("```") else text

    def is_taken(self, path: str) -> bool:
        """Whether anything has this name, even a link that leads nowhere."""
        return self.exists(path) or self.link_target(path) is not None

    def relative(self, path: str, root: str) -> str | None:
        """`path` as a project at `root`, a real path, names it: empty for the root itself, and None if outside."""
        try:
            real = self.real_path(path)
        except ValueError:
            return None
        inside = path_below(real, root)
        if inside is None:
            # A link in the project may lead out of it, and the file is then known by the link's name.
            inside = path_below(os.path.abspath(path), root)
        if inside is None:
            return None
        return to_nfc(inside)

    def repository_top(self, folder: str) -> str | None:
        """The top of the git checkout that holds `folder`."""
        while not self.exists(os.path.join(folder, ".git")):
            parent = os.path.dirname(folder)
            if parent == folder:
                return None
            folder = parent
        return folder

    def walk(self, top: str) -> Iterator[tuple[str, Folder]]:
        """Each folder at or below `top` once, under a path without links where it has one. Raises OSError.

        As with os.walk, the caller may remove subfolders to leave them out.
        """
        real_top = self.real_path(top)
        seen = set()
        pending = [top]
        links: list[str] = []
        while pending or links:
            if pending:
                path = pending.pop()
            else:
                path = links.pop(0)
            real = self.real_path(path)
            # A link to a folder above the top would bring in everything beside it.
            is_above = bool(path_below(real_top, real))
            if real in seen or is_above:
                continue
            seen.add(real)
            folder = self.list_folder(path)
            yield path, folder
            for name in reversed(folder.subfolders):
                subfolder = os.path.join(path, name)
                if self.real_path(subfolder) == os.path.join(real, name):
                    pending.append(subfolder)
                else:
                    links.append(subfolder)


class SnapshotLayer(Snapshot):
    """Passes every question to another snapshot. A subclass answers some in its own way."""

    def __init__(self, base: Snapshot) -> None:
        self.base = base

    def read(self, path: str) -> bytes:
        return self.base.read(path)

    def read_pieces(self, path: str) -> Iterator[bytes]:
        return self.base.read_pieces(path)

    def rely_on(self, paths: Iterable[str]) -> None:
        self.base.rely_on(paths)

    def is_file(self, path: str) -> bool:
        return self.base.is_file(path)

    def is_folder(self, path: str) -> bool:
        return self.base.is_folder(path)

    def exists(self, path: str) -> bool:
        return self.base.exists(path)

    def modified_at(self, path: str) -> int | None:
        return self.base.modified_at(path)

    def link_target(self, path: str) -> str | None:
        return self.base.link_target(path)

    def real_path(self, path: str) -> str:
        return self.base.real_path(path)

    def list_folder(self, path: str) -> Folder:
        return self.base.list_folder(path)

    def list_files(self, root: str) -> Listing:
        return self.base.list_files(root)

    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        return self.base.ignored(root, paths)

    def parse_files(self, parse: Parse, paths: Sequence[str], workers: Workers) -> Iterator[Parsed]:
        return self.base.parse_files(parse, paths, workers)

    def on_disk(self, paths: Sequence[str]) -> DiskFiles:
        return self.base.on_disk(paths)


def parse_file(read: Callable[[str], bytes], parse: Parse, path: str) -> Parsed:
    try:
        return Parsed(parse(read(path)))
    except OSError as error:
        # Permissions can change while the version stays.
        return Parsed(None, cause_of(error), matches_version=False)


def path_below(path: str, folder: str) -> str | None:
    """From `folder` down to `path`, with `/`: empty if they are the same, and None if it is not below."""
    # On Windows, neither the letter case nor the kind of slash matters.
    comparable = os.path.normcase(path)
    if comparable == os.path.normcase(folder):
        return ""
    prefix = os.path.join(folder, "")
    if not comparable.startswith(os.path.normcase(prefix)):
        return None
    return path[len(prefix) :].replace(os.sep, "/")


# A snapshot as one project sees it.


class Tree:
    """The files under `root`, by the paths of a `Listing`."""

    def __init__(self, snapshot: Snapshot, root: str) -> None:
        self.snapshot = snapshot
        self.root = root
        listing = snapshot.list_files(root)
        self.files = listing.versions
        self.aliases = listing.aliases
        self.adopted = listing.adopted
        self.unreadable = listing.unreadable
        self.absent = listing.absent
        self.has_links = bool(listing.links)
        self.uses_git = listing.uses_git
        self.git_failure = listing.git_failure
        self._stored_names = listing.stored_names

    def real(self, path: str) -> str | None:
        """The file that `path` is, or leads to through links. None if it is not listed."""
        if path in self.files:
            return path
        return self.aliases.get(path)

    def full_path(self, path: str) -> str:
        return f"{self.root}/{self._stored_names.get(path, path)}"

    def relative(self, full_path: str) -> str | None:
        """Empty for the root, and None outside it. The file need not exist."""
        return self.snapshot.relative(full_path, self.root)

    def read(self, path: str) -> bytes:
        """Raises OSError."""
        return self.snapshot.read(self.full_path(path))

    def read_text(self, path: str) -> str:
        """For a build file or a manifest. Raises IncguardError."""
        try:
            return decode(self.read(path))
        except OSError as error:
            raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None

    def ignored(self, paths: Iterable[str]) -> set[str]:
        if not self.uses_git:
            return set()
        inside = [path for path in paths if not is_outside(path)]
        return self.snapshot.ignored(self.root, sorted(inside))


def is_outside(path: str) -> bool:
    """For a normalized path from the root."""
    return path.startswith(("../", "/")) or os.path.isabs(path)

"""The objects that git has on this machine, for a checkout and for its submodules."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from incguard.fs import git
from incguard.fs.git import common_folder_of, git_folder_of

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class Entry(NamedTuple):
    """Of a commit or of the index. A submodule's object is its commit."""

    path: str
    mode: str
    object: str


class Submodule(NamedTuple):
    store: ObjectStore
    entries: list[Entry]


class ObjectStore:
    """One repository's objects. It is read in one process, since it has a pipe to git.

    Git always runs in the outermost checkout, so it never loads the config of a submodule that it would refuse.
    """

    def __init__(self, top: str, git_folder: str | None = None) -> None:
        self._top = top
        self._git_folder = git_folder or git_folder_of(top)
        self._objects = git_folder and os.path.join(common_folder_of(git_folder), "objects")
        self._reader: git.Query | None = None
        self._names_by_commit: dict[str, dict[str, str]] = {}

    def entries(self, commit: str) -> list[Entry]:
        """Raises GitError."""
        entries = []
        for line in self._start("ls-tree", "-r", "-z", commit).reply().names():
            facts, _, path = line.partition("\t")
            mode, _, object_id = facts.split()
            entries.append(Entry(path, mode, object_id))
        return entries

    def local(self, objects: Iterable[str]) -> set[str]:
        """Those that are here. In a partial clone, `cat-file` would give up at the first that is not."""
        request = "".join(f"{each}\n" for each in objects).encode()
        if not request:
            return set()
        query = self._start("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
        return set(query.reply(request).text().split())

    def read(self, blob: str) -> bytes:
        """Raises GitError."""
        if self._reader is None:
            self._reader = self._start("cat-file", "--batch")
            weakref.finalize(self, _stop, self._reader, os.getpid())
        process = self._reader.process
        assert process.stdin and process.stdout
        os.write(process.stdin.fileno(), f"{blob}\n".encode())
        header = process.stdout.readline().split()
        if len(header) == 3:
            size = int(header[2])
            with_newline = process.stdout.read(size + 1)
            if len(with_newline) > size:
                return with_newline[:-1]
        reader = self._reader
        self._reader = None
        reader.reply()
        raise git.GitError(self._top, f"the object {blob} is missing", "run `git fsck` there")

    def submodule(self, entry: Entry, place: str, commit: str) -> Submodule | None:
        """As `commit` records it, or the index if that is empty. None if its own commit is not here.

        `place` is where it would be checked out.
        """
        checked_out = git_folder_of(place)
        if checked_out and (found := self._open([checked_out], entry)):
            return found
        return self._open(self._module_folders(entry.path, commit), entry)

    def _open(self, git_folders: Sequence[str], entry: Entry) -> Submodule | None:
        for git_folder in git_folders:
            store = ObjectStore(self._top, git_folder)
            try:
                return Submodule(store, store.entries(entry.object))
            except git.GitError:
                # The caller reports that no repository has it.
                continue
        return None

    def _module_folders(self, path: str, commit: str) -> list[str]:
        """A linked worktree has modules of its own, and those of the main one will do as well."""
        if self._git_folder is None:
            return []
        parents = dict.fromkeys([self._git_folder, common_folder_of(self._git_folder)])
        folders = [os.path.join(parent, "modules") for parent in parents]
        folders = list(filter(os.path.isdir, folders))
        if not folders:
            return []
        if commit not in self._names_by_commit:
            self._names_by_commit[commit] = self._submodule_names(commit)
        name = self._names_by_commit[commit].get(path, path)
        return [os.path.join(folder, name) for folder in folders]

    def _submodule_names(self, commit: str) -> dict[str, str]:
        """By path. A submodule keeps its name when it is moved."""
        pattern = r"^submodule\..*\.path$"
        query = self._start("config", "-z", "--no-includes", "--blob", f"{commit}:.gitmodules", "--get-regexp", pattern)
        try:
            settings = query.reply(may_find_nothing=True).names()
        except git.GitError:
            # Each is then looked for under its path, which is the name that git gives by default.
            return {}
        names = {}
        for setting in settings:
            key, _, path = setting.partition("\n")
            names[path] = key.removeprefix("submodule.").removesuffix(".path")
        return names

    def _start(self, *arguments: str) -> git.Query:
        return git.Query(self._top, *arguments, objects=self._objects)


def _stop(reader: git.Query, owner: int) -> None:
    """The end of its input may never come, since a worker that was forked holds the pipe open too."""
    # A forked worker may collect its copy of the store. It cannot stop git, and would wait for it for ever.
    if reader.process.returncode is None and os.getpid() == owner:
        reader.process.kill()
        reader.abandon()

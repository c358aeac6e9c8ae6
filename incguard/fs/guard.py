"""A snapshot that stops a run which would write its output over one of the files that it rests on."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.fs.snapshot import Snapshot, SnapshotLayer


class OutputIsInputError(Exception):
    """It is no IncguardError, which a reader would take for one bad file, and go on."""


class _Identity(NamedTuple):
    """The same under each of a file's names."""

    device: int
    inode: int


def guarded(base: Snapshot, outputs: Sequence[str]) -> Snapshot:
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    if not existing:
        return base
    return _GuardedSnapshot(base, existing)


def has_other_names(path: str) -> bool:
    """Whether it has a hard link."""
    try:
        return os.stat(path).st_nlink > 1
    except OSError:
        return False


class _GuardedSnapshot(SnapshotLayer):
    """It raises at the read itself, so that it holds in worker processes too."""

    def __init__(self, base: Snapshot, outputs: Mapping[_Identity, str]) -> None:
        super().__init__(base)
        self._outputs = outputs
        self._cleared: set[str] = set()

    def __reduce__(self) -> tuple[type[_GuardedSnapshot], tuple[Snapshot, Mapping[_Identity, str]]]:
        return _GuardedSnapshot, (self.base, self._outputs)

    def read(self, path: str) -> bytes:
        self.rely_on([path])
        return self.base.read(path)

    def peek(self, path: str) -> bytes:
        return self.base.peek(path)

    def rely_on(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self._cleared:
                continue
            identity = _identity(path)
            if identity and identity in self._outputs:
                raise OutputIsInputError(_message(self._outputs[identity], path))
            self._cleared.add(path)


def _identity(path: str) -> _Identity | None:
    """None unless it is a regular file: a terminal may well be both input and output."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    # Some file systems on Windows give every file the inode 0.
    if not stat.S_ISREG(status.st_mode) or not status.st_ino:
        return None
    return _Identity(status.st_dev, status.st_ino)


def _message(output: str, path: str) -> str:
    what = "it is"
    if os.path.abspath(output) != os.path.abspath(path):
        what = f"it is the same file as {path},"
    return f"{output}: not written, because {what} one of this project's inputs. Write the output to another file."

"""Files that exist only in memory, such as the listings in generated docs."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from incguard.fs.files import not_found
from incguard.fs.snapshot import (
    NO_VERSION,
    Folder,
    Listing,
    Snapshot,
    path_below,
)


class MemorySnapshot(Snapshot):
    """These files, by their paths from `ROOT`, and nothing else."""

    ROOT = os.path.abspath("/in-memory")

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def read(self, path: str) -> bytes:
        if not self.is_file(path):
            raise not_found()
        return self._files[self._name_of(path)]

    def is_file(self, path: str) -> bool:
        return self._name_of(path) in self._files

    def is_folder(self, path: str) -> bool:
        return any(path_below(f"{self.ROOT}/{file}", path) for file in self._files)

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def link_target(self, path: str) -> str | None:
        return None

    def real_path(self, path: str) -> str:
        return os.path.abspath(path)

    def list_folder(self, path: str) -> Folder:
        raise not_found()

    def list_files(self, root: str) -> Listing:
        return Listing(dict.fromkeys(self._files, NO_VERSION))

    def ignored(self, root: str, paths: Collection[str]) -> set[str]:
        return set()

    def _name_of(self, path: str) -> str:
        return path_below(path, self.ROOT) or path

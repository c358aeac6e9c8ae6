"""Files that exist only in memory: the listings in generated docs, and an editor's unsaved buffers."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from incguard.fs.files import not_found
from incguard.fs.listing import listed_paths, with_files
from incguard.fs.snapshot import (
    NO_VERSION,
    DiskFiles,
    Folder,
    Listing,
    Parse,
    Parsed,
    Snapshot,
    SnapshotLayer,
    parse_file,
    path_below,
)
from incguard.fs.workers import Workers

# Files that exist only in memory, such as the listings in generated docs.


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


# An editor's unsaved buffers, on top of another snapshot.


class BufferSnapshot(SnapshotLayer):
    """Another snapshot as it would be with the buffers saved. A buffer's file need not exist yet."""

    def __init__(self, base: Snapshot, buffers: Mapping[str, bytes]) -> None:
        super().__init__(base)
        self._buffers = {base.real_path(path): data for path, data in buffers.items()}
        self._new_files = {path for path in self._buffers if not base.is_file(path)}
        self._listings: dict[str, Listing] = {}

    def read(self, path: str) -> bytes:
        data = self._buffers.get(self._real(path))
        if data is None:
            return self.base.read(path)
        return data

    def read_pieces(self, path: str) -> Iterator[bytes]:
        if self._real(path) in self._buffers:
            return iter([self.read(path)])
        return self.base.read_pieces(path)

    def is_file(self, path: str) -> bool:
        if self.base.is_file(path):
            return True
        # Linking probes for thousands of files that do not exist, and real paths are slow to get.
        return bool(self._new_files) and self._real(path) in self._new_files

    def is_folder(self, path: str) -> bool:
        return self.base.is_folder(path) or bool(self._buffers_below(path))

    def exists(self, path: str) -> bool:
        return self.base.exists(path) or self.is_file(path) or self.is_folder(path)

    def list_folder(self, path: str) -> Folder:
        below = self._buffers_below(path)
        folder = Folder([], [])
        if self.base.is_folder(path) or not below:
            folder = self.base.list_folder(path)
        subfolders = {name.partition("/")[0] for name in below if "/" in name}
        files = {name for name in below if "/" not in name}
        return Folder(sorted(subfolders.union(folder.subfolders)), sorted(files.union(folder.files)))

    def list_files(self, root: str) -> Listing:
        if root not in self._listings:
            self._listings[root] = self._with_buffers(self.base.list_files(root), root)
        return self._listings[root]

    def parse_files(self, parse: Parse, paths: Sequence[str], workers: Workers) -> Iterator[Parsed]:
        buffered = self._buffered_among(paths)
        parsed = self.base.parse_files(parse, [path for path in paths if path not in buffered], workers)
        return (parse_file(self.read, parse, path) if path in buffered else next(parsed) for path in paths)

    def on_disk(self, paths: Sequence[str]) -> DiskFiles:
        buffered = self._buffered_among(paths)
        return self.base.on_disk([path for path in paths if path not in buffered])

    def _buffered_among(self, paths: Sequence[str]) -> set[str]:
        return {path for path in paths if self._real(path) in self._buffers}

    def _with_buffers(self, listing: Listing, root: str) -> Listing:
        versions = {}
        for real, data in self._buffers.items():
            for path in listed_paths(real, root, listing.adopted):
                versions[path] = hashlib.sha256(data).hexdigest()
        if listing.uses_git:
            # Git has no say in what a link brings in from outside.
            inside = {path_below(real, root) for real in self._buffers}
            new = [path for path in versions if path in inside and path not in listing.versions]
            for path in self.base.ignored(root, new).difference(listing.deleted):
                del versions[path]
        return with_files(listing, versions)

    def _real(self, path: str) -> str:
        try:
            return self.base.real_path(path)
        except ValueError:
            return ""

    def _buffers_below(self, folder: str) -> list[str]:
        real = self._real(folder)
        below = [path_below(path, real) for path in self._buffers]
        return [name for name in below if real and name]

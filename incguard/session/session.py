"""One project, kept current. The command line and the API both go through it."""

from __future__ import annotations

import os
from collections.abc import Mapping

from incguard.engine.result import Result
from incguard.fs.cache import Cache
from incguard.fs.disk import DiskSnapshot
from incguard.fs.guard import guarded
from incguard.fs.memory import BufferSnapshot
from incguard.fs.snapshot import Snapshot
from incguard.graph.endings import may_be_preprocessed
from incguard.graph.model import IncludeGraph
from incguard.readers.doc_releases import release_of
from incguard.session.checking import check_project
from incguard.session.project import Project, only_graph
from incguard.session.request import CheckOptions, Request
from incguard.session.source_settings import refuse_other_options


class Session:
    """Tell it of changes, and ask again: each answer is that of a fresh run, from the scans that it has in memory.

    Every question raises IncguardError if the run cannot start, and the session is still of use afterwards.
    """

    def __init__(self, request: Request, disk: DiskSnapshot | None = None) -> None:
        self._request = request
        self._disk = disk or DiskSnapshot(may_be_preprocessed, request.workers.jobs)
        self._buffers: dict[str, bytes] = {}
        self._caches: dict[str, Cache] = {}
        self._project: Project | None = None

    def refresh(self, disk: DiskSnapshot | None = None) -> None:
        """Call it when anything on the disk may have changed: a source, the config, a link, git's ignore rules."""
        self._disk = disk or DiskSnapshot(may_be_preprocessed, self._request.workers.jobs)
        self._project = None

    def set_buffer(self, path: str, content: bytes) -> None:
        """From now on the file is read as if it had been saved with this content."""
        self._buffers[os.path.abspath(path)] = content
        self._project = None

    def set_buffers(self, buffers: Mapping[str, bytes]) -> None:
        """In place of all the others. The paths are full ones."""
        self._buffers = dict(buffers)
        self._project = None

    def stop_writing_cache(self) -> None:
        """From now on, new scans stay in memory."""
        for cache in self._caches.values():
            cache.is_written = False

    @property
    def project(self) -> Project:
        if self._project is None:
            self._project = Project(self._request, self._snapshot(), self._cache_for)
        return self._project

    def graph(self) -> IncludeGraph:
        return only_graph(self.project.read_releases())

    def check(self, options: CheckOptions) -> Result:
        return check_project(self.project, options)

    def check_graph(self, graph: IncludeGraph, options: CheckOptions) -> Result:
        """For a graph that was read earlier, and which need not be of the project's own inputs."""
        refuse_other_options(graph, self._request)
        project = Project(self._request._replace(is_for_graph=True), self._snapshot(), self._cache_for)
        return check_project(project, options, [release_of(graph, project.snapshot, project.root)])

    def _snapshot(self) -> Snapshot:
        if self._buffers:
            return BufferSnapshot(self._disk, self._buffers)
        return guarded(self._disk, self._request.outputs)

    def _cache_for(self, root: str) -> Cache:
        if root not in self._caches:
            self._caches[root] = Cache(root if self._request.cache else None)
        return self._caches[root]

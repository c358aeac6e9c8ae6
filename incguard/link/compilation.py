"""How the sources of a graph are compiled, for asking later what an include would mean."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from incguard.cpp.directive import HeaderName
from incguard.graph.names import folder_of
from incguard.link.inference import Evidence, InferredRoots
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.settings import SearchPath
from incguard.link.sources import Sources


class Compilation(NamedTuple):
    sources: Sources
    evidence: Evidence | None  # for the roots, if any are inferred
    search_paths: Mapping[SearchPath, int]  # with the builds that have each
    ids: Mapping[str, int]
    builds_of: Mapping[int, int]  # by file


class Resolvers:
    def __init__(self, compilation: Compilation) -> None:
        self.sources = sources = compilation.sources
        self.lookup = HeaderLookup(sources)
        self._compilation = compilation
        self._roots = compilation.evidence and InferredRoots(self.lookup.index, compilation.evidence)
        self._resolvers = {search: Resolver(self.lookup, search, self._roots) for search in compilation.search_paths}

    def of_file(self, path: str) -> list[Resolver]:
        """One for each search path with which it is compiled."""
        compilation = self._compilation
        own_builds = compilation.builds_of.get(compilation.ids[path], 0)
        return [self._resolvers[search] for search, builds in compilation.search_paths.items() if builds & own_builds]

    def of_default_build(self) -> Resolver:
        return Resolver(self.lookup, self.sources.settings.flags[None].search, self._roots)

    def is_on_search_path(self, path: str, name: HeaderName) -> bool:
        """Whether the file's include is found with no need to infer a root."""
        return any(resolver.search.find(name, folder_of(path)) for resolver in self.of_file(path))

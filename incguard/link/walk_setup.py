"""What comes before and after a walk over the sources, whether they have one build or several."""

from __future__ import annotations

from typing import Generic

from incguard.graph.model import EXTERNAL
from incguard.link.index import LinkIndex, SomeTable
from incguard.link.inference import InferredRoots
from incguard.link.linking import OpenScans, infer_roots
from incguard.link.links import Nodes
from incguard.link.lookup import HeaderLookup
from incguard.link.sources import Sources


class WalkSetup(Generic[SomeTable]):
    def __init__(self, sources: Sources, table_type: type[SomeTable]) -> None:
        self._sources = sources
        self.index = LinkIndex(sources, table_type)
        self.lookup = HeaderLookup(self.index.tree, sources.settings, sources.searches)
        self.scans = OpenScans(sources)
        unindexed = [path for path in sources.starts if path not in self.index.rows]
        # This also shows which macros they define and test. A file with a row defines none.
        searched_names = self.scans.searched_names(unindexed)

        self.roots: InferredRoots | None = None
        self.evidence: tuple[object, ...] = ()  # for those roots, in built-in types
        if any(flags.search.inferred for flags in sources.settings.flags.values()):
            indexed = filter(self.index.rows.__contains__, sources.starts)
            self.roots = infer_roots(sources, self.lookup, self.index.searched_names(indexed) | searched_names)
            self.evidence = tuple(self.roots.evidence)

    def finish(self, nodes: Nodes) -> dict[str, bytes]:
        """Stores the index, and gives the outlines of the files whose scans the walk went by."""
        sources = self._sources
        paths = [path for path, kind in zip(nodes.paths, nodes.kinds) if kind != EXTERNAL]
        if sources.settings.is_excluded:
            paths = [path for path in paths if not sources.is_excluded(path)]
        self.index.save(paths, self.lookup.unlisted_headers.spellings)
        return dict(zip(paths, sources.scans.outlines(paths).digests))

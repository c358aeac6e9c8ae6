"""Links sources that have one build context, reusing what the index still holds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from incguard.cpp.directive import Directive
from incguard.cpp.macros import BuildMacros, ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph.model import EXTERNAL, Include
from incguard.link.index import LinkIndex
from incguard.link.inference import InferredRoots
from incguard.link.linker import Linker
from incguard.link.linking import Linked, OpenScans, infer_roots
from incguard.link.links import Nodes, expected_paths
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.sources import Sources


def link_one_context(sources: Sources) -> Linked:
    flags = sources.settings.flags[None]
    index = LinkIndex(sources)
    lookup = HeaderLookup(index.tree, sources.settings)
    scans = OpenScans(sources)
    unindexed = [path for path in sources.starts if path not in index.rows]
    # This opens them all, so that their definitions are known.
    searched_names = scans.searched_names(unindexed)

    roots: InferredRoots | None = None
    if flags.search.inferred:
        indexed = filter(index.rows.__contains__, sources.starts)
        roots = infer_roots(sources, lookup, index.searched_names(indexed) | searched_names)
    resolver = Resolver(lookup, flags.search, roots)

    definitions: ProjectDefinitions | None = None
    # A file that was only found by following includes may define a macro that was taken for certain.
    while definitions != scans.definitions():
        definitions = scans.definitions()
        macros = BuildMacros(flags.macros, definitions)
        index.assume(macros.known, roots.evidence if roots else None)
        walk = _Walk(sources, Linker(resolver, macros, index.table, sources.scan))
        walk.run(index, scans)

    nodes = walk.nodes
    linked = [path for path, kind in zip(nodes.paths, nodes.kinds) if kind != EXTERNAL]
    index.save(linked, lookup.unlisted_headers.spellings)
    return walk.result(scans)


class _Walk:
    """From the starts to every file that they reach. Ids are given in the same order whatever was reused."""

    def __init__(self, sources: Sources, linker: Linker) -> None:
        self._sources = sources
        self._linker = linker
        self.nodes = Nodes(sources.starts)
        self._rows: list[Sequence[int]] = []
        self._target_of_link: dict[int, int] = {}
        self._unexpanded: dict[str, list[Directive]] = {}

    def run(self, index: LinkIndex, scans: OpenScans) -> None:
        nodes = self.nodes
        links = self._linker.table.links
        # Each round takes the files that the one before it found.
        while len(self._rows) < len(nodes.paths):
            files = range(len(self._rows), len(nodes.paths))
            rows = [self._row(file, index, scans) for file in files]
            self._rows += rows
            for number in dict.fromkeys(chain.from_iterable(rows)):
                self._target_of_link[number] = nodes.target(links[number])

    def result(self, scans: OpenScans) -> Linked:
        links = self._linker.table.links
        used = [links[number] for number in self._target_of_link]
        ignored = self._sources.tree.ignored(expected_paths(used))
        target_of = self._target_of_link.__getitem__
        targets = [list(map(target_of, row)) for row in self._rows]

        def includes_of(file: int) -> list[Include]:
            path = self.nodes.paths[file]
            directives = self._linker.live_directives(path, self._sources.scan(path)).headers
            includes = []
            for directive, number in zip(directives, self._rows[file], strict=True):
                includes.append(links[number].as_include(file, target_of(number), directive, ignored))
            return includes

        return Linked(self.nodes, targets, includes_of, [used], scans.special, self._unexpanded)

    def _row(self, file: int, index: LinkIndex, scans: OpenScans) -> Sequence[int]:
        if self.nodes.kinds[file] == EXTERNAL:
            return ()
        path = self.nodes.paths[file]
        row = index.rows.get(path)
        if row is not None:
            return row
        scan = scans.open(path)
        scans.close(path)
        if path in scans.special:
            return self._link_live(path, scan)
        row = self._linker.link_as_written(path, scan)
        if row is None:
            row = self._link_live(path, scan)
        # A row is kept if it says all that there is to say of the file. The few others are linked in every run.
        if len(row) == len(scan.columns.operands):
            index.add(path, row)
        return row

    def _link_live(self, path: str, scan: Scan) -> list[int]:
        live = self._linker.live_directives(path, scan)
        if live.unexpanded:
            self._unexpanded[path] = live.unexpanded
        return self._linker.link_numbers(path, live.headers)

"""Links sources that have one build context, reusing what the index still holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain

from incguard.cpp.directive import INCLUDE_NEXT, Directive
from incguard.cpp.macros import BuildMacros, ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph.model import EXTERNAL, Include, Shortcuts
from incguard.link.index import LinkIndex
from incguard.link.linker import Linker
from incguard.link.linking import Builds, Linked, OpenScans, with_outlines
from incguard.link.links import LinkTable, Nodes, expected_paths
from incguard.link.modules import ModuleFiles
from incguard.link.resolver import Resolver
from incguard.link.sources import Sources
from incguard.link.walk_setup import WalkSetup


def link_one_context(sources: Sources) -> Linked:
    flags = sources.settings.flags[None]
    setup = WalkSetup(sources, LinkTable)
    index = setup.index
    scans = setup.scans
    resolver = Resolver(setup.lookup, flags.search, setup.roots)

    definitions: ProjectDefinitions | None = None
    modules: ModuleFiles = {}
    # A file that was only found by following includes may define a macro that was taken for certain, or import.
    while (definitions, modules) != (scans.definitions(), scans.modules()):
        definitions = scans.definitions()
        modules = scans.modules()
        macros = BuildMacros(flags.macros, definitions)
        index.assume((macros.known, setup.evidence, modules))
        walk = _Walk(sources, Linker(resolver, macros, modules, index.table, sources.scan))
        walk.run(index, scans)

    outlines = setup.finish(walk.nodes)
    return walk.result(scans, outlines, resolver)


class _Walk:
    """From the starts to every file that they reach. Ids are given in the same order whatever was reused."""

    def __init__(self, sources: Sources, linker: Linker) -> None:
        self._sources = sources
        self._linker = linker
        self.nodes = Nodes(sources.starts)
        self._rows: list[Sequence[int]] = []
        self._target_of_link: dict[int, int] = {}
        self._unexpanded: dict[str, list[Directive]] = {}

    def run(self, index: LinkIndex[LinkTable], scans: OpenScans) -> None:
        nodes = self.nodes
        links = self._linker.table.links
        # Each round takes the files that the one before it found.
        while len(self._rows) < len(nodes.paths):
            files = range(len(self._rows), len(nodes.paths))
            rows = [self._row(file, index, scans) for file in files]
            self._rows += rows
            for number in dict.fromkeys(chain.from_iterable(rows)):
                self._target_of_link[number] = nodes.target(links[number])

    def result(self, scans: OpenScans, outlines: Mapping[str, bytes], resolver: Resolver) -> Linked:
        links = self._linker.table.links
        used = [links[number] for number in self._target_of_link]
        ignored = self._sources.tree.ignored(expected_paths(used))
        target_of = _quick_lookup(self._target_of_link)
        targets = [list(map(target_of, row)) for row in self._rows]

        def includes_of(file: int) -> list[Include]:
            path = self.nodes.paths[file]
            directives = self._linker.live_directives(path, self._sources.scan(path)).headers
            includes = []
            for directive, number in zip(directives, self._rows[file], strict=True):
                includes.append(links[number].as_include(file, target_of(number), directive, ignored))
            return includes

        def spellings() -> list[tuple[str, int]]:
            return [(links[number].spelling, target) for number, target in self._target_of_link.items()]

        def fingerprints() -> list[int]:
            checksums = {number: links[number].checksum(ignored) for number in self._target_of_link}
            checksum_of = _quick_lookup(checksums)
            of_rows = [hash(tuple(map(checksum_of, row))) for row in self._rows]
            return with_outlines(of_rows, self.nodes.paths, outlines)

        shortcuts = Shortcuts(spellings=spellings, fingerprints=fingerprints)
        builds = Builds(resolver.lookup, lambda _path: [resolver], self._sources)
        return Linked(self.nodes, targets, includes_of, used, scans.special, self._unexpanded, shortcuts, builds)

    def _row(self, file: int, index: LinkIndex[LinkTable], scans: OpenScans) -> Sequence[int]:
        if self.nodes.kinds[file] == EXTERNAL:
            return ()
        path = self.nodes.paths[file]
        row = index.rows.get(path)
        if row is not None:
            return row
        literals = scans.fixed_includes(path)
        if literals is not None:
            row = self._linker.link_as_written(path, literals)
            index.add(path, row)
            return row
        scan = scans.open(path)
        row = self._link_live(path, scan, index.partial_rows.get(path, ()))
        if path in scans.special or len(row) < len(scan.columns.operands):
            index.add_partial(path, row)
        else:
            index.add(path, row)
        return row

    def _link_live(self, path: str, scan: Scan, old_row: Sequence[int]) -> Sequence[int]:
        live = self._linker.live_directives(path, scan)
        if live.unexpanded:
            self._unexpanded[path] = live.unexpanded
        old_names = [link.name for link in self._linker.table.links_of(old_row)]
        # An #include_next depends on other files' scans too.
        names = [directive.name for directive in live.headers if directive.kind != INCLUDE_NEXT]
        if names == old_names and len(names) == len(live.headers):
            return old_row
        return self._linker.link_numbers(path, live.headers)


def _quick_lookup(by_link: Mapping[int, int]) -> Callable[[int], int]:
    """It is called for each include of the project, and a list is quicker than a dictionary."""
    return [by_link.get(number, 0) for number in range(max(by_link, default=0) + 1)].__getitem__

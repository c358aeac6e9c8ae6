"""Links sources once for each build context, and joins the results."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from incguard.cpp.directive import Directive, is_literal, parse_header_name
from incguard.cpp.macros import BuildMacros, ProjectDefinitions
from incguard.graph.model import EXTERNAL, Include
from incguard.link.builds import Build, group_units, leftover_flags
from incguard.link.inference import InferredRoots
from incguard.link.linker import Linker
from incguard.link.linking import Linked, OpenScans, infer_roots
from incguard.link.links import Link, LinkTable, Nodes, expected_paths
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.settings import BuildFlags, Unit
from incguard.link.sources import Sources


class _MacroUse(NamedTuple):
    """What the files that have been read do with macros."""

    definitions: ProjectDefinitions
    tested: set[str]  # of those that some build sets


class _Edge(NamedTuple):
    target: int
    # Both are None for a header that the command line forces in.
    directive: Directive | None = None
    link: Link | None = None


def link_contexts(sources: Sources) -> Linked:
    scans = OpenScans(sources)
    for path in sources.starts:
        scans.open(path)
    resolvers = _Resolvers(sources, scans)
    macro_use = _macro_use(sources, scans)
    while True:
        walk = _Walk(sources, scans, resolvers, macro_use)
        walk.run()
        # A file that was only found by following includes may define a macro, or test one that was left out.
        found = _macro_use(sources, scans)
        if found == macro_use:
            break
        macro_use = found

    scanned = [path for path in scans.by_path if not sources.is_excluded(path)]
    sources.tree.snapshot.note(sources.scans.topic, sources.scans.digests(scanned))
    return walk.result()


def _macro_use(sources: Sources, scans: OpenScans) -> _MacroUse:
    return _MacroUse(scans.definitions(), scans.tested_macros() & sources.watched_macros)


class _Resolvers:
    """They share one lookup, and the inferred roots if any build needs them."""

    def __init__(self, sources: Sources, scans: OpenScans) -> None:
        self._sources = sources
        self._scans = scans
        self._lookup = HeaderLookup(sources.tree, sources.settings, sources.searches)
        self._roots: InferredRoots | None = None

    def for_build(self, flags: BuildFlags) -> Resolver:
        if flags.search.inferred and self._roots is None:
            names = self._scans.searched_names(self._sources.starts)
            self._roots = infer_roots(self._sources, self._lookup, names)
        return Resolver(self._lookup, flags.search, self._roots)


class _Walk:
    """From each build's units to every file that they reach."""

    def __init__(self, sources: Sources, scans: OpenScans, resolvers: _Resolvers, macro_use: _MacroUse) -> None:
        self._sources = sources
        self._scans = scans
        self._resolvers = resolvers
        self._macro_use = macro_use
        self._nodes = Nodes(sources.starts)
        self._variant_of_context: dict[str, str | None] = {}
        self._contexts_of_file: dict[int, set[str]] = defaultdict(set)
        self._contexts_of_edge: dict[int, dict[_Edge, set[str]]] = defaultdict(dict)
        self._links: list[Collection[Link]] = []
        self._unexpanded: dict[str, list[Directive]] = defaultdict(list)

    def run(self) -> None:
        for variant, base in self._sources.settings.flags.items():
            reached: set[int] = set()
            for build in self._builds(base):
                reached |= self._walk_build(build, variant)
            # The starts have the first ids.
            expected = {*range(len(self._sources.starts)), *chain.from_iterable(self._nodes.candidates.values())}
            unreached = [self._nodes.paths[file] for file in sorted(expected - reached)]
            if unreached and self._sources.units:
                flags = leftover_flags(self._sources.units, base)
                units = [Unit(path, flags) for path in unreached]
                self._walk_build(Build("not built", flags, units, follows_candidates=True), variant)

    def result(self) -> Linked:
        ignored = self._sources.tree.ignored(expected_paths(link for links in self._links for link in links))
        rows = [self._includes(file, ignored) for file in range(len(self._nodes.paths))]
        targets = [[include.target for include in row] for row in rows]
        linked = Linked(self._nodes, targets, rows.__getitem__, self._links, self._scans.special, self._unexpanded)
        if len(self._variant_of_context) == 1:
            return linked
        file_contexts = {}
        for file, contexts in self._contexts_of_file.items():
            if len(contexts) < len(self._variant_of_context):
                file_contexts[file] = frozenset(contexts)
        return linked._replace(contexts=self._variant_of_context, file_contexts=file_contexts)

    def _builds(self, base: BuildFlags) -> list[Build]:
        sources = self._sources
        if sources.units:
            return group_units(sources.units, base, self._macro_use.tested)
        return [Build("default", base, [Unit(path, base) for path in sources.starts], follows_candidates=True)]

    def _context_name(self, build: Build, variant: str | None) -> str:
        if variant is None:
            if build.name in self._sources.settings.flags:
                return f"{build.name} (no variant)"
            return build.name
        if self._sources.units:
            return f"{variant}: {build.name}"
        return variant

    def _walk_build(self, build: Build, variant: str | None) -> set[int]:
        """Returns the files that it reached."""
        context = self._context_name(build, variant)
        self._variant_of_context[context] = variant
        macros = BuildMacros(build.flags.macros, self._macro_use.definitions)
        linker = Linker(self._resolvers.for_build(build.flags), macros, LinkTable(), self._scans.open)

        forced = {self._nodes.id(unit.path): unit.forced for unit in build.units}
        pending = list(forced)
        reached = set(pending)
        # The list grows as includes lead to new files.
        for file in pending:
            self._contexts_of_file[file].add(context)
            contexts_of_edge = self._contexts_of_edge[file]
            for edge in (*self._edges(file, linker), *self._forced_edges(forced.get(file, ()), linker)):
                contexts_of_edge.setdefault(edge, set()).add(context)
                following = [edge.target]
                if build.follows_candidates and edge.link:
                    following += map(self._nodes.id, edge.link.candidates)
                for target in following:
                    if target not in reached and self._nodes.kinds[target] != EXTERNAL:
                        reached.add(target)
                        pending.append(target)
        self._links.append(linker.table.links)
        return reached

    def _edges(self, file: int, linker: Linker) -> Iterator[_Edge]:
        path = self._nodes.paths[file]
        live = linker.live_directives(path, self._scans.open(path))
        if live.unexpanded:
            self._unexpanded[path] += live.unexpanded
        for directive, number in zip(live.headers, linker.link_numbers(path, live.headers)):
            link = linker.table.links[number]
            yield _Edge(self._nodes.target(link), directive, link)

    def _forced_edges(self, headers: Collection[str], linker: Linker) -> Iterator[_Edge]:
        for header in headers:
            if is_literal(header):
                yield _Edge(self._nodes.target(linker.link(parse_header_name(header), "")))
            else:
                yield _Edge(self._nodes.id(header))

    def _includes(self, file: int, ignored: set[str]) -> list[Include]:
        # Edges that differ only in how they were resolved are one include.
        contexts_of_include: dict[Include, set[str]] = {}
        for edge, contexts in self._contexts_of_edge.get(file, {}).items():
            include = Include(file, edge.target)
            if edge.directive and edge.link:
                include = edge.link.as_include(file, edge.target, edge.directive, ignored)
            contexts_of_include.setdefault(include, set()).update(contexts)

        includes = []
        for include in sorted(contexts_of_include, key=_forced_last):
            contexts = contexts_of_include[include]
            if len(contexts) < len(self._variant_of_context):
                include = include._replace(contexts=frozenset(contexts))
            includes.append(include)
        return includes


def _forced_last(include: Include) -> tuple[bool, int]:
    return include.line is None, include.line or 0

"""Builds the include graph of a source tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from incguard.files import git
from incguard.files.cache import Cache
from incguard.files.tree import Tree
from incguard.files.workers import Workers
from incguard.graph.model import EXTERNAL, Cause, Gap, Include, IncludeGraph, Suppression
from incguard.graph.names import SOURCE_ENDINGS, folder_of
from incguard.readers.source.builds import Build, group_units, leftover_configuration
from incguard.readers.source.expression import names_in
from incguard.readers.source.inference import InferredRoots
from incguard.readers.source.lexer import count_lines
from incguard.readers.source.linker import Linker, Nodes
from incguard.readers.source.macros import BuildMacros
from incguard.readers.source.notices import source_notices
from incguard.readers.source.resolver import Files, Resolver, not_beside
from incguard.readers.source.scan import Definition, Scan, is_header
from incguard.readers.source.settings import Configuration, SourceSettings, Unit
from incguard.readers.source.store import ScanStore


class SourceReader:
    """Reads the sources at or below `places` (paths in the tree; "" is all of it), and whatever they include."""

    def __init__(
        self,
        tree: Tree,
        places: Sequence[str],
        settings: SourceSettings,
        units: Sequence[Unit] = (),
        workers: Workers | None = None,
        cache: Cache | None = None,
    ) -> None:
        self.tree = tree
        self._settings = settings
        self._units = [unit for unit in units if unit.path in tree.stamps and not self._is_excluded(unit.path)]
        self._prefixes = tuple(f"{place}/" if place else "" for place in places)
        listed = {path for path in tree.stamps if path.endswith(SOURCE_ENDINGS) and path.startswith(self._prefixes)}
        listed.update(filter(None, map(tree.real, places)), (unit.path for unit in self._units))
        self.excluded = sorted(filter(settings.is_excluded, listed)) if settings.is_excluded else []
        generated = {path for path in listed if settings.is_generated(path, False)} if settings.is_generated else ()
        self.starts = sorted(listed.difference(self.excluded, generated))
        configurations = [*settings.configurations.values(), *(unit.configuration for unit in self._units)]
        watched = frozenset(name for configuration in configurations for name in configuration.macros)
        self.scans = ScanStore(tree, watched, workers or Workers(), cache)
        self.scans.require(self.starts)
        self.files = Files(tree, settings.is_generated, settings.hints)

    def covers(self, place: str) -> bool:
        """Whether there is a source at or below `place`. One that is excluded counts only if it was named."""
        prefix = f"{place}/" if place else ""
        return self.tree.real(place) is not None or any(path.startswith(prefix) for path in self.starts)

    def read(self) -> IncludeGraph:
        self._scanned: dict[str, Scan] = {path: self.scans[path] for path in self.starts}
        while True:
            definitions = self._definitions()
            graph = self._link(definitions)
            # A file that was only found by following includes may define a macro that was taken for certain.
            if self._definitions() == definitions:
                break
        self.scans.save()
        self._scanned = {}
        return graph

    def _is_excluded(self, path: str) -> bool:
        return self._settings.is_excluded is not None and self._settings.is_excluded(path)

    def _definitions(self) -> list[tuple[str, Definition]]:
        return [(path, definition) for path, scan in self._scanned.items() for definition in scan.definitions]

    def _scan(self, path: str) -> Scan:
        if path not in self._scanned:
            self._scanned[path] = Scan() if self._is_excluded(path) else self.scans[path]
        return self._scanned[path]

    @cached_property
    def _roots(self) -> InferredRoots:
        operands: set[str] = set()
        for path in self.starts:
            operands.update(not_beside(self.tree, path, self._scanned[path].operands))
        return InferredRoots(self.files.namesakes, filter(is_header, operands))

    def _linker(self, nodes: Nodes, configuration: Configuration, definitions: list[tuple[str, Definition]]) -> Linker:
        resolver = Resolver(self.files, configuration.search, self._roots if configuration.search.inferred else None)
        return Linker(nodes, self.scans, resolver, BuildMacros(configuration.macros, definitions))

    def _link(self, definitions: list[tuple[str, Definition]]) -> IncludeGraph:
        nodes = Nodes(self.starts)
        if self._units or len(self._settings.configurations) > 1:
            graph, linkers = self._link_contexts(nodes, definitions)
        else:
            linker = self._linker(nodes, self._settings.configurations[None], definitions)
            targets: list[list[int]] = []
            # The list of nodes grows as includes lead to new files.
            for file, (path, kind) in enumerate(zip(nodes.paths, nodes.kinds)):
                targets.append([] if kind == EXTERNAL else linker.targets(file, self._scan(path)))
            linker.ignored = self._ignored(linker.unresolved)
            graph = self._graph(nodes, targets, lambda file: linker.includes(file, self.scans[nodes.paths[file]]))
            linkers = [linker]
        self._annotate(graph, nodes, linkers)
        return graph

    def _link_contexts(
        self, nodes: Nodes, definitions: list[tuple[str, Definition]]
    ) -> tuple[IncludeGraph, list[Linker]]:
        contexts: dict[str, str | None] = {}
        found: dict[int, dict[Include, set[str]]] = {}
        present: dict[int, set[str]] = {}
        linkers = []
        for variant, base in self._settings.configurations.items():
            unreached = set(self.starts)
            for build in self._builds(base, unreached):
                name = build.name if variant is None else f"{variant}: {build.name}" if self._units else variant
                contexts[name] = variant
                linkers.append(self._linker(nodes, build.configuration, definitions))
                for file, includes in self._walk(nodes, linkers[-1], build):
                    unreached.discard(nodes.paths[file])
                    present.setdefault(file, set()).add(name)
                    for include in includes:
                        found.setdefault(file, {}).setdefault(include, set()).add(name)
        ignored = self._ignored(set().union(*(linker.unresolved for linker in linkers)))
        rows: list[list[Include]] = [[] for _ in nodes.paths]
        for file, includes_of_file in found.items():
            for include, names in sorted(includes_of_file.items(), key=lambda item: item[0].line or 1 << 60):
                excused = include.problem and f"{folder_of(nodes.paths[file])}{include.spelling}" in ignored
                where = None if len(names) == len(contexts) else frozenset(names)
                rows[file].append(include._replace(contexts=where, problem=None if excused else include.problem))
        graph = self._graph(nodes, [[include.target for include in row] for row in rows], rows.__getitem__)
        if len(contexts) > 1:
            graph.contexts = contexts
            graph.file_contexts = {
                file: frozenset(names) for file, names in present.items() if len(names) < len(contexts)
            }
        return graph, linkers

    def _builds(self, base: Configuration, unreached: set[str]) -> Iterator[Build]:
        """The caller takes files out of `unreached` as it goes; the last build holds those that remain."""
        if not self._units:
            yield Build("default", base, [Unit(path, base) for path in self.starts])
            return
        yield from group_units(self._units, base, self._tested_names())
        if unreached:
            configuration = leftover_configuration(self._units, base)
            yield Build("not built", configuration, [Unit(path, configuration) for path in sorted(unreached)])

    def _tested_names(self) -> set[str]:
        texts: set[str] = set()
        for scan in self._scanned.values():
            texts.update(*scan.conditions, *(tests for _, _, tests in scan.definitions))
            texts.update(operand for operand in scan.operands if not is_header(operand))
        return set().union(*map(names_in, texts))

    def _walk(self, nodes: Nodes, linker: Linker, build: Build) -> Iterator[tuple[int, list[Include]]]:
        forced = {nodes.id(unit.path): unit.forced for unit in build.units}
        pending = list(forced)
        seen = set(pending)
        for file in pending:
            includes = linker.includes(file, self._scan(nodes.paths[file]))
            for header in forced.get(file, ()):
                if is_header(header):
                    target = nodes.target(header, linker.resolver.resolve(header, ""))
                else:
                    target = nodes.id(header)
                includes.append(Include(file, target))
            yield file, includes
            for include in includes:
                if include.target not in seen and nodes.kinds[include.target] != EXTERNAL:
                    seen.add(include.target)
                    pending.append(include.target)

    def _ignored(self, paths: Iterable[str]) -> set[str]:
        inside = sorted(path for path in paths if not path.startswith(("../", "/")))
        return git.ignored(self.tree.root, inside) if self.tree.uses_git else set()

    def _graph(self, nodes: Nodes, targets: list[list[int]], details: Callable[[int], list[Include]]) -> IncludeGraph:
        def lines_of(file: int) -> int | None:
            try:
                return None if self._is_excluded(nodes.paths[file]) else count_lines(self.tree.read(nodes.paths[file]))
            except OSError:
                return None

        return IncludeGraph(nodes.paths, nodes.kinds, targets, details, lines_of)

    def _annotate(self, graph: IncludeGraph, nodes: Nodes, linkers: list[Linker]) -> None:
        graph.has_spellings = True
        graph.whole = "" in self._prefixes
        graph.readings = ["compile database" if self._units else "sources"]
        graph.excluded = self.excluded
        graph.candidates = {node: sorted(files) for node, files in nodes.candidates.items()}
        for file, macro, line in sorted(set().union(*(linker.unexpanded for linker in linkers))):
            graph.gaps.setdefault(file, Gap(Cause.MACRO, macro, line))
        for path, scan in self._scanned.items():
            if path not in nodes.ids:
                continue
            file = nodes.ids[path]
            if scan.fault:
                graph.gaps[file] = Gap(Cause.MALFORMED if scan.fault[1] else Cause.UNREADABLE, *scan.fault)
            if scan.suppressions:
                live = {None, *(include.line for include in graph.includes(file))}
                graph.suppressions += [
                    Suppression(file, *comment) for comment in scan.suppressions if comment[1] in live
                ]
        if self._settings.is_excluded:
            followed = graph.own_files.difference(range(len(self.starts)))
            graph.gaps.update({file: Gap(Cause.EXCLUDED) for file in followed if self._is_excluded(nodes.paths[file])})
        unreadable = {graph.paths[file]: graph.gaps[file].detail for file in graph.with_gap(Cause.UNREADABLE)}
        for folder, cause in self.tree.unreadable.items():
            if folder.startswith(self._prefixes) and not self._is_excluded(folder):
                unreadable[folder] = cause
        graph.failures = [f"{path}: cannot be read: {cause}" for path, cause in sorted(unreadable.items())]
        graph.notices = list(source_notices(graph, linkers))

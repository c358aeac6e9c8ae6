"""The source files of one run, scanned, and what is needed to link them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse

from incguard.cpp.directive import parse_header_name
from incguard.cpp.lexer import count_lines
from incguard.cpp.macros import BuildMacros
from incguard.cpp.scan import Definition, Scan
from incguard.fs import git
from incguard.fs.cache import Cache, digest
from incguard.fs.tree import Tree
from incguard.fs.workers import Workers
from incguard.graph.model import Completeness, Include, IncludeGraph, Provenance
from incguard.graph.names import SOURCE_ENDINGS, folder_of
from incguard.link.evidence import gather_evidence
from incguard.link.inference import InferredRoots
from incguard.link.linker import Linker, Nodes
from incguard.link.resolver import HeaderLookup, Resolver, searched_operands
from incguard.link.settings import BuildFlags, SourceSettings, Unit
from incguard.link.store import ScanStore

Definitions = list[tuple[str, Definition]]


class Sources:
    """Those at or below `places`, which are paths in the tree; "" is all of it."""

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
        self.settings = settings
        self.cache = cache
        self.is_excluded = settings.is_excluded or (lambda _path: False)
        self.units = [unit for unit in units if unit.path in tree.stamps and not self.is_excluded(unit.path)]
        self._places = places
        self.prefixes = ("",) if "" in places else tuple(f"{place}/" for place in places)
        configurations = [*settings.configurations.values(), *(unit.configuration for unit in self.units)]
        watched = frozenset(name for configuration in configurations for name in configuration.macros)
        self.scans = ScanStore(tree, watched, workers or Workers(), cache, repr((self.prefixes, settings.filters)))
        self.files = HeaderLookup(tree, settings.is_generated, settings.hints)
        self.scanned: dict[str, Scan] = {}
        self.roots: InferredRoots | None = None

    @cached_property
    def _listed(self) -> tuple[list[str], list[str]]:
        tree, is_generated = self.tree, self.settings.is_generated
        listed = [path for path in tree.stamps if path.endswith(SOURCE_ENDINGS)]
        if self.prefixes != ("",):
            listed = [path for path in listed if path.startswith(self.prefixes)]
        named = {*filter(None, map(tree.real, self._places)), *(unit.path for unit in self.units)}
        listed = sorted(named.union(listed) if named else listed)
        excluded = list(filter(self.is_excluded, listed)) if self.settings.is_excluded else []
        skipped = {*excluded, *(path for path in listed if is_generated(path, False))} if is_generated else {*excluded}
        return list(filterfalse(skipped.__contains__, listed)), excluded

    @property
    def starts(self) -> list[str]:
        """The files that are read whether or not anything includes them."""
        return self._listed[0]

    @property
    def excluded(self) -> list[str]:
        return self._listed[1]

    @cached_property
    def identity(self) -> str:
        """Stands for all that linking depends on, but the scans and the probes."""
        tree, settings = self.tree, self.settings
        ignore_rules = git.ignore_rules(tree.root, tree.stamps) if tree.uses_git else None
        given = repr((self._places, settings.configurations, settings.filters, self.units))
        return digest(tree.root, "\0".join(tree.stamps), tree.links, tree.unreadable, ignore_rules, given)

    def covers(self, place: str) -> bool:
        """Whether there is a source at or below `place`. One that is excluded counts only if it was named."""
        prefix = f"{place}/" if place else ""
        below = (path for path in self.tree.stamps if path.startswith(prefix) and path.endswith(SOURCE_ENDINGS))
        return self.tree.real(place) is not None or not all(map(self.is_excluded, below))

    def scan(self, path: str) -> Scan:
        if path not in self.scanned:
            self.scanned[path] = Scan() if self.is_excluded(path) else self.scans[path]
        return self.scanned[path]

    def definitions(self) -> Definitions:
        return [(path, each) for path, scan in self.scanned.items() if scan.definitions for each in scan.definitions]

    def linker(self, nodes: Nodes, configuration: BuildFlags, definitions: Definitions) -> Linker:
        if configuration.search.inferred and self.roots is None:
            by_folder: dict[str, set[str]] = {}
            for path in self.starts:
                by_folder.setdefault(folder_of(path), set()).update(self.scan(path).operands)
            namesakes = self.files.namesakes
            scanned, starts = self.scanned, set(self.starts)
            evidence = gather_evidence(
                namesakes,
                map(parse_header_name, searched_operands(self.tree, by_folder)),
                lambda path, name: path in starts and name.as_written() in scanned[path].operands,
            )
            self.roots = InferredRoots(namesakes, evidence)
        resolver = Resolver(self.files, configuration.search, self.roots)
        return Linker(nodes, self.scans, resolver, BuildMacros(configuration.macros, definitions))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        inside = sorted(path for path in paths if not path.startswith(("../", "/")))
        return git.ignored(self.tree.root, inside) if self.tree.uses_git else set()

    def graph(self, nodes: Nodes, targets: list[list[int]], details: Callable[[int], list[Include]]) -> IncludeGraph:
        def lines_of(file: int) -> int | None:
            path = nodes.paths[file]
            try:
                return None if self.is_excluded(path) else count_lines(self.tree.read(path))
            except OSError:
                return None

        whole = self.prefixes == ("",)
        outside = () if whole else (path for path in self.tree.stamps if path.endswith(SOURCE_ENDINGS))
        completeness = Completeness(
            whole=whole,
            has_spellings=True,
            unread=sorted({*self.excluded, *outside} - nodes.ids.keys()),
            candidates={node: sorted(files) for node, files in nodes.candidates.items()},
        )
        provenance = Provenance(readings=["compile database" if self.units else "sources"])
        return IncludeGraph(
            nodes.paths, nodes.kinds, targets, details, lru_cache(None)(lines_of), completeness, provenance
        )

"""What linking needs of the project as a whole, and what it gives."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.directive import Directive, HeaderName, parse_header_name
from incguard.cpp.macros import ProjectDefinitions, names_tested
from incguard.cpp.scan import Scan
from incguard.graph.model import Include, Shortcuts
from incguard.graph.names import folder_of, normalize_path
from incguard.link.inference import InferredRoots
from incguard.link.links import Link, Nodes
from incguard.link.lookup import HeaderLookup
from incguard.link.modules import ModuleFiles, module_files
from incguard.link.resolver import Resolver
from incguard.link.sources import Sources
from incguard.link.stored_evidence import evidence_for


class Builds(NamedTuple):
    """How the sources are compiled, for asking what an include would mean."""

    lookup: HeaderLookup
    resolvers_of: Callable[[str], Iterable[Resolver]]  # one for each search path with which a file is compiled
    sources: Sources


class Linked(NamedTuple):
    """The edges of the sources, in one build context or in several."""

    nodes: Nodes
    targets: list[list[int]]
    includes_of: Callable[[int], Sequence[Include]]
    links: Collection[Link]  # those in use
    # By path. Every file with a fault or a suppression is among these.
    scans: Mapping[str, Scan]
    unexpanded: Mapping[str, Sequence[Directive]]
    shortcuts: Shortcuts
    builds: Builds
    contexts: Mapping[str, str | None] = {}
    file_contexts: Mapping[int, frozenset[str]] = {}


class OpenScans:
    """What the scans that linking has opened say of the project as a whole."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._by_path: dict[str, Scan] = {}
        self._fixed_includes: dict[str, list[str]] = {}
        self.special: dict[str, Scan] = {}  # those with more than ordinary includes
        self.tested_macros: set[str] = set()  # of those that some build sets
        self._modules: ModuleFiles = {}
        self._modules_as_of = 0  # the number of special scans

    def fixed_includes(self, path: str) -> list[str] | None:
        """As written, if every build compiles them all and the scan says nothing else. Otherwise it must be opened."""
        if path in self._fixed_includes:
            return self._fixed_includes[path]
        if self._sources.is_excluded(path):
            return []
        return self._sources.scans.fixed_includes(path)

    def open(self, path: str) -> Scan:
        if path in self._by_path:
            return self._by_path[path]
        scan = self._sources.scan(path)
        self._by_path[path] = scan
        if not scan.has_only_includes:
            self.special[path] = scan
        if self._sources.watched_macros:
            self.tested_macros |= names_tested(scan) & self._sources.watched_macros
        return scan

    def definitions(self) -> ProjectDefinitions:
        by_path = {path: scan.definitions for path, scan in self.special.items() if scan.definitions}
        return dict(sorted(by_path.items()))

    def modules(self) -> ModuleFiles:
        if self._modules_as_of != len(self.special):
            self._modules_as_of = len(self.special)
            self._modules = module_files(self._sources, self.special)
        return self._modules

    def searched_names(self, paths: Collection[str]) -> set[HeaderName]:
        """Scans the files, and gives the names that they include and that do not lie beside them."""
        literals_by_folder: dict[str, set[str]] = defaultdict(set)
        for path, literals in self._sources.scans.scan_all(paths):
            if literals is None:
                literals = _included_literals(self.open(path))
            else:
                # Most names are in many files, and one copy of each is enough.
                literals = list(map(sys.intern, literals))
                self._fixed_includes[path] = literals
            literals_by_folder[folder_of(path)].update(literals)
        # The scans came in an order that depends on the cache.
        self.special = dict(sorted(self.special.items()))

        tree = self._sources.tree
        searched: set[str] = set()
        for folder, in_folder in literals_by_folder.items():
            for literal in in_folder - searched:
                is_in_angles = literal.startswith("<")
                if is_in_angles or tree.real(normalize_path(folder + literal[1:-1])) is None:
                    searched.add(literal)
        return set(map(parse_header_name, searched))


def _included_literals(scan: Scan) -> list[str]:
    columns = scan.columns
    if not columns.unusual:
        return columns.operands
    return [operand for index, operand in enumerate(columns.operands) if index not in columns.unusual]


def infer_roots(sources: Sources, lookup: HeaderLookup, searched_names: set[HeaderName]) -> InferredRoots:
    """`searched_names` are those of all the starts, which have been scanned."""
    evidence = evidence_for(sources, lookup.namesakes, searched_names)
    return InferredRoots(lookup.namesakes, evidence)


def with_outlines(of_links: Iterable[int], paths: Iterable[str], outlines: Mapping[str, bytes]) -> list[int]:
    """The files' fingerprints, from a number for each that covers where its includes lead."""
    return [number ^ int.from_bytes(outlines.get(path, b""), "big") for number, path in zip(of_links, paths)]

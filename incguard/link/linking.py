"""What linking needs of the project as a whole, and what it gives."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from incguard.cpp.directive import INCLUDE, QUOTE, Directive, HeaderName
from incguard.cpp.expression import names_in
from incguard.cpp.macros import ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph.model import Include
from incguard.graph.names import folder_of, normalize_path
from incguard.link.evidence import gather_evidence
from incguard.link.inference import InferredRoots
from incguard.link.links import Link, Nodes
from incguard.link.lookup import HeaderLookup
from incguard.link.sources import Sources


class Linked(NamedTuple):
    """The edges of the sources, in one build context or in several."""

    nodes: Nodes
    targets: list[list[int]]
    includes_of: Callable[[int], Sequence[Include]]
    links: Sequence[Collection[Link]]  # those that each context used
    # By path. Every file with a fault or a suppression is among these.
    scans: Mapping[str, Scan]
    unexpanded: Mapping[str, Sequence[Directive]]
    contexts: Mapping[str, str | None] = {}
    file_contexts: Mapping[int, frozenset[str]] = {}


class OpenScans:
    """The scans that linking has unpacked so far. It is dropped when linking ends, since they take much memory."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.by_path: dict[str, Scan] = {}

    def open(self, path: str) -> Scan:
        if path not in self.by_path:
            self.by_path[path] = self._sources.scan(path)
        return self.by_path[path]

    def open_all(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.open(path)

    def definitions(self) -> ProjectDefinitions:
        by_path = {path: scan.definitions for path, scan in self.by_path.items() if scan.definitions}
        return dict(sorted(by_path.items()))

    def tested_macros(self) -> set[str]:
        """The names in conditions, and in includes through macros."""
        texts = set()
        conditions = set()
        for scan in self.by_path.values():
            conditions.update([each.condition for each in scan.directives])
            conditions.update([each.condition for each in scan.definitions])
            texts.update([each.spelling for each in scan.directives if not each.names_header])
        for condition in conditions:
            texts.update(clause.expression for clause in condition)
        return {name for text in texts for name in names_in(text)}

    def searched_names(self, paths: Iterable[str]) -> set[HeaderName]:
        """Those that the files include, and that do not lie beside them."""
        in_angles = set()
        in_quotes = set()
        for path in paths:
            folder = folder_of(path)
            for directive in self.open(path).directives:
                if directive.kind != INCLUDE:
                    continue
                if directive.form == QUOTE:
                    in_quotes.add((folder, directive.spelling))
                elif directive.names_header:
                    in_angles.add((directive.spelling, directive.form))

        names = set(map(HeaderName._make, in_angles))
        for folder, spelling in in_quotes:
            if self._sources.tree.real(normalize_path(folder + spelling)) is None:
                names.add(HeaderName(spelling, QUOTE))
        return names


def infer_roots(sources: Sources, lookup: HeaderLookup, searched_names: Iterable[HeaderName]) -> InferredRoots:
    """`searched_names` are those of all the starts, which have been scanned."""
    starts = set(sources.starts)

    def holds(path: str, name: HeaderName) -> bool:
        return path in starts and sources.scans.includes_name(path, name)

    evidence = gather_evidence(lookup.namesakes, searched_names, holds)
    return InferredRoots(lookup.namesakes, evidence)

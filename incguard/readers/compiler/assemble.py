"""From what a compiler reported that each unit read to one include graph."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import examples
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, PROJECT, REACHED, STATED, Include, IncludeGraph, Notice, Origin
from incguard.graph.names import name_of
from incguard.graph.unknown import Cause, Unknown
from incguard.readers.compiler.compilations import Compilation
from incguard.readers.compiler.hidden_headers import Hidden, HiddenHeaders
from incguard.readers.compiler.locator import Place
from incguard.readers.compiler.placing import Placed, Unit


class _Proof(NamedTuple):
    """What one kind of document shows, and what it leaves unknown."""

    reading: str
    evidence: str
    unit_gap: str
    header_gap: str


_LOG = _Proof("include log", STATED, unit_gap=Cause.INFERRED, header_gap=Cause.REPEATS_HIDDEN)
_DEPFILE = _Proof("depfiles", REACHED, unit_gap=Cause.REACH_ONLY, header_gap=Cause.MENTIONED)


def assemble(compilations: Sequence[Placed], hidden_headers: HiddenHeaders) -> IncludeGraph:
    builder = GraphBuilder()
    assembler = _Assembler(builder)
    for placed in compilations:
        assembler.add(placed, hidden_headers.of(placed))
    for unit, unknown in assembler.left_out.items():
        builder.unknowns[unit].insert(0, unknown)
    builder.readings = sorted({_proof_of(placed.compilation).reading for placed in compilations})
    without_unit = sorted({placed.compilation.document for placed in compilations if placed.unit.why_unknown})
    if without_unit:
        message = f"{examples(without_unit)}: it is not clear which file was compiled. Log the command too."
        builder.notices.append(Notice("unit-unknown", message))
    return builder.finish()


def _proof_of(compilation: Compilation) -> _Proof:
    if compilation.has_depths:
        return _LOG
    return _DEPFILE


class _Assembler:
    def __init__(self, builder: GraphBuilder) -> None:
        self._builder = builder
        self._added: set[tuple[int, int, str]] = set()
        self._named_units: dict[Place, int] = {}
        # A unit that is compiled twice is in doubt if either output leaves something out.
        self.left_out: dict[int, Unknown] = {}

    def add(self, placed: Placed, hidden: Hidden) -> None:
        compilation = placed.compilation
        proof = _proof_of(compilation)
        unit = self._unit(placed.unit)
        origin = Origin(compilation.document, compilation.line)
        self._builder.set_gap(unit, proof.unit_gap)
        path = self._builder.paths[unit]
        self._builder.origins.setdefault(unit, origin)
        if placed.unit.why_unknown:
            self.left_out[unit] = Unknown(Cause.UNKNOWN_UNIT, path, detail=placed.unit.why_unknown)
        elif hidden.reason:
            self.left_out.setdefault(unit, Unknown(Cause.HIDDEN_HEADERS, path, detail=hidden.reason))
        for place in hidden.reached:
            if (file := self._header(place, proof)) != unit:
                self._add_once(unit, file, REACHED, origin.path, compilation.line)
        open_files = [unit]
        for header, place in zip(compilation.headers, placed.headers):
            del open_files[header.depth :]
            includer = open_files[-1]
            file = self._header(place, proof)
            if self._is_in_project(includer):
                self._add_once(includer, file, proof.evidence, compilation.document, header.line)
            elif self._is_in_project(file):
                # A generated or system header has led back into the project.
                source = self._innermost_in_project(open_files)
                self._add_once(source, file, REACHED, compilation.document, header.line)
            open_files.append(file)

    def _unit(self, unit: Unit) -> int:
        place = unit.place
        if place.kind == PROJECT:
            return self._builder.file(place.path)
        if unit.why_unknown:
            return self._builder.name_only(place.path)
        # A generated unit is kept for the project's headers that it reads.
        if place not in self._named_units:
            self._named_units[place] = self._builder.name_only(name_of(place.path))
        return self._named_units[place]

    def _header(self, place: Place, proof: _Proof) -> int:
        if place.kind == EXTERNAL:
            return self._builder.external(place.path)
        file = self._builder.file(place.path)
        if file not in self._builder.unknowns:
            self._builder.set_gap(file, proof.header_gap)
        return file

    def _is_in_project(self, file: int) -> bool:
        return self._builder.kinds[file] != EXTERNAL

    def _innermost_in_project(self, open_files: Sequence[int]) -> int:
        """The unit always is."""
        return next(file for file in reversed(open_files) if self._is_in_project(file))

    def _add_once(self, source: int, target: int, evidence: str, document: str, line: int) -> None:
        edge = (source, target, evidence)
        if edge not in self._added:
            self._added.add(edge)
            self._builder.add(Include(source, target, evidence=evidence, origin=Origin(document, line)))

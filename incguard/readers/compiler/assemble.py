"""From what a compiler reported that each unit read to one include graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import IncguardError, examples
from incguard.fs.tree import Tree
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, REACHED, STATED, Cause, Gap, Include, IncludeGraph, Notice, Origin
from incguard.readers.compiler.build_paths import MAX_PATH_LENGTH
from incguard.readers.compiler.compilations import Compilation
from incguard.readers.compiler.locator import Locator


class _Proof(NamedTuple):
    """What one kind of document shows, and what it leaves unknown."""

    reading: str
    evidence: str
    unit_gap: Gap
    header_gap: Gap


_LOG = _Proof("include log", STATED, unit_gap=Gap(Cause.INFERRED), header_gap=Gap(Cause.REPEATS_HIDDEN))
_DEPFILE = _Proof("depfiles", REACHED, unit_gap=Gap(Cause.REACH_ONLY), header_gap=Gap(Cause.MENTIONED))


def assemble(compilations: Sequence[Compilation], tree: Tree) -> IncludeGraph:
    for compilation in compilations:
        _refuse_long_paths(compilation)
    builder = GraphBuilder()
    assembler = _Assembler(builder, Locator(builder, tree, compilations))
    for compilation in compilations:
        assembler.add(compilation)
    builder.readings = sorted({_proof_of(compilation).reading for compilation in compilations})
    without_unit = sorted({compilation.document for compilation in compilations if compilation.unit is None})
    if without_unit:
        message = f"{examples(without_unit)}: the log does not name the file that was compiled. Log the command too."
        builder.notices.append(Notice("unit-unknown", message))
    return builder.finish()


def _refuse_long_paths(compilation: Compilation) -> None:
    for file in compilation.files():
        if len(file.path) > MAX_PATH_LENGTH:
            raise IncguardError(
                f"{compilation.document}:{file.line}: this path has more than {MAX_PATH_LENGTH:,} characters"
            )


def _proof_of(compilation: Compilation) -> _Proof:
    if compilation.has_depths:
        return _LOG
    return _DEPFILE


class _Assembler:
    def __init__(self, builder: GraphBuilder, locator: Locator) -> None:
        self._builder = builder
        self._locator = locator
        self._added: set[tuple[int, int, str]] = set()

    def add(self, compilation: Compilation) -> None:
        proof = _proof_of(compilation)
        working_folder = self._locator.working_folder(compilation)
        unit = self._locator.unit(compilation, working_folder)
        self._builder.gaps[unit] = proof.unit_gap
        self._builder.origins.setdefault(unit, _origin_of_unit(compilation))
        open_files = [unit]
        for header in compilation.headers:
            del open_files[header.depth :]
            includer = open_files[-1]
            file = self._locator.file(header.path, working_folder)
            is_in_project = self._is_in_project(file)
            if is_in_project:
                self._builder.gaps.setdefault(file, proof.header_gap)
            if self._is_in_project(includer):
                self._add_once(includer, file, proof.evidence, compilation.document, header.line)
            elif is_in_project:
                # A generated or system header has led back into the project.
                source = self._innermost_in_project(open_files)
                self._add_once(source, file, REACHED, compilation.document, header.line)
            open_files.append(file)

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


def _origin_of_unit(compilation: Compilation) -> Origin:
    if compilation.unit is None:
        return Origin(compilation.document)
    return Origin(compilation.document, compilation.unit.line)

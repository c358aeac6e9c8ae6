"""Depfiles and logs as inputs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.errors import IncguardError, examples
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import EXTERNAL, PROJECT, REACHED, STATED, Include, IncludeGraph, Notice, Origin, Reading
from incguard.graph.names import ends_with_path, name_of, without_ascent, without_ending
from incguard.graph.unknown import Cause, Unknown
from incguard.readers.build_logs import depfiles, logs, ninja_deps
from incguard.readers.build_logs.build_records import BuildRecords
from incguard.readers.build_logs.compilations import Compilation, Style, source_names
from incguard.readers.build_logs.hidden_headers import Hidden, HiddenHeaders, StatedIncludes
from incguard.readers.build_logs.logs import separate_jobs
from incguard.readers.build_logs.placing import Locator, Place, Placed, Unit, WorkingFolders, place_compilation
from incguard.readers.build_paths import BuildFiles, joined, normalized
from incguard.readers.inputs import Input, Kind, ReadContext, apply_filters

_PARSERS = {Kind.DEPFILE: depfiles.read_depfile, Kind.NINJA: ninja_deps.read_ninja_deps, Kind.LOG: logs.read_log}


def kind_of(text: str, is_named: bool) -> str | None:
    is_json = re.match(r'\s*(\{\s*"|\[\s*[{\]])', text) is not None
    is_markup = text.lstrip().startswith("<")
    if is_json or (is_markup and not is_named):
        return None
    if ninja_deps.looks_like_ninja_deps(text):
        return Kind.NINJA
    if logs.looks_like_log(text):
        return Kind.LOG
    if depfiles.looks_like_depfile(text):
        return Kind.DEPFILE
    return None


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    documents = [list(_PARSERS[each.kind](each.text, each.path)) for each in inputs if each.kind in _PARSERS]
    if not any(documents):
        return []
    tree = context.list_tree()
    build_files = BuildFiles(tree, _paths_in(documents), context.build_files)
    locator = Locator(tree, build_files)
    folders = WorkingFolders(locator, BuildRecords(build_files))
    stated = StatedIncludes(locator)
    compilations: list[Placed] = []
    for document in documents:
        placed = [place_compilation(compilation, locator, folders) for compilation in document]
        compilations += separate_jobs(placed, stated, locator)
    objects = [each for each in inputs if each.kind == Kind.OBJECT]
    compilations += list(bare_objects(objects, compilations, locator, folders))
    hidden_headers = HiddenHeaders(compilations, locator, folders, build_files, stated)
    graph = assemble(_about_project(compilations, tree.root), hidden_headers)
    return [apply_filters(graph, context.settings)]


def _paths_in(documents: Sequence[Sequence[Compilation]]) -> Iterator[str]:
    """From these, the project's root on the machine that built it is found."""
    written: set[tuple[str, str]] = set()
    for document in documents:
        for compilation in document:
            written.update((compilation.folder, path) for path in compilation.paths())
    for folder, path in sorted(written):
        yield joined(normalized(folder) if folder else "", path)


def _about_project(compilations: Sequence[Placed], root: str) -> list[Placed]:
    """A build also compiles its own probes, and the libraries that it has fetched."""
    kept = list(filter(_is_about_project, compilations))
    outside = [placed.compilation for placed in compilations if placed.compilation.source]
    if outside and not kept:
        raise IncguardError(f"{outside[0].document}: {outside[0].source} is not under {root}. Pass --source-root.")
    return kept


def _is_about_project(placed: Placed) -> bool:
    if placed.compilation.is_bare_object or any(place.kind == PROJECT for place in placed.files()):
        return True
    return placed.unit.place.kind != EXTERNAL and bool(placed.headers)


# From what a compiler reported that each unit read to one include graph.


class _Proof(NamedTuple):
    """What one kind of document shows, and what it leaves unknown."""

    reading: str
    evidence: str
    unit_gap: str
    header_gap: str


_LOG = _Proof(Reading.LOG, STATED, unit_gap=Cause.INFERRED, header_gap=Cause.REPEATS_HIDDEN)
_DEPFILE = _Proof(Reading.DEPFILES, REACHED, unit_gap=Cause.REACH_ONLY, header_gap=Cause.MENTIONED)


def assemble(compilations: Sequence[Placed], hidden_headers: HiddenHeaders) -> IncludeGraph:
    builder = GraphBuilder()
    assembler = _Assembler(builder)
    for placed in compilations:
        assembler.add(placed, hidden_headers.of(placed))
    for unit, unknown in assembler.left_out.items():
        builder.unknowns[unit].insert(0, unknown)
    _keep_differing_jobs_apart(builder, assembler.jobs)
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


# By a header and the name of a file that it includes, the files of that name which a job read.
_Choices = dict[tuple[int, str], set[int]]
_NO_FILE = -1


class _Job(NamedTuple):
    unit: int
    edges: set[tuple[int, int]]


class _Assembler:
    def __init__(self, builder: GraphBuilder) -> None:
        self._builder = builder
        self._added: set[tuple[int, int, str]] = set()
        self.jobs: list[_Job] = []
        self._named_units: dict[Place, int] = {}
        # A unit that is compiled twice is in doubt if either output leaves something out.
        self.left_out: dict[int, Unknown] = {}

    def add(self, placed: Placed, hidden: Hidden) -> None:
        compilation = placed.compilation
        proof = _proof_of(compilation)
        unit = self._unit(placed.unit)
        self.jobs.append(_Job(unit, set()))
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
        self.jobs[-1].edges.add((source, target))
        edge = (source, target, evidence)
        if edge not in self._added:
            self._added.add(edge)
            self._builder.add(Include(source, target, evidence=evidence, origin=Origin(document, line)))


def _keep_differing_jobs_apart(builder: GraphBuilder, jobs: Sequence[_Job]) -> None:
    """A header's "impl.h" may be another file for each target, or behind an #if. Jobs that differ get contexts."""
    groups = _jobs_that_agree(builder, jobs)
    if len(groups) < 2:
        return
    contexts_of_edge: dict[tuple[int, int], set[str]] = defaultdict(set)
    for number, members in enumerate(groups, 1):
        name = f"log {number} ({min(builder.paths[job.unit] for job in members)})"
        builder.contexts[name] = None
        edges = set().union(*(job.edges for job in members))
        for edge in edges:
            contexts_of_edge[edge].add(name)
        for file in {job.unit for job in members}.union(*edges):
            if builder.kinds[file] != EXTERNAL:
                builder.file_contexts[file] = builder.file_contexts.get(file, frozenset()) | {name}
    for includes in builder.includes:
        includes[:] = [
            each._replace(contexts=frozenset(contexts_of_edge[each.source, each.target])) for each in includes
        ]


def _jobs_that_agree(builder: GraphBuilder, jobs: Sequence[_Job]) -> list[list[_Job]]:
    asked: dict[int, set[str]] = defaultdict(set)  # by header, the names of the project's files that it includes
    for job in jobs:
        for source, target in job.edges:
            if source != job.unit and builder.kinds[target] == PROJECT:
                asked[source].add(name_of(builder.paths[target]))
    groups: list[tuple[_Choices, list[_Job]]] = []
    for job in jobs:
        choices = _choices_of(job, asked, builder.paths)
        for agreed, members in groups:
            if all(agreed.get(name, files) & files for name, files in choices.items()):
                agreed.update({name: agreed.get(name, files) & files for name, files in choices.items()})
                members.append(job)
                break
        else:
            groups.append((choices, [job]))
    return [members for _, members in groups]


def _choices_of(job: _Job, asked: Mapping[int, Collection[str]], paths: Sequence[str]) -> _Choices:
    """By all that the job read, since a log hides the include of a file that was read before."""
    files = {target for _, target in job.edges}
    by_name: dict[str, set[int]] = {}
    for file in files:
        by_name.setdefault(name_of(paths[file].strip("<>")), set()).add(file)
    return {(header, name): by_name.get(name, {_NO_FILE}) for header in files for name in asked.get(header, ())}


# Objects that a build made with no depfile, as rules for assembly often do. What their units read is not known.


def bare_objects(
    objects: Sequence[Input], known: Sequence[Placed], locator: Locator, folders: WorkingFolders
) -> Iterator[Placed]:
    """Those that are not among `known`, and that may be made from a file of the project."""
    units = {placed.unit.place for placed in known}
    stems_by_name: dict[str, list[str]] = defaultdict(list)
    for placed in known:
        stem = _stem(placed.compilation.target)
        stems_by_name[name_of(stem)].append(stem)

    for each in objects:
        stem = _stem(each.path)
        if any(ends_with_path(stem, other) or ends_with_path(other, stem) for other in stems_by_name[name_of(stem)]):
            continue
        compilation = Compilation(each.path, 1, Style.FLAT, (), target=each.text, is_bare_object=True)
        placed = place_compilation(compilation, locator, folders)
        place = placed.unit.place
        if placed.unit.why_unknown:
            if any(map(locator.units_called, source_names(each.text))):
                yield placed
        elif place.kind == PROJECT and place not in units:
            yield placed


def _stem(path: str) -> str:
    """Libtool's a.lo stands for .libs/a.o."""
    return without_ending(without_ascent(normalized(path))).replace(".libs/", "")

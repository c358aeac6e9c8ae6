"""Depfiles and logs as inputs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from incguard.errors import IncguardError
from incguard.graph.model import EXTERNAL, PROJECT, IncludeGraph
from incguard.readers.compiler import depfiles, logs, ninja_deps
from incguard.readers.compiler.assemble import assemble
from incguard.readers.compiler.bare_objects import bare_objects
from incguard.readers.compiler.build_paths import BuildFiles, joined, normalized
from incguard.readers.compiler.build_records import BuildRecords
from incguard.readers.compiler.compilations import Compilation
from incguard.readers.compiler.hidden_headers import HiddenHeaders
from incguard.readers.compiler.locator import Locator
from incguard.readers.compiler.mixed_logs import separate_jobs
from incguard.readers.compiler.placing import Placed, place_compilation
from incguard.readers.compiler.stated_includes import StatedIncludes
from incguard.readers.compiler.working_folders import WorkingFolders
from incguard.readers.filters import apply_filters
from incguard.readers.inputs import Input, Kind, ReadContext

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

"""The units that a change compiles again. Where the graph leaves that open, a unit is taken and not left out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from incguard.cost.costs import commands_of, compiled_units
from incguard.cpp.directive import HeaderName
from incguard.fs.listing import has_content_of
from incguard.fs.snapshot import NO_VERSION, Tree, is_outside
from incguard.graph import walks
from incguard.graph.components import Edge
from incguard.graph.conventions import is_system_header
from incguard.graph.endings import (
    ending_of,
    header_made_from,
    is_header,
    is_source,
    is_unit,
    may_be_preprocessed,
    sets_flags,
)
from incguard.graph.model import AMBIGUOUS, Include, IncludeGraph
from incguard.graph.names import could_mean, name_of, unnumbered
from incguard.graph.unknown import OPEN_ENDED, UNRESOLVED, Cause
from incguard.graph.view import ContextViews, View, merged_view
from incguard.link.resolver import Resolvers

_FOR_PEOPLE = r"(?i)^(readme|licen[cs]e|copying|change|news|authors|notice)|\.(md|rst|html|png|jpg|svg|\d)$"
_SCHEMAS = (".capnp", ".fbs", ".ice", ".idl", ".mojom", ".proto", ".td", ".thrift", ".xsd")
_PRECOMPILED = r"(?i)pch|stdafx|precomp"
_SETTINGS_OF_A_LIBRARY = r"(?i)conf|cfg|opts|options|settings|user|custom"


class Affected(NamedTuple):
    """All are sorted paths."""

    units: list[str]
    possible: list[str]  # those of them that a build may not compile again after all
    build_files: list[str]  # the changed files that may change any unit's flags
    unread: list[str]  # those that no unit is known to read

    def with_all_units(self, graph: IncludeGraph, variant: str | None) -> Affected:
        units = [graph.paths[unit] for unit in compiled_units(merged_view(graph, variant))]
        return self._replace(units=units, possible=sorted(set(units).difference(self.units).union(self.possible)))


def changed_files(old: Tree, new: Tree) -> set[str]:
    """Those that were edited, added or removed, and the links that lead elsewhere."""
    changed = {path for path in old.files.keys() & new.files.keys() if _differs(old, new, path)}
    changed.update(old.files.keys() ^ new.files.keys())
    changed.update(link for link, _ in old.aliases.items() ^ new.aliases.items())
    # What is included through a link is known by the file that the link leads to.
    return changed | {new.aliases[path] for path in changed if path in new.aliases}


def _differs(old: Tree, new: Tree, path: str) -> bool:
    then, now = old.files[path], new.files[path]
    if then != NO_VERSION and (then == now or (isinstance(then, str) and has_content_of(now, then))):
        return False
    try:
        return old.read(path) != new.read(path)
    except OSError:
        return True


def find_affected(graph: IncludeGraph, changed: Collection[str], variant: str | None) -> Affected:
    """A path is from the root, or absolute if it is outside."""
    merged = merged_view(graph, variant)
    if graph.linking:
        changed = _with_importers(graph.linking.compilation.sources.tree, changed)
    units = set(compiled_units(merged))
    edited = {graph.ids[path] for path in changed if path in graph.ids}
    possible = _PossibleIncluders(merged)
    namers = {path: {*_files_that_may_name(merged, path), *possible.of_namesakes(path)} for path in changed}
    suspects = set().union(*namers.values(), _open_ended(merged, changed))
    # A file that an include may mean has its own includes in other build contexts too.
    leading_to_change = walks.reach(possible, edited | suspects)
    suspects.update(*(possible.of_namesakes(graph.paths[file]) for file in leading_to_change))
    if _has_precompiled_header(merged, leading_to_change):
        suspects |= units

    certain: set[int] = set()
    reached: set[int] = set()
    views = ContextViews(graph)
    for context in views.names(variant):
        view = views.of(context)
        above = walks.reach(view.includers, edited & view.files)
        conditional = [include for include in view.includes_of(above, above) if include.condition]
        certain |= walks.reach(view.without(conditional).includers, edited & view.files)
        doubting = {file for file, meant in _possible_includes(view, context) if meant in leading_to_change}
        reached |= walks.reach(view.includers, (edited | suspects | doubting) & view.files)

    build_files = set(filter(sets_flags, changed))
    read = merged.reach([*units, *(meant for _, meant in _possible_includes(merged, context=None))])
    unread = {path for path in changed if read.isdisjoint({graph.ids.get(path), *namers[path]})}
    if graph.linking:
        build_files |= _read_by_the_build(graph.linking.compilation.sources.tree, unread - build_files)
    return Affected(
        units=sorted(graph.paths[unit] for unit in reached & units),
        possible=sorted(graph.paths[unit] for unit in (reached - certain) & units),
        build_files=sorted(build_files),
        unread=sorted(unread - build_files),
    )


def _with_importers(tree: Tree, changed: Collection[str]) -> set[str]:
    """What is made from a schema includes what is made from the schemas that it imports."""
    endings = set(map(ending_of, changed)).intersection(_SCHEMAS)
    importers = defaultdict(set)
    for path in tree.files if endings else ():
        if ending_of(path) in endings:
            with suppress(OSError):
                for name in re.findall(r"[\w.+-]+", tree.read(path).decode(errors="replace")):
                    importers[name].add(path)
    found: set[str] = set()
    new = set(changed)
    while new:
        found |= new
        new = {importer for path in new for importer in importers.get(name_of(path), ())} - found
    return found


def _read_by_the_build(tree: Tree, paths: Collection[str]) -> set[str]:
    """Those that a build file names, as version.txt or a generator and its input."""
    paths = [path for path in paths if not is_source(path) and not re.search(_FOR_PEOPLE, name_of(path))]
    named: set[bytes] = set()
    for build_file in filter(sets_flags, tree.files) if paths else ():
        with suppress(OSError):
            named.update(re.findall(rb"[\w.+-]+", tree.read(build_file)))
    return {path for path in paths if name_of(path).encode(errors="replace") in named}


def _has_precompiled_header(view: View, files: Collection[int]) -> bool:
    """A build puts one into every unit, and only its commands show that."""
    if commands_of(view.graph):
        return False
    tops = (view.paths[file] for file in files if not view.includers[file])
    return any(is_header(path) and re.search(_PRECOMPILED, name_of(path)) for path in tops)


def _open_ended(view: View, changed: Collection[str]) -> Iterator[int]:
    """The files that may include anything, if a header has changed. Nobody includes a source through a macro."""
    headers = [path for path in changed if may_be_preprocessed(path) and not is_unit(path)]
    if headers:
        yield from view.graph.files_with_gap(*set(OPEN_ENDED) - {Cause.ABSENT}, Cause.UNREADABLE)
    if any(_may_configure_a_library(view, path) for path in headers):
        yield from view.graph.files_with_gap(Cause.ABSENT)


def _may_configure_a_library(view: View, path: str) -> bool:
    """Only such a header, as lwipopts.h, is included by a submodule, so only it matters if that is not checked out."""
    is_included = path in view.graph.ids and view.includers[view.graph.ids[path]]
    return not is_included or re.search(_SETTINGS_OF_A_LIBRARY, name_of(path)) is not None


def _possible_includes(view: View, context: str | None) -> Iterator[Edge]:
    """From each include that is not resolved in this build context, to the files that it may mean."""
    ids = view.graph.ids
    for unknown in view.graph.completeness.unknowns:
        file = ids.get(unknown.path, -1)
        if file not in view.files or (context and unknown.contexts and context not in unknown.contexts):
            continue
        if unknown.cause not in UNRESOLVED or ids.get(unknown.target) in (None, *view.targets[file]):
            yield from ((file, ids[path]) for path in unknown.files_meant if path in ids)


class _PossibleIncluders:
    """Each file's includers, and the files that may mean it though the graph has something else."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._doubting = defaultdict(list)
        for file, meant in _possible_includes(view, context=None):
            self._doubting[meant].append(file)
        self._by_name = defaultdict(set)
        for file in view.files | _library_headers(view.graph):
            self._by_name[name_of(_spelling(view.graph, file))].add(file)
        self._resolvers = Resolvers(view.graph.linking.compilation) if view.graph.linking else None
        self.of_namesakes = cache(self._of_namesakes)

    def __getitem__(self, file: int) -> list[int]:
        return [*self._view.includers[file], *self._doubting[file], *self.of_namesakes(self._view.paths[file])]

    def _of_namesakes(self, path: str) -> list[int]:
        """The includers of a namesake: one that it hid until it was deleted, the likeliest, or a build's old copy."""
        view = self._view
        file = view.graph.ids.get(path)
        namesakes = self._by_name[name_of(path)] - {file}
        includes = view.includes_of(namesakes, walks.step(view.includers, namesakes))
        alike = (each for each in includes if not each.spelling or could_mean(each.spelling, path))
        return [each.source for each in alike if file is None or self._is_open(each)]

    def _is_open(self, include: Include) -> bool:
        if include.target not in self._view.files:
            # One that is not resolved has its candidates.
            return include.problem != AMBIGUOUS
        name = HeaderName(include.spelling or "", include.form or "")
        return self._resolvers is not None and not self._resolvers.is_on_search_path(
            self._view.paths[include.source], name
        )


def _files_that_may_name(view: View, path: str) -> Iterator[int]:
    """For a file that includes do not lead to: one that is gone, ignored or outside, or that a header is made from."""
    graph = view.graph
    is_in_graph = path in graph.ids
    if is_in_graph and (is_header(path) or is_unit(path)) and graph.is_of_one_build and not graph.name_only:
        return
    elsewhere = graph.externals | graph.name_only
    targets = {file for file in elsewhere if _may_be_from(_spelling(graph, file), path)}
    if is_outside(path) and may_be_preprocessed(path) and not is_unit(path):
        # Any other header out there may include it.
        targets |= graph.externals if path.startswith("/usr/") else _library_headers(graph)
    elif header_made_from(path) and not targets:
        # The build may give the header any name.
        targets = _library_headers(graph)
    yield from walks.step(view.includers, targets)
    for unknown in graph.unknowns(Cause.LEADS_OUT):
        if any(_may_be_from(external[1:-1], path) for external in unknown.may_mean or ()):
            yield graph.ids[unknown.path]
    if not is_in_graph and may_be_preprocessed(path) and path in graph.completeness.unread:
        yield from graph.files_with_gap(Cause.EXCLUDED)


def _library_headers(graph: IncludeGraph) -> set[int]:
    """The externals that are not the system's."""
    return {file for file in graph.externals if not is_system_header(_spelling(graph, file))}


def _spelling(graph: IncludeGraph, file: int) -> str:
    path = graph.paths[file]
    return path[1:-1] if file in graph.externals else unnumbered(path)


def _may_be_from(spelling: str, path: str) -> bool:
    """Whether it is the file, or is named as what a build makes of it: a.pb.h of a.proto, or ui_a.h of a.ui."""
    if is_header(path) and not header_made_from(path):
        return could_mean(spelling, path)
    if could_mean(spelling, path) or name_of(spelling) == header_made_from(path):
        return True
    if is_unit(path):
        # Qt makes a.moc of a.cpp, and only that includes it.
        return False
    stem = re.escape(name_of(path).partition(".")[0])
    is_named_after = bool(stem) and re.fullmatch(rf"(\w+_)?{stem}([._-].*)", name_of(spelling)) is not None
    return is_named_after and not is_system_header(spelling)

"""Builds the include graph of a source tree."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from incguard.cpp.directive import MODULE
from incguard.cpp.guards import guard_of
from incguard.cpp.outline import CODE, Outline, read_outline
from incguard.cpp.scan import Scan
from incguard.fs.cache import Cache
from incguard.fs.snapshot import Tree
from incguard.fs.workers import Workers
from incguard.graph.conventions import is_read_once_by_standard
from incguard.graph.model import (
    PROJECT,
    Completeness,
    Include,
    IncludeGraph,
    Provenance,
    Reading,
    Suppression,
)
from incguard.graph.unknown import Cause, Unknown
from incguard.link.edges import Linked
from incguard.link.linker import link
from incguard.link.macro_values import check_values, with_unproven
from incguard.link.scans import scan_others, scan_sources
from incguard.link.sources import Sources
from incguard.link.unknowns import find_unknowns, source_notices


def read_sources(sources: Sources, cache: Cache, workers: Workers, reading: str = Reading.SOURCES) -> IncludeGraph:
    others = scan_others(sources, cache, workers)
    scans = scan_sources(sources, cache, workers)
    linked = link(scans, sources, others)
    more: list[str] = []
    corrected: dict[str, Scan] = {}
    tried: set[tuple[object, ...]] = set()
    while True:
        # Rarely, a file is reached that no include names: by a flag, or through a link or a header in a build folder.
        unscanned = _unscanned(linked, scans.by_path, sources)
        # A correction is made once, or two that undo each other would go on for ever.
        values = check_values(linked, scans, sources, cache, workers)
        with_other_values = {
            path: scan for path, scan in values.corrected.items() if (path, *scan.definitions) not in tried
        }
        tried.update((path, *scan.definitions) for path, scan in with_other_values.items())
        if not unscanned and not with_other_values:
            break
        more += unscanned
        corrected |= with_other_values
        scans = scan_sources(sources, cache, workers, more).replacing(corrected, sources)
        linked = link(scans, sources, others)
    # The output must not be written over one of these, though most were not opened.
    sources.tree.snapshot.rely_on(map(sources.tree.full_path, filter(linked.nodes.ids.__contains__, scans.by_path)))
    return _graph(linked, sources, find_unknowns(sources, with_unproven(linked, values.unproven), others), reading)


def _unscanned(linked: Linked, scans: Mapping[str, Scan], sources: Sources) -> list[str]:
    nodes = linked.nodes
    reached = [
        nodes.paths[file] for file in range(len(sources.starts), len(nodes.paths)) if nodes.kinds[file] == PROJECT
    ]
    return [path for path in reached if path not in scans and not sources.is_excluded(path)]


def _graph(linked: Linked, sources: Sources, unknowns: Sequence[Unknown], reading: str) -> IncludeGraph:
    paths = linked.nodes.paths
    completeness = Completeness(
        whole=sources.is_whole,
        has_spellings=True,
        ignores_case=sources.ignores_case,
        unknowns=unknowns,
        candidates={node: sorted(files) for node, files in linked.nodes.candidates.items()},
        unread=sources.unread(linked.nodes.ids),
        failures=_failures(sources, unknowns),
    )
    includes = linked.includes
    if sources.settings.marks_repeats:
        repeating = [file for file, targets in enumerate(linked.targets) if len(set(targets)) < len(targets)]
        marked = {file: repeats_after_code(includes.of(file), paths, sources.tree) for file in repeating}
        includes = includes._replace(records={**includes.records, **marked})
    return IncludeGraph(
        paths=paths,
        kinds=linked.nodes.kinds,
        targets=linked.targets,
        includes_by_file=includes,
        line_counts=[scan and scan.line_count for scan in map(includes.scans.get, paths)],
        completeness=completeness,
        provenance=Provenance(readings=[reading], notices=source_notices(sources, linked, unknowns)),
        suppressions=_suppressions(linked),
        contexts=linked.contexts,
        file_contexts=includes.file_contexts,
        linking=linked.linking,
    )


def _suppressions(linked: Linked) -> list[Suppression]:
    """Those on an include that no build compiles are left out, so that they are not called unused."""
    suppressions = []
    for path, scan in linked.special_scans.items():
        file = linked.nodes.ids[path]
        live_lines = {include.line for include in linked.includes.of(file)}
        live_lines.update(directive.line for directive in linked.unexpanded.get(path, ()))
        for comment in scan.suppressions:
            if comment.include_line is None or comment.include_line in live_lines:
                suppressions.append(Suppression(file, *comment))
    return suppressions


def _failures(sources: Sources, unknowns: Sequence[Unknown]) -> list[str]:
    causes = {each.path: each.detail for each in unknowns if each.cause == Cause.UNREADABLE}
    for folder, cause in sources.tree.unreadable.items():
        if sources.is_in_places(folder) and not sources.is_excluded(folder):
            causes[folder] = cause
    return [f"{path}: cannot be read: {cause}" for path, cause in sorted(causes.items())]


# Marks the repeated includes that may be meant, as those of a header that packs the structs after it are.


class Header(NamedTuple):
    """What decides whether a repeat may be meant."""

    is_known: bool = True
    is_read_once: bool = False
    opens_or_closes: bool = False  # each time, it sets a pragma, starts or ends a namespace, or takes a macro back


def repeats_after_code(includes: Sequence[Include], paths: Sequence[str], tree: Tree) -> Sequence[Include]:
    """For one file's includes. It is read again, and so are the headers that it repeats."""
    repeats = _repeats(includes)
    if not repeats:
        return includes
    outline = _outline_of(paths[includes[0].source], tree)
    if outline is None:
        return includes
    header_of = cache(lambda target: _read_header(paths[target], tree))

    @cache
    def acting_lines() -> list[int]:
        return [each.line for each in includes if each.line and header_of(each.target).opens_or_closes]

    def follows_code(include: Include, earlier: int, line: int) -> bool:
        between = {statement.keyword for statement in outline.between(earlier, line)}
        if not between or _is_read_once(include, header_of(include.target)):
            return False
        if not between.isdisjoint([CODE, "pragma"]):
            return True
        # The code, or a new value for a macro, may come from another include.
        return bisect_left(acting_lines(), earlier) < bisect_left(acting_lines(), line)

    meant = {each for each, earlier in repeats.items() if follows_code(each, earlier, each.line or 0)}
    return [each._replace(follows_code=True) if each in meant else each for each in includes]


def _repeats(includes: Sequence[Include]) -> dict[Include, int]:
    """Each with the line of the one before it."""
    repeats = {}
    last_lines: dict[tuple[int, str | None], int] = {}
    for include in includes:
        if include.line is None:
            continue
        key = (include.target, include.condition)
        if last_lines.get(key, include.line) != include.line:
            repeats[include] = last_lines[key]
        last_lines[key] = include.line
    return repeats


def _outline_of(path: str, tree: Tree) -> Outline | None:
    """None for a header outside the project."""
    with suppress(OSError):
        if path in tree.files:
            return read_outline(tree.read(path))
    return None


def _read_header(path: str, tree: Tree) -> Header:
    outline = _outline_of(path, tree)
    return Header(is_known=False) if outline is None else header_from(outline)


def header_from(outline: Outline) -> Header:
    if guard_of(outline).is_read_once:
        return Header(is_read_once=True)
    code = "".join(each.text for each in outline.statements if each.keyword == CODE)
    has_directive = any(each.keyword in ("pragma", "undef") for each in outline.statements)
    return Header(opens_or_closes=has_directive or code.count("{") != code.count("}"))


def _is_read_once(include: Include, header: Header) -> bool:
    if include.form == MODULE or header.is_read_once:
        return True
    return not header.is_known and is_read_once_by_standard(include.spelling or "")

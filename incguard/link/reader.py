"""Builds the include graph of a source tree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from incguard.cpp.scan import Scan
from incguard.fs.cache import Cache
from incguard.fs.workers import Workers
from incguard.graph.model import (
    PROJECT,
    Completeness,
    IncludeGraph,
    Provenance,
    Reading,
    Suppression,
)
from incguard.graph.unknown import Cause, Unknown
from incguard.link.edges import Linked
from incguard.link.linker import link
from incguard.link.macro_values import check_values, with_unproven
from incguard.link.repeats import repeats_after_code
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

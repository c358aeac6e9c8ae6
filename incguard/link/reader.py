"""Builds the include graph of a source tree."""

from __future__ import annotations

from incguard.graph.model import EXTERNAL, Cause, Gap, IncludeGraph, Suppression
from incguard.link.contexts import link_contexts
from incguard.link.linker import Linker, Nodes
from incguard.link.notices import source_notices
from incguard.link.sources import Definitions, Sources


def read_sources(sources: Sources) -> IncludeGraph:
    sources.scans.require(sources.starts)
    has_contexts = bool(sources.units) or len(sources.settings.configurations) > 1
    sources.scanned = {path: sources.scans[path] for path in sources.starts}
    while True:
        definitions, nodes = sources.definitions(), Nodes(sources.starts)
        graph, linkers = (link_contexts if has_contexts else _link)(sources, nodes, definitions)
        # A file that was only found by following includes may define a macro that was taken for certain.
        if sources.definitions() == definitions:
            break
    graph = _annotate(sources, graph, linkers)
    sources.scanned = {}
    sources.scans.save(graph.paths[file] for file in graph.files_with_gap(Cause.UNREADABLE))
    return graph


def _link(sources: Sources, nodes: Nodes, definitions: Definitions) -> tuple[IncludeGraph, list[Linker]]:
    linker = sources.linker(nodes, sources.settings.configurations[None], definitions)
    # The list of nodes grows as includes lead to new files.
    targets = [
        [] if kind == EXTERNAL else linker.targets(file, sources.scan(path))
        for file, (path, kind) in enumerate(zip(nodes.paths, nodes.kinds))
    ]
    linker.ignored = sources.ignored(linker.unresolved)
    return sources.graph(nodes, targets, lambda file: linker.includes(file, sources.scans[nodes.paths[file]])), [linker]


def _annotate(sources: Sources, graph: IncludeGraph, linkers: list[Linker]) -> IncludeGraph:
    gaps: dict[int, Gap] = {}
    suppressions: list[Suppression] = []
    for file, macro, line in sorted(set().union(*(linker.unexpanded for linker in linkers))):
        gaps.setdefault(file, Gap(Cause.MACRO, macro, line))
    for path, scan in sources.scanned.items():
        if (scan.fault or scan.suppressions) and path in graph.ids:
            file = graph.ids[path]
            if scan.fault:
                gaps[file] = Gap(Cause.MALFORMED if scan.fault[1] else Cause.UNREADABLE, *scan.fault)
            live = {None, *(include.line for include in graph.includes(file))}
            suppressions += [Suppression(file, *comment) for comment in scan.suppressions if comment[1] in live]
    for file in range(len(sources.starts), len(graph.paths)):
        if graph.kinds[file] != EXTERNAL and sources.is_excluded(graph.paths[file]):
            gaps[file] = Gap(Cause.EXCLUDED)
    graph = graph.with_completeness(gaps=gaps)
    unreadable = {graph.paths[file]: gaps[file].detail for file in graph.files_with_gap(Cause.UNREADABLE)}
    for folder, cause in sources.tree.unreadable.items():
        if folder.startswith(sources.prefixes) and not sources.is_excluded(folder):
            unreadable[folder] = cause
    failures = [f"{path}: cannot be read: {cause}" for path, cause in sorted(unreadable.items())]
    completeness = graph.completeness._replace(failures=failures)
    provenance = graph.provenance._replace(notices=list(source_notices(graph, linkers)))
    return IncludeGraph(
        graph.paths,
        graph.kinds,
        graph.targets,
        graph.includes,
        graph.line_count,
        completeness,
        provenance,
        suppressions,
        graph.contexts,
        graph.file_contexts,
    )

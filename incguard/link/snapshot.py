"""A linked graph in the cache, patched for a few edited files when that gives exactly what linking again would."""

from __future__ import annotations

from incguard.cpp.scan import Scan, is_literal
from incguard.graph.model import EXTERNAL, Gap, Include, IncludeGraph, Notice, Suppression
from incguard.graph.names import as_written, could_mean, folder_of, normalize_path
from incguard.link.inference import Evidence, InferredRoots
from incguard.link.linker import Linker, Nodes
from incguard.link.sources import Definitions, Sources
from incguard.link.store import unpacked

_WITNESSES_TRIED = 20


def _key(sources: Sources) -> tuple[str, ...]:
    return "graph", sources.tree.root, *sources.prefixes


def store_snapshot(sources: Sources, graph: IncludeGraph, definitions: Definitions, ignored: set[str]) -> None:
    if sources.cache and not sources.tree.contents:
        first = len(sources.starts)
        linked = graph.paths[first:], graph.kinds[first:], graph.targets, graph.candidates
        facts = (
            {file: tuple(gap) for file, gap in graph.gaps.items()},
            list(map(tuple, graph.suppressions)),
            list(map(tuple, graph.notices)),
            graph.failures,
        )
        linking = definitions, sources.roots and tuple(sources.roots.evidence), ignored
        made_from = sources.identity, sources.scans.generation
        sources.cache.store(_key(sources), (made_from, sources.files.probes, linked, facts, linking))


def patch_snapshot(sources: Sources) -> IncludeGraph | None:
    scans = sources.scans
    stored = sources.cache and scans.is_mostly_stored and sources.cache.load(_key(sources))
    if not stored or stored[0] != (sources.identity, scans.generation) or not sources.files.still_finds(stored[1]):
        return None
    (paths, kinds, targets, candidates), facts, (definitions, evidence, ignored) = stored[2:]
    nodes = Nodes([*sources.starts, *paths])
    nodes.kinds[len(sources.starts) :] = kinds
    sources.roots = evidence and InferredRoots(sources.files.namesakes, Evidence(*evidence))
    linker = sources.linker(nodes, sources.settings.configurations[None], definitions)
    linker.ignored = ignored
    rows = {}
    for path, old in scans.changed.items():
        if path in nodes.ids and not sources.is_excluded(path):
            row = old and _patched_row(sources, nodes, linker, targets, nodes.ids[path], unpacked(old))
            if not isinstance(row, list):
                sources.roots = None
                return None
            rows[nodes.ids[path]] = row
    for file, row in rows.items():
        targets[file] = row
    graph = sources.graph(nodes, targets, lambda file: linker.includes(file, scans[nodes.paths[file]]))
    graph.candidates = candidates
    graph.gaps = {file: Gap(*gap) for file, gap in facts[0].items()}
    graph.suppressions = [Suppression(*each) for each in facts[1]]
    graph.notices = [Notice(*each) for each in facts[2]]
    graph.failures = facts[3]
    return graph


def affects_only_edges(old: Scan, new: Scan) -> bool:
    """False if an edit could change notices, suppressions, or what another file's includes mean."""
    is_plain = (not scan.fault and not scan.suppressions and all(map(is_literal, scan.operands)) for scan in (old, new))
    # A source's macro counts in the headers that it includes.
    return (
        all(is_plain) and old.definitions == new.definitions and (not new.definitions or old.operands == new.operands)
    )


def _patched_row(
    sources: Sources, nodes: Nodes, linker: Linker, targets: list[list[int]], file: int, old: Scan
) -> list[int] | None:
    new = sources.scans[nodes.paths[file]]
    if not affects_only_edges(old, new):
        return None
    before, after = linker.includes(file, old), linker.includes(file, new)
    live = {(_operand(each), each.target): each for each in (*before, *after)}
    in_both = {_operand(each) for each in before} & {_operand(each) for each in after}
    # Roots are inferred from includes in dead branches too, and there is no target to find a witness by.
    if not (set(old.operands) ^ set(new.operands)) <= {operand for operand, _ in live}:
        return None
    for (operand, _), include in live.items():
        if operand not in in_both and not _is_routine(sources, nodes, linker, targets, include):
            return None
    return [include.target for include in after]


def _operand(include: Include) -> str:
    return as_written(include.spelling or "", include.form)


def _is_beside(sources: Sources, nodes: Nodes, include: Include) -> bool:
    beside = normalize_path(f"{folder_of(nodes.paths[include.source])}{include.spelling}")
    return include.form == "quote" and sources.tree.real(beside) is not None


def _is_routine(sources: Sources, nodes: Nodes, linker: Linker, targets: list[list[int]], include: Include) -> bool:
    """Whether adding or removing this include leaves the set of files, the inferred roots and the notices alone.

    It does if it names a source beside it, or if an unchanged file has just the same include.
    """
    starts = len(sources.starts)
    if _is_beside(sources, nodes, include):
        return include.target < starts
    if could_mean(include.spelling or "", nodes.paths[include.source]):
        return False
    if include.form == "quote" and nodes.kinds[include.target] == EXTERNAL:
        return False
    holders = (file for file in range(starts) if include.target in targets[file])
    for _, holder in zip(range(_WITNESSES_TRIED), holders):
        path = nodes.paths[holder]
        if path in sources.scans.changed or not all(map(is_literal, (scan := sources.scans[path]).operands)):
            continue
        for other in linker.includes(holder, scan):
            same = (_operand(other), other.target, other.problem) == (
                _operand(include),
                include.target,
                include.problem,
            )
            if same and not _is_beside(sources, nodes, other):
                return True
    return False

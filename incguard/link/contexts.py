"""Links sources once for each build context, and joins the results into one graph."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.cpp.expression import names_in
from incguard.cpp.scan import is_literal
from incguard.graph.model import EXTERNAL, Include, IncludeGraph
from incguard.graph.names import folder_of, normalize_path
from incguard.link.builds import Build, group_units, leftover_configuration
from incguard.link.linker import Linker, Nodes
from incguard.link.settings import BuildFlags, Unit
from incguard.link.sources import Definitions, Sources


def link_contexts(sources: Sources, nodes: Nodes, definitions: Definitions) -> tuple[IncludeGraph, list[Linker]]:
    contexts: dict[str, str | None] = {}
    found: dict[int, dict[Include, set[str]]] = {}
    present: dict[int, set[str]] = {}
    linkers = []
    for variant, base in sources.settings.configurations.items():
        unreached = set(sources.starts)
        for build in _builds(sources, base, unreached):
            name = build.name if variant is None else f"{variant}: {build.name}" if sources.units else variant
            name += " (no variant)" * (variant is None and name in sources.settings.configurations)
            contexts[name] = variant
            linkers.append(sources.linker(nodes, build.configuration, definitions))
            for file, includes in _walk(sources, nodes, linkers[-1], build):
                unreached.discard(nodes.paths[file])
                present.setdefault(file, set()).add(name)
                of_file = found.setdefault(file, {})
                for include in includes:
                    of_file.setdefault(include, set()).add(name)
    ignored = sources.ignored(set().union(*(linker.unresolved for linker in linkers)))
    rows: list[list[Include]] = [[] for _ in nodes.paths]
    for file, of_file in found.items():
        for include in sorted(of_file, key=lambda each: (each.line is None, each.line or 0)):
            names = of_file[include]
            excused = include.problem and normalize_path(f"{folder_of(nodes.paths[file])}{include.spelling}") in ignored
            where = None if len(names) == len(contexts) else frozenset(names)
            rows[file].append(Include(*include[:7], where, None, None if excused else include.problem))
    graph = sources.graph(nodes, [[include.target for include in row] for row in rows], rows.__getitem__)
    if len(contexts) > 1:
        file_contexts = {file: frozenset(names) for file, names in present.items() if len(names) < len(contexts)}
        graph = IncludeGraph(
            graph.paths,
            graph.kinds,
            graph.targets,
            graph.includes,
            graph.line_count,
            graph.completeness,
            graph.provenance,
            (),
            contexts,
            file_contexts,
        )
    return graph, linkers


def _builds(sources: Sources, base: BuildFlags, unreached: set[str]) -> Iterator[Build]:
    """The caller takes files out of `unreached` as it goes; the last build holds those that remain."""
    if not sources.units:
        yield Build("default", base, [Unit(path, base) for path in sources.starts])
        return
    yield from group_units(sources.units, base, _tested_names(sources))
    if unreached:
        configuration = leftover_configuration(sources.units, base)
        yield Build("not built", configuration, [Unit(path, configuration) for path in sorted(unreached)])


def _tested_names(sources: Sources) -> set[str]:
    texts: set[str] = set()
    for scan in sources.scanned.values():
        texts.update(*scan.conditions, *(tests for _, _, tests in scan.definitions))
        texts.update(operand for operand in scan.operands if not is_literal(operand))
    return set().union(*map(names_in, texts))


def _walk(sources: Sources, nodes: Nodes, linker: Linker, build: Build) -> Iterator[tuple[int, list[Include]]]:
    forced = {nodes.id(unit.path): unit.forced for unit in build.units}
    pending = list(forced)
    seen = set(pending)
    for file in pending:
        includes = linker.includes(file, sources.scan(nodes.paths[file]))
        for header in forced.get(file, ()):
            target = (
                nodes.target(header, linker.resolver.resolve(header, "")) if is_literal(header) else nodes.id(header)
            )
            includes.append(Include(file, target))
        yield file, includes
        for include in includes:
            if include.target not in seen and nodes.kinds[include.target] != EXTERNAL:
                seen.add(include.target)
                pending.append(include.target)

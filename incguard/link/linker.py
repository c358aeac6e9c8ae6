"""The second step of reading sources: from the scans to the edges, in all builds at once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import filterfalse
from typing import NamedTuple

from incguard.cpp.directive import HeaderName, parse_header_name
from incguard.cpp.macros import ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph.names import folder_of, normalize_path
from incguard.link.builds import list_builds
from incguard.link.edges import Linked, edges_of
from incguard.link.inference import Evidence, InferredRoots, gather_evidence
from incguard.link.liveness import Liveness
from incguard.link.lookup import HeaderLookup
from incguard.link.modules import ModuleFiles, module_files
from incguard.link.other_folders import FoldersByInclude, beside_links, with_includers
from incguard.link.questions import Nodes, Questions
from incguard.link.resolver import Compilation
from incguard.link.scans import ProjectScans
from incguard.link.search_groups import SearchGroups
from incguard.link.sources import Sources
from incguard.link.walk import Walk


class _ProjectFacts(NamedTuple):
    """What some files say that bears on the includes of others."""

    definitions: ProjectDefinitions
    tested_macros: set[str]  # of those that some build sets
    modules: ModuleFiles


def link(scans: ProjectScans, sources: Sources, others: Mapping[str, Scan]) -> Linked:
    """`others` are the scans of the files that have no source's ending."""
    lookup = HeaderLookup(sources)
    evidence = _evidence_for_roots(scans, sources, lookup)
    folders = beside_links(lookup, scans.by_path, sources.units)
    while True:
        # Their includes do not mean what those of their neighbours do, so they cannot be linked with them.
        apart = {path: scans.by_path[path]._replace(is_plain=False) for path, _ in folders}
        linked = _link(scans.replacing(apart, sources), others, lookup, evidence, folders, sources)
        if not any(search.searches_includers for search in sources.searches):
            return linked
        assumed, folders = (
            folders,
            with_includers(
                folders, lookup, scans.by_path, linked.nodes.paths, linked.targets, linked.linking.compilation.builds_of
            ),
        )
        if folders == assumed:
            return linked


def _link(
    scans: ProjectScans,
    others: Mapping[str, Scan],
    lookup: HeaderLookup,
    evidence: Evidence | None,
    folders: FoldersByInclude,
    sources: Sources,
) -> Linked:
    roots = evidence and InferredRoots(lookup.index, evidence)
    read = scans.special.keys() & sources.starts
    facts = _project_facts(sources, scans, others, read, lookup)
    while True:
        builds = list_builds(sources.settings, sources.units, facts.tested_macros)
        searches = SearchGroups(lookup, [build.flags.search for build in builds], roots)
        questions = Questions(Nodes(sources.starts), lookup, searches, facts.modules, scans.by_path, folders)
        walk = Walk(scans, builds, questions, Liveness(builds, searches, facts.definitions, scans.by_path))
        walk.run()
        # A file that was only found by following includes may define a macro, test one that was left out, or import.
        read.update(filter(walk.nodes.ids.__contains__, scans.special))
        assumed, facts = facts, _project_facts(sources, scans, others, read, lookup)
        if facts == assumed:
            break

    search_paths = {group.resolver.search_path: group.builds for group in searches.whole}
    compilation = Compilation(sources, evidence, search_paths, walk.nodes.ids, walk.builds_of, scans.by_path)
    return edges_of(walk, scans.by_path, sources.tree, compilation)


def _project_facts(
    sources: Sources, scans: ProjectScans, others: Mapping[str, Scan], paths: Iterable[str], lookup: HeaderLookup
) -> _ProjectFacts:
    read = {path: scans.special[path] for path in sorted(paths)}
    definitions = {path: scan.definitions for path, scan in read.items() if scan.definitions}
    tested: set[str] = set()
    if sources.watched_macros:
        tested = {name for scan in read.values() for name in scan.names_tested & sources.watched_macros}
    # The rules do not see these files, but the compiler does.
    wanted = tested.union(*(scan.included_macros for scan in read.values()))
    for path, scan in {**scans.excluded, **lookup.unlisted_headers.scans}.items():
        if of_wanted := [each for each in scan.definitions if each.name in wanted]:
            definitions[path] = of_wanted
    return _ProjectFacts(definitions, tested, module_files(sources, read, {**others, **scans.outside}, lookup))


def _evidence_for_roots(scans: ProjectScans, sources: Sources, lookup: HeaderLookup) -> Evidence | None:
    """None if each build has its search path given."""
    if not any(flags.search.inferred for flags in sources.settings.flags.values()):
        return None

    def has_include(path: str, name: HeaderName) -> bool:
        scan = scans.by_path.get(path)
        return scan is not None and name.as_written() in scan.included_headers and sources.is_start(path)

    return gather_evidence(lookup.index, _searched_names(scans, sources), has_include)


def _searched_names(scans: ProjectScans, sources: Sources) -> Iterable[HeaderName]:
    """Those that the starts include, and that do not lie beside them."""
    by_folder: list[tuple[str, Iterable[str]]] = [
        (folder, each.distinct) for folder, each in scans.plain_starts.items()
    ]
    by_folder += [
        (folder_of(path), each.included_headers) for path, each in scans.special.items() if sources.is_start(path)
    ]
    searched: set[str] = set()
    for folder, literals in by_folder:
        for literal in filterfalse(searched.__contains__, literals):
            if literal[0] == "<" or sources.tree.real(normalize_path(folder + literal[1:-1])) is None:
                searched.add(literal)
    return map(parse_header_name, searched)

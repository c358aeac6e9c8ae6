"""The second step of reading sources: from the scans to the edges, in all builds at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from incguard.cpp.directive import HeaderName, parse_header_name
from incguard.cpp.macros import ProjectDefinitions
from incguard.cpp.scan import Scan
from incguard.graph.names import folder_of, normalize_path
from incguard.link.builds import list_builds
from incguard.link.compilation import Compilation
from incguard.link.edges import Linked, edges_of
from incguard.link.evidence import Evidence, gather_evidence
from incguard.link.inference import InferredRoots
from incguard.link.liveness import Liveness
from incguard.link.lookup import HeaderLookup
from incguard.link.modules import ModuleFiles, module_files
from incguard.link.questions import Questions
from incguard.link.search_groups import SearchGroups
from incguard.link.sources import Sources
from incguard.link.walk import Walk


class _ProjectFacts(NamedTuple):
    """What some files say that bears on the includes of others."""

    definitions: ProjectDefinitions
    tested_macros: set[str]  # of those that some build sets
    modules: ModuleFiles


def link(scans: Mapping[str, Scan], sources: Sources) -> Linked:
    lookup = HeaderLookup(sources.tree, sources.settings, sources.searches)
    evidence = _evidence_for_roots(scans, sources, lookup)
    roots = evidence and InferredRoots(lookup.namesakes, evidence)
    # An excluded file is scanned only for the module that it declares.
    own_scans = scans
    if sources.settings.is_excluded:
        own_scans = {path: scan for path, scan in scans.items() if not sources.is_excluded(path)}
    special = {path: scan for path, scan in own_scans.items() if not scan.is_plain}

    read = set(special).intersection(sources.starts)
    facts = _project_facts(sources, scans, read)
    while True:
        builds = list_builds(sources.settings, sources.units, facts.tested_macros)
        searches = SearchGroups(lookup, [build.flags.search for build in builds], roots)
        questions = Questions(lookup, searches, facts.modules, own_scans)
        walk = Walk(sources, own_scans, builds, questions, Liveness(builds, searches, facts.definitions, own_scans))
        walk.run()
        # A file that was only found by following includes may define a macro, test one that was left out, or import.
        read |= special.keys() & walk.nodes.ids.keys()
        assumed, facts = facts, _project_facts(sources, scans, read)
        if facts == assumed:
            break

    search_paths = {group.resolver.search_path: group.builds for group in searches.whole}
    compilation = Compilation(sources, evidence, search_paths, walk.nodes.ids, dict(walk.builds_of))
    return edges_of(walk, own_scans, sources.tree, compilation)


def _project_facts(sources: Sources, scans: Mapping[str, Scan], paths: Iterable[str]) -> _ProjectFacts:
    read = {path: scans[path] for path in sorted(paths)}
    tested: set[str] = set()
    if sources.watched_macros:
        tested = {name for scan in read.values() for name in scan.names_tested & sources.watched_macros}
    definitions = {path: scan.definitions for path, scan in read.items() if scan.definitions}
    return _ProjectFacts(definitions, tested, module_files(sources, scans, read))


def _evidence_for_roots(scans: Mapping[str, Scan], sources: Sources, lookup: HeaderLookup) -> Evidence | None:
    """None if each build has its search path given."""
    if not any(flags.search.inferred for flags in sources.settings.flags.values()):
        return None
    starts = set(sources.starts)

    def has_include(path: str, name: HeaderName) -> bool:
        return path in starts and name.as_written() in scans[path].included_headers

    return gather_evidence(lookup.namesakes, _searched_names(scans, sources), has_include)


def _searched_names(scans: Mapping[str, Scan], sources: Sources) -> list[HeaderName]:
    """Those that the starts include, and that do not lie beside them."""
    literals_by_folder: dict[str, set[str]] = defaultdict(set)
    for path in sources.starts:
        literals_by_folder[folder_of(path)].update(scans[path].included_headers)
    searched: set[str] = set()
    for folder, in_folder in literals_by_folder.items():
        for literal in in_folder - searched:
            if literal.startswith("<") or sources.tree.real(normalize_path(folder + literal[1:-1])) is None:
                searched.add(literal)
    return list(map(parse_header_name, searched))

"""Links sources that have several builds, reusing what the index still holds."""

from __future__ import annotations

from incguard.link.contexts.builds import list_builds
from incguard.link.contexts.edges import Edges
from incguard.link.contexts.linker import SharedLinker
from incguard.link.contexts.questions import QuestionTable
from incguard.link.contexts.search_groups import SearchGroups
from incguard.link.contexts.walk import Walk
from incguard.link.groundwork import Groundwork
from incguard.link.linking import Linked
from incguard.link.sources import Sources


def link_contexts(sources: Sources) -> Linked:
    groundwork = Groundwork(sources, QuestionTable)
    index = groundwork.index
    scans = groundwork.scans

    facts: object = None
    # A file that was only found by following includes may define a macro, test one that was left out, or import.
    while facts != (scans.definitions(), scans.tested_macros, scans.modules()):
        facts = (scans.definitions(), set(scans.tested_macros), scans.modules())
        builds = list_builds(sources.settings, sources.units, scans.tested_macros)
        searches = [build.flags.search for build in builds]
        index.assume((list(map(tuple, searches)), groundwork.evidence, scans.modules()))
        groups = SearchGroups(groundwork.lookup, searches, groundwork.roots)
        linker = SharedLinker(builds, groups, scans.definitions(), scans.modules(), index.table, sources.scan)
        walk = Walk(sources, builds, linker, index, scans)
        walk.run()

    edges = Edges(sources, walk)
    outlines = groundwork.finish(walk.nodes)
    return edges.as_linked(scans.special, outlines)

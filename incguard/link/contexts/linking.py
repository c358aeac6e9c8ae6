"""Links sources that have several builds, reusing what the index still holds."""

from __future__ import annotations

from incguard.link.contexts.builds import list_builds
from incguard.link.contexts.edges import Edges
from incguard.link.contexts.linker import SharedLinker
from incguard.link.contexts.questions import QuestionTable
from incguard.link.contexts.search_groups import SearchGroups
from incguard.link.contexts.walk import Walk
from incguard.link.linking import Linked
from incguard.link.sources import Sources
from incguard.link.walk_setup import WalkSetup


def link_contexts(sources: Sources) -> Linked:
    setup = WalkSetup(sources, QuestionTable)
    index = setup.index
    scans = setup.scans

    facts: object = None
    # A file that was only found by following includes may define a macro, test one that was left out, or import.
    while facts != (scans.definitions(), scans.tested_macros, scans.modules()):
        facts = (scans.definitions(), set(scans.tested_macros), scans.modules())
        builds = list_builds(sources.settings, sources.units, scans.tested_macros)
        searches = [build.flags.search for build in builds]
        index.assume((list(map(tuple, searches)), setup.evidence, scans.modules()))
        groups = SearchGroups(setup.lookup, searches, setup.roots)
        linker = SharedLinker(builds, groups, scans.definitions(), scans.modules(), index.table, sources.scan)
        walk = Walk(sources, builds, linker, index, scans)
        walk.run()

    edges = Edges(sources, walk)
    outlines = setup.finish(walk.nodes)
    return edges.as_linked(scans.special, outlines, setup.lookup)

"""Links sources that have several builds, reusing what the index still holds."""

from __future__ import annotations

from incguard.link.contexts.builds import list_builds
from incguard.link.contexts.edges import Edges
from incguard.link.contexts.linker import SharedLinker
from incguard.link.contexts.questions import QuestionTable
from incguard.link.contexts.search_groups import SearchGroups
from incguard.link.contexts.walk import Walk
from incguard.link.index import LinkIndex
from incguard.link.inference import InferredRoots
from incguard.link.linking import Linked, OpenScans, infer_roots, reached_outlines
from incguard.link.lookup import HeaderLookup
from incguard.link.sources import Sources


def link_contexts(sources: Sources) -> Linked:
    index = LinkIndex(sources, QuestionTable)
    lookup = HeaderLookup(index.tree, sources.settings, sources.searches)
    scans = OpenScans(sources)
    unindexed = [path for path in sources.starts if path not in index.rows]
    # This opens them all, so that it is known which macros they define and test. A file with a row does neither.
    searched_names = scans.searched_names(unindexed)

    roots: InferredRoots | None = None
    evidence: tuple[object, ...] = ()
    if any(flags.search.inferred for flags in sources.settings.flags.values()):
        indexed = filter(index.rows.__contains__, sources.starts)
        roots = infer_roots(sources, lookup, index.searched_names(indexed) | searched_names)
        evidence = tuple(roots.evidence)

    facts: object = None
    # A file that was only found by following includes may define a macro, test one that was left out, or import.
    while facts != (scans.definitions(), scans.tested_macros, scans.modules()):
        facts = (scans.definitions(), set(scans.tested_macros), scans.modules())
        builds = list_builds(sources.settings, sources.units, scans.tested_macros)
        searches = [build.flags.search for build in builds]
        index.assume((list(map(tuple, searches)), evidence, scans.modules()))
        groups = SearchGroups(lookup, searches, roots)
        linker = SharedLinker(builds, groups, scans.definitions(), scans.modules(), index.table, sources.scan)
        walk = Walk(sources, builds, linker, index, scans)
        walk.run()

    edges = Edges(sources, walk)
    outlines = reached_outlines(sources, walk.nodes)
    index.save(outlines, lookup.unlisted_headers.spellings)
    return edges.as_linked(scans.special, outlines)

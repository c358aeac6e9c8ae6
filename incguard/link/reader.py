"""Builds the include graph of a source tree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from incguard.cpp.directive import HeaderName
from incguard.graph.model import Cause, Completeness, Gap, Include, IncludeGraph, Provenance, Reading, Suppression
from incguard.graph.names import folder_of
from incguard.link.gaps import find_gaps, find_unseen
from incguard.link.linking import Linked
from incguard.link.notices import source_notices
from incguard.link.one_context import link_one_context
from incguard.link.repeats import with_repeats_after_code
from incguard.link.sources import Sources


def read_sources(sources: Sources, reading: str = Reading.SOURCES) -> IncludeGraph:
    # This comes first because it may start workers, which costs more once the process is large.
    maybe_unseen = find_unseen(sources)
    linked = _link(sources)
    paths = linked.nodes.paths
    gaps = find_gaps(sources, linked)
    unseen = [each for each in maybe_unseen if each.path not in linked.nodes.ids]
    sources.scans.save()

    completeness = Completeness(
        whole=sources.is_whole,
        has_spellings=True,
        ignores_case=sources.ignores_case,
        gaps=gaps,
        candidates={node: sorted(files) for node, files in linked.nodes.candidates.items()},
        unread=sources.unread(linked.nodes.ids),
        unseen=unseen,
        failures=_failures(sources, paths, gaps),
    )

    def includes_of(file: int) -> Sequence[Include]:
        sources.scans.note_include_lines(paths[file])
        return with_repeats_after_code(linked.includes_of(file), paths, sources.tree)

    def is_on_search_path(path: str, name: tuple[str, str]) -> bool:
        return any(each.search.find(HeaderName(*name), folder_of(path)) for each in linked.builds.resolvers_of(path))

    shortcuts = linked.shortcuts._replace(builds=linked.builds, is_on_search_path=is_on_search_path)
    return IncludeGraph(
        paths=paths,
        kinds=linked.nodes.kinds,
        targets=linked.targets,
        includes_of=includes_of,
        lines_of=lambda file: sources.line_count(paths[file]),
        completeness=completeness,
        provenance=Provenance(readings=[reading], notices=source_notices(sources, linked, gaps, unseen)),
        suppressions=_suppressions(linked),
        contexts=linked.contexts,
        file_contexts=linked.file_contexts,
        shortcuts=shortcuts,
    )


def _link(sources: Sources) -> Linked:
    if not sources.units and len(sources.settings.flags) == 1:
        return link_one_context(sources)
    from incguard.link.contexts.linking import link_contexts  # most runs have one context

    return link_contexts(sources)


def _suppressions(linked: Linked) -> list[Suppression]:
    """Those on an include that no build compiles are left out, so that they are not called unused."""
    ids = linked.nodes.ids
    suppressions = []
    for path, scan in linked.scans.items():
        if not scan.suppressions or path not in ids:
            continue
        live_lines = {include.line for include in linked.includes_of(ids[path])}
        for comment in scan.suppressions:
            if comment.include_line is None or comment.include_line in live_lines:
                suppressions.append(Suppression(ids[path], *comment))
    return sorted(suppressions, key=lambda suppression: suppression.file)


def _failures(sources: Sources, paths: list[str], gaps: Mapping[int, Gap]) -> list[str]:
    causes = {paths[file]: gap.detail for file, gap in gaps.items() if gap.cause == Cause.UNREADABLE}
    for folder, cause in sources.tree.unreadable.items():
        if sources.is_in_places(folder) and not sources.is_excluded(folder):
            causes[folder] = cause
    return [f"{path}: cannot be read: {cause}" for path, cause in sorted(causes.items())]

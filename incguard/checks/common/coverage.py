"""Doubts that several rule types share: what the input does not say, and what to do about it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import AMBIGUOUS_INCLUDE, Doubt, DoubtLevel
from incguard.errors import examples, plural
from incguard.graph import walks
from incguard.graph.model import Cause, Include
from incguard.graph.names import as_written
from incguard.graph.view import View
from incguard.policy.selection import Selection


class RequiredEvidence:
    """How much a rule must know about the files that it starts from."""

    REACH = "reach"
    STRUCTURE = "structure"  # chains and cycles, which edges inferred from many maps show well enough
    DIRECT = "direct"


_USE_SOURCES = "Check the sources, or a whole docs folder made with SOURCE_BROWSER = YES."
_BROKEN = {
    Cause.MALFORMED: "includes may be missed in {files}. Mend the source, or exclude it.",
    Cause.TRUNCATED: (
        "a graph may be cut short at {files}, which hides further includes. In the Doxyfile, raise "
        "DOT_GRAPH_MAX_NODES and set MAX_DOT_GRAPH_DEPTH = 0, or check a whole docs folder made with "
        "SOURCE_BROWSER = YES."
    ),
    Cause.UNDOCUMENTED: (
        "the docs do not show all the includes of {files}. Check a whole docs folder made with EXTRACT_ALL = YES "
        "and SOURCE_BROWSER = YES (for XML, XML_PROGRAMLISTING = YES)."
    ),
}
_UNSHOWN = {
    RequiredEvidence.REACH: (Cause.MENTIONED, Cause.REPEATS_HIDDEN),
    RequiredEvidence.STRUCTURE: (Cause.REACH_ONLY, Cause.REPEATS_HIDDEN),
    RequiredEvidence.DIRECT: (Cause.MENTIONED, Cause.REACH_ONLY, Cause.REPEATS_HIDDEN, Cause.INFERRED),
}


def named(view: View, files: Iterable[int]) -> str:
    return examples(sorted(view.paths[file] for file in files))


def first(view: View, files: Iterable[int]) -> int:
    return min(files, key=view.paths.__getitem__)


def gap_doubts(
    view: View, starts: AbstractSet[int], need: str, region: Callable[[], AbstractSet[int]] | None = None
) -> Iterator[Doubt]:
    """`region` gives the files whose includes matter. It defaults to `starts`, or for REACH to all that they reach."""
    graph, gaps = view.graph, view.graph.completeness.gaps
    if all(gap.cause in (Cause.MACRO, Cause.EXCLUDED) for gap in gaps.values()):
        return
    starts = starts & view.files
    for cause, message in _BROKEN.items():
        if broken := graph.files_with_gap(cause):
            broken &= region() if region else view.reach(starts) if need == RequiredEvidence.REACH else starts
            if broken:
                file = first(view, broken)
                described = [
                    view.paths[each] + (f" ({gaps[each].detail})" if gaps[each].detail else "") for each in broken
                ]
                yield Doubt(cause, message.format(files=examples(sorted(described))), file, gaps[file].line)
    unshown = graph.files_with_gap(*_UNSHOWN[need]) & starts
    blind = graph.files_with_gap(Cause.MENTIONED, Cause.REACH_ONLY)
    if need == RequiredEvidence.REACH:
        if unshown := unshown and unshown - view.reach(starts - unshown):
            weight = DoubtLevel.FATAL_IF_CLEAN if unshown == starts else DoubtLevel.WARNING_IF_CLEAN
            message = f"the input does not show what {named(view, unshown)} pull{'s' * (len(unshown) == 1)} in."
            yield Doubt("unshown", f"{message} {_USE_SOURCES}", first(view, unshown), level=weight)
    elif starts and starts <= blind and not any(view.direct.targets[file] for file in starts):
        message = "it needs direct includes, and the input shows only what files reach."
        yield Doubt("unshown", f"{message} {_USE_SOURCES}", level=DoubtLevel.FATAL)
    elif unshown:
        message = f"the input does not show every direct include of {named(view, unshown)}."
        yield Doubt("unshown", f"{message} {_USE_SOURCES}", first(view, unshown))


def spelling_doubts(view: View, needed: bool = True) -> Iterator[Doubt]:
    """For a rule that must know how includes are written, or which headers from outside they name."""
    graph = view.graph
    if (
        needed
        and not graph.completeness.has_spellings
        and (graph.completeness.gaps or graph.completeness.unnamed or any(graph.targets))
    ):
        message = "it needs to know how includes are spelled, and the input does not say."
        yield Doubt("spelling", f"{message} {_USE_SOURCES}", level=DoubtLevel.FATAL_IF_CLEAN)


def ambiguity_doubts(view: View, holders: Iterable[int], risky: Callable[[int], bool]) -> Iterator[Doubt]:
    """A doubt for the first unresolved include in `holders` that may mean a risky file."""
    candidates = view.graph.completeness.candidates
    if not candidates:
        return
    holders = list(holders)
    nodes = {
        node for node in walks.step(view.targets, holders) & candidates.keys() if any(map(risky, candidates[node]))
    }
    if include := first_unresolved(view, holders, nodes):
        yield ambiguity(view, include, filter(risky, candidates[include.target]))


def first_unresolved(view: View, holders: Iterable[int], nodes: AbstractSet[int]) -> Include | None:
    ordered = sorted((file for file in holders if not nodes.isdisjoint(view.targets[file])), key=view.paths.__getitem__)
    return next((include for include in view.includes_of(nodes, ordered) if include.problem), None)


def ambiguity(view: View, include: Include, candidates: Iterable[int]) -> Doubt:
    message = (
        f"{as_written(include.spelling or '', include.form)} is unresolved, and the verdict may change if it means "
        f"{view.paths[first(view, candidates)]}. Set include-dirs, or check a compile database."
    )
    return Doubt(AMBIGUOUS_INCLUDE, message, include.source, include.line)


def route_doubt(view: View, reached: Include, approved: AbstractSet[int]) -> Doubt | None:
    """An unknown chain proves nothing if it may run through an approved file."""
    unknown = (approved & view.graph.completeness.gaps.keys()) - {reached.source, reached.target}
    if not (via := unknown and unknown & view.reach([reached.source])):
        return None
    source, target = view.paths[reached.source], view.paths[reached.target]
    message = f"the input does not show whether {source} reaches {target} only through {named(view, via)}."
    return Doubt("route", f"{message} {_USE_SOURCES}", reached.source, level=DoubtLevel.FATAL_IF_CLEAN)


def only_by_folder(selection: Selection) -> bool:
    patterns = [pattern for pattern in selection.selector.patterns() if not pattern.is_spelling]
    return bool(patterns) and all(pattern.needs_folder for pattern in patterns)


def placing_remedy(view: View) -> str:
    """How to give name-only files their folders."""
    if view.graph.completeness.docs_met_sources:
        return "The sources have several files so named, or none. Check a whole docs folder with FULL_PATH_NAMES = YES"
    return "Pass --source-root with the folder that holds their sources"


def unplaced(view: View, files: Collection[int], selection: Selection, blocking: bool = False) -> Iterator[Doubt]:
    """For name-only `files` that `selection` would have to place in a folder."""
    if files and only_by_folder(selection):
        message = (
            f"the input gives names without folders for {plural(len(files), 'file')} ({named(view, files)}), so "
            f"'{selection.label}' cannot be matched. {placing_remedy(view)}, "
            'or add a name pattern such as "Neon*".'
        )
        weight = DoubtLevel.FATAL_IF_CLEAN if blocking and not view.graph.whole else DoubtLevel.WARNING_IF_CLEAN
        yield Doubt("name-only", message, first(view, files), level=weight)

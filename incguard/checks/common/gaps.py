"""Doubts about files whose includes the input does not show in full."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.ambiguity import maybe_reached_from
from incguard.checks.common.contract import Doubt, DoubtLevel
from incguard.checks.common.wording import first_by_path, some_paths
from incguard.errors import examples
from incguard.graph.model import Cause, Include
from incguard.graph.view import View
from incguard.policy.selection import Selection


class RequiredEvidence:
    """How much a rule must know about the files that it starts from."""

    REACH = "reach"
    STRUCTURE = "structure"  # chains and cycles, which edges inferred from many maps show well enough
    DIRECT = "direct"


_USE_SOURCES = "Check the sources, or a full Doxygen site made with SOURCE_BROWSER = YES."
_SETTLE = "If you have looked, add the file to `settled`."
_INCOMPLETE_FILE_MESSAGES = {
    Cause.MALFORMED: "includes may be missed in {files}. Mend the source, or exclude it.",
    Cause.MACRO: (
        "an include through a macro was not followed in {files}. Give the macro with -D, or check depfiles. " + _SETTLE
    ),
    Cause.ABSENT: (
        "an include may lead to files that could not be read, in {files}. To leave those unchecked, add them to "
        "`exclude`."
    ),
    Cause.COMMAND: (
        "includes may be missed where a compile command has an argument that incguard does not know: {files}. If it "
        "adds a search folder, pass that with -I. Then, or if it does not, add the flag to `harmless-flags`."
    ),
    Cause.HIDDEN_HEADERS: (
        "the compiler's output does not show all that is pulled in by {files}. Check the compile database. " + _SETTLE
    ),
    Cause.UNKNOWN_UNIT: (
        "the compiler's output does not say which file was compiled, so the rule may apply to {files}. Log the "
        "commands too, or check depfiles or the compile database."
    ),
    Cause.TRUNCATED: (
        "a graph may be cut short at {files}, which hides further includes. In the Doxyfile, raise "
        "DOT_GRAPH_MAX_NODES and set MAX_DOT_GRAPH_DEPTH = 0, or check a full Doxygen site made with "
        "SOURCE_BROWSER = YES."
    ),
    Cause.UNDOCUMENTED: (
        "the docs do not show all the includes of {files}. Check a full Doxygen site made with EXTRACT_ALL = YES "
        "and SOURCE_BROWSER = YES (for XML, XML_PROGRAMLISTING = YES)."
    ),
}
DOUBTED_CAUSES = tuple(_INCOMPLETE_FILE_MESSAGES)
# For each kind of evidence, the gaps that keep a file from giving it.
_TOO_LITTLE_FOR = {
    RequiredEvidence.REACH: (Cause.MENTIONED, Cause.REPEATS_HIDDEN),
    RequiredEvidence.STRUCTURE: (Cause.REACH_ONLY, Cause.REPEATS_HIDDEN),
    RequiredEvidence.DIRECT: (Cause.MENTIONED, Cause.REACH_ONLY, Cause.REPEATS_HIDDEN, Cause.INFERRED),
}


def direct_or_reach(direct: bool) -> str:
    """The evidence that a rule needs, by its option `direct`."""
    if direct:
        return RequiredEvidence.DIRECT
    return RequiredEvidence.REACH


def gap_doubts(
    view: View,
    starts: AbstractSet[int],
    evidence: str,
    region: Callable[[], AbstractSet[int]] | None = None,
    is_ban: bool = False,
) -> Iterator[Doubt]:
    """`region` gives the files whose includes matter. It defaults to `starts`, or for REACH to all that they reach.

    One include is enough to break a ban. For other rules, a note on includes through macros must do: most large
    projects have some, and a warning from every rule would bury the rest.
    """
    causes = {gap.cause for gap in view.graph.completeness.gaps.values()} - {Cause.EXCLUDED}
    if not is_ban:
        causes.discard(Cause.MACRO)
    if not causes:
        return
    starts = starts & view.files
    if not causes.isdisjoint(DOUBTED_CAUSES):
        if region:
            examined = region()
        elif evidence == RequiredEvidence.REACH:
            examined = view.reach(starts)
        else:
            examined = starts
        if is_ban and evidence == RequiredEvidence.REACH:
            examined = examined | maybe_reached_from(view, examined)
        yield from _incomplete_file_doubts(view, examined, causes)
    unshown = view.graph.files_with_gap(*_TOO_LITTLE_FOR[evidence]) & starts
    if evidence == RequiredEvidence.REACH:
        yield from _unshown_reach_doubts(view, starts, unshown)
    else:
        yield from _unshown_include_doubts(view, starts, unshown)


def spelling_doubts(view: View) -> Iterator[Doubt]:
    """For a rule that must know how includes are written."""
    completeness = view.graph.completeness
    if completeness.has_spellings:
        return
    may_have_includes = completeness.gaps or completeness.unnamed or any(view.graph.targets)
    if may_have_includes:
        message = "it needs to know how includes are spelled, and the input does not say."
        yield Doubt("spelling", f"{message} {_USE_SOURCES}", level=DoubtLevel.FATAL_IF_CLEAN)


def spelling_doubts_for_externals(view: View, selections: Iterable[Selection]) -> Iterator[Doubt]:
    """A header from outside is known only by its spelling."""
    if any(selection.names_externals for selection in selections):
        yield from spelling_doubts(view)


def route_doubt(view: View, reached: Include, approved: AbstractSet[int]) -> Doubt | None:
    """An unknown chain proves nothing if it may run through an approved file."""
    unknown = (approved & view.graph.completeness.gaps.keys()) - {reached.source, reached.target}
    if not unknown:
        return None
    via = unknown & view.reach([reached.source])
    if not via:
        return None
    source = view.paths[reached.source]
    target = view.paths[reached.target]
    message = f"the input does not show whether {source} reaches {target} only through {some_paths(view, via)}."
    return Doubt("route", f"{message} {_USE_SOURCES}", reached.source, level=DoubtLevel.FATAL_IF_CLEAN)


def _incomplete_file_doubts(view: View, examined: AbstractSet[int], causes: AbstractSet[str]) -> Iterator[Doubt]:
    for cause, template in _INCOMPLETE_FILE_MESSAGES.items():
        files = view.graph.files_with_gap(cause)
        # A unit with no name could be any of those that the rule starts from.
        if cause != Cause.UNKNOWN_UNIT:
            files &= examined
        if cause not in causes or not files:
            continue
        described = sorted(_path_with_detail(view, file) for file in files)
        first = first_by_path(view, files)
        line = view.graph.completeness.gaps[first].line
        yield Doubt(cause, template.format(files=examples(described)), first, line)


def _path_with_detail(view: View, file: int) -> str:
    detail = view.graph.completeness.gaps[file].detail
    if detail:
        return f"{view.paths[file]} ({detail})"
    return view.paths[file]


def _unshown_reach_doubts(view: View, starts: AbstractSet[int], unshown: AbstractSet[int]) -> Iterator[Doubt]:
    if not unshown:
        return
    # What a known start reaches has been checked as part of it.
    unshown = unshown - view.reach(starts - unshown)
    if not unshown:
        return
    level = DoubtLevel.WARNING_IF_CLEAN
    if unshown == starts:
        level = DoubtLevel.FATAL_IF_CLEAN
    verb = "pull"
    if len(unshown) == 1:
        verb = "pulls"
    message = f"the input does not show what {some_paths(view, unshown)} {verb} in."
    yield Doubt("unshown", f"{message} {_USE_SOURCES}", first_by_path(view, unshown), level=level)


def _unshown_include_doubts(view: View, starts: AbstractSet[int], unshown: AbstractSet[int]) -> Iterator[Doubt]:
    if starts and _shows_no_direct_include(view, starts):
        message = "it needs direct includes, and the input does not tell them from indirect ones."
        yield Doubt("unshown", f"{message} {_USE_SOURCES}", level=DoubtLevel.FATAL)
    elif unshown:
        message = f"the input does not show every direct include of {some_paths(view, unshown)}."
        yield Doubt("unshown", f"{message} {_USE_SOURCES}", first_by_path(view, unshown))


def _shows_no_direct_include(view: View, files: AbstractSet[int]) -> bool:
    if not files <= view.graph.files_with_gap(Cause.MENTIONED, Cause.REACH_ONLY):
        return False
    return not any(view.direct.targets[file] for file in files)

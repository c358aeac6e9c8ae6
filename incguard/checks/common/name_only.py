"""Doubts about files for which the input gives a name, but no folder."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from incguard.checks.common.contract import NO_FOLDER, Doubt, DoubtLevel, Unplaced
from incguard.checks.common.wording import first_by_path, some_paths, sorted_by_path
from incguard.errors import examples, plural
from incguard.graph.model import Cause
from incguard.graph.names import folder_of, unnumbered
from incguard.graph.view import View
from incguard.policy.selection import Selection
from incguard.policy.writing import exact_pattern, literal_pattern


class Ban(NamedTuple):
    """What a rule asks of the includes of some files."""

    holders: AbstractSet[int]
    goals: Collection[Selection]  # the verdict depends on whether these select an included file
    cleared: AbstractSet[int] = frozenset()  # but not for these files
    origin: Selection | None = None  # what the rule starts from


def target_doubts(view: View, bans: Iterable[Ban]) -> Iterator[Doubt]:
    """One doubt, for the included files whose folders would decide the rule, unless `settled` allows them."""
    unplaced = []
    labels: set[str] = set()
    for ban in bans:
        undecided = set().union(*(goal.undecided for goal in ban.goals)) - ban.cleared
        includes = view.includes_of(undecided, sorted_by_path(view, ban.holders)) if undecided else ()
        unsettled = [each for each in includes if each.source not in _settled_for(view, each.target)]
        unplaced += [
            Unplaced(each.target, each.source, _patterns_for(view, each.source, ban.origin)) for each in unsettled
        ]
        labels.update(goal.label for goal in ban.goals if any(each.target in goal.undecided for each in unsettled))
    if not unplaced:
        return
    first = unplaced[0]
    files = {each.file for each in unplaced}
    example = f"{view.paths[first.holder]} pulls in {view.paths[first.file]}."
    message = f"{_problem(view, files, sorted(labels))} {example} {_remedy(view)}"
    yield Doubt(NO_FOLDER, message, first.file, level=DoubtLevel.FATAL_IF_CLEAN, unplaced=tuple(unplaced))


def source_doubts(view: View, files: AbstractSet[int], selection: Selection) -> Iterator[Doubt]:
    """For those of `files` that `selection` may or may not take. If it takes no other, the rule checked nothing."""
    # These have a doubt of their own, with another remedy.
    files = (files & selection.undecided) - view.graph.files_with_gap(Cause.UNKNOWN_UNIT)
    files = {file for file in files if file not in _settled_for(view, file)}
    if not files:
        return
    level = DoubtLevel.WARNING_IF_CLEAN if selection.certain else DoubtLevel.FATAL_IF_CLEAN
    yield no_folder_doubt(view, files, selection.label, level)


def no_folder_doubt(view: View, files: Collection[int], label: str, level: str = DoubtLevel.FATAL_IF_CLEAN) -> Doubt:
    message = f"{_problem(view, files, [label])} {_remedy(view)}"
    return Doubt(NO_FOLDER, message, first_by_path(view, files), level=level)


def holders_without_folder(view: View) -> set[int]:
    """Most files with no folder include nothing, and so could break no ban."""
    return {file for file in view.graph.name_only if view.targets[file]}


def is_settled_leaf(view: View, file: int) -> bool:
    return not view.targets[file] and _settled_for(view, file) >= set(view.includers[file])


def _settled_for(view: View, file: int) -> AbstractSet[int]:
    return view.graph.completeness.settled_holders.get(file, frozenset())


def _patterns_for(view: View, holder: int, origin: Selection | None) -> tuple[str, ...]:
    """For the files that are like `holder`. Never for all, since `settled` speaks for every rule."""
    if origin and holder in origin.files and "**" not in origin.written:
        return origin.written
    path = unnumbered(view.paths[holder])
    if holder in view.graph.name_only:
        return (literal_pattern(path),)
    return (literal_pattern(folder_of(path)) or exact_pattern(path),)


def _problem(view: View, files: Collection[int], labels: Iterable[str]) -> str:
    quoted = examples(f"'{label}'" for label in labels)
    count = plural(len(files), "file")
    return (
        f"the input gives names without folders for {count} ({some_paths(view, files)}), so {quoted} cannot be matched."
    )


def _remedy(view: View) -> str:
    if view.graph.completeness.docs_met_sources:
        return "The sources have several files so named, or none. Check a full Doxygen site with FULL_PATH_NAMES = YES."
    if view.graph.provenance.documents and view.graph.own_files <= view.graph.name_only:
        return (
            "To give the folders, set FULL_PATH_NAMES = YES in the Doxyfile, and STRIP_FROM_PATH to the top of the "
            "sources, or pass --source-root."
        )
    if view.graph.provenance.documents:
        return "To give the folders, add each file's included-by graph (*__dep__incl.map), or pass --source-root."
    return "Pass --source-root with the folder that holds their sources."

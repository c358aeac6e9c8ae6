"""Doubts about unresolved includes that may mean some of the project's files."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import AMBIGUOUS_INCLUDE, Doubt
from incguard.checks.common.wording import first_by_path, sorted_by_path
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.names import as_written
from incguard.graph.view import View


def ambiguity_doubts(view: View, holders: Collection[int], is_risky: Callable[[int], bool]) -> Iterator[Doubt]:
    """A doubt for the first unresolved include in `holders` that may mean a risky file."""
    candidates = view.graph.completeness.candidates
    if not candidates:
        return
    ambiguous = walks.step(view.targets, holders) & candidates.keys()
    risky = {external for external in ambiguous if any(map(is_risky, candidates[external]))}
    if include := first_unresolved(view, holders, risky):
        yield ambiguity_doubt(view, include, filter(is_risky, candidates[include.target]))


def first_unresolved(view: View, holders: Iterable[int], externals: AbstractSet[int]) -> Include | None:
    """Of the includes of `externals` in `holders`, by path and line."""
    relevant = [file for file in holders if not externals.isdisjoint(view.targets[file])]
    for include in view.includes_of(externals, sorted_by_path(view, relevant)):
        if include.problem:
            return include
    return None


def ambiguity_doubt(view: View, include: Include, risky_files: Iterable[int]) -> Doubt:
    header = as_written(include.spelling or "", include.form)
    example = view.paths[first_by_path(view, risky_files)]
    message = (
        f"{header} is unresolved, and the verdict may change if it means {example}. "
        "Set include-dirs, or check a compile database."
    )
    return Doubt(AMBIGUOUS_INCLUDE, message, include.source, include.line)

"""Doubts about unresolved includes that may mean some of the project's files."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from collections.abc import Set as AbstractSet

from incguard.checks.common.contract import AMBIGUOUS_INCLUDE, Doubt
from incguard.checks.common.wording import first_by_path, sorted_by_path
from incguard.errors import examples
from incguard.graph import walks
from incguard.graph.model import UNREAD_HEADER, WRONG_CASE, Include
from incguard.graph.names import as_written, ends_with_path
from incguard.graph.view import View


def ambiguity_doubts(view: View, holders: Collection[int], is_risky: Callable[[int], bool]) -> Iterator[Doubt]:
    """A doubt for the first unresolved include in `holders` that may mean a risky file."""
    candidates = view.graph.completeness.candidates
    if not candidates:
        return
    ambiguous = walks.step(view.targets, holders) & candidates.keys()
    risky = {external for external in ambiguous if any(map(is_risky, candidates[external]))}
    if include := first_unresolved(view, holders, risky):
        yield ambiguity_doubt(view, include, filter(is_risky, candidates[include.target]), risky)


def first_unresolved(view: View, holders: Iterable[int], externals: AbstractSet[int]) -> Include | None:
    """Of the includes of `externals` in `holders`, by path and line."""
    relevant = [file for file in holders if not externals.isdisjoint(view.targets[file])]
    for include in view.includes_of(externals, sorted_by_path(view, relevant)):
        if include.problem and not _wraps_a_namesake(view, include):
            return include
    return None


def _wraps_a_namesake(view: View, include: Include) -> bool:
    """As a project's Benchmark/Benchmark.h does with <benchmark/benchmark.h>. It cannot mean itself."""
    candidates = view.graph.completeness.candidates.get(include.target, ())
    return include.problem == WRONG_CASE and list(candidates) == [include.source]


def ambiguity_doubt(view: View, include: Include, risky_files: Iterable[int], externals: AbstractSet[int]) -> Doubt:
    """`externals` are all the unresolved names that matter, so that settling one does not just bring up the next."""
    header = as_written(include.spelling or "", include.form)
    example = view.paths[first_by_path(view, risky_files)]
    spelling = (include.spelling or "").replace("\\", "/")
    settle = f'add "<{spelling}>" to `settled`'
    if include.problem == UNREAD_HEADER:
        fact = f"{header} is not among the project's files, and the verdict may change since it leads to {example}."
        remedy = f"Check depfiles or an include log, or if you have looked, {settle}."
    elif include.form == "module":
        fact = f"{header} is declared by several files, and the verdict may change if it means {example}."
        remedy = f"Exclude the others or check a compile database, or if you have looked, {settle}."
    elif include.problem == WRONG_CASE:
        fact = f"{header} is unresolved, and the verdict may change if it means {example}."
        remedy = f"If so, mend its letter case or set `ignore-case = true`. If not, {settle}."
    else:
        fact = f"{header} is unresolved, and the verdict may change if it means {example}."
        remedy = f"If so, {_how_to_reach(spelling, example)}. If not, {settle}."
    message = f"{fact} {remedy}"
    if others := sorted(view.paths[external] for external in externals - {include.target}):
        message += f" Also unresolved: {examples(others)}."
    return Doubt(AMBIGUOUS_INCLUDE, message, include.source, include.line)


def _how_to_reach(spelling: str, path: str) -> str:
    if not ends_with_path(path, spelling):
        return "check a compile database"
    folder = path.removesuffix(spelling).rstrip("/") or "."
    return (
        f'check a compile database, or give the search path with "{folder}" first in `include-dirs`. List all of it, '
        "since nothing is then inferred (`incguard init --output -` shows what is)"
    )


def maybe_leading_to(view: View, files: AbstractSet[int], avoiding: AbstractSet[int]) -> set[int]:
    """The files that reach `files`, if each unresolved include meant all that it may mean."""
    view = view.with_candidates
    leading: set[int] = set()
    found = files
    while found:
        leading |= walks.reach(view.includers, found, avoiding=avoiding | leading)
        candidates = view.graph.completeness.candidates
        found = {external for external, meant in candidates.items() if not leading.isdisjoint(meant)} - leading
    return leading


def maybe_reached_from(view: View, holders: AbstractSet[int]) -> set[int]:
    """The other files that `holders` would reach, if each unresolved include meant all that it may mean."""
    candidates = view.graph.completeness.candidates
    reached: set[int] = set()
    if not candidates:
        return reached
    targets = view.with_candidates.targets
    ambiguous = walks.step(targets, holders) & candidates.keys()
    while ambiguous:
        meant = set().union(*map(candidates.__getitem__, ambiguous))
        found = walks.reach(targets, meant - holders - reached, avoiding=reached.union(holders))
        reached |= found
        ambiguous = found & candidates.keys()
    return reached

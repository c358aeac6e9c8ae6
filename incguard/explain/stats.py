"""What a graph is like: its deepest, heaviest and costliest parts."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.graph.cycles import Cycle, files_in_cycles, find_cycles
from incguard.graph.depth import DeepestChains
from incguard.graph.endings import is_unit
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.graph.names import unnumbered
from incguard.graph.savings import Savings
from incguard.graph.view import View

# What a file's weight is measured in.
LINES = "lines"
FILES = "files"  # where the input has no line counts


class DeepFile(NamedTuple):
    path: str
    depth: int
    chain: list[str]  # the files below it


class HeavyFile(NamedTuple):
    path: str
    files: int  # that it pulls in
    lines: int | None  # with those of all that it pulls in


class RebuildCause(NamedTuple):
    path: str
    units: int  # that pull it in


class CostlyInclude(NamedTuple):
    source: str
    target: str
    line: int | None
    saved: int  # the weight that its removal would save, over all units
    units: int  # that would be lighter


class Unresolved(NamedTuple):
    """The numbers of includes that lead to no project file."""

    external: int
    missing: int
    ambiguous: int
    wrong_case: int


class Stats(NamedTuple):
    """Each list holds the first few, largest first."""

    file_count: int
    unit_count: int
    include_count: int
    import_count: int  # of those
    cycle_count: int
    incomplete_file_count: int
    weighed_in: str
    deepest: list[DeepFile]
    heaviest: list[HeavyFile]
    rebuilds: list[RebuildCause]
    savings: list[CostlyInclude]
    cycles: list[Cycle]
    unresolved: Unresolved


def gather_stats(view: View, count: int) -> Stats:
    """`count` is the length of each list."""
    files = sorted(view.files, key=view.paths.__getitem__)
    units = _units(view, files)
    weighed_in, weights = _weights(view)
    savings = Savings(view, units, weights)
    cycles = _cycles_by_size(view)
    to_modules = view.includes_of(view.graph.externals.union(units), files)
    imports = [include for include in to_modules if include.form == "module"]
    return Stats(
        file_count=len(files),
        unit_count=len(units),
        include_count=sum(map(len, view.targets)),
        import_count=len(imports),
        cycle_count=len(cycles),
        incomplete_file_count=len(view.graph.gaps),
        weighed_in=weighed_in,
        deepest=_deepest(view, files, count),
        heaviest=_heaviest(view, files, weighed_in, count),
        rebuilds=_rebuild_causes(view, set(units) - {each.target for each in imports}, savings.unit_counts, count),
        savings=_costliest_includes(view, savings, count),
        cycles=cycles[:count],
        unresolved=_unresolved(view, files),
    )


def _units(view: View, files: Sequence[int]) -> list[int]:
    units = [file for file in files if is_unit(unnumbered(view.paths[file]))]
    if units:
        return units
    # In a header-only library, the headers that nothing includes stand for the users' sources.
    return [file for file in files if not view.includers[file]]


def _weights(view: View) -> tuple[str, list[int]]:
    """The unit of weight, and each file's weight."""
    line_counts = [view.graph.line_count(file) or 0 for file in range(len(view.paths))]
    if any(line_counts):
        return LINES, line_counts
    return FILES, [1] * len(view.paths)


def _largest(files: Sequence[int], value_of: Callable[[int], int], count: int) -> list[int]:
    """Equal files keep their order, and those with a value of 0 are left out."""
    largest = heapq.nlargest(count, files, key=value_of)
    return [file for file in largest if value_of(file)]


def _deepest(view: View, files: Sequence[int], count: int) -> list[DeepFile]:
    chains = DeepestChains(view)
    deepest = []
    for file in _largest(files, chains.depth, count):
        below = [view.paths[include.target] for include in chains.chain(file)]
        deepest.append(DeepFile(view.paths[file], chains.depth(file), below))
    return deepest


def _heaviest(view: View, files: Sequence[int], weighed_in: str, count: int) -> list[HeavyFile]:
    if weighed_in == FILES:
        heaviest = _largest(files, view.pulled_in_count, count)
        return [HeavyFile(view.paths[file], view.pulled_in_count(file), lines=None) for file in heaviest]
    lines = view.closure_lines
    heaviest = _largest(files, lines.__getitem__, count)
    return [HeavyFile(view.paths[file], view.pulled_in_count(file), lines[file]) for file in heaviest]


def _rebuild_causes(view: View, ends: set[int], unit_counts: Sequence[int], count: int) -> list[RebuildCause]:
    """`ends` are the units that nothing imports."""
    headers = sorted(view.files - ends, key=view.paths.__getitem__)
    most_included = _largest(headers, unit_counts.__getitem__, count)
    return [RebuildCause(view.paths[file], unit_counts[file]) for file in most_included]


def _costliest_includes(view: View, savings: Savings, count: int) -> list[CostlyInclude]:
    costliest = []
    for saving in savings.best(count):
        source = view.paths[saving.include.source]
        target = view.paths[saving.include.target]
        costliest.append(CostlyInclude(source, target, saving.include.line, saving.weight, saving.units))
    return costliest


def _cycles_by_size(view: View) -> list[Cycle]:
    path_of = {file: view.paths[file] for file in files_in_cycles(view)}
    cycles = find_cycles(view, path_of)
    return sorted(cycles, key=lambda cycle: (-len(cycle.members), cycle.members))


def _unresolved(view: View, files: Sequence[int]) -> Unresolved:
    includes = view.includes_of(view.graph.externals, files)
    problems = Counter(include.problem for include in includes)
    return Unresolved(
        external=problems[None],
        missing=problems[MISSING],
        ambiguous=problems[AMBIGUOUS],
        wrong_case=problems[WRONG_CASE],
    )

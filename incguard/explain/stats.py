"""What a graph is like: its deepest, heaviest and costliest parts."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from incguard.cost.costs import commands_of, compiled_units
from incguard.explain.ranking import LINES, Bytes, CostlyInclude, Ranking
from incguard.graph.cycles import Cycle, files_in_cycles, find_cycles
from incguard.graph.depth import DeepestChains
from incguard.graph.endings import is_unit
from incguard.graph.model import AMBIGUOUS, MISSING, WRONG_CASE
from incguard.graph.savings import ReachingUnits
from incguard.graph.view import View


class DeepFile(NamedTuple):
    path: str
    depth: int
    chain: list[str]  # the files below it


class HeavyFile(NamedTuple):
    path: str
    files: int  # that it pulls in
    lines: int | None  # with those of all that it pulls in
    bytes: int | None  # the same, and with the headers outside the project


class RebuildCause(NamedTuple):
    path: str
    units: int  # that pull it in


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
    free_wins: list[CostlyInclude]
    bytes: Bytes
    cycles: list[Cycle]
    unresolved: Unresolved


def gather_stats(ranking: Ranking, count: int) -> Stats:
    """`count` is the length of each list."""
    view = ranking.view
    files = sorted(view.files, key=view.paths.__getitem__)
    units = ranking.units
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
        weighed_in=ranking.weighed_in,
        deepest=_deepest(view, files, count),
        heaviest=_heaviest(ranking, files, count),
        rebuilds=_rebuild_causes(ranking, {each.target for each in imports}, count),
        savings=ranking.costliest(count),
        free_wins=ranking.free_wins(count),
        bytes=ranking.bytes,
        cycles=cycles[:count],
        unresolved=_unresolved(view, files),
    )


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


def _heaviest(ranking: Ranking, files: Sequence[int], count: int) -> list[HeavyFile]:
    view, costs = ranking.view, ranking.costs

    def lines_of(file: int) -> int | None:
        return view.closure_lines[file] if ranking.weighed_in == LINES else None

    def bytes_of(file: int) -> int | None:
        return costs.by_path[view.paths[file]].bytes if costs else None

    def weight_of(file: int) -> int:
        return next(each for each in (bytes_of(file), lines_of(file), view.pulled_in_count(file)) if each is not None)

    if costs:
        # A source that has no compile command costs nothing.
        files = [file for file in files if costs.by_path[view.paths[file]].units or not is_unit(view.paths[file])]
    heaviest = _largest(files, weight_of, count)
    return [
        HeavyFile(view.paths[file], view.pulled_in_count(file), lines_of(file), bytes_of(file)) for file in heaviest
    ]


def _rebuild_causes(ranking: Ranking, imported: set[int], count: int) -> list[RebuildCause]:
    view, costs = ranking.view, ranking.costs
    # With commands it is known which branches are taken. Costs do not follow imports.
    if costs and commands_of(view.graph) and not imported:
        unit_counts = [costs.by_path[path].units if path in costs.by_path else 0 for path in view.paths]
    else:
        unit_counts = ReachingUnits(view, compiled_units(view)).counts
    headers = sorted(view.files - (set(ranking.units) - imported), key=view.paths.__getitem__)
    most_included = _largest(headers, unit_counts.__getitem__, count)
    return [RebuildCause(view.paths[file], unit_counts[file]) for file in most_included]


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

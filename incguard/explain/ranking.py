"""Which includes cost most, and which of those nothing uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from incguard.cost.costs import Costs, units_of
from incguard.engine.result import ChainStep, step_of
from incguard.graph import walks
from incguard.graph.model import Include
from incguard.graph.savings import Savings, single_edges
from incguard.graph.view import View
from incguard.names.use import UNUSED, Use

# What the project's files are weighed in.
LINES = "lines"
FILES = "files"  # where the input has no line counts

_NOT_FROM_SOURCES = "Bytes are counted only from sources or a compile database, so system headers are left out here."
# To look at every include of a large project would mean to parse all of it.
_INCLUDES_IN_A_ROUND = 25
_MAX_ROUNDS = 4


class CostlyInclude(NamedTuple):
    step: ChainStep
    saved: int  # the weight of the project's files that its removal would save, over all units
    bytes: int | None  # the same, of all files
    units: int  # that would be lighter
    use: Use


class Focus(NamedTuple):
    """One file."""

    path: str
    units: int  # that pull it in
    bytes: int | None  # that they read only because of it, its own too
    includes: list[CostlyInclude]
    includers: list[CostlyInclude]


class Bytes(NamedTuple):
    """What all units read together."""

    total: int | None
    unit_count: int
    compiler: str | None
    caveats: Sequence[str]


class UseFinder(Protocol):
    def of(self, step: ChainStep) -> Use: ...

    def nameless_pairs(self) -> set[tuple[str, str]] | None: ...

    def unused(self, steps: Iterable[ChainStep]) -> list[ChainStep]: ...


class _Ranked(NamedTuple):
    include: Include
    bytes: int | None
    units: int


class Ranking:
    """By bytes where there are `costs`, and otherwise by the weight of the project's files."""

    def __init__(self, view: View, costs: Costs | None, uses: UseFinder) -> None:
        self.view = view
        self.costs = costs
        self.units = units_of(view)
        self.weighed_in, weights = _weights(view)
        self._savings = Savings(view, self.units, weights)
        self._uses = uses

    @property
    def bytes(self) -> Bytes:
        if self.costs is None:
            return Bytes(None, len(self.units), None, [_NOT_FROM_SOURCES])
        return Bytes(self.costs.total, len(self.costs.bytes_by_unit), self.costs.compiler.name, self.costs.caveats)

    def costliest(self, count: int, is_wanted: Callable[[int, int], bool] | None = None) -> list[CostlyInclude]:
        """`is_wanted` takes a source and a target."""
        return list(map(self._described, islice(self._ranked(is_wanted), count)))

    def free_wins(self, count: int) -> list[CostlyInclude]:
        wins: list[CostlyInclude] = []
        paths, pairs = self.view.paths, self._uses.nameless_pairs()
        ranked = self._ranked(lambda source, target: pairs is None or (paths[source], paths[target]) in pairs)
        for _ in range(_MAX_ROUNDS if pairs is None else len(pairs)):
            by_step = {step_of(self.view.graph, each.include): each for each in islice(ranked, _INCLUDES_IN_A_ROUND)}
            unused = (self._described(by_step[step]) for step in self._uses.unused(by_step))
            wins += islice((each for each in unused if each.use.advice == UNUSED), count - len(wins))
            if len(wins) == count or not by_step:
                break
        return wins

    def focus(self, file: int, count: int) -> Focus:
        added, units = None, len(walks.reach(self.view.includers, [file]).intersection(self.units))
        if self.costs:
            added, units = self.costs.added_by(file)
        includes = self.costliest(count, lambda source, _: source == file)
        includers = self.costliest(count, lambda _, target: target == file)
        return Focus(self.view.paths[file], units, added, includes, includers)

    def _ranked(self, is_wanted: Callable[[int, int], bool] | None) -> Iterator[_Ranked]:
        if self.costs:
            costs = self.costs.ranked(lambda each: is_wanted is None or is_wanted(each.source, each.target))
            return map(_Ranked._make, costs)
        removals = [[edge] for edge in single_edges(self.view.targets) if is_wanted is None or is_wanted(*edge)]
        return (_Ranked(each.include, None, each.units) for each in self._savings.ranked(removals))

    def _described(self, ranked: _Ranked) -> CostlyInclude:
        include = ranked.include
        step = step_of(self.view.graph, include)
        saved = 0
        if self.view.targets[include.source].count(include.target) == 1:
            saved, _ = self._savings.of([(include.source, include.target)])
        return CostlyInclude(step, saved, ranked.bytes, ranked.units, self._uses.of(step))


def _weights(view: View) -> tuple[str, list[int]]:
    """The unit of weight, and each file's weight."""
    line_counts = [view.graph.line_count(file) or 0 for file in range(len(view.paths))]
    if any(line_counts):
        return LINES, line_counts
    return FILES, [1] * len(view.paths)

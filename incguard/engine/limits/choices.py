"""Chooses the include to remove from a subgraph. A run seldom changes those below a broken limit, so it is cached."""

from collections.abc import Sequence

from incguard.checks.common.contract import Measure
from incguard.fs.cache import Cache, Key, Stage
from incguard.fs.reads import digest_of_value
from incguard.graph.depth_savings import best_for_depth
from incguard.graph.savings import Choice, Savings
from incguard.graph.subgraph import Subgraph

# Work is counted in files and includes, not in seconds, so that the answer is the same on every machine.
_WORK_FOR_DEPTH_TRIALS = 200_000
_MIN_DEPTH_TRIALS = 2
_MAX_SUM_TRIALS = 3000

# The include's source and target, if there is one, and `Choice.is_best`.
_Packed = tuple[tuple[int, int] | None, bool]


class Choices:
    """For one rule. A `cache` is only for a graph whose edges are all stated, since evidence is not in the digest."""

    def __init__(self, cache: Cache | None, key: Key) -> None:
        self._cache = cache
        self._key = key
        stored = cache.load(key) if cache else None
        self._old: dict[str, _Packed] = stored.result if stored else {}
        self._new: dict[str, _Packed] = {}

    def choose(self, part: Subgraph, files: Sequence[int], measure: Measure, limit: int) -> Choice:
        view = part.view
        units = sorted(part.inner_ids[file] for file in files)
        weights = []
        if measure.weights:
            weights = [measure.weights(view, file) for file in range(len(view.paths))]
        if self._cache is None:
            return _search(part, units, weights, measure, limit)
        question = digest_of_value((view.paths, view.targets, units, weights, limit))
        answer = self._old.get(question) or _packed(_search(part, units, weights, measure, limit))
        self._new[question] = answer
        edge, is_best = answer
        return Choice(view.include_between(*edge) if edge else None, is_best)

    def save(self) -> None:
        if self._cache and self._new.keys() - self._old.keys():
            self._cache.store(self._key, Stage(self._new, {}))


def _search(part: Subgraph, units: Sequence[int], weights: Sequence[int], measure: Measure, limit: int) -> Choice:
    if measure.is_depth:
        trials = max(_WORK_FOR_DEPTH_TRIALS // part.size, _MIN_DEPTH_TRIALS)
        return best_for_depth(part.view, units, limit, trials)
    value_of = measure.values(part.view)
    excesses = [value_of(unit) - limit for unit in units]
    return Savings(part.view, units, weights, excesses).best_within(_MAX_SUM_TRIALS)


def _packed(choice: Choice) -> _Packed:
    if choice.include is None:
        return None, choice.is_best
    return (choice.include.source, choice.include.target), choice.is_best

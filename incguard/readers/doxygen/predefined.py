"""The macros to list under PREDEFINED in a Doxyfile, for its graphs to show the includes that lie under an #if."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

from incguard.cpp.expression import evaluate, names_in

_MAX_NAMES_IN_CONDITION = 8
_MAX_SHOWN = 20
_OPERATORS = {"defined", "and", "or", "not"}


def revealing_macros(conditions: Iterable[str]) -> list[str]:
    """There is a condition for each include. Of many macros, it gives those that reveal the most."""
    counts: Counter[str] = Counter()
    for condition, count in Counter(conditions).items():
        for name in _fewest_that_satisfy(condition):
            counts[name] += count
    return sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_SHOWN]


def _fewest_that_satisfy(condition: str) -> tuple[str, ...]:
    """Doxygen defines no macro itself, and gives 1 to one that is listed with no value."""
    names = sorted(names_in(condition) - _OPERATORS)[:_MAX_NAMES_IN_CONDITION]
    for count in range(len(names) + 1):
        for defined in combinations(names, count):
            if evaluate(condition, {name: "1" if name in defined else None for name in names}):
                return defined
    return ()

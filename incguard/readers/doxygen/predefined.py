"""The macros to list under PREDEFINED in a Doxyfile, for its graphs to show the includes that lie under an #if."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from incguard.cpp.expression import evaluate, names_in
from incguard.errors import examples

_MAX_NAMES_IN_CONDITION = 8
_MAX_SHOWN = 20
_OPERATORS = {"defined", "and", "or", "not"}


class Predefined(NamedTuple):
    revealing: Sequence[str] = ()  # together they hide no include that Doxygen would show without them
    two_sided: Sequence[str] = ()  # neither with one of these nor without it do maps show all

    @property
    def caveat(self) -> str:
        if not self.two_sided:
            return ""
        return f"An #if on {examples(self.two_sided)} has includes on both sides. Check maps made each way."


def macros_for(hidden: Iterable[str], shown: Iterable[str] = ()) -> Predefined:
    """There is a condition for each include. Of many macros, it gives those that reveal the most."""
    conditions = Counter(hidden)
    counts: Counter[str] = Counter()
    for condition, count in conditions.items():
        for name in _fewest_that_satisfy(condition):
            counts[name] += count
    candidates = sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_SHOWN]
    names_by_condition = {condition: names_in(condition) for condition in {*conditions, *shown}}
    revealing: list[str] = []
    for name in candidates:
        affected = [condition for condition, names in names_by_condition.items() if name in names]
        if all(_holds(each, [*revealing, name]) for each in affected if _holds(each, revealing)):
            revealing.append(name)
    left = [each for each in conditions if not _holds(each, revealing) and _fewest_that_satisfy(each)]
    blocking = {name for each in left for name in names_by_condition[each] if name not in _fewest_that_satisfy(each)}
    return Predefined(revealing, [name for name in candidates if name not in revealing or name in blocking])


def _fewest_that_satisfy(condition: str) -> tuple[str, ...]:
    names = sorted(names_in(condition) - _OPERATORS)[:_MAX_NAMES_IN_CONDITION]
    for count in range(len(names) + 1):
        for defined in combinations(names, count):
            if _holds(condition, defined):
                return defined
    return ()


def _holds(condition: str, defined: Collection[str]) -> bool:
    """Doxygen defines no macro itself, and gives 1 to one that is listed with no value."""
    return bool(
        evaluate(condition, {name: "1" if name in defined else None for name in names_in(condition) - _OPERATORS})
    )

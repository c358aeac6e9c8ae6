"""What the max- rules share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from incguard.checks.common.contract import Measure, Violation
from incguard.graph.view import View
from incguard.policy.options import Option

LIMIT = Option("count", "The highest value that passes.", required=True)


def over_limit(view: View, files: Iterable[int], measure: Measure, limit: int) -> Iterator[Violation]:
    value_of = measure.values(view)
    for file in files:
        value = value_of(file)
        if value > limit:
            yield Violation(file, limit_message(measure, value, limit), value=value, limit=limit)


def limit_message(measure: Measure, value: int, limit: int) -> str:
    statement = measure.message.format(f"{value:,}")
    return f"{statement} (limit {limit:,})"


def count_as_one(view: View, file: int) -> int:
    return 1

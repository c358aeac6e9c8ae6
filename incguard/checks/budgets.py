"""What the max- rules share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from incguard.checks.contract import Violation
from incguard.policy.options import Option

LIMIT = Option("count", "The highest value that passes.", required=True)


def over_budget(files: Iterable[int], measure: Callable[[int], int], limit: int, message: str) -> Iterator[Violation]:
    """`message` has a `{}` for the value."""
    for file in files:
        if (value := measure(file)) > limit:
            yield Violation(file, f"{message.format(f'{value:,}')} (limit {limit:,})", value=value, limit=limit)

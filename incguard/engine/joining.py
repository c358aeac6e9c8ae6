"""Members join on equal captured values. Where the captures have different names, that is rarely meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from incguard.checks.common.members import captured_values
from incguard.errors import examples
from incguard.graph.model import Notice
from incguard.policy.selection import Selection


def joining_notices(rule_id: str, value: Sequence[Any], has_layers: bool) -> Iterator[Notice]:
    """`value` is a list of members, or of layers, of which only the lists of siblings are members."""
    lists = [value]
    if has_layers:
        lists = [layer for layer in value if isinstance(layer, list)]
    for entries in lists:
        if joined := _joined_under_other_names(entries):
            message = (
                f"In the rule '{rule_id}', these count as one member, since their {{captures}} match the same text: "
                f"{examples(joined)}. If that is meant, give the captures one name. Otherwise, list them one by one."
            )
            yield Notice("joined-members", message)


def _joined_under_other_names(entries: Sequence[Selection]) -> list[str]:
    labels: dict[tuple[str, ...], dict[tuple[str, ...], str]] = {}  # by the values, and by the captures' names
    for entry in entries:
        for part in entry.split():
            if captured := captured_values(entry, part):
                labels.setdefault(tuple(captured.values()), {}).setdefault(tuple(captured), part.label)
    return [" with ".join(by_names.values()) for by_names in labels.values() if len(by_names) > 1]

"""A table of uses, as the TOML of a `components` rule or as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from incguard.errors import plural
from incguard.explain.uses import Patterns, UsesTable
from incguard.policy.writing import inline_toml, toml_row, toml_value
from incguard.reports.context import json_without_commands


def render_uses_json(members: Sequence[Patterns], table: UsesTable) -> str:
    against = [{"from": user, "to": used, "includes": count} for (user, used), count in table.against_order.items()]
    data = {"version": 1, "members": members, "uses": table.rows, "cycles": table.cycles, "against_order": against}
    return json_without_commands(json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def render_uses_toml(keys: dict[str, object], table: UsesTable, groups: Mapping[str, Sequence[str]]) -> str:
    """`keys` are the rule's others. `groups` are those that it needs, and that the config does not have."""
    lines = []
    if groups:
        lines += ["[groups]", *(toml_row(name, patterns) for name, patterns in groups.items()), ""]
    lines += ["[[rule]]", *(f"{key} = {toml_value(value)}" for key, value in keys.items())]
    return json_without_commands("\n".join([*lines, "", uses_section(table)]) + "\n")


def uses_section(table: UsesTable) -> str:
    """A use against the order has a line of its own, so that it can carry a comment, and be deleted when it is gone."""
    lines = ["[rule.uses]"]
    for user, row in table.rows.items():
        along = []
        marked = []
        for used in row:
            if count := table.against_order.get((user, used)):
                marked.append(f"{inline_toml(used)},  # makes a cycle: {plural(count, 'include')}")
            else:
                along.append(used)
        lines.append(toml_row(user, along, marked))
    return "\n".join(lines)

"""The layout that incguard's own JSON formats share."""

from __future__ import annotations

import json
from collections.abc import Mapping

from incguard.reports.ci_commands import json_without_commands


def json_text(fields: Mapping[str, object]) -> str:
    """ASCII, so that it survives any console, with one record per line, so that it diffs well and is written fast."""
    lines = [f"{json.dumps(name)}: {_value_text(value)}" for name, value in fields.items()]
    return json_without_commands("{" + ",\n ".join(lines) + "}\n")


def _value_text(value: object) -> str:
    if isinstance(value, list) and value:
        records = ",\n  ".join(map(json.dumps, value))
        return f"[\n  {records}\n ]"
    return json.dumps(value)

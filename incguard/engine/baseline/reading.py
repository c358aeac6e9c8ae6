"""From the text of a baseline file, in any format so far, to a Baseline."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.baseline.file import FORMAT_VERSION, Baseline, Section
from incguard.engine.baseline.routes import Corrections, Includes, RouteTable
from incguard.errors import IncguardError
from incguard.fs.json_lines import Place, line_of
from incguard.fs.text import parse_json


class _DamageError(Exception):
    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place


def parse_baseline(text: str, name: str) -> Baseline:
    _refuse_merge_markers(text, name)
    try:
        return _baseline(parse_json(text, name))
    except _DamageError as error:
        raise IncguardError(f"{name}:{line_of(text, error.place)}: {error}") from None


def _refuse_merge_markers(text: str, name: str) -> None:
    if marker := re.search(r"(?m)^(<{7}|>{7}|={7})", text):
        line = text.count("\n", 0, marker.start()) + 1
        raise IncguardError(
            f"{name}:{line}: the baseline has merge markers. Keep either side, then run `incguard baseline`."
        )


def _baseline(data: Any) -> Baseline:
    if _format_version(data) == 1:
        return Baseline(_section({"entries": data["entries"]}, ()), version=1)
    del data["version"]
    sites = data.pop("sites", {})
    if not isinstance(sites, dict):
        raise _DamageError(("sites",), "'sites' is damaged: it must be an object")
    return Baseline(_section(data, ()), {site: _section(each, ("sites", site)) for site, each in sites.items()})


def _format_version(data: Any) -> int:
    if isinstance(data, dict):
        version = data.get("version")
        if _is_number(version) and data["version"] > FORMAT_VERSION:
            message = f"this baseline is in format version {version}, which needs a newer incguard"
            raise _DamageError(("version",), message)
        if version in (1, 2) and isinstance(data.get("entries"), list):
            return int(version)
    raise _DamageError(("version",), "this is not an incguard baseline: it needs 'version' and 'entries'")


def _section(data: Any, place: Place) -> Section:
    if not isinstance(data, dict) or not isinstance(data.get("entries"), list):
        raise _DamageError(place, "the list of 'entries' is missing")
    for name, value in data.items():
        # Passing over a field that a later format adds would change verdicts, and lose the field at the next write.
        if name != "entries" and name not in _TABLE_DEPTHS:
            raise _DamageError((*place, name), f"the field '{name}' is damaged, or needs a newer incguard")
        if name in _TABLE_DEPTHS:
            _require_shape(value, _TABLE_DEPTHS[name], (*place, name))

    items = data["entries"]
    for index, item in enumerate(items):
        _require_entry(item, data.get("routes", {}), (*place, "entries", index))
    tables = {rule: _table(rows, rule, items) for rule, rows in data.get("routes", {}).items()}
    return Section(
        entries=[_entry(item, tables) for item in items],
        includes={path: frozenset(targets) for path, targets in data.get("includes", {}).items()},
        orders=data.get("orders", {}),
        routes={rule: {**table.sources, **table.via} for rule, table in tables.items()},
    )


def _require_shape(value: Any, depth: int, place: Place) -> None:
    """It must be lists of texts, in objects that nest `depth` deep."""
    if depth == 0 and _is_texts(value):
        return
    if depth == 0 or not isinstance(value, dict):
        wanted = "an object" if depth else "a list of paths"
        raise _DamageError(place, f"'{place[-1]}' is damaged: it must be {wanted}")
    for key, item in value.items():
        _require_shape(item, depth - 1, (*place, key))


def _require_entry(item: Any, routes: Mapping[str, Any], place: Place) -> None:
    subject = f"entry {int(place[-1]) + 1} is damaged"
    if not isinstance(item, dict) or "rule" not in item or not ("path" in item or "members" in item):
        raise _DamageError(place, f"{subject}: it needs 'rule', and 'path' or 'members'")
    for name, value in item.items():
        if name not in _ENTRY_FIELDS or not _ENTRY_FIELDS[name](value):
            raise _DamageError((*place, name), f"{subject}: '{name}' is not a valid field")
    if "routes" in item and ("path" not in item or routes.get(item["rule"], {}).keys() != {"sources", "via"}):
        raise _DamageError((*place, "routes"), f"{subject}: 'routes' has no 'sources' and 'via' for its rule")


def _table(rows: Mapping[str, Includes], rule: str, items: list[dict[str, Any]]) -> RouteTable:
    # A kernel's table names each of a few headers thousands of times.
    def interned(includes: Includes) -> Includes:
        return {path: tuple(map(sys.intern, row)) for path, row in includes.items()}

    holders = {item["path"] for item in items if item["rule"] == rule and "routes" in item}
    return RouteTable(interned(rows.get("sources", {})), interned(rows.get("via", {})), holders)


def _entry(item: dict[str, Any], tables: Mapping[str, RouteTable]) -> BaselineEntry:
    entry = BaselineEntry(
        **{name: item[name] for name in ("rule", "path", "target", "value", "times") if name in item},
        sources=frozenset(item.get("sources", ())),
        via=frozenset(item.get("via", ())),
        members=frozenset(item.get("members", ())),
        includes=_pairs(item.get("includes", {})),
        debt=_pairs(item.get("debt", {})),
    )
    if "routes" not in item:
        return entry
    corrections = Corrections(item.get("off_route", ()), item.get("not_sources", ()), entry.sources, entry.via)
    return tables[entry.rule].expand(entry, corrections)


def _pairs(table: Includes) -> frozenset[tuple[str, str]]:
    return frozenset((source, target) for source, targets in table.items() for target in targets)


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_number(value: object) -> bool:
    # Not isinstance, which would take true for a number.
    return type(value) is int


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_texts, value.values()))


# How deep the objects nest in each of a section's tables.
_TABLE_DEPTHS = {"orders": 1, "includes": 1, "routes": 3}
_ENTRY_FIELDS: dict[str, Callable[[object], bool]] = {
    **dict.fromkeys(["rule", "path", "target"], _is_text),
    **dict.fromkeys(["value", "times"], _is_number),
    **dict.fromkeys(["sources", "via", "members", "off_route", "not_sources"], _is_texts),
    **dict.fromkeys(["includes", "debt"], _is_table),
    "routes": lambda value: value is True,
}

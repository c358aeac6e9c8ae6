"""From the text of a baseline file, in any format so far, to a Baseline."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from typing import Any

from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.baseline.file import FORMAT_VERSION, Baseline, Section
from incguard.engine.baseline.routes import Corrections, Includes, RouteTable
from incguard.errors import IncguardError
from incguard.fs.json_lines import line_of
from incguard.fs.text import parse_json
from incguard.shapes import TEXT, TEXTS, Key, ShapeError, Validator, list_of, mapping_to, table_of

_ENTRY = table_of(
    {
        **dict.fromkeys(["rule", "path", "target"], TEXT),
        **{name: {"type": "integer"} for name in ("value", "times")},
        **dict.fromkeys(["sources", "via", "members", "variants", "off_route", "not_sources"], TEXTS),
        **dict.fromkeys(["includes", "debt"], mapping_to(TEXTS)),
        "routes": {"type": "boolean"},
    },
    "rule",
)
_SECTION_FIELDS = {
    "entries": list_of(_ENTRY),
    "orders": mapping_to(TEXTS),
    "includes": mapping_to(TEXTS),
    "routes": mapping_to(mapping_to(mapping_to(TEXTS))),
}
_BASELINE = table_of(
    {"version": {"type": "integer"}, "sites": mapping_to(table_of(_SECTION_FIELDS, "entries")), **_SECTION_FIELDS}
)
# Passing over a field that a later format adds would change verdicts, and lose the field at the next write.
_VALIDATOR = Validator(advice_for_unknown=lambda _key, _known: " The file is damaged, or needs a newer incguard.")


def parse_baseline(text: str, name: str) -> Baseline:
    _refuse_merge_markers(text, name)
    try:
        return _baseline(parse_json(text, name))
    except ShapeError as error:
        raise IncguardError(f"{name}:{line_of(text, error.key)}: {error}") from None


def _refuse_merge_markers(text: str, name: str) -> None:
    if marker := re.search(r"(?m)^(<{7}|>{7}|={7})", text):
        line = text.count("\n", 0, marker.start()) + 1
        raise IncguardError(
            f"{name}:{line}: the baseline has merge markers. Keep either side, then run `incguard baseline --prune`."
        )


def _baseline(data: Any) -> Baseline:
    version = _format_version(data)
    if version == 1:
        data = {"entries": data["entries"]}
    _VALIDATOR.check({**data, "version": version}, _BASELINE)
    sites = {site: _section(each, ("sites", site)) for site, each in data.get("sites", {}).items()}
    return Baseline(_section(data, ()), sites, version=version)


def _format_version(data: Any) -> int:
    if isinstance(data, dict):
        version = data.get("version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            message = f"this baseline is in format version {version}, which needs a newer incguard"
            raise ShapeError(("version",), message)
        if version in (1, 2) and isinstance(data.get("entries"), list):
            return int(version)
    raise ShapeError(("version",), "this is not an incguard baseline: it needs 'version' and 'entries'")


def _section(data: Any, key: Key) -> Section:
    items = data["entries"]
    for index, item in enumerate(items):
        _require_entry(item, data.get("routes", {}), (*key, "entries", index))
    tables = {rule: _table(rows, rule, items) for rule, rows in data.get("routes", {}).items()}
    return Section(
        entries=[_entry(item, tables) for item in items],
        includes={path: frozenset(targets) for path, targets in data.get("includes", {}).items()},
        orders=data.get("orders", {}),
        routes={rule: {**table.sources, **table.via} for rule, table in tables.items()},
    )


def _require_entry(item: Mapping[str, Any], routes: Mapping[str, Any], key: Key) -> None:
    subject = f"entry {int(key[-1]) + 1} is damaged"
    if "path" not in item and "members" not in item:
        raise ShapeError(key, f"{subject}: it needs 'path' or 'members'")
    has_routes = item.get("routes") and "path" in item and routes.get(item["rule"], {}).keys() == {"sources", "via"}
    if "routes" in item and not has_routes:
        raise ShapeError((*key, "routes"), f"{subject}: 'routes' has no 'sources' and 'via' for its rule")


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
        variants=frozenset(item.get("variants", ())),
        includes=_pairs(item.get("includes", {})),
        debt=_pairs(item.get("debt", {})),
    )
    if "routes" not in item:
        return entry
    corrections = Corrections(item.get("off_route", ()), item.get("not_sources", ()), entry.sources, entry.via)
    return tables[entry.rule].expand(entry, corrections)


def _pairs(table: Includes) -> frozenset[tuple[str, str]]:
    return frozenset((source, target) for source, targets in table.items() for target in targets)

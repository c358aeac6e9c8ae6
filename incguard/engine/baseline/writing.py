"""A baseline as text. All of it is sorted, so that a change to one finding touches only that finding's lines."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from incguard.engine.baseline.debt import Pair
from incguard.engine.baseline.entries import BaselineEntry
from incguard.engine.baseline.file import FORMAT_VERSION, Baseline, Section
from incguard.engine.baseline.routes import RouteTable, has_long_route, table_for


def baseline_text(baseline: Baseline) -> str:
    data = {"version": FORMAT_VERSION, **_section_json(baseline.common)}
    if baseline.sites:
        data["sites"] = {site: _section_json(baseline.sites[site]) for site in sorted(baseline.sites)}
    return _json_text(data, indent="") + "\n"


def _section_json(section: Section) -> dict[str, Any]:
    entries = sorted(
        section.entries,
        key=lambda entry: (entry.rule, entry.path, entry.target, sorted(entry.members), sorted(entry.variants)),
    )
    tables = {}
    for rule in sorted(section.routes):
        with_long_routes = [entry for entry in entries if entry.rule == rule and has_long_route(entry)]
        if with_long_routes and section.routes[rule]:
            tables[rule] = table_for(with_long_routes, section.routes[rule])
    others = {
        "orders": {rule: list(section.orders[rule]) for rule in sorted(section.orders)},
        "routes": {rule: _table_json(table) for rule, table in tables.items()},
        "includes": {path: tuple(sorted(section.includes[path])) for path in sorted(section.includes)},
    }
    return {"entries": [_entry_json(entry, tables.get(entry.rule)) for entry in entries], **_without_empty(others)}


def _table_json(table: RouteTable) -> dict[str, Any]:
    return {
        "sources": {path: tuple(row) for path, row in table.sources.items()},
        "via": {path: tuple(row) for path, row in table.via.items() if row},
    }


def _entry_json(entry: BaselineEntry, table: RouteTable | None) -> dict[str, Any]:
    fields: dict[str, Any] = {"rule": entry.rule, "path": entry.path, "target": entry.target, "value": entry.value}
    if entry.times > 1:
        fields["times"] = entry.times
    if table and has_long_route(entry):
        corrections = table.corrections_for(entry)
        fields |= {"routes": True, "off_route": corrections.off_route, "not_sources": corrections.not_sources}
        entry = entry._replace(sources=corrections.more_sources, via=corrections.more_via)
    fields |= {
        "sources": sorted(entry.sources),
        "via": sorted(entry.via),
        "members": sorted(entry.members),
        "includes": _by_source(entry.includes),
        "debt": _by_source(entry.debt),
        "variants": sorted(entry.variants),
    }
    return _without_empty(fields)


def _by_source(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = {}
    for source, target in sorted(pairs):
        targets.setdefault(source, []).append(target)
    return targets


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _json_text(value: Any, indent: str) -> str:
    """As json.dumps with an indent, except that a tuple stays on one line."""
    inner = f"{indent}  "
    if value and isinstance(value, dict):
        lines = [f"{inner}{_json_text(key, inner)}: {_json_text(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if value and isinstance(value, list):
        return "[\n" + ",\n".join(inner + _json_text(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)

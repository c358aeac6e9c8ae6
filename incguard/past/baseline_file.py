"""A baseline: what it holds, and how it is read from text and written back."""

from __future__ import annotations

import json
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from types import MappingProxyType
from typing import Any, NamedTuple

from incguard.engine.runner import ViolationInView
from incguard.errors import IncguardError
from incguard.fs.text import line_of, parse_json
from incguard.graph.compact import CompactSet, Numbering, reaching_masks, union
from incguard.graph.names import ancestors, folder_of
from incguard.past.back_edges import Pair
from incguard.past.entries import BaselineEntry
from incguard.shapes import TEXT, TEXTS, Key, ShapeError, Validator, list_of, mapping_to, table_of

# What a baseline file holds. Format 1 is a format 2 that has only entries.

FORMAT_VERSION = 2
_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Section(NamedTuple):
    """What is tolerated in one release, or in all. Only the entries decide a verdict."""

    entries: Sequence[BaselineEntry] = ()
    # What the files under a broken limit included, so that a later run can name the include that was added.
    includes: Mapping[str, frozenset[str]] = _EMPTY
    # These two are by rule. See `order_of` and `includes_on_routes`.
    orders: Mapping[str, Sequence[str]] = _EMPTY
    routes: Mapping[str, Includes] = _EMPTY

    def with_entries(self, entries: Sequence[BaselineEntry]) -> Section:
        """Keeps only what those have a use for."""
        has_limits = any(entry.value is not None for entry in entries)
        with_back_edges = {entry.rule for entry in entries if entry.back_edges}
        rules = {entry.rule for entry in entries}
        return Section(
            entries,
            includes=self.includes if has_limits else {},
            orders={rule: order for rule, order in self.orders.items() if rule in with_back_edges},
            routes={rule: includes for rule, includes in self.routes.items() if rule in rules},
        )

    def with_routes(self, routes: Mapping[str, Includes]) -> Section:
        """Each file's row takes the place of its old one."""
        joined = {rule: {**self.routes.get(rule, {}), **includes} for rule, includes in routes.items()}
        return self._replace(routes={**self.routes, **joined})


class Baseline(NamedTuple):
    common: Section = Section()
    # A release with no findings is listed too, since a later one may be compared with it.
    sites: Mapping[str, Section] = _EMPTY
    version: int = FORMAT_VERSION

    def with_sections(self, change: Callable[[Section], Section]) -> Baseline:
        return self._replace(
            common=change(self.common), sites={site: change(each) for site, each in self.sites.items()}
        )

    @property
    def entries(self) -> list[BaselineEntry]:
        return [entry for section in (self.common, *self.sites.values()) for entry in section.entries]


# Long routes in a baseline file.
# To list the sources of each entry would take findings times files. So a rule has one table of the includes on its long
# routes, and an entry's files are those that reach it there. Where that is not exactly right, the entry says so.

# An entry with no more files than this lists them, which is easier to read and to merge.
MAX_LISTED_FILES = 16
Includes = Mapping[str, Collection[str]]


class Corrections(NamedTuple):
    """How an entry differs from what the table gives. The first two hold files, and folders that stand for theirs."""

    off_route: Sequence[str] = ()
    not_sources: Sequence[str] = ()  # they are on its route, and are sources only for other entries
    more_sources: AbstractSet[str] = frozenset()
    more_via: AbstractSet[str] = frozenset()


def includes_on_routes(violations: Iterable[ViolationInView]) -> dict[str, set[str]]:
    """For each file on a long route, what it includes there."""
    includes: dict[str, set[str]] = {}
    done: set[int] = set()
    for found in violations:
        route = found.violation.route
        # The routes that were traced together have one numbering, which has just their files.
        files = route.numbering.positions if isinstance(route, CompactSet) else route
        if len(route) < MAX_LISTED_FILES or id(files) in done:
            continue
        done.add(id(files))
        paths = found.view.paths
        for file in files:
            on_route = [paths[target] for target in found.view.targets[file] if target in files]
            includes.setdefault(paths[file], set()).update(on_route)
    return includes


def has_long_route(entry: BaselineEntry) -> bool:
    return len(entry.sources) + len(entry.via) > MAX_LISTED_FILES


class RouteTable:
    """`sources` and `via` give what each such file includes. `goals` are the files of the entries that use it."""

    def __init__(self, sources: Includes, via: Includes, goals: Collection[str]) -> None:
        self.sources = sources
        self.via = via
        rows = [*sources.items(), *via.items()]
        self._numbering = Numbering(sorted({*goals, *sources, *via}.union(*(row for _, row in rows))))
        positions = self._numbering.positions
        includers: list[list[int]] = [[] for _ in positions]
        for path, row in rows:
            for target in row:
                includers[positions[target]].append(positions[path])
        self._routes = dict(zip(goals, reaching_masks(includers, [positions[path] for path in goals])))
        self._of_sources = self._numbering.mask_of(sources)

    def expand(self, entry: BaselineEntry, corrections: Corrections) -> BaselineEntry:
        route = self._routes[entry.path] & ~self._mask_below(corrections.off_route)
        sources = route & self._of_sources & ~self._mask_below(corrections.not_sources)
        via = route & ~sources & ~self._numbering.mask_of([entry.path])
        return entry._replace(
            sources=union(self._numbering.subset(sources), corrections.more_sources),
            via=union(self._numbering.subset(via), corrections.more_via),
        )

    def corrections_for(self, entry: BaselineEntry) -> Corrections:
        numbering = self._numbering
        sources = numbering.mask_of(entry.sources)
        via = numbering.mask_of(entry.via)
        route = sources | via | numbering.mask_of([entry.path])
        given = self._routes[entry.path]
        return Corrections(
            off_route=self._cover(given & ~route, sparing=given & route),
            not_sources=self._cover(given & route & self._of_sources & ~sources, sparing=given & sources),
            more_sources=numbering.subset(sources & ~given),
            more_via=numbering.subset(via & ~given),
        )

    def _cover(self, files: int, sparing: int) -> list[str]:
        """The highest folders, or else the files themselves, that hold all of `files` and none of `sparing`."""
        if not files:
            return []
        folders = set(map(folder_of, self._numbering.subset(sparing)))
        spared = {"", *(above for folder in folders for above in ancestors(folder))}
        cover = set()
        for path in self._numbering.subset(files):
            free = [folder for folder in ancestors(folder_of(path)) if folder not in spared]
            cover.add(free[-1] if free else path)
        return sorted(cover)

    def _mask_below(self, places: Sequence[str]) -> int:
        paths = self._numbering.items
        mask = self._numbering.mask_of(places)
        for folder in [place for place in places if place.endswith("/")]:
            # "0" is the character after "/".
            mask |= (1 << bisect_left(paths, f"{folder[:-1]}0")) - (1 << bisect_left(paths, folder))
        return mask


def table_for(entries: Sequence[BaselineEntry], includes: Includes) -> RouteTable:
    """For one rule's entries with long routes. `includes` may hold more than those need, or less."""
    sources: set[str] = set()
    files = {entry.path for entry in entries}
    for entry in entries:
        sources.update(entry.sources)
        files.update(entry.via)
    files |= sources
    rows = {path: sorted(files.intersection(includes.get(path, ()))) for path in sorted(files)}
    of_sources = {path: row for path, row in rows.items() if path in sources}
    of_others = {path: row for path, row in rows.items() if path not in sources}
    return RouteTable(of_sources, of_others, {entry.path for entry in entries})


# From the text of a baseline file, in any format so far, to a Baseline.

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

    goals = {item["path"] for item in items if item["rule"] == rule and "routes" in item}
    return RouteTable(interned(rows.get("sources", {})), interned(rows.get("via", {})), goals)


def _entry(item: dict[str, Any], tables: Mapping[str, RouteTable]) -> BaselineEntry:
    entry = BaselineEntry(
        **{name: item[name] for name in ("rule", "path", "target", "value", "times") if name in item},
        sources=frozenset(item.get("sources", ())),
        via=frozenset(item.get("via", ())),
        members=frozenset(item.get("members", ())),
        variants=frozenset(item.get("variants", ())),
        includes=_pairs(item.get("includes", {})),
        back_edges=_pairs(item.get("debt", {})),
    )
    if "routes" not in item:
        return entry
    corrections = Corrections(item.get("off_route", ()), item.get("not_sources", ()), entry.sources, entry.via)
    return tables[entry.rule].expand(entry, corrections)


def _pairs(table: Includes) -> frozenset[tuple[str, str]]:
    return frozenset((source, target) for source, targets in table.items() for target in targets)


# A baseline as text. All of it is sorted, so that a change to one finding touches only that finding's lines.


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
        "debt": _by_source(entry.back_edges),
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

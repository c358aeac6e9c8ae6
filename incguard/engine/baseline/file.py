"""The baseline file. Format 2 is written, and format 1 is read as a format 2 that knows no releases."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from incguard.engine.baseline.entries import BaselineEntry
from incguard.errors import IncguardError
from incguard.fs.text import parse_json

FORMAT_VERSION = 2


class Section(NamedTuple):
    """What is tolerated in one release, or in all."""

    entries: Sequence[BaselineEntry] = ()
    # What the files under a broken limit included, so that a later run can name the include that was added.
    includes: Mapping[str, frozenset[str]] = MappingProxyType({})

    def with_entries(self, entries: Sequence[BaselineEntry]) -> Section:
        """The table of includes is of use only while a limit has an entry."""
        if any(entry.value is not None for entry in entries):
            return Section(entries, self.includes)
        return Section(entries, {})


class Baseline(NamedTuple):
    common: Section = Section()
    # A release with no findings is listed too, since a later one may be compared with it.
    sites: Mapping[str, Section] = MappingProxyType({})
    version: int = FORMAT_VERSION

    @property
    def entries(self) -> list[BaselineEntry]:
        return [entry for section in (self.common, *self.sites.values()) for entry in section.entries]


def baseline_text(baseline: Baseline) -> str:
    data = {"version": FORMAT_VERSION, **_section_json(baseline.common)}
    if baseline.sites:
        data["sites"] = {site: _section_json(baseline.sites[site]) for site in sorted(baseline.sites)}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _section_json(section: Section) -> dict[str, Any]:
    entries = sorted(section.entries, key=lambda entry: (entry.rule, entry.path, entry.target, sorted(entry.members)))
    data: dict[str, Any] = {"entries": [_entry_json(entry) for entry in entries]}
    if section.includes:
        data["includes"] = {path: sorted(section.includes[path]) for path in sorted(section.includes)}
    return data


def _entry_json(entry: BaselineEntry) -> dict[str, Any]:
    includes: dict[str, list[str]] = {}
    for source, target in sorted(entry.includes):
        includes.setdefault(source, []).append(target)
    fields = {
        "rule": entry.rule,
        "path": entry.path,
        "target": entry.target,
        "value": entry.value,
        "times": entry.times,
        "sources": sorted(entry.sources),
        "via": sorted(entry.via),
        "members": sorted(entry.members),
        "includes": includes,
    }
    if entry.times <= 1:
        del fields["times"]
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def parse_baseline(text: str, name: str) -> Baseline:
    _refuse_merge_markers(text, name)
    data = parse_json(text, name)
    version = _format_version(data, name)
    if version == 1:
        return Baseline(_section({"entries": data["entries"]}, f"{name}:"), version=1)
    del data["version"]
    sites = data.pop("sites", {})
    if not isinstance(sites, dict):
        raise IncguardError(f"{name}: 'sites' is damaged: it must be an object")
    common = _section(data, f"{name}:")
    by_site = {site: _section(section, f"{name}: in the site '{site}',") for site, section in sites.items()}
    return Baseline(common, by_site)


def _refuse_merge_markers(text: str, name: str) -> None:
    if marker := re.search(r"(?m)^(<{7}|>{7}|={7})", text):
        line = text.count("\n", 0, marker.start()) + 1
        raise IncguardError(
            f"{name}:{line}: the baseline has merge markers. Keep either side, then run `incguard baseline`."
        )


def _format_version(data: Any, name: str) -> int:
    if isinstance(data, dict):
        version = data.get("version")
        if type(version) is int and version > FORMAT_VERSION:
            raise IncguardError(f"{name}: this baseline is in format version {version}, which needs a newer incguard")
        if version in (1, 2) and isinstance(data.get("entries"), list):
            return int(version)
    raise IncguardError(f"{name}: this is not an incguard baseline: it needs 'version' and 'entries'")


def _section(data: Any, where: str) -> Section:
    if not isinstance(data, dict) or not isinstance(data.get("entries"), list):
        raise IncguardError(f"{where} the list of 'entries' is missing")
    # Passing over a field that a later format adds would change verdicts, and lose the field at the next write.
    if unknown := sorted(data.keys() - {"entries", "includes"}):
        raise IncguardError(f"{where} the field '{unknown[0]}' is damaged, or needs a newer incguard")
    includes = data.get("includes", {})
    if not _is_table(includes):
        raise IncguardError(f"{where} 'includes' is damaged: it must give a list of paths for each path")
    entries = [_entry(item, f"{where} entry {number}") for number, item in enumerate(data["entries"], 1)]
    return Section(entries, {path: frozenset(targets) for path, targets in includes.items()})


def _entry(item: Any, where: str) -> BaselineEntry:
    if not isinstance(item, dict) or "rule" not in item or not ("path" in item or "members" in item):
        raise IncguardError(f"{where} is damaged: it needs 'rule', and 'path' or 'members'")
    fields = {name: _field(name, value, where) for name, value in item.items()}
    return BaselineEntry(**fields)


def _field(name: str, value: Any, where: str) -> Any:
    if name in ("rule", "path", "target") and isinstance(value, str):
        return value
    # Not isinstance, which would take true for a number.
    if name in ("value", "times") and type(value) is int:
        return value
    if name in ("sources", "via", "members") and _is_texts(value):
        return frozenset(value)
    if name == "includes" and _is_table(value):
        return frozenset((source, target) for source, targets in value.items() for target in targets)
    raise IncguardError(f"{where} is damaged: '{name}' is not a valid field")


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_texts, value.values()))

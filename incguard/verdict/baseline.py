"""The baseline file: tolerated findings, without lines or chains so that unrelated edits change nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.files.text import parse_json, read_text
from incguard.verdict.findings import distinct
from incguard.verdict.runner import Outcome

FORMAT_VERSION = 1
Key = tuple[str, str, str, frozenset[str]]


class Entry(NamedTuple):
    """A bad include has `target`; a max- finding has `value`; a tangle has `members` and `includes`."""

    rule: str
    path: str = ""
    target: str = ""
    value: int | None = None
    times: int = 1  # how often `path` includes `target`
    sources: frozenset[str] = frozenset()
    via: frozenset[str] = frozenset()  # the other files between the sources and the include
    members: frozenset[str] = frozenset()
    includes: frozenset[tuple[str, str]] = frozenset()

    @property
    def key(self) -> Key:
        return self.rule, self.path, self.target, self.members

    @property
    def files(self) -> set[str]:
        return {self.path, *self.sources, *self.via, *(path for pair in self.includes for path in pair)} - {""}

    def widened(self, other: Entry) -> Entry:
        return self._replace(
            value=max(self.value, other.value or 0) if self.value is not None else other.value,
            times=max(self.times, other.times),
            sources=self.sources | other.sources,
            via=self.via | other.via,
            includes=self.includes | other.includes,
        )

    def renamed(self, rename: Callable[[str], str]) -> Entry:
        return self._replace(
            path=rename(self.path),
            target=rename(self.target),
            sources=frozenset(map(rename, self.sources)),
            via=frozenset(map(rename, self.via)),
            includes=frozenset((rename(source), rename(target)) for source, target in self.includes),
        )


def entries_of(outcome: Outcome) -> dict[Key, Entry]:
    entries: dict[Key, Entry] = {}
    for group in distinct(outcome.breaches):
        paths = group[0].view.paths
        violations = [breach.violation for breach in group]
        first = violations[0]
        if first.tangle:
            inside = [include for each in violations if each.tangle for include in each.tangle.includes]
            pairs = frozenset((paths[include.source], paths[include.target]) for include in inside)
            entry = Entry(outcome.rule.id, members=frozenset(first.tangle.members), includes=pairs)
        else:
            sources = {file for each in violations for file in each.sources}
            via = {file for each in violations for file in each.route} - sources - {first.file}
            entry = Entry(
                outcome.rule.id,
                paths[first.file],
                paths[first.include.target] if first.include else first.subject or "",
                None if first.value is None else max(each.value or 0 for each in violations),
                sources=frozenset(map(paths.__getitem__, sources)),
                via=frozenset(map(paths.__getitem__, via)),
            )
        known = entries.get(entry.key)
        entries[entry.key] = known.widened(entry)._replace(times=known.times + 1) if known else entry
    return entries


def baseline_text(entries: Iterable[Entry]) -> str:
    import json

    ordered = sorted(entries, key=lambda entry: (entry.rule, entry.path, entry.target, sorted(entry.members)))
    return (
        json.dumps({"version": FORMAT_VERSION, "entries": list(map(_to_json, ordered))}, indent=2, ensure_ascii=False)
        + "\n"
    )


def _to_json(entry: Entry) -> dict[str, Any]:
    includes: dict[str, list[str]] = {}
    for source, target in sorted(entry.includes):
        includes.setdefault(source, []).append(target)
    fields = {name: sorted(value) if isinstance(value, frozenset) else value for name, value in entry._asdict().items()}
    fields.update(includes=includes, times=entry.times if entry.times > 1 else None)
    return {name: value for name, value in fields.items() if value or value == 0}


def read_baseline(path: str, name: str) -> list[Entry]:
    text = read_text(path)
    if marker := re.search(r"(?m)^(<{7}|>{7}|={7})", text):
        line = text.count("\n", 0, marker.start()) + 1
        raise IncguardError(
            f"{name}:{line}: the baseline has merge markers. Keep either side, then run `incguard baseline`."
        )
    data = parse_json(text, name)
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise IncguardError(f"{name}: this baseline is in format version {version}, which needs a newer incguard")
    if version != FORMAT_VERSION or not isinstance(data.get("entries"), list):
        raise IncguardError(f"{name}: this is not an incguard baseline: it needs 'version' and 'entries'")
    return [_from_json(item, f"{name}: entry {number}") for number, item in enumerate(data["entries"], 1)]


def _from_json(item: Any, where: str) -> Entry:
    def is_texts(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(each, str) for each in value)

    if not isinstance(item, dict) or "rule" not in item or not ("path" in item or "members" in item):
        raise IncguardError(f"{where} is damaged: it needs 'rule', and 'path' or 'members'")
    fields: dict[str, Any] = {}
    for name, value in item.items():
        if (name in ("rule", "path", "target") and isinstance(value, str)) or (
            name in ("value", "times") and type(value) is int
        ):
            fields[name] = value
        elif name in ("sources", "via", "members") and is_texts(value):
            fields[name] = frozenset(value)
        elif name == "includes" and isinstance(value, dict) and all(map(is_texts, value.values())):
            fields[name] = frozenset((source, target) for source, targets in value.items() for target in targets)
        else:
            raise IncguardError(f"{where} is damaged: '{name}' is not a valid field")
    return Entry(**fields)

"""The normalized graph that `incguard graph` writes."""

from __future__ import annotations

from typing import Any

from incguard.errors import IncguardError
from incguard.graph import model
from incguard.graph.builder import GAP_CAUSES, GraphBuilder
from incguard.graph.model import Cause, Gap, Include, IncludeGraph, Notice, Origin, Suppression, Unnamed

_KINDS = (model.PROJECT, model.NAME_ONLY, model.EXTERNAL, model.UNNAMED)
_EVIDENCE = (model.STATED, model.INFERRED, model.REACHED)
_PROBLEMS = (model.MISSING, model.AMBIGUOUS, model.WRONG_CASE)
_REQUIRED: Any = object()


class _Record:
    """A JSON object whose fields are checked as they are taken. Unknown fields are for later versions."""

    def __init__(self, data: object, where: str) -> None:
        if not isinstance(data, dict):
            raise IncguardError(f"{where} is not an object")
        self._data = data
        self.where = where

    def get(self, name: str, kind: type, default: Any = None, choices: tuple[str, ...] = ()) -> Any:
        value = self._data.get(name)
        if value is None and default is not _REQUIRED:
            return default
        if (
            type(value) is not kind
            or (choices and value not in choices)
            or (type(value) is int and not 0 <= value < 1 << 40)
        ):
            raise IncguardError(f"{self.where}: '{name}' is missing or not valid")
        return value

    def texts(self, name: str) -> list[str] | None:
        values: list[str] | None = self.get(name, list)
        if values and not all(isinstance(value, str) for value in values):
            raise IncguardError(f"{self.where}: '{name}' must be a list of strings")
        return values

    def record(self, name: str) -> _Record | None:
        return None if self._data.get(name) is None else _Record(self._data[name], f"{self.where}: '{name}'")

    def records(self, name: str, default: Any = ()) -> list[_Record]:
        return [
            _Record(item, f"{self.where}: {name}[{index}]") for index, item in enumerate(self.get(name, list, default))
        ]

    def origin(self) -> Origin | None:
        origin = self.record("origin")
        return Origin(origin.get("path", str, _REQUIRED), origin.get("line", int)) if origin else None


def read_saved_graph(data: object, name: str) -> IncludeGraph:
    top = _Record(data, name)
    if (version := top.get("version", int, _REQUIRED)) != model.FORMAT_VERSION:
        raise IncguardError(f"{name}: this graph is in format version {version}, which needs a newer incguard")
    if top.get("findings", list) is not None:
        raise IncguardError(f"{name}: this is a report from `incguard check`. A graph comes from `incguard graph`.")
    builder = GraphBuilder()
    builder.contexts = {each.get("name", str, _REQUIRED): each.get("variant", str) for each in top.records("contexts")}

    def file_of(record: _Record, path: str) -> int:
        if path not in builder.ids:
            raise IncguardError(f"{record.where} names '{path}', which is not among the files")
        return builder.ids[path]

    files = top.records("files", _REQUIRED)
    placeholders = {record.get("path", str, _REQUIRED) for record in files if not _add_file(builder, record)}
    for record in files:
        if candidates := record.texts("candidates"):
            builder.candidates[file_of(record, record.get("path", str))] = [
                file_of(record, path) for path in candidates
            ]
    for record in top.records("includes", _REQUIRED):
        source, target = file_of(record, record.get("from", str, _REQUIRED)), record.get("to", str, _REQUIRED)
        if target in placeholders:
            _count_unnamed(builder, source, record.get("evidence", str, model.STATED, _EVIDENCE))
        else:
            builder.add(_include(record, source, file_of(record, target), builder))
    for record in top.records("suppressions"):
        place = file_of(record, record.get("path", str, _REQUIRED)), record.get("line", int, _REQUIRED)
        rules = tuple(record.texts("rules") or ())
        builder.suppressions.append(
            Suppression(*place, record.get("include-line", int), rules, record.get("reason", str, ""))
        )
    if not builder.ids:
        raise IncguardError(f"{name}: nothing to check: the graph names no files")
    builder.narrowed = top.get("narrowed", bool, False)
    builder.whole = top.get("whole", bool, False)
    builder.has_spellings = top.get("spellings", bool, any(each.spelling for row in builder.includes for each in row))
    builder.docs_met_sources = top.get("docs-met-sources", bool, False)
    builder.unread = top.texts("unread") or []
    builder.failures = top.texts("failures") or []
    builder.notices = [
        Notice(each.get("code", str, ""), each.get("message", str, "")) for each in top.records("notices")
    ]
    builder.readings = ["saved graph"]
    return builder.finish()


def _add_file(builder: GraphBuilder, record: _Record) -> bool:
    """False for the placeholder of an unnamed box."""
    kind = record.get("kind", str, model.PROJECT, _KINDS)
    if kind == model.UNNAMED:
        return False
    file = builder.file(record.get("path", str, _REQUIRED), kind)
    builder.line_counts[file] = record.get("lines", int)
    if gap := record.record("gap"):
        builder.gaps[file] = Gap(
            gap.get("cause", str, _REQUIRED, GAP_CAUSES), gap.get("detail", str, ""), gap.get("line", int)
        )
    elif not record.get("complete", bool, True) and kind != model.EXTERNAL:
        builder.gaps[file] = Gap(Cause.TRUNCATED)
    if (depth := record.get("depth", int)) is not None:
        builder.depths[file] = depth
    if origin := record.origin():
        builder.origins[file] = origin
    if (contexts := record.texts("contexts")) is not None:
        builder.file_contexts[file] = frozenset(contexts)
    return True


def _count_unnamed(builder: GraphBuilder, root: int, evidence: str) -> None:
    boxes = builder.unnamed.get(root, Unnamed(0, 0, model.INFERRED))
    reached = evidence == model.REACHED
    builder.unnamed[root] = Unnamed(
        boxes.direct + (not reached), boxes.indirect + reached, boxes.evidence if reached else evidence
    )


def _include(record: _Record, source: int, target: int, builder: GraphBuilder) -> Include:
    contexts = record.texts("contexts")
    for context in contexts or ():
        builder.contexts.setdefault(context, None)
    return Include(
        source,
        target,
        record.get("line", int) or None,
        record.get("spelling", str),
        record.get("form", str, None, ("quote", "angle")),
        record.get("condition", str),
        record.get("evidence", str, model.STATED, _EVIDENCE),
        None if contexts is None else frozenset(contexts),
        record.origin(),
        record.get("problem", str, None, _PROBLEMS),
        record.get("outside-docs", bool, False),
    )

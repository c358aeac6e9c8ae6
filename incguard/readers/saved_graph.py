"""The normalized graph that `incguard graph` writes."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from itertools import chain
from typing import Any

from incguard.cpp.directive import ANGLE, MODULE, QUOTE
from incguard.errors import IncguardError
from incguard.fs.text import parse_json
from incguard.graph import model
from incguard.graph.builder import GraphBuilder
from incguard.graph.model import Include, IncludeGraph, Notice, Origin, Suppression, Unnamed
from incguard.graph.unknown import GAPS, KEPT_BY_FILE, Cause, Unknown
from incguard.readers.inputs import Input, Kind, ReadContext, apply_filters
from incguard.shapes import TEXT, TEXTS, Key, Schema, ShapeError, Validator, list_of, table_of

Record = Mapping[str, Any]


def _record(required: Mapping[str, Schema], optional: Mapping[str, Schema]) -> Schema:
    """A null field is the same as an absent one. Unknown fields are for later versions, and are ignored."""
    nullable = {name: {**schema, "nullable": True} for name, schema in optional.items()}
    return table_of({**required, **nullable}, *required, is_closed=False)


def _one_of(*choices: str) -> Schema:
    return {"type": "string", "enum": choices}


_FLAG: Schema = {"type": "boolean"}
_NUMBER: Schema = {"type": "integer", "minimum": 0, "maximum": (1 << 40) - 1}  # a line, a count or a depth
_ORIGIN = _record({"path": TEXT}, {"line": _NUMBER})
_CAUSE = _one_of(*GAPS, Cause.ENDING)
_GAP = _record({"cause": _CAUSE}, {"detail": TEXT, "line": _NUMBER, "also": _CAUSE})
_UNKNOWN = _record(
    {"cause": _one_of(*KEPT_BY_FILE)},
    {"line": _NUMBER, "detail": TEXT, "may-mean": TEXTS, "to": TEXT, "contexts": TEXTS},
)
_FILE = _record(
    {"path": TEXT},
    {
        "kind": _one_of(model.PROJECT, model.NAME_ONLY, model.EXTERNAL, model.UNNAMED),
        "lines": _NUMBER,
        "depth": _NUMBER,
        "complete": _FLAG,
        "gap": _GAP,
        "unknowns": list_of(_UNKNOWN),
        "origin": _ORIGIN,
        "contexts": TEXTS,
        "candidates": TEXTS,
    },
)
_INCLUDE = _record(
    {"from": TEXT, "to": TEXT},
    {
        "line": _NUMBER,
        "spelling": TEXT,
        "form": _one_of(QUOTE, ANGLE, MODULE),
        "condition": TEXT,
        "evidence": _one_of(model.STATED, model.INFERRED, model.REACHED),
        "contexts": TEXTS,
        "origin": _ORIGIN,
        "problem": _one_of(model.MISSING, model.AMBIGUOUS, model.WRONG_CASE, model.UNREAD_HEADER),
        **dict.fromkeys(["outside-docs", "follows-definition", "follows-code"], _FLAG),
    },
)
_SUPPRESSION = _record(
    {"path": TEXT, "line": _NUMBER}, {"include-line": _NUMBER, "rules": TEXTS, "reason": TEXT, "whole-file": _FLAG}
)
_GRAPH = _record(
    {"files": list_of(_FILE), "includes": list_of(_INCLUDE)},
    {
        "contexts": list_of(_record({"name": TEXT}, {"variant": TEXT})),
        "suppressions": list_of(_SUPPRESSION),
        "notices": list_of(_record({}, {"code": TEXT, "message": TEXT})),
        "unseen": list_of(_record({"path": TEXT}, {"gap": _GAP, "may-mean": TEXTS})),
        **dict.fromkeys(["unread", "failures"], TEXTS),
        **dict.fromkeys(["narrowed", "whole", "spellings", "docs-met-sources", "ignore-case"], _FLAG),
    },
)


def read_saved_graph(data: Any, name: str) -> IncludeGraph:
    try:
        _refuse_other_formats(data, name)
        Validator().check(data, _GRAPH)
        graph = _graph(data)
    except ShapeError as error:
        entries = [f"{field}[{index}]: " for field, index in zip(error.key, error.key[1:]) if isinstance(index, int)]
        raise IncguardError(f"{name}: {''.join(entries[:1])}{error}") from None
    if not graph.paths:
        raise IncguardError(f"{name}: nothing to check: the graph names no files")
    return graph


def _refuse_other_formats(data: Any, name: str) -> None:
    Validator().check(data, _record({"version": _NUMBER}, {}))
    if data["version"] != model.FORMAT_VERSION:
        raise IncguardError(f"{name}: this graph is in format version {data['version']}, which needs a newer incguard")
    if data.get("findings") is not None:
        raise IncguardError(f"{name}: this is a report from `incguard check`. A graph comes from `incguard graph`.")


def _graph(data: Record) -> IncludeGraph:
    builder = GraphBuilder()
    for context in data.get("contexts") or ():
        builder.contexts[context["name"]] = context.get("variant")
    unnamed_paths = _add_files(builder, data["files"])
    _add_includes(builder, data["includes"], unnamed_paths)
    for index, record in enumerate(data.get("suppressions") or ()):
        builder.suppressions.append(_suppression(_file_at(builder, record["path"], ("suppressions", index)), record))
    _add_completeness(builder, data)
    builder.notices = [Notice(each.get("code") or "", each.get("message") or "") for each in data.get("notices") or ()]
    builder.readings = ["saved graph"]
    return builder.finish()


def _add_files(builder: GraphBuilder, records: Sequence[Record]) -> set[str]:
    """Returns the paths that only stand for a map's unnamed boxes, and so get no node."""
    unnamed_paths = set()
    for record in records:
        kind = record.get("kind") or model.PROJECT
        if kind == model.UNNAMED:
            unnamed_paths.add(record["path"])
        else:
            _add_file(builder, record, kind)
    # A candidate may come later in the list than the external that names it.
    for index, record in enumerate(records):
        if record.get("candidates"):
            external, *files = (
                _file_at(builder, path, ("files", index)) for path in [record["path"], *record["candidates"]]
            )
            builder.candidates[external] = files
        for unknown in record.get("unknowns") or ():
            _add_unknown(builder, record["path"], unknown, ("files", index))
    return unnamed_paths


def _add_file(builder: GraphBuilder, record: Record, kind: str) -> None:
    file = builder.file(record["path"], kind)
    builder.line_counts[file] = record.get("lines")
    # Only what is not in the graph is left out for its ending. Of a file that is, includes may be missed.
    gaps = _gaps(record, kind)
    builder.unknowns[file] = [each if each.cause in GAPS else each._replace(cause=Cause.MALFORMED) for each in gaps]
    if record.get("depth") is not None:
        builder.depths[file] = record["depth"]
    if origin := _origin(record):
        builder.origins[file] = origin
    if record.get("contexts") is not None:
        builder.file_contexts[file] = frozenset(record["contexts"])


def _gaps(file: Record, kind: str) -> list[Unknown]:
    if gap := file.get("gap"):
        return [_unknown(file["path"], gap), *(Unknown(also, file["path"]) for also in [gap.get("also")] if also)]
    if file.get("complete") is False and kind != model.EXTERNAL:
        return [Unknown(Cause.TRUNCATED, file["path"])]
    return []


def _unknown(path: str, record: Record) -> Unknown:
    return Unknown(record["cause"], path, record.get("line"), record.get("detail") or "")


def _add_unknown(builder: GraphBuilder, path: str, record: Record, key: Key) -> None:
    unknown = _unknown(path, record)
    if unknown.cause in (Cause.LEADS_OUT, Cause.GUESSED, Cause.UNEXPLAINED):
        unknown = unknown._replace(may_mean=tuple(record.get("may-mean") or ()), target=record.get("to") or "")
        unknown = unknown._replace(contexts=frozenset(record.get("contexts") or ()) or None)
        for named in (unknown.target, *unknown.files_meant):
            _file_at(builder, named, key)
    builder.unknowns[_file_at(builder, path, key)].append(unknown)


def _unseen(record: Record) -> Unknown:
    unknown = _unknown(record["path"], record.get("gap") or {"cause": Cause.ABSENT})
    if unknown.cause != Cause.ENDING:
        return unknown._replace(cause=Cause.UNSEEN)
    may_mean = record.get("may-mean")
    return unknown if may_mean is None else unknown._replace(may_mean=tuple(may_mean))


def _origin(record: Record) -> Origin | None:
    if origin := record.get("origin"):
        return Origin(origin["path"], origin.get("line"))
    return None


def _add_includes(builder: GraphBuilder, records: Sequence[Record], unnamed_paths: Container[str]) -> None:
    for index, record in enumerate(records):
        source = _file_at(builder, record["from"], ("includes", index))
        evidence = record.get("evidence") or model.STATED
        if record["to"] in unnamed_paths:
            _count_unnamed(builder, source, evidence)
            continue
        include = Include(
            source,
            target=_file_at(builder, record["to"], ("includes", index)),
            line=record.get("line") or None,
            spelling=record.get("spelling"),
            form=record.get("form"),
            condition=record.get("condition"),
            evidence=evidence,
            contexts=_register_contexts(builder, record.get("contexts")),
            origin=_origin(record),
            problem=record.get("problem"),
            outside_docs=bool(record.get("outside-docs")),
            follows_definition=bool(record.get("follows-definition")),
            follows_code=bool(record.get("follows-code")),
        )
        builder.add(include)


def _register_contexts(builder: GraphBuilder, contexts: Sequence[str] | None) -> frozenset[str] | None:
    """An include may name contexts that the graph's own list lacks."""
    if contexts is None:
        return None
    for context in contexts:
        builder.contexts.setdefault(context, None)
    return frozenset(contexts)


def _count_unnamed(builder: GraphBuilder, root: int, evidence: str) -> None:
    boxes = builder.unnamed.get(root, Unnamed(direct=0, indirect=0, evidence=model.INFERRED))
    if evidence == model.REACHED:
        builder.unnamed[root] = boxes._replace(indirect=boxes.indirect + 1)
    else:
        builder.unnamed[root] = boxes._replace(direct=boxes.direct + 1, evidence=evidence)


def _suppression(file: int, record: Record) -> Suppression:
    return Suppression(
        file,
        line=record["line"],
        include_line=record.get("include-line"),
        rules=tuple(record.get("rules") or ()),
        reason=record.get("reason") or "",
        is_for_file=bool(record.get("whole-file")),
    )


def _add_completeness(builder: GraphBuilder, data: Record) -> None:
    builder.narrowed = bool(data.get("narrowed"))
    builder.whole = bool(data.get("whole"))
    builder.has_spellings = bool(data.get("spellings"))
    if data.get("spellings") is None:
        builder.has_spellings = any(include.spelling for include in chain.from_iterable(builder.includes))
    builder.docs_met_sources = bool(data.get("docs-met-sources"))
    builder.unread = data.get("unread") or []
    builder.ignores_case = bool(data.get("ignore-case"))
    builder.unseen = list(map(_unseen, data.get("unseen") or ()))
    builder.failures = data.get("failures") or []


def _file_at(builder: GraphBuilder, path: str, named_at: Key) -> int:
    if path not in builder.ids:
        raise ShapeError(named_at, f"it names '{path}', which is not among the files")
    return builder.ids[path]


# Saved graphs as inputs.


def kind_of(text: str, is_named: bool) -> str | None:
    starts_as_json_object = re.match(r'\s*\{\s*"', text)
    if not starts_as_json_object:
        return None
    if is_named:
        is_graph = '"files"' in text or '"includes"' in text or '"version"' in text[:4000]
    else:
        is_graph = all(re.search(rf'"{field}"\s*:\s*\[', text) for field in ("files", "includes"))
    if is_graph:
        return Kind.GRAPH
    return None


def read(inputs: Sequence[Input], context: ReadContext) -> list[IncludeGraph]:
    graphs = [read_saved_graph(parse_json(each.text, each.path), each.path) for each in inputs]
    return [apply_filters(graph, context.settings) for graph in graphs]

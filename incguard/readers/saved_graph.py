"""The normalized graph that `incguard graph` writes."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import chain

from incguard.cpp.directive import ANGLE, MODULE, QUOTE
from incguard.errors import IncguardError
from incguard.graph import model
from incguard.graph.builder import GAP_CAUSES, GraphBuilder
from incguard.graph.model import Cause, Gap, Include, IncludeGraph, Notice, Origin, Suppression, Unnamed, Unseen
from incguard.readers.json_record import JsonRecord

_KINDS = (model.PROJECT, model.NAME_ONLY, model.EXTERNAL, model.UNNAMED)
_EVIDENCE = (model.STATED, model.INFERRED, model.REACHED)
_PROBLEMS = (model.MISSING, model.AMBIGUOUS, model.WRONG_CASE, model.UNREAD_HEADER)


def read_saved_graph(data: object, name: str) -> IncludeGraph:
    graph = JsonRecord(data, name)
    _refuse_other_formats(graph)
    builder = GraphBuilder()
    for context in graph.records("contexts"):
        builder.contexts[context.required_text("name")] = context.text("variant")
    unnamed_paths = _add_files(builder, graph.required_records("files"))
    _add_includes(builder, graph.required_records("includes"), unnamed_paths)
    for record in graph.records("suppressions"):
        builder.suppressions.append(_suppression(builder, record))
    if not builder.ids:
        raise IncguardError(f"{name}: nothing to check: the graph names no files")
    _add_completeness(builder, graph)
    builder.notices = [_notice(record) for record in graph.records("notices")]
    builder.readings = ["saved graph"]
    return builder.finish()


def _refuse_other_formats(graph: JsonRecord) -> None:
    name = graph.where
    version = graph.required_number("version")
    if version != model.FORMAT_VERSION:
        raise IncguardError(f"{name}: this graph is in format version {version}, which needs a newer incguard")
    if graph.array("findings") is not None:
        raise IncguardError(f"{name}: this is a report from `incguard check`. A graph comes from `incguard graph`.")


def _add_files(builder: GraphBuilder, records: Sequence[JsonRecord]) -> set[str]:
    """Returns the paths that only stand for a map's unnamed boxes, and so get no node."""
    unnamed_paths = set()
    for record in records:
        kind = record.choice("kind", _KINDS) or model.PROJECT
        path = record.required_text("path")
        if kind == model.UNNAMED:
            unnamed_paths.add(path)
        else:
            _add_file(builder, record, path, kind)
    # A candidate may come later in the list than the external that names it.
    for record in records:
        candidates = record.texts("candidates")
        if candidates:
            external = _file_in_field(builder, record, "path")
            builder.candidates[external] = [_file_at(builder, record, path) for path in candidates]
    return unnamed_paths


def _add_file(builder: GraphBuilder, record: JsonRecord, path: str, kind: str) -> None:
    file = builder.file(path, kind)
    builder.line_counts[file] = record.number("lines")
    gap = _gap(record, kind)
    if gap:
        builder.gaps[file] = gap
    depth = record.number("depth")
    if depth is not None:
        builder.depths[file] = depth
    origin = _origin(record)
    if origin:
        builder.origins[file] = origin
    contexts = record.texts("contexts")
    if contexts is not None:
        builder.file_contexts[file] = frozenset(contexts)


def _gap(file: JsonRecord, kind: str) -> Gap | None:
    gap = file.record("gap")
    if gap:
        return Gap(
            cause=gap.required_choice("cause", GAP_CAUSES),
            detail=gap.text("detail") or "",
            line=gap.number("line"),
            also=gap.choice("also", GAP_CAUSES),
        )
    if file.flag("complete", default=True) or kind == model.EXTERNAL:
        return None
    return Gap(Cause.TRUNCATED)


def _origin(record: JsonRecord) -> Origin | None:
    origin = record.record("origin")
    if origin is None:
        return None
    return Origin(origin.required_text("path"), origin.number("line"))


def _add_includes(builder: GraphBuilder, records: Sequence[JsonRecord], unnamed_paths: Container[str]) -> None:
    for record in records:
        source = _file_in_field(builder, record, "from")
        target_path = record.required_text("to")
        evidence = record.choice("evidence", _EVIDENCE) or model.STATED
        if target_path in unnamed_paths:
            _count_unnamed(builder, source, evidence)
            continue
        include = Include(
            source,
            target=_file_at(builder, record, target_path),
            line=record.number("line") or None,
            spelling=record.text("spelling"),
            form=record.choice("form", (QUOTE, ANGLE, MODULE)),
            condition=record.text("condition"),
            evidence=evidence,
            contexts=_register_contexts(builder, record.texts("contexts")),
            origin=_origin(record),
            problem=record.choice("problem", _PROBLEMS),
            outside_docs=record.flag("outside-docs"),
            follows_definition=record.flag("follows-definition"),
            follows_code=record.flag("follows-code"),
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


def _suppression(builder: GraphBuilder, record: JsonRecord) -> Suppression:
    return Suppression(
        file=_file_in_field(builder, record, "path"),
        line=record.required_number("line"),
        include_line=record.number("include-line"),
        rules=tuple(record.texts("rules") or ()),
        reason=record.text("reason") or "",
        is_for_file=record.flag("whole-file"),
    )


def _add_completeness(builder: GraphBuilder, graph: JsonRecord) -> None:
    builder.narrowed = graph.flag("narrowed")
    builder.whole = graph.flag("whole")
    has_a_spelling = any(include.spelling for include in chain.from_iterable(builder.includes))
    builder.has_spellings = graph.flag("spellings", default=has_a_spelling)
    builder.docs_met_sources = graph.flag("docs-met-sources")
    builder.unread = graph.texts("unread") or []
    builder.ignores_case = graph.flag("ignore-case")
    for record in graph.records("unseen"):
        gap = _gap(record, model.PROJECT) or Gap(Cause.ABSENT)
        builder.unseen.append(Unseen(record.required_text("path"), gap))
    builder.failures = graph.texts("failures") or []


def _notice(record: JsonRecord) -> Notice:
    return Notice(code=record.text("code") or "", message=record.text("message") or "")


def _file_in_field(builder: GraphBuilder, record: JsonRecord, name: str) -> int:
    return _file_at(builder, record, record.required_text(name))


def _file_at(builder: GraphBuilder, record: JsonRecord, path: str) -> int:
    if path not in builder.ids:
        raise IncguardError(f"{record.where} names '{path}', which is not among the files")
    return builder.ids[path]

"""The answer of `incguard stats`, as text and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from incguard.errors import examples, plural
from incguard.explain.ranking import Bytes, CostlyInclude, Focus
from incguard.explain.stats import Stats
from incguard.graph.names import name_of
from incguard.reports.advice import advice_sentence, counted_with, size, use_json
from incguard.reports.context import Place, ReportContext, json_text, printable


class _Row(NamedTuple):
    value: str  # empty if it goes on from the row above
    text: str


def render_text(stats: Stats, context: ReportContext) -> str:
    files = plural(stats.file_count, "file")
    units = plural(stats.unit_count, "unit")
    includes = plural(stats.include_count - stats.import_count, "include")
    lines = [f"{files}, {units} and {includes}."]
    if stats.import_count:
        lines = [f"{files}, {units}, {includes} and {plural(stats.import_count, 'import')}."]
    if stats.bytes.total is not None:
        lines.append(
            f"The build compiles {plural(stats.bytes.unit_count, 'unit')}, and reads {size(stats.bytes.total)}."
        )
    lines += _tables_lines(_tables(stats, context.arrow), context)
    lines += ["", context.paint("Not resolved to a project file", "bold")]
    lines.append(f"  {_unresolved_sentences(stats)}")
    return "\n".join([*lines, *_method_lines(stats.bytes)]) + "\n"


def render_focus(focus: Focus, weighed_in: str, counted: Bytes, context: ReportContext) -> str:
    lines = [context.paint(f"{printable(focus.path)} is compiled into {plural(focus.units, 'unit')}.", "bold")]
    if focus.bytes is not None and counted.total:
        share = focus.bytes / counted.total
        lines.append(f"It alone adds {size(focus.bytes)} to them, which is {share:.1%} of all that units read.")
    weight = _weight_name(weighed_in, counted)
    tables = {
        f"Its includes whose removal saves most ({weight}, over all units)": _saving_rows(
            focus.includes, context.arrow
        ),
        f"Includes of it whose removal saves most ({weight}, over all units)": _saving_rows(
            focus.includers, context.arrow
        ),
    }
    return "\n".join([*lines, *_tables_lines(tables, context), *_method_lines(counted)]) + "\n"


def _method_lines(counted: Bytes) -> list[str]:
    return ["", *map(printable, counted_with(counted.compiler, counted.caveats))]


def _weight_name(weighed_in: str, counted: Bytes) -> str:
    return f"project {weighed_in}" if counted.total is None else "bytes"


def _tables(stats: Stats, arrow: str) -> dict[str, list[_Row]]:
    """By title."""
    weight = _weight_name(stats.weighed_in, stats.bytes)
    rebuilds = [_Row(f"{header.units:,}", header.path) for header in stats.rebuilds]
    cycles = [_Row(f"{len(cycle.members):,}", examples(cycle.members, 2)) for cycle in stats.cycles]
    edges = "includes and imports" if stats.import_count else "includes"
    headers = "Headers and modules" if stats.import_count else "Headers"
    return {
        f"Deepest chains ({edges})": _deepest_rows(stats, arrow),
        f"Heaviest files ({weight}, with all that they pull in)": _heaviest_rows(stats),
        f"{headers} that cause most rebuilds (units)": rebuilds,
        f"Includes whose removal saves most ({weight}, over all units)": _saving_rows(stats.savings, arrow),
        f"Free wins: includes that nothing uses ({weight}, over all units)": _saving_rows(stats.free_wins, arrow),
        f"Largest of {plural(stats.cycle_count, 'group')} of files that include each other (files)": cycles,
    }


def _deepest_rows(stats: Stats, arrow: str) -> list[_Row]:
    """Only the very deepest file has its chain spelled out."""
    rows = [_Row(f"{file.depth:,}", file.path) for file in stats.deepest]
    if stats.deepest and len(stats.deepest[0].chain) > 1:
        steps = [f"{arrow} {path if path.startswith('<') else name_of(path)}" for path in stats.deepest[0].chain]
        if stats.deepest[0].depth > len(steps):
            steps.append(f"{arrow} ({stats.deepest[0].depth - len(steps):,} more)")
        rows.insert(1, _Row("", " ".join(steps)))
    return rows


def _heaviest_rows(stats: Stats) -> list[_Row]:
    rows = []
    for file in stats.heaviest:
        with_count = f"{file.path}  ({plural(file.files, 'file')})"
        if file.bytes is not None:
            rows.append(_Row(size(file.bytes), file.path))
        elif file.lines is not None:
            rows.append(_Row(f"{file.lines:,}", with_count))
        else:
            rows.append(_Row(f"{file.files:,}", file.path))
    return rows


def _saving_rows(savings: Sequence[CostlyInclude], arrow: str) -> list[_Row]:
    rows = []
    for saving in savings:
        place = Place(saving.step.source, saving.step.line)
        value = f"{saving.saved:,}" if saving.bytes is None else size(saving.bytes)
        rows.append(_Row(value, f"{place} {arrow} {saving.step.target}  ({plural(saving.units, 'unit')})"))
        if advice := advice_sentence(saving.use):
            rows.append(_Row("", f"  {advice}"))
    return rows


def _tables_lines(tables: Mapping[str, Sequence[_Row]], context: ReportContext) -> list[str]:
    lines = []
    for title, rows in tables.items():
        if rows:
            width = max(len(row.value) for row in rows)
            lines += ["", context.paint(title, "bold")]
            lines += [f"  {row.value:>{width}}  {printable(row.text)}" for row in rows]
    return lines


def _unresolved_sentences(stats: Stats) -> str:
    unresolved = stats.unresolved
    return (
        f"{unresolved.external:,} external, {unresolved.missing:,} not found, "
        f"{unresolved.ambiguous:,} ambiguous, {unresolved.wrong_case:,} in the wrong case. "
        f"{plural(stats.incomplete_file_count, 'file')} may have more includes."
    )


def render_json(stats: Stats, focus: Focus | None) -> str:
    summary = {
        "files": stats.file_count,
        "units": stats.unit_count,
        "includes": stats.include_count,
        "imports": stats.import_count,
        "external": stats.unresolved.external,
        "tangles": stats.cycle_count,  # the JSON's word for cycles
        "weight": stats.weighed_in,
        "bytes": stats.bytes.total,
        "compiler": stats.bytes.compiler,
        "caveats": stats.bytes.caveats,
    }
    unresolved = {
        "missing": stats.unresolved.missing,
        "ambiguous": stats.unresolved.ambiguous,
        "case": stats.unresolved.wrong_case,
        "incomplete-files": stats.incomplete_file_count,
    }
    return json_text(
        {
            "version": 1,
            "summary": summary,
            "deepest": [{"path": row.path, "depth": row.depth, "chain": row.chain} for row in stats.deepest],
            "heaviest": [
                {"path": row.path, "files": row.files, "lines": row.lines, "bytes": row.bytes} for row in stats.heaviest
            ],
            "rebuilds": [{"path": row.path, "units": row.units} for row in stats.rebuilds],
            "savings": _savings_json(stats.savings),
            "free-wins": _savings_json(stats.free_wins),
            "tangles": [{"members": cycle.members, "cut": len(cycle.cut)} for cycle in stats.cycles],
            "unresolved": unresolved,
            **({"focus": _focus_json(focus)} if focus else {}),
        }
    )


def _focus_json(focus: Focus) -> dict[str, Any]:
    return {
        "path": focus.path,
        "units": focus.units,
        "bytes": focus.bytes,
        "includes": _savings_json(focus.includes),
        "includers": _savings_json(focus.includers),
    }


def _savings_json(savings: Sequence[CostlyInclude]) -> list[dict[str, Any]]:
    return [
        {"from": step.source, "to": step.target, "line": step.line, "saved": saved, "units": units, "bytes": count}
        | use_json(use)
        for step, saved, count, units, use in savings
    ]

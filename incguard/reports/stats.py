"""The answer of `incguard stats`, as text and as JSON."""

from collections.abc import Sequence
from typing import NamedTuple

from incguard.errors import examples, plural
from incguard.explain.stats import Stats
from incguard.graph.names import name_of
from incguard.reports.context import Place, ReportContext, json_text, printable


class _Row(NamedTuple):
    value: int | None  # None if it goes on from the row above
    text: str


def render_text(stats: Stats, context: ReportContext) -> str:
    files = plural(stats.file_count, "file")
    units = plural(stats.unit_count, "unit")
    includes = plural(stats.include_count - stats.import_count, "include")
    lines = [f"{files}, {units} and {includes}."]
    if stats.import_count:
        lines = [f"{files}, {units}, {includes} and {plural(stats.import_count, 'import')}."]
    for title, rows in _tables(stats, context.arrow).items():
        if rows:
            lines += ["", context.paint(title, "bold")]
            lines += _table_lines(rows)
    lines += ["", context.paint("Not resolved to a project file", "bold")]
    lines.append(f"  {_unresolved_sentences(stats)}")
    return "\n".join(lines) + "\n"


def _tables(stats: Stats, arrow: str) -> dict[str, list[_Row]]:
    """By title."""
    weight = stats.weighed_in
    rebuilds = [_Row(header.units, header.path) for header in stats.rebuilds]
    cycles = [_Row(len(cycle.members), examples(cycle.members, 2)) for cycle in stats.cycles]
    savings = _saving_rows(stats, arrow)
    edges = "includes and imports" if stats.import_count else "includes"
    headers = "Headers and modules" if stats.import_count else "Headers"
    return {
        f"Deepest chains ({edges})": _deepest_rows(stats, arrow),
        f"Heaviest files ({weight}, with all that they pull in)": _heaviest_rows(stats),
        f"{headers} that cause most rebuilds (units)": rebuilds,
        f"{edges.capitalize()} whose removal saves most ({weight} preprocessed, over all units)": savings,
        f"Largest of {plural(stats.cycle_count, 'group')} of files that include each other (files)": cycles,
    }


def _deepest_rows(stats: Stats, arrow: str) -> list[_Row]:
    """Only the very deepest file has its chain spelled out."""
    rows = [_Row(file.depth, file.path) for file in stats.deepest]
    if stats.deepest and len(stats.deepest[0].chain) > 1:
        steps = [f"{arrow} {name_of(path)}" for path in stats.deepest[0].chain]
        rows.insert(1, _Row(None, " ".join(steps)))
    return rows


def _heaviest_rows(stats: Stats) -> list[_Row]:
    rows = []
    for file in stats.heaviest:
        if file.lines is None:
            rows.append(_Row(file.files, file.path))
        else:
            rows.append(_Row(file.lines, f"{file.path}  ({plural(file.files, 'file')})"))
    return rows


def _saving_rows(stats: Stats, arrow: str) -> list[_Row]:
    rows = []
    for include in stats.savings:
        place = Place(include.source, include.line)
        units = plural(include.units, "unit")
        rows.append(_Row(include.saved, f"{place} {arrow} {include.target}  ({units})"))
    return rows


def _table_lines(rows: Sequence[_Row]) -> list[str]:
    numbers = [_number_text(row) for row in rows]
    width = max(map(len, numbers))
    return [f"  {number:>{width}}  {printable(row.text)}" for number, row in zip(numbers, rows)]


def _number_text(row: _Row) -> str:
    if row.value is None:
        return ""
    return f"{row.value:,}"


def _unresolved_sentences(stats: Stats) -> str:
    unresolved = stats.unresolved
    return (
        f"{unresolved.external:,} external, {unresolved.missing:,} not found, "
        f"{unresolved.ambiguous:,} ambiguous, {unresolved.wrong_case:,} in the wrong case. "
        f"{plural(stats.incomplete_file_count, 'file')} may have more includes."
    )


def render_json(stats: Stats) -> str:
    summary = {
        "files": stats.file_count,
        "units": stats.unit_count,
        "includes": stats.include_count,
        "imports": stats.import_count,
        "external": stats.unresolved.external,
        "tangles": stats.cycle_count,  # the JSON's word for cycles
        "weight": stats.weighed_in,
    }
    savings = [
        {"from": row.source, "to": row.target, "line": row.line, "saved": row.saved, "units": row.units}
        for row in stats.savings
    ]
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
            "heaviest": [{"path": row.path, "files": row.files, "lines": row.lines} for row in stats.heaviest],
            "rebuilds": [{"path": row.path, "units": row.units} for row in stats.rebuilds],
            "savings": savings,
            "tangles": [{"members": cycle.members, "cut": len(cycle.cut)} for cycle in stats.cycles],
            "unresolved": unresolved,
        }
    )

"""The answer of `incguard stats`, as text."""

from __future__ import annotations

from typing import Any

from incguard.errors import examples, plural
from incguard.graph.names import name_of
from incguard.reports.context import Place, ReportContext, printable


def render_text(stats: dict[str, Any], context: ReportContext) -> str:
    summary, unresolved = stats["summary"], stats["unresolved"]
    weight = summary["weight"]
    arrow = f" {context.arrow} "
    deepest = [(row["depth"], row["path"]) for row in stats["deepest"]]
    if deepest and len(stats["deepest"][0]["chain"]) > 1:
        deepest.insert(1, (None, arrow.lstrip() + arrow.join(map(name_of, stats["deepest"][0]["chain"]))))
    sections = {
        "Deepest chains (includes)": deepest,
        f"Heaviest files ({weight}, with all that they pull in)": [
            (row[weight], row["path"] + (f"  ({plural(row['files'], 'file')})" if weight == "lines" else ""))
            for row in stats["heaviest"]
        ],
        "Headers that cause most rebuilds (units)": [(row["units"], row["path"]) for row in stats["rebuilds"]],
        f"Includes whose removal saves most ({weight} preprocessed, over all units)": [
            (row["saved"], f"{Place(row['from'], row['line'])}{arrow}{row['to']}  ({plural(row['units'], 'unit')})")
            for row in stats["savings"]
        ],
        f"Largest of {plural(summary['tangles'], 'tangle')} (files)": [
            (len(row["members"]), examples(row["members"], 2)) for row in stats["tangles"]
        ],
    }
    lines = [
        (
            f"{plural(summary['files'], 'file')}, {plural(summary['units'], 'unit')} and "
            f"{plural(summary['includes'], 'include')}."
        )
    ]
    for title, rows in sections.items():
        if rows:
            width = max(len(f"{value or 0:,}") for value, _ in rows)
            lines += ["", context.paint(title, "bold")]
            lines += [f"  {'' if value is None else f'{value:,}':>{width}}  {printable(text)}" for value, text in rows]
    lines += [
        "",
        context.paint("Not resolved to a project file", "bold"),
        f"  {summary['external']:,} external, {unresolved['missing']:,} not found, "
        f"{unresolved['ambiguous']:,} ambiguous, {unresolved['case']:,} in the wrong case. "
        f"{plural(unresolved['incomplete-files'], 'file')} may have more includes.",
    ]
    return "\n".join(lines) + "\n"

"""The answer of `incguard diff`, as text and as Markdown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.markdown import code

_SHOWN = 20
_NO_CHANGE = "The include graphs are the same."


def _sections(changes: dict[str, Any], name: Callable[[str], str], arrow: str) -> Iterator[tuple[str, list[str]]]:
    def include(row: dict[str, Any]) -> str:
        return f"{name(str(Place(row['from'], row['line'])))} {arrow} {name(row['to'])}"

    def link(row: dict[str, Any]) -> str:
        others = f" and {row['includes'] - 1:,} more" if row["includes"] > 1 else ""
        example = Place(row["example"]["from"], row["example"]["line"])
        return f"{name(row['from'])} {arrow} {name(row['to'])}, by {name(str(example))}{others}"

    def change(row: dict[str, Any]) -> str:
        return f"{row['new'] - row['old']:+,} {name(row['path'])} ({row['old']:,} {arrow} {row['new']:,})"

    describers: list[tuple[str, str, Callable[[Any], str]]] = [
        ("folder-dependencies-added", "New dependencies between folders ({})", link),
        ("folder-dependencies-removed", "Dependencies between folders that are gone ({})", link),
        ("files-added", "Files added ({})", name),
        ("files-removed", "Files removed ({})", name),
        ("includes-added", "Includes added ({})", include),
        ("includes-removed", "Includes removed ({})", include),
        ("depth", "Largest changes in depth", change),
        ("weight", "Largest changes in files pulled in", change),
    ]
    for key, title, describe in describers:
        if rows := changes[key]:
            rest = [f"... and {len(rows) - _SHOWN:,} more, in --format json"] * (len(rows) > _SHOWN)
            yield title.format(f"{len(rows):,}"), [*map(describe, rows[:_SHOWN]), *rest]


def render_text(changes: dict[str, Any], context: ReportContext) -> str:
    blocks = [
        "\n  ".join([context.paint(title, "bold"), *rows])
        for title, rows in _sections(changes, printable, context.arrow)
    ]
    return "\n\n".join(blocks or [_NO_CHANGE]) + "\n"


def render_markdown(changes: dict[str, Any]) -> str:
    blocks = ["\n- ".join([f"### {title}\n", *rows]) for title, rows in _sections(changes, code, "→")]
    return "\n\n".join(["## Changes to the include graph", *(blocks or [_NO_CHANGE])]) + "\n"

"""The change in compile size, with which every format of `incguard diff` starts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from incguard.errors import examples, plural
from incguard.explain.growth import FileChange, Growth, IncludeChange
from incguard.reports.advice import counted_with, size
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.markdown import code

_SHOWN_ROWS = 10


def text_paragraphs(growth: Growth, max_growth: float | None, context: ReportContext) -> list[str]:
    lead = [context.paint(_size_sentence(growth, context.arrow), "bold"), _rebuilt_sentence(growth, printable)]
    if max_growth is not None and growth.exceeds(max_growth):
        lead.append(f"{context.paint('error:', 'error')} {_limit_sentence(max_growth)}")
    paragraphs = ["\n".join(lead)]
    includes = [(each.bytes, _include_text(each, printable, context.arrow)) for each in growth.includes]
    files = [(each.bytes, _file_text(each, printable)) for each in growth.files]
    for title, rows in {"Includes that made the difference": includes, "Files that made the difference": files}.items():
        if rows:
            lines = [f"  {size(count, '+'):>9}  {text}" for count, text in rows[:_SHOWN_ROWS]]
            paragraphs.append("\n".join([context.paint(title, "bold"), *lines, *_more(len(rows), "  ")]))
    return paragraphs


def markdown_lines(growth: Growth, max_growth: float | None) -> list[str]:
    lines = ["", f"**{_size_sentence(growth, '→')}** {_rebuilt_sentence(growth, code)}"]
    if max_growth is not None and growth.exceeds(max_growth):
        lines += ["", f"**Failed:** {_limit_sentence(max_growth)}"]
    includes = [(each.bytes, _include_text(each, code, "→")) for each in growth.includes]
    files = [(each.bytes, _file_text(each, code)) for each in growth.files]
    for title, rows in {"Includes that made the difference": includes, "Files that made the difference": files}.items():
        if rows:
            lines += ["", f"### {title}", ""]
            lines += [f"- **{size(count, '+')}** {text}" for count, text in rows[:_SHOWN_ROWS]]
            lines += _more(len(rows), "- ")
    return lines


def verdict_line(growth: Growth, max_growth: float) -> str:
    """For the log of a job whose report goes elsewhere."""
    causes = [_include_text(each, printable, "->") for each in growth.includes if each.bytes > 0]
    causes += [_file_text(each, printable) for each in growth.files if each.bytes > 0]
    return f"{_size_sentence(growth, '->')} Failed: {_limit_sentence(max_growth)} It comes from {examples(causes)}."


def method_text(growth: Growth) -> str:
    return printable(" ".join(counted_with(growth.compiler, growth.caveats)))


def _size_sentence(growth: Growth, arrow: str) -> str:
    change = growth.after - growth.before
    if not change:
        return f"The compile size stays at {size(growth.after)}."
    share = f", {change / growth.before:+.2%}" if growth.before else ""
    return f"Compile size: {size(growth.before)} {arrow} {size(growth.after)} ({size(change, '+')}{share})."


def _rebuilt_sentence(growth: Growth, quoted: Callable[[str], str]) -> str:
    sentence = f"It rebuilds {growth.rebuilt_count:,} of {plural(growth.unit_count, 'unit')}"
    if growth.build_files:
        return f"{sentence}, and more if {examples(map(quoted, growth.build_files))} changed their flags."
    return f"{sentence}."


def _limit_sentence(max_growth: float) -> str:
    return f"it grows by more than the {max_growth:g}% that --max-growth allows."


def _include_text(change: IncludeChange, quoted: Callable[[str], str], arrow: str) -> str:
    place = quoted(str(Place(change.source, change.line)))
    what = "added" if change.bytes > 0 else "removed"
    return f"{place} {arrow} {quoted(change.target)} ({what}, {plural(change.units, 'unit')})"


def _file_text(change: FileChange, quoted: Callable[[str], str]) -> str:
    return f"{quoted(change.path)} ({change.what})"


def _more(count: int, start: str) -> list[str]:
    if count <= _SHOWN_ROWS:
        return []
    return [f"{start}... and {count - _SHOWN_ROWS:,} more, in --format json"]


def growth_json(growth: Growth) -> dict[str, Any]:
    return {
        "bytes-before": growth.before,
        "bytes-after": growth.after,
        "units-rebuilt": growth.rebuilt_count,
        "compiler": growth.compiler,
        "caveats": growth.caveats,
        "includes": [
            {"from": each.source, "to": each.target, "line": each.line, "bytes": each.bytes, "units": each.units}
            for each in growth.includes
        ],
        "files": [{"path": each.path, "bytes": each.bytes, "change": each.what} for each in growth.files],
    }

"""GitHub Actions annotations, followed by the text report, since GitHub shows only ten of each level."""

from __future__ import annotations

from incguard.engine.result import Result
from incguard.reports import text
from incguard.reports.blocks import Block, sections
from incguard.reports.context import ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.wording import chain_places, label, one_line


def _data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def render(result: Result, context: ReportContext) -> str:
    lines = [f"::error title=incguard::{_data(printable(failure))}" for failure in result.failures]
    for section in sections(result):
        lines += [_annotation(block, context) for block in section.blocks]
    # A file name or a source line that starts with `::` must not be obeyed as a command.
    report = text.render(result, context._replace(color=False)).replace("##[", "## [")
    lines += [line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line for line in report.splitlines()]
    return "\n".join(lines) + "\n"


def _annotation(block: Block, context: ReportContext) -> str:
    head = block.head
    place = context.place(head, in_repository=True)
    parts = [f"{place}: {printable(one_line(head, place))}"]
    if head.chain[1:]:
        parts += [f"  {where}" for where, _ in chain_places(head.chain)]
    parts += map(printable, limit_sentences(block))
    if head.reason:
        parts.append(printable(head.reason))
    path = "\n".join(map(printable, place.path.split("\n")))
    properties = f"file={_property(path)},line={place.line or 1},title={_property(printable(label(head)))}"
    return f"::{head.severity} {properties}::" + _data("\n".join(parts))

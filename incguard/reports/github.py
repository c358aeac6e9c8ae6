"""GitHub Actions annotations, followed by the text report, since GitHub shows only ten of each level."""

from __future__ import annotations

from incguard.engine.result import Result
from incguard.reports import text
from incguard.reports.blocks import Block, sections
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.wording import chain_places, label, one_line


def render(result: Result, context: ReportContext) -> str:
    lines = []
    for failure in result.failures:
        lines.append(f"::error title=incguard::{_escape_data(printable(failure))}")
    for section in sections(result):
        lines += [_annotation(block, context) for block in section.blocks]
    report = text.render(result, context._replace(color=False))
    lines += map(_without_commands, report.splitlines())
    return "\n".join(lines) + "\n"


def _annotation(block: Block, context: ReportContext) -> str:
    head = block.head
    place = context.place(head, in_repository=True)
    # A line break has an escape of its own here, so the annotation can still find a file that has one in its name.
    path = "\n".join(map(printable, place.path.split("\n")))
    file = _escape_property(path)
    title = _escape_property(printable(label(head)))
    message = _escape_data(_message(block, place))
    return f"::{head.severity} file={file},line={place.line or 1},title={title}::{message}"


def _message(block: Block, place: Place) -> str:
    head = block.head
    lines = [f"{place}: {printable(one_line(head, place))}"]
    if len(head.chain) > 1:
        lines += [f"  {chain_place}" for chain_place in chain_places(head.chain)]
    lines += map(printable, limit_sentences(block))
    if head.reason:
        lines.append(printable(head.reason))
    return "\n".join(lines)


def _without_commands(line: str) -> str:
    """A file name or a source line must not be obeyed as a workflow command, in either of their two forms."""
    line = line.replace("##[", "## [")
    if line.lstrip().startswith("::"):
        return line.replace("::", ": :", 1)
    return line


def _escape_data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(value: str) -> str:
    return _escape_data(value).replace(":", "%3A").replace(",", "%2C")

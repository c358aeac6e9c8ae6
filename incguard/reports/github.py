"""GitHub Actions annotations, as many as GitHub shows, followed by the text report."""

from __future__ import annotations

from incguard.engine.result import ERROR, WARNING, Result
from incguard.errors import plural
from incguard.reports import text
from incguard.reports.blocks import Block, sections
from incguard.reports.context import Place, ReportContext, on_one_line, printable, text_without_commands
from incguard.reports.wording import chain_places, label, one_line

# GitHub drops what is past these without a word.
MAX_ANNOTATIONS = 10  # of each level, for each step
MAX_MESSAGE = 4096  # in UTF-16 units
_CUT_MARK = "\n(cut short)"


def render(result: Result, context: ReportContext) -> str:
    context = context._replace(color=False)
    lines = []
    for failure in result.failures[:MAX_ANNOTATIONS]:
        lines.append(f"::error title=incguard::{_escape_message(printable(on_one_line(failure)))}")
    room = {ERROR: MAX_ANNOTATIONS - len(lines), WARNING: MAX_ANNOTATIONS}
    left_out = [f"error: {printable(on_one_line(failure))}" for failure in result.failures[MAX_ANNOTATIONS:]]
    for section in sections(result):
        annotated = section.blocks[: room[section.severity]]
        room[section.severity] -= len(annotated)
        lines += [_annotation(block, context) for block in annotated]
        left_out += [_log_line(block, context) for block in section.blocks[len(annotated) :]]
    if left_out:
        lines += [_left_out_notice(len(left_out)), *map(text_without_commands, left_out), ""]
    lines.append(text.render(result, context))
    return "\n".join(lines)


def _left_out_notice(count: int) -> str:
    limit = f"GitHub shows {MAX_ANNOTATIONS} errors and {MAX_ANNOTATIONS} warnings"
    return f"::notice title=incguard::{limit}. Left out, and listed in the log: {plural(count, 'annotation')}."


def _log_line(block: Block, context: ReportContext) -> str:
    head = block.head
    return text.first_line(head, context, one_line(head, context.place(head)))


def _annotation(block: Block, context: ReportContext) -> str:
    head = block.head
    place = context.place(head, in_repository=True)
    # A line break has an escape of its own here, so the annotation can still find a file that has one in its name.
    path = "\n".join(map(printable, place.path.split("\n")))
    file = _escape_property(path)
    title = _escape_property(printable(label(head)))
    message = _escape_message(_message(block, place))
    return f"::{head.severity} file={file},line={place.line or 1},title={title}::{message}"


def _message(block: Block, place: Place) -> str:
    head = block.head
    lines = [f"{place}: {printable(one_line(head, place))}"]
    if len(head.chain) > 1:
        lines += [f"  {chain_place}" for chain_place in chain_places(head.chain)]
    lines += map(printable, block.sentences)
    if head.reason:
        lines.append(printable(head.reason))
    return "\n".join(lines)


def _escape_message(message: str) -> str:
    units = message.encode("utf-16-le")
    if len(units) // 2 > MAX_MESSAGE:
        kept = MAX_MESSAGE - len(_CUT_MARK)
        message = units[: 2 * kept].decode("utf-16-le", errors="ignore") + _CUT_MARK
    return _escape_data(message)


def _escape_data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(value: str) -> str:
    return _escape_data(value).replace(":", "%3A").replace(",", "%2C")

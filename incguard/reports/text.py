"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from incguard.engine.result import ERROR, Finding, Result
from incguard.errors import examples
from incguard.graph.model import Notice
from incguard.reports.block_text import ShownTails, block_details
from incguard.reports.blocks import ShownBlock, ShownSection, finding_count, shown_sections
from incguard.reports.ci_commands import text_without_commands
from incguard.reports.context import ReportContext, printable
from incguard.reports.summary import summary, verdict_style
from incguard.reports.wording import headline, label, release_name

_SHOWN_NOTICES = 5  # of each code


def render(result: Result, context: ReportContext) -> str:
    lines: list[str] = []
    # The sections of one rule in several releases are next to each other.
    for _, sections in groupby(shown_sections(result), key=_rule_and_severity):
        lines += _rule_lines(list(sections), context)
    lines += closing_lines(result, context)
    return text_without_commands("\n".join(lines) + "\n")


def _rule_and_severity(shown: ShownSection) -> tuple[str, str]:
    return shown.section.label, shown.section.severity


def _rule_lines(sections: Sequence[ShownSection], context: ReportContext) -> list[str]:
    blocks: list[ShownBlock] = []
    for section in sections:
        blocks += section.blocks
    shown_tails: ShownTails = set()
    lines = []
    for shown in blocks:
        lines += _block_lines(shown, context, shown_tails, is_last=shown is blocks[-1])
    if any(section.left_out for section in sections):
        sentence = printable(_left_out_sentence(sections))
        lines += [context.paint(sentence, "bold"), ""]
    return lines


def _block_lines(shown: ShownBlock, context: ReportContext, shown_tails: ShownTails, is_last: bool) -> list[str]:
    head = shown.block.head
    message = headline(head, context.place(head))
    details = block_details(shown, context, shown_tails)
    if context.is_after_fixing and head.not_fixed:
        details.append(f"  Not fixed: {printable(head.not_fixed)}.")
    lines = [first_line(head, context, message), *details]
    # An error that is shown at length carries its rule's reason. Otherwise the reason comes once, at the end.
    stands_alone = bool(details) and head.value is None and head.severity == ERROR
    if head.reason and (stands_alone or is_last):
        lines += [f"  {printable(line)}" for line in head.reason.strip().splitlines()]
    if details or is_last:
        lines.append("")
    return lines


def _left_out_sentence(sections: Sequence[ShownSection]) -> str:
    total = 0
    releases = []
    for shown in sections:
        count = finding_count(shown.left_out)
        total += count
        if count and shown.section.site is not None:
            releases.append(f"{count:,} in {release_name(shown.section.site)}")
    sentence = f"... and {total:,} more of {sections[0].section.label}"
    if releases:
        sentence += f" ({examples(releases)})"
    return f"{sentence}. --format concise lists them all."


def first_line(finding: Finding, context: ReportContext, message: str) -> str:
    """In the compiler's form, so that editors and CI logs link it."""
    place = context.place(finding)
    where = context.paint(f"{printable(place.path)}:{place.line or 1}:1:", "bold")
    severity = context.paint(f"{finding.severity}:", finding.severity)
    rule = context.paint(f"[{printable(label(finding))}]", "dim")
    if finding.fixable:
        message += " (fixable)"
    return f"{where} {severity} {printable(message)} {rule}"


def closing_lines(result: Result, context: ReportContext) -> list[str]:
    """The notices and the summary."""
    prefix = context.paint("note:", "note")
    lines = [f"{prefix} {note}" for note in _notes(result.notices)]
    lines.append(context.paint(printable(summary(result)), verdict_style(result)))
    return lines


def _notes(notices: Sequence[Notice]) -> Iterator[str]:
    totals = Counter(notice.code for notice in notices)
    seen: Counter[str] = Counter()
    for notice in notices:
        seen[notice.code] += 1
        if seen[notice.code] <= _SHOWN_NOTICES:
            yield printable(notice.message)
        elif seen[notice.code] == totals[notice.code]:
            left_out = totals[notice.code] - _SHOWN_NOTICES
            yield f"... and {left_out:,} more such. --format json lists them all."

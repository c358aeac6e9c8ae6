"""Markdown, for a pull request comment."""

from __future__ import annotations

import re

from incguard.engine.result import SHOWN_PER_RULE, Result
from incguard.errors import plural
from incguard.reports.blocks import ShownBlock, ShownSection, finding_count, repeats_sentence, shown_sections
from incguard.reports.context import ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.wording import chain_places, one_line, release_name, summary


def escaped(text: str) -> str:
    """As character references, which no Markdown dialect reads as markup, a link or a mention."""
    return re.sub(r"[\\`*_\[\]<>&|~#!$@]|:(?=//|\w+:)", lambda match: f"&#{ord(match[0])};", printable(text))


def code(text: str) -> str:
    shown = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def render(result: Result, context: ReportContext) -> str:
    lines = ["## incguard", "", escaped(summary(result))]
    if result.failures:
        lines += ["", *(f"- **Not checked:** {escaped(failure)}" for failure in result.failures)]
    for shown in shown_sections(result):
        if shown.blocks or shown.left_out:
            lines += _section_lines(shown, context)
    if result.notices:
        notes = [f"- {escaped(notice.message)}" for notice in result.notices[:SHOWN_PER_RULE]]
        lines += [
            "",
            f"<details><summary>{plural(len(result.notices), 'note')}</summary>",
            "",
            *notes,
            "",
            "</details>",
        ]
    return "\n".join(lines) + "\n"


def _section_lines(shown: ShownSection, context: ReportContext) -> list[str]:
    section = shown.section
    title = code(section.label)
    if section.site is not None:
        title += f" in {code(release_name(section.site))}"
    lines = ["", f"### {title}: {plural(finding_count(section.blocks), section.severity)}", ""]
    reason = section.blocks[0].head.reason
    if reason and shown.blocks:
        lines += [f"Why: {escaped(reason)}", ""]
    for block in shown.blocks:
        lines += _block_lines(block, context)
    left_out = finding_count(shown.left_out)
    merged = finding_count(section.blocks) - left_out - finding_count([each.block for each in shown.blocks])
    if merged:
        lines.append(f"- {merged:,} as in a newer release, above")
    if left_out:
        lines.append(f"- and {left_out:,} more")
    return lines


def _block_lines(shown: ShownBlock, context: ReportContext) -> list[str]:
    head = shown.block.head
    place = context.place(head, in_repository=True)
    lines = [f"- {code(str(place))}: {escaped(one_line(head, place))}"]
    if shown.is_repeat:
        return lines
    if head.chain[1:]:
        lines.append("  - " + " → ".join(code(str(where)) for where, _ in chain_places(head.chain)))
    lines += [f"  - {escaped(sentence)}" for sentence in limit_sentences(shown.block)]
    if shown.repeats:
        lines.append(f"  - {escaped(repeats_sentence(shown.repeats))}")
    return lines

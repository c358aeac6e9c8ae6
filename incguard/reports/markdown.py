"""Markdown, for a pull request comment."""

from __future__ import annotations

import re
from collections.abc import Sequence

from incguard.engine.result import SHOWN_PER_RULE, Result
from incguard.errors import plural
from incguard.graph.model import Notice
from incguard.reports.blocks import ShownBlock, ShownSection, finding_count, repeats_sentence, shown_sections
from incguard.reports.context import ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.summary import summary
from incguard.reports.wording import chain_places, one_line, release_name

# Punctuation that may be markup or a mention, and a colon that may start a link or an emoji.
_MARKUP = r"[\\`*_\[\]<>&|~#!$@]|:(?=//|\w+:)"


def escaped(text: str) -> str:
    """As character references, which no Markdown dialect reads as markup, a link or a mention."""
    return re.sub(_MARKUP, lambda match: f"&#{ord(match[0])};", printable(text))


def code(text: str) -> str:
    shown = printable(text)
    if "`" not in shown:
        return f"`{shown}`"
    longest_run = max(re.findall("`+", shown), key=len)
    fence = longest_run + "`"
    return f"{fence} {shown} {fence}"


def render(result: Result, context: ReportContext) -> str:
    lines = ["## incguard", "", escaped(summary(result))]
    if result.failures:
        lines.append("")
        lines += [f"- **Not checked:** {escaped(failure)}" for failure in result.failures]
    for shown in shown_sections(result):
        if shown.blocks or shown.left_out:
            lines += _section_lines(shown, context)
    if result.notices:
        lines += _notice_lines(result.notices)
    return "\n".join(lines) + "\n"


def _notice_lines(notices: Sequence[Notice]) -> list[str]:
    lines = ["", f"<details><summary>{plural(len(notices), 'note')}</summary>", ""]
    lines += [f"- {escaped(notice.message)}" for notice in notices[:SHOWN_PER_RULE]]
    lines += ["", "</details>"]
    return lines


def _section_lines(shown: ShownSection, context: ReportContext) -> list[str]:
    section = shown.section
    title = code(section.label)
    if section.site is not None:
        title += f" in {code(release_name(section.site))}"
    total = finding_count(section.blocks)
    lines = ["", f"### {title}: {plural(total, section.severity)}", ""]
    reason = section.blocks[0].head.reason
    if reason and shown.blocks:
        lines += [f"Why: {escaped(reason)}", ""]
    for block in shown.blocks:
        lines += _block_lines(block, context)
    left_out = finding_count(shown.left_out)
    shown_here = finding_count([block.block for block in shown.blocks])
    shown_above = total - shown_here - left_out
    if shown_above:
        lines.append(f"- {shown_above:,} as in a newer release, above")
    if left_out:
        lines.append(f"- and {left_out:,} more")
    return lines


def _block_lines(shown: ShownBlock, context: ReportContext) -> list[str]:
    head = shown.block.head
    place = context.place(head, in_repository=True)
    lines = [f"- {code(str(place))}: {escaped(one_line(head, place))}"]
    if shown.is_repeat:
        return lines
    if len(head.chain) > 1:
        steps = [code(str(chain_place)) for chain_place in chain_places(head.chain)]
        lines.append("  - " + " → ".join(steps))
    lines += [f"  - {escaped(sentence)}" for sentence in limit_sentences(shown.block)]
    if shown.repeats:
        lines.append(f"  - {escaped(repeats_sentence(shown.repeats))}")
    return lines

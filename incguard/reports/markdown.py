"""Markdown, for a pull request comment or a job's summary."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from incguard.engine.result import ERROR, SHOWN_PER_RULE, Result
from incguard.errors import plural
from incguard.graph.model import Notice
from incguard.reports.blocks import ShownBlock, ShownSection, finding_count, shown_sections
from incguard.reports.context import ReportContext, on_one_line, printable, text_without_commands
from incguard.reports.wording import chain_places, one_line, release_name, summary

# Punctuation that may be markup or a mention, and a colon that may start a link or an emoji.
_MARKUP = r"[\\`*_\[\]<>&|~#!$@]|:(?=//|\w+:)"
MAX_BYTES = 1 << 20  # GitHub drops the whole of a larger step summary
_BYTES_FOR_LAST_LINE = 300
_SHOWN_FAILURES = 100


def escaped(text: str) -> str:
    """As character references, which no Markdown dialect reads as markup, a link or a mention."""
    return re.sub(_MARKUP, lambda match: f"&#{ord(match[0])};", printable(text))


def code(text: str) -> str:
    shown = text_without_commands(printable(text))
    if "`" not in shown:
        return f"`{shown}`"
    longest_run = max(re.findall("`+", shown), key=len)
    fence = longest_run + "`"
    return f"{fence} {shown} {fence}"


class _Page:
    """Takes each group of lines whole or not at all, since half of a code span would be markup."""

    def __init__(self, bytes_before: int) -> None:
        self.lines: list[str] = []
        self._free_bytes = MAX_BYTES - bytes_before - _BYTES_FOR_LAST_LINE

    def add_if_it_fits(self, lines: Sequence[str]) -> bool:
        size = sum(len(line.encode()) + 1 for line in lines)
        if size > self._free_bytes:
            return False
        self.lines += lines
        self._free_bytes -= size
        return True


def render(result: Result, context: ReportContext) -> str:
    page = _Page(context.bytes_before)
    page.add_if_it_fits(["## incguard", "", escaped(summary(result))])
    left_out: Counter[str] = Counter()
    if result.failures and not page.add_if_it_fits(_failure_lines(result.failures)):
        left_out["failure"] = len(result.failures)
    for shown in shown_sections(result):
        if not shown.blocks and not shown.left_out:
            continue
        section = shown.section
        would_displace_errors = section.severity != ERROR and ERROR in left_out
        if would_displace_errors or not page.add_if_it_fits(_section_lines(shown, context)):
            left_out[section.severity] += finding_count(section.blocks)
    if result.notices and not page.add_if_it_fits(_notice_lines(result.notices)):
        left_out["note"] = len(result.notices)
    lines = page.lines
    if left_out:
        counts = ", ".join(plural(count, noun) for noun, count in left_out.items())
        lines += ["", f"**Left out, to stay within 1 MiB:** {counts}. `--format json` lists them all."]
    return "\n".join(lines) + "\n"


def _failure_lines(failures: Sequence[str]) -> list[str]:
    items = [f"**Not checked:** {escaped(on_one_line(failure))}" for failure in failures]
    return ["", *_list_lines(items, _SHOWN_FAILURES)]


def _notice_lines(notices: Sequence[Notice]) -> list[str]:
    lines = ["", f"<details><summary>{plural(len(notices), 'note')}</summary>", ""]
    lines += _list_lines([escaped(notice.message) for notice in notices], SHOWN_PER_RULE)
    lines += ["", "</details>"]
    return lines


def _list_lines(items: Sequence[str], shown: int) -> list[str]:
    lines = [f"- {item}" for item in items[:shown]]
    if len(items) > shown:
        lines.append(f"- and {len(items) - shown:,} more")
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
    return lines + [f"  - {escaped(sentence)}" for sentence in shown.sentences]

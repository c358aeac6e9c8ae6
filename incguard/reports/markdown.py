"""Markdown, for a pull request comment."""

from __future__ import annotations

import re

from incguard.errors import plural
from incguard.reports.scene import Scene, printable
from incguard.reports.wording import SHOWN_PER_RULE, by_rule, chain_places, label, one_line, summary
from incguard.verdict.result import Result


def escaped(text: str) -> str:
    """As character references, which no Markdown dialect reads as markup, a link or a mention."""
    return re.sub(r"[\\`*_\[\]<>&|~#!$@]|:(?=//|\w+:)", lambda match: f"&#{ord(match[0])};", printable(text))


def code(text: str) -> str:
    shown = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def render(result: Result, scene: Scene) -> str:
    lines = ["## incguard", "", escaped(summary(result))]
    if result.failures:
        lines += ["", *(f"- **Not checked:** {escaped(failure)}" for failure in result.failures)]
    for findings in sorted(by_rule(result), key=lambda group: group[0].severity != "error"):
        first = findings[0]
        lines += ["", f"### {code(label(first))}: {plural(len(findings), first.severity)}", ""]
        if first.reason:
            lines += [f"Why: {escaped(first.reason)}", ""]
        for finding in findings[:SHOWN_PER_RULE]:
            place = scene.place(finding, in_repository=True)
            lines.append(f"- {code(str(place))}: {escaped(one_line(finding, place))}")
            if finding.chain[1:]:
                lines.append("  - " + " → ".join(code(str(where)) for where, _ in chain_places(finding.chain)))
        if len(findings) > SHOWN_PER_RULE:
            lines.append(f"- and {len(findings) - SHOWN_PER_RULE:,} more")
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

"""Every finding, one line each."""

from __future__ import annotations

from incguard.engine.result import ERROR, Result
from incguard.reports.context import ReportContext, text_without_commands
from incguard.reports.text import closing_lines, first_line
from incguard.reports.wording import one_line


def render(result: Result, context: ReportContext) -> str:
    errors_first = sorted(result.findings, key=lambda finding: finding.severity != ERROR)
    lines = []
    for finding in errors_first:
        message = one_line(finding, context.place(finding))
        if context.is_after_fixing and finding.not_fixed:
            message += f" (not fixed: {finding.not_fixed})"
        lines.append(first_line(finding, context, message))
    lines += closing_lines(result, context)
    return text_without_commands("\n".join(lines) + "\n")

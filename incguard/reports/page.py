"""One HTML file that works offline: the findings, a dependency matrix, and every file's includes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from incguard.engine.result import Finding, Result
from incguard.reports.ci_commands import json_without_commands
from incguard.reports.context import ReportContext, on_one_line, printable
from incguard.reports.page_data import release_data
from incguard.reports.summary import counts, release_results, summary, verdict_style

_SCRIPTS = ("data", "address", "elements", "filter", "cards", "findings", "parts", "matrix", "files", "start")


def render(result: Result, context: ReportContext) -> str:
    page = _read_part("page.html")
    page = page.replace("/*styles*/", _read_part("page.css"))
    page = page.replace("/*scripts*/", "\n".join(_read_part(f"{name}.js") for name in _SCRIPTS))
    data = json.dumps(_page_data(result, context), separators=(",", ":"))
    # With no `<` in it, nothing in the data can end its script element.
    data = data.replace("<", "\\u003c")
    return page.replace("/*data*/", json_without_commands(data))


def _read_part(name: str) -> str:
    part = files(__package__) / "page_parts" / name
    return part.read_text("utf-8")


def _page_data(result: Result, context: ReportContext) -> dict[str, Any]:
    releases = [result]
    config_findings: list[Finding] = []
    if result.releases:
        releases = release_results(result)
        releases.reverse()
        # These belong to no release, so they are shown with each.
        config_findings = [finding for finding in result.findings if finding.site is None]
    return {
        "title": _title(result),
        "summary": printable(summary(result).removeprefix(f"{counts(result)} ")),
        "state": verdict_style(result),
        "failures": [printable(on_one_line(failure)) for failure in result.failures],
        "notices": [printable(notice.message) for notice in result.notices],
        "first": _first_shown(releases),
        "releases": [release_data(release, config_findings, context) for release in releases],
    }


def _title(result: Result) -> str:
    if result.failures and result.findings:
        return f"{counts(result)}, and the check is incomplete"
    if result.failures:
        return "The check is incomplete"
    if result.baselined and not result.findings:
        return "No new findings"
    return counts(result)


def _first_shown(newest_first: Sequence[Result]) -> int:
    """The page opens on the newest release that has errors, or else on the newest that has findings."""
    for index, release in enumerate(newest_first):
        if release.errors:
            return index
    for index, release in enumerate(newest_first):
        if release.findings:
            return index
    return 0

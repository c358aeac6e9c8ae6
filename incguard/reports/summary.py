"""What a result comes to in all, and in each of its releases."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.engine.result import ERROR, WARNING, Finding, Result
from incguard.errors import examples, plural
from incguard.reports.wording import release_name

_SHOWN_STATES = 6


def releases_of(result: Result) -> Sequence[Result]:
    """The results that have a graph of their own."""
    return result.releases or [result]


def release_results(result: Result) -> list[Result]:
    """Each release with the findings that the whole result has for it, which may have been filtered since."""
    by_site: dict[str | None, list[Finding]] = {}
    for finding in result.findings:
        by_site.setdefault(finding.site, []).append(finding)
    return [release._replace(findings=by_site.get(release.site, [])) for release in result.releases]


def readings(result: Result) -> list[str]:
    """The kinds of input, each once."""
    kinds: list[str] = []
    for release in releases_of(result):
        kinds += release.graph.provenance.readings
    return list(dict.fromkeys(kinds))


def file_count(result: Result) -> int:
    return sum(len(release.graph.own_files) for release in releases_of(result))


def verdict_style(result: Result) -> str:
    """The name of the style that the summary is shown in."""
    if result.exit_code:
        return ERROR
    if result.findings:
        return WARNING
    return "good"


def counts(result: Result) -> str:
    parts = []
    if result.errors:
        parts.append(plural(result.errors, "error"))
    if result.warnings:
        parts.append(plural(result.warnings, "warning"))
    if not parts:
        return "No findings"
    return " and ".join(parts)


def summary(result: Result) -> str:
    text = f"{counts(result)} in {_scope(result)} ({_circumstances(result)})."
    if len(result.releases) > 1 and (result.findings or result.failures):
        text += f" {_release_counts(result)}."
    if fixable := sum(finding.fixable for finding in result.findings):
        text += f" {fixable:,} can be fixed with --fix."
    if result.failures:
        text += " The check is incomplete."
    return text


def release_state(release: Result) -> str:
    if not release.failures:
        return counts(release).lower()
    if not release.findings:
        return "not checked in full"
    return f"{counts(release)}, not checked in full"


def _scope(result: Result) -> str:
    files = plural(file_count(result), "file")
    if not result.releases:
        return files
    if len(result.releases) == 1:
        return f"{files} of {release_name(result.releases[0].site)}"
    return f"{files} of {len(result.releases):,} releases"


def _circumstances(result: Result) -> str:
    parts = [result.config]
    read_from = readings(result)
    if read_from and read_from != ["sources"]:
        parts.append(f"read from {', '.join(read_from)}")
    if any(release.graph.shows_one_configuration for release in releases_of(result)):
        parts[-1] += ", in one configuration"
    if result.baselined:
        parts.append(f"{result.baselined:,} baselined")
    if result.suppressed:
        parts.append(f"{result.suppressed:,} suppressed")
    return "; ".join(parts)


def _release_counts(result: Result) -> str:
    """Releases with the same counts are named together. The worst and newest come first, as the list may be cut."""
    newest_first = reversed(release_results(result))
    by_state: dict[str, list[Result]] = {}
    for release in sorted(newest_first, key=_worst_first):
        by_state.setdefault(release_state(release), []).append(release)
    groups = list(by_state.values())
    parts = [_shared_state(releases) for releases in groups[:_SHOWN_STATES]]
    left_out = sum(map(len, groups[_SHOWN_STATES:]))
    if left_out:
        parts.append(f"and {plural(left_out, 'more release')}")
    return "; ".join(parts)


def _worst_first(release: Result) -> tuple[bool, bool, bool]:
    return not release.failures, not release.errors, not release.findings


def _shared_state(releases: Sequence[Result]) -> str:
    names = [release_name(release.site) for release in releases]
    text = f"{examples(names)}: {release_state(releases[0])}"
    if len(releases) > 1 and releases[0].findings:
        text += " in each"
    return text

"""Sentences and identities that several formats share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from incguard.engine.result import COVERAGE, UNUSED, ChainStep, Finding, Result
from incguard.errors import examples, plural
from incguard.graph.model import INFERRED, REACHED
from incguard.reports.context import Place

_SHOWN_RELEASES = 6
EVIDENCE_REMARKS = {
    INFERRED: "worked out from the layout of Doxygen's graph",
    REACHED: "directly or through other files: the input does not say which",
}


def label(finding: Finding) -> str:
    return f"{finding.rule}/{finding.type}" if finding.type in (COVERAGE, UNUSED) else finding.rule


def release_name(site: str) -> str:
    return f"{site}/"


def headline(finding: Finding, place: Place) -> str:
    """For formats that go on to show the chain."""
    message = _placed_message(finding, place)
    if is_in_shared_header(finding):
        message += f" (reached from {examples(chain_owners(finding), 1)})"
    return message


def _placed_message(finding: Finding, place: Place) -> str:
    """The message, with its release, and with the file that it is about if `place` is a generated document."""
    message = finding.message
    if not place.is_source and finding.type != COVERAGE:
        message = f"{finding.path}: {message}"
    if finding.site is not None:
        message = f"in {release_name(finding.site)}: {message}"
    return message


def is_in_shared_header(finding: Finding) -> bool:
    """Whether the include at fault is in a file that breaks the rule only because others pull it in."""
    return finding.value is None and bool(finding.sources) and finding.path not in finding.sources


def chain_owners(finding: Finding) -> list[str]:
    """The other files that reach the include, first the one whose chain is shown."""
    owners = [source for source in finding.sources if source != finding.path]
    if finding.chain:
        owners.sort(key=lambda source: source != finding.chain[0].source)
    return owners


def one_line(finding: Finding, place: Place) -> str:
    """For formats that show no chain."""
    if finding.members[1:]:
        return f"{headline(finding, place)}: {examples(finding.members)}"
    # An external is `<name>` as a target, and may be a bare name in the message.
    if not finding.target or not finding.sources or finding.target[1:-1] in finding.message:
        return headline(finding, place)
    details = f"includes {finding.target}"
    if owners := chain_owners(finding):
        details += f"; reached from {examples(owners, 1)}"
    return f"{_placed_message(finding, place)} ({details})"


def step_remark(step: ChainStep) -> str:
    # A line means that the sources bear out what was inferred.
    if step.evidence in EVIDENCE_REMARKS and not step.line:
        return EVIDENCE_REMARKS[step.evidence]
    if step.condition:
        return f"when {step.condition}"
    return ""


def edges_at_fault(finding: Finding) -> list[tuple[str, str]]:
    if finding.cut:
        return [(step.source, step.target) for step in finding.cut]
    return [(finding.path, finding.target)] if finding.target and finding.chain else []


def chain_places(chain: Sequence[ChainStep]) -> Iterator[tuple[Place, str]]:
    """Each file of a chain, with a remark on the include that leaves it."""
    for step in chain:
        yield Place(step.source, step.line), step_remark(step)
    if chain:
        yield Place(chain[-1].target, None), ""


def counts(result: Result) -> str:
    parts = [plural(count, noun) for count, noun in ((result.errors, "error"), (result.warnings, "warning")) if count]
    return " and ".join(parts) or "No findings"


def releases_of(result: Result) -> Sequence[Result]:
    """The results that have a graph of their own."""
    return result.releases or [result]


def readings(result: Result) -> list[str]:
    return list(
        dict.fromkeys(reading for release in releases_of(result) for reading in release.graph.provenance.readings)
    )


def file_count(result: Result) -> int:
    return sum(len(release.graph.own_files) for release in releases_of(result))


def release_results(result: Result) -> list[Result]:
    """Each release with the findings that the whole result has for it, which may have been filtered since."""
    by_site: dict[str | None, list[Finding]] = {}
    for finding in result.findings:
        by_site.setdefault(finding.site, []).append(finding)
    return [release._replace(findings=by_site.get(release.site, [])) for release in result.releases]


def summary(result: Result) -> str:
    details = [result.config]
    read_from = readings(result)
    if read_from and read_from != ["sources"]:
        details.append(f"read from {', '.join(read_from)}")
    if result.baselined:
        details.append(f"{result.baselined:,} baselined")
    if result.suppressed:
        details.append(f"{result.suppressed:,} suppressed")
    scope = plural(file_count(result), "file")
    if len(result.releases) == 1:
        scope += f" of {release_name(result.releases[0].site or '.')}"
    elif result.releases:
        scope += f" of {len(result.releases):,} releases"
    text = f"{counts(result)} in {scope} ({'; '.join(details)})."
    if len(result.releases) > 1:
        text += f" {_release_counts(result)}."
    if result.failures:
        text += " The check is incomplete."
    return text


def release_state(release: Result) -> str:
    if not release.failures:
        return counts(release).lower()
    if not release.findings:
        return "not checked in full"
    return f"{counts(release)}, not checked in full"


def _release_counts(result: Result) -> str:
    """Releases with the same counts are named together. The worst and newest come first, as the list may be cut."""
    releases = release_results(result)[::-1]
    releases.sort(key=lambda release: (not release.failures, not release.errors, not release.findings))
    names_by_state: dict[str, list[str]] = {}
    for release in releases:
        names_by_state.setdefault(release_state(release), []).append(release_name(release.site or "."))
    states = list(names_by_state.items())
    parts = []
    for state, names in states[:_SHOWN_RELEASES]:
        part = f"{examples(names)}: {state}"
        if len(names) > 1 and state[0].isdigit():
            part += " in each"
        parts.append(part)
    left_out = sum(len(names) for _, names in states[_SHOWN_RELEASES:])
    if left_out:
        parts.append(f"and {plural(left_out, 'more release')}")
    return "; ".join(parts)

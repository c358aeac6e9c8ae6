"""What several formats say about one finding, and about a whole result."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from incguard.engine.result import COVERAGE, ERROR, UNUSED, WARNING, ChainStep, Finding, Result
from incguard.errors import examples, plural
from incguard.graph.model import INFERRED, REACHED
from incguard.reports.context import Place

# What several formats say about one finding.

EVIDENCE_REMARKS = {
    INFERRED: "worked out from the layout of Doxygen's graph",
    REACHED: "directly or through other files: the input does not say which",
}


def label(finding: Finding) -> str:
    if finding.type in (COVERAGE, UNUSED):
        return f"{finding.rule}/{finding.type}"
    return finding.rule


def release_name(site: str | None) -> str:
    if not site:
        return "./"
    return f"{site}/"


def headline(finding: Finding, place: Place) -> str:
    """For formats that go on to show the chain."""
    message = _placed_message(finding, place)
    if _is_in_shared_header(finding):
        message += f" (reached from {examples(_other_sources(finding), 1)})"
    return message


def one_line(finding: Finding, place: Place) -> str:
    """For formats that show no chain."""
    if len(finding.members) > 1:
        return f"{headline(finding, place)}: {examples(finding.members)}"
    if not finding.target or not finding.sources:
        return headline(finding, place)
    # An external is `<name>` as a target, and may be a bare name in the message.
    if finding.target[1:-1] in finding.message:
        return headline(finding, place)
    details = f"{word_at_fault(finding)}s {finding.target}"
    other_sources = _other_sources(finding)
    if other_sources:
        details += f"; reached from {examples(other_sources, 1)}"
    return f"{_placed_message(finding, place)} ({details})"


def _placed_message(finding: Finding, place: Place) -> str:
    """The message, with its release, and with the file that it is about if `place` is a generated document."""
    message = finding.message
    if not place.is_source and finding.type != COVERAGE:
        message = f"{finding.path}: {message}"
    if finding.site is not None:
        message = f"in {release_name(finding.site)}: {message}"
    return message


def _is_in_shared_header(finding: Finding) -> bool:
    """Whether the include at fault is in a file that breaks the rule only because others pull it in."""
    if finding.value is not None or not finding.sources:
        return False
    return finding.path not in finding.sources


def _other_sources(finding: Finding) -> list[str]:
    """The other files that reach the include, first the one whose chain is shown."""
    sources = [source for source in finding.sources if source != finding.path]
    if finding.chain:
        chain_start = finding.chain[0].source
        sources.sort(key=lambda source: source != chain_start)
    return sources


def word_at_fault(finding: Finding) -> str:
    """It is "include" or "import"."""
    at_fault = [step for step in finding.chain if (step.source, step.line) == (finding.path, finding.line)]
    return at_fault[0].word if at_fault else "include"


def counted_edges(words: Sequence[str]) -> str:
    """As "2 includes", "1 import" or "3 includes and imports", from the word of each."""
    if len(set(words)) > 1:
        return f"{len(words):,} includes and imports"
    return plural(len(words), words[0] if words else "include")


def step_remark(step: ChainStep) -> str:
    # A line means that the sources bear out what was inferred.
    if step.evidence in EVIDENCE_REMARKS and not step.line:
        return EVIDENCE_REMARKS[step.evidence]
    if step.condition:
        return f"when {step.condition}"
    return ""


def edges_at_fault(finding: Finding) -> list[tuple[str, str]]:
    """The source and target paths of the includes to remove."""
    if finding.cut:
        return [(step.source, step.target) for step in finding.cut]
    # A limit's finding has a target if it was blamed on the include that was added.
    if finding.target and (finding.chain or finding.value is not None):
        return [(finding.path, finding.target)]
    return []


def chain_places(chain: Sequence[ChainStep]) -> list[Place]:
    """Each file of a chain, with the line of the include that leaves it."""
    places = [Place(step.source, step.line) for step in chain]
    if chain:
        places.append(Place(chain[-1].target, None))
    return places


# What a result comes to in all, and in each of its releases.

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


# The identities by which code hosts follow a finding from one run to the next.

_LENGTH = 32


def fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """Unique within a report, and the same when lines move or other releases come and go."""
    times_seen: Counter[tuple[object, ...]] = Counter()
    for finding in findings:
        identity = _identity(finding)
        times_seen[identity] += 1
        text = ascii((identity, times_seen[identity]))
        yield hashlib.sha256(text.encode()).hexdigest()[:_LENGTH]


def _identity(finding: Finding) -> tuple[object, ...]:
    subject = finding.members
    if not subject:
        subject = (finding.path, finding.target or "")
    identity = (finding.rule, finding.type, *subject)
    if finding.site is None:
        return identity
    return finding.site, identity

"""What several formats say about one finding."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.engine.result import COVERAGE, UNUSED, ChainStep, Finding
from incguard.errors import examples, plural
from incguard.graph.model import INFERRED, REACHED
from incguard.reports.context import Place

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
    if finding.target and finding.chain:
        return [(finding.path, finding.target)]
    return []


def chain_places(chain: Sequence[ChainStep]) -> list[Place]:
    """Each file of a chain, with the line of the include that leaves it."""
    places = [Place(step.source, step.line) for step in chain]
    if chain:
        places.append(Place(chain[-1].target, None))
    return places

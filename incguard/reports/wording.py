"""Sentences and identities that several formats share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from incguard.errors import examples, plural
from incguard.graph.model import INFERRED, REACHED
from incguard.reports.scene import Place
from incguard.verdict.result import COVERAGE, UNUSED, Finding, Result, Step

SHOWN_PER_RULE = 10


def label(finding: Finding) -> str:
    return f"{finding.rule}/{finding.type}" if finding.type in (COVERAGE, UNUSED) else finding.rule


def headline(finding: Finding, place: Place) -> str:
    """The message, with the file that it is about if `place` is a generated document."""
    return finding.message if place.is_source or finding.type == COVERAGE else f"{finding.path}: {finding.message}"


def one_line(finding: Finding, place: Place) -> str:
    """For formats that show no chain."""
    message = headline(finding, place)
    if finding.members[1:]:
        return f"{message}: {examples(finding.members)}"
    if finding.target and finding.sources and finding.target not in message and finding.target[1:-1] not in message:
        others = [source for source in finding.sources if source != finding.path]
        message += f" (includes {finding.target}" + (f"; reached from {examples(others, 1)})" if others else ")")
    return message


def step_remark(step: Step) -> str:
    # A line means that the sources bear out what was inferred.
    if step.evidence in (INFERRED, REACHED) and not step.line:
        return "inferred" if step.evidence == INFERRED else "by an unknown chain"
    return f"when {step.condition}" if step.condition else ""


def edges_at_fault(finding: Finding) -> list[tuple[str, str]]:
    if finding.cut:
        return [(step.source, step.target) for step in finding.cut]
    return [(finding.path, finding.target)] if finding.target and finding.chain else []


def chain_places(chain: Sequence[Step]) -> Iterator[tuple[Place, str]]:
    """Each file of a chain, with a remark on the include that leaves it."""
    for step in chain:
        yield Place(step.source, step.line), step_remark(step)
    if chain:
        yield Place(chain[-1].target, None), ""


def by_rule(result: Result) -> list[list[Finding]]:
    """Each rule's findings, worst first, and rules with errors last, where the eye lands."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in result.findings:
        groups.setdefault((label(finding), finding.severity), []).append(finding)
    return [
        sorted(findings, key=lambda each: -(each.value or len(each.members) or len(each.sources)))
        for _, findings in sorted(groups.items(), key=lambda item: item[0][1] == "error")
    ]


def counts(result: Result) -> str:
    parts = [plural(count, noun) for count, noun in ((result.errors, "error"), (result.warnings, "warning")) if count]
    return " and ".join(parts) or "No findings"


def summary(result: Result) -> str:
    graph = result.graph
    details = [result.config]
    if graph.readings != ["sources"]:
        details.append(f"read from {', '.join(graph.readings)}")
    details += [
        f"{count:,} {word}"
        for count, word in ((result.baselined, "baselined"), (result.suppressed, "suppressed"))
        if count
    ]
    incomplete = " The check is incomplete." if result.failures else ""
    return f"{counts(result)} in {plural(len(graph.own_files), 'file')} ({'; '.join(details)}).{incomplete}"


def fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """Unique within a report, and the same when lines move."""
    import hashlib

    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        identity = (finding.rule, finding.type, *(finding.members or (finding.path, finding.target or "")))
        seen[identity] += 1
        yield hashlib.sha256(ascii((identity, seen[identity])).encode()).hexdigest()[:32]


def json_text(data: object) -> str:
    """ASCII, so that it survives any console, with one record per line, so that it diffs well and is written fast."""
    import json

    if not isinstance(data, dict):
        return json.dumps(data, indent=2) + "\n"
    fields = []
    for name, value in data.items():
        is_records = isinstance(value, list) and value
        body = "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]" if is_records else json.dumps(value)
        fields.append(f"{json.dumps(name)}: {body}")
    return "{" + ",\n ".join(fields) + "}\n"

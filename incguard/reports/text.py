"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from incguard.errors import examples, plural
from incguard.graph.model import REACHED
from incguard.reports.scene import Place, Scene, printable
from incguard.reports.wording import SHOWN_PER_RULE, by_rule, chain_places, headline, label, step_remark, summary
from incguard.verdict.result import Finding, Result, Step

_SHOWN_STEPS = 12
_SHOWN_CUT = 5
_SHOWN_NOTICES = 5
_MAX_WIDTH = 160


def render(result: Result, scene: Scene) -> str:
    lines: list[str] = []
    for findings in by_rule(result):
        for index, finding in enumerate(findings[:SHOWN_PER_RULE]):
            # Chains that only show how deep a file goes are much alike, so one per rule is enough.
            details = list(_details(finding, scene)) if finding.value is None or finding.sources or not index else []
            is_last = index + 1 == min(len(findings), SHOWN_PER_RULE)
            if finding.reason and (is_last or (details and finding.value is None and finding.severity == "error")):
                details += [f"  {printable(line)}" for line in finding.reason.strip().splitlines()]
            lines += [first_line(finding, scene, headline(finding, scene.place(finding))), *details]
            lines += [""] * bool(details or is_last)
        if (rest := len(findings) - SHOWN_PER_RULE) > 0:
            more = f"... and {rest:,} more of {printable(label(findings[0]))}. --format concise lists them all."
            lines += [scene.paint(more, "bold"), ""]
    return "\n".join([*lines, *closing_lines(result, scene)]) + "\n"


def first_line(finding: Finding, scene: Scene, message: str) -> str:
    """In the compiler's form, so that editors and CI logs link it."""
    place = scene.place(finding)
    where = scene.paint(f"{printable(place.path)}:{place.line or 1}:1:", "bold")
    severity = scene.paint(f"{finding.severity}:", finding.severity)
    return f"{where} {severity} {printable(message)} {scene.paint(f'[{printable(label(finding))}]', 'dim')}"


def closing_lines(result: Result, scene: Scene) -> Iterator[str]:
    totals = Counter(notice.code for notice in result.notices)
    shown: Counter[str] = Counter()
    for code, message in result.notices:
        shown[code] += 1
        if shown[code] <= _SHOWN_NOTICES:
            yield f"{scene.paint('note:', 'note')} {printable(message)}"
        elif shown[code] == totals[code]:
            yield (
                f"{scene.paint('note:', 'note')} ... and {totals[code] - _SHOWN_NOTICES:,} more such. --format "
                "json lists them all."
            )
    style = "error" if result.exit_code else "warning" if result.findings else "good"
    yield scene.paint(printable(summary(result)), style)


def _clipped(text: str) -> str:
    return printable(text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 3] + "...")


def chain_lines(chain: Sequence[Step], scene: Scene, quiet: Step | None = None, fold: bool = True) -> Iterator[str]:
    """`quiet` is a step whose remark has been shown already."""
    places = list(chain_places(chain))
    for index, (place, remark) in enumerate(places):
        if fold and len(places) > _SHOWN_STEPS + 2 and _SHOWN_STEPS - 2 <= index < len(places) - 2:
            if index == _SHOWN_STEPS - 2:
                yield f"    {scene.arrow} " + scene.paint(f"... {len(places) - _SHOWN_STEPS} more", "dim")
            continue
        # In a cycle of folders, one include's target is not the next one's source.
        if 0 < index < len(chain) and chain[index - 1].target != place.path:
            yield f"    {scene.arrow} {printable(chain[index - 1].target)}"
            lead = "    "
        else:
            lead = f"    {scene.arrow} " if index else "    "
        shown = remark and index < len(chain) and chain[index] != quiet
        yield f"{lead}{place}" + (scene.paint(f"  ({_clipped(remark)})", "dim") if shown else "")


def _details(finding: Finding, scene: Scene) -> Iterator[str]:
    place = (finding.path, finding.line, finding.target)
    step = next((each for each in finding.chain if (each.source, each.line, each.target) == place), None)
    source = scene.source_line(finding.path, finding.line) if finding.line and (step or finding.value is None) else None
    if source is not None:
        yield f"{scene.paint(f'{finding.line:>5} |', 'dim')} {_clipped(source.strip().expandtabs(4))}"
    elif step:
        verb = "reaches" if step.evidence == REACHED else "includes"
        yield f"  {Place(step.source, step.line)} {verb} {printable(step.target)}"
    if step and (remark := step_remark(step)):
        yield f"      {scene.paint('=', 'dim')} {_clipped(remark)}"
    if finding.members[1:]:
        yield from _tangle(finding, scene, step)
    elif finding.value is not None:
        if finding.sources[1:]:
            yield (
                f"  It puts {plural(len(finding.sources), 'file')} over the limit: "
                f"{printable(examples(finding.sources))}"
            )
        if finding.chain:
            yield from chain_lines(finding.chain, scene, step)
    elif finding.chain[1:]:
        count = len(finding.sources)
        yield f"  {count:,} files reach this include, for example:" if count > 1 else "  1 file reaches this include:"
        yield from chain_lines(finding.chain, scene, step)
    elif others := [source for source in finding.sources if source != finding.path]:
        yield f"  It is also reached from {printable(examples(others, 2))}."


def _tangle(finding: Finding, scene: Scene, step: Step | None) -> Iterator[str]:
    yield "  The cycle:" if len(finding.members) == len(finding.chain) == 2 else "  One of the cycles:"
    yield from chain_lines(finding.chain, scene, step)
    if finding.cut[1:]:
        yield f"  Removing {len(finding.cut):,} includes breaks them:"
        for each in finding.cut[:_SHOWN_CUT]:
            yield f"    {Place(each.source, each.line)} {scene.arrow} {printable(each.target)}"
        if len(finding.cut) > _SHOWN_CUT:
            yield scene.paint(f"    ... and {len(finding.cut) - _SHOWN_CUT:,} more, in --format json", "dim")

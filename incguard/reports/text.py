"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from incguard.engine.result import ERROR, ChainStep, Finding, Result
from incguard.errors import examples, plural
from incguard.graph.model import REACHED
from incguard.reports.blocks import Block, ShownBlock, ShownSection, finding_count, repeats_sentence, shown_sections
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.wording import chain_places, headline, label, release_name, step_remark, summary

_SHOWN_STEPS = 12
_SHOWN_CUT = 5
_SHOWN_NOTICES = 5
_MAX_WIDTH = 160
_Tails = set[tuple[ChainStep, ...]]  # the ends of the chains that have been shown


def render(result: Result, context: ReportContext) -> str:
    lines: list[str] = []
    # The sections of one rule in several releases are next to each other.
    for _, of_one_rule in groupby(
        shown_sections(result), key=lambda shown: (shown.section.label, shown.section.severity)
    ):
        lines += _rule_lines(list(of_one_rule), context)
    lines += closing_lines(result, context)
    return "\n".join(lines) + "\n"


def _rule_lines(sections: Sequence[ShownSection], context: ReportContext) -> list[str]:
    blocks = [block for section in sections for block in section.blocks]
    shown_tails: _Tails = set()
    lines = []
    for shown in blocks:
        head = shown.block.head
        is_last = shown is blocks[-1]
        details = _block_details(shown, context, shown_tails)
        stands_alone = bool(details) and head.value is None and head.severity == ERROR
        if head.reason and (is_last or stands_alone):
            details += [f"  {printable(line)}" for line in head.reason.strip().splitlines()]
        lines.append(first_line(head, context, headline(head, context.place(head))))
        lines += details
        if details or is_last:
            lines.append("")
    if any(section.left_out for section in sections):
        lines += [context.paint(printable(_left_out_sentence(sections)), "bold"), ""]
    return lines


def _left_out_sentence(sections: Sequence[ShownSection]) -> str:
    total = 0
    releases = []
    for shown in sections:
        count = finding_count(shown.left_out)
        total += count
        if count and shown.section.site is not None:
            releases.append(f"{count:,} in {release_name(shown.section.site)}")
    sentence = f"... and {total:,} more of {sections[0].section.label}"
    if releases:
        sentence += f" ({examples(releases)})"
    return f"{sentence}. --format concise lists them all."


def _block_details(shown: ShownBlock, context: ReportContext, shown_tails: _Tails) -> list[str]:
    if shown.is_repeat:
        return []
    head = shown.block.head
    lines: list[str] = []
    if head.value is None or head.target:
        lines += _include_lines(head, context)
    if head.members[1:]:
        lines += _tangle(head, context, _step_at_fault(head))
    elif head.value is not None:
        lines += _limit_lines(shown.block, context, shown_tails)
    else:
        lines += _route_lines(head, context)
    if shown.repeats:
        lines.append(f"  {printable(repeats_sentence(shown.repeats))}")
    return lines


def first_line(finding: Finding, context: ReportContext, message: str) -> str:
    """In the compiler's form, so that editors and CI logs link it."""
    place = context.place(finding)
    where = context.paint(f"{printable(place.path)}:{place.line or 1}:1:", "bold")
    severity = context.paint(f"{finding.severity}:", finding.severity)
    return f"{where} {severity} {printable(message)} {context.paint(f'[{printable(label(finding))}]', 'dim')}"


def closing_lines(result: Result, context: ReportContext) -> Iterator[str]:
    totals = Counter(notice.code for notice in result.notices)
    shown: Counter[str] = Counter()
    for code, message in result.notices:
        shown[code] += 1
        if shown[code] <= _SHOWN_NOTICES:
            yield f"{context.paint('note:', 'note')} {printable(message)}"
        elif shown[code] == totals[code]:
            yield (
                f"{context.paint('note:', 'note')} ... and {totals[code] - _SHOWN_NOTICES:,} more such. --format "
                "json lists them all."
            )
    style = "error" if result.exit_code else "warning" if result.findings else "good"
    yield context.paint(printable(summary(result)), style)


def _clipped(text: str) -> str:
    return printable(text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 3] + "...")


def chain_lines(
    chain: Sequence[ChainStep], context: ReportContext, quiet: ChainStep | None = None, fold: bool = True
) -> Iterator[str]:
    """`quiet` is a step whose remark has been shown already."""
    places = list(chain_places(chain))
    folded = range(0)
    if fold and len(places) > _SHOWN_STEPS + 2:
        folded = range(_SHOWN_STEPS - 2, len(places) - 2)
    last_remark = ""
    for index, (place, remark) in enumerate(places):
        if index in folded:
            if index == folded[0]:
                yield f"    {context.arrow} " + context.paint(f"... {len(folded)} more", "dim")
            continue
        line = f"    {context.arrow} {place}"
        if index == 0:
            line = f"    {place}"
        elif chain[index - 1].target != place.path:
            # In a cycle of folders, one include's target is not the next one's source.
            yield f"    {context.arrow} {printable(chain[index - 1].target)}"
            line = f"    {place}"
        if remark and chain[index] != quiet:
            is_repeated = remark == last_remark and not chain[index].line
            line += context.paint(f"  ({'likewise' if is_repeated else _clipped(remark)})", "dim")
        last_remark = remark
        yield line


def _step_at_fault(finding: Finding) -> ChainStep | None:
    for step in finding.chain:
        if (step.source, step.line, step.target) == (finding.path, finding.line, finding.target):
            return step
    return None


def _include_lines(finding: Finding, context: ReportContext) -> Iterator[str]:
    step = _step_at_fault(finding)
    source = None
    if finding.line and context.place(finding).is_source:
        source = context.source_line(finding.path, finding.line)
    if source is not None:
        yield f"{context.paint(f'{finding.line:>5} |', 'dim')} {_clipped(source.strip().expandtabs(4))}"
    elif step:
        verb = "reaches" if step.evidence == REACHED else "includes"
        yield f"  {Place(step.source, step.line)} {verb} {printable(step.target)}"
    if step and (remark := step_remark(step)):
        yield f"      {context.paint('=', 'dim')} {_clipped(remark)}"


def _route_lines(finding: Finding, context: ReportContext) -> Iterator[str]:
    if finding.chain[1:]:
        count = len(finding.sources)
        if count > 1:
            yield f"  {count:,} files reach this include, for example:"
        else:
            yield f"  {printable(finding.chain[0].source)} reaches this include:"
        yield from chain_lines(finding.chain, context, _step_at_fault(finding))
    elif others := [source for source in finding.sources if source != finding.path]:
        yield f"  It is also reached from {printable(examples(others, 2))}."


def _limit_lines(block: Block, context: ReportContext, shown_tails: _Tails) -> Iterator[str]:
    head = block.head
    if head.sources[1:]:
        yield f"  It puts {plural(len(head.sources), 'file')} over the limit: {printable(examples(head.sources))}"
    is_only_the_added_include = head.block is not None and head.block.is_added_include
    if head.chain and not is_only_the_added_include:
        yield from _new_part_of_chain(head, context, shown_tails)
    for sentence in limit_sentences(block):
        yield f"  {printable(sentence)}"


def _new_part_of_chain(finding: Finding, context: ReportContext, shown_tails: _Tails) -> list[str]:
    """Longest chains soon run together, so each is shown only down to where it joins an earlier one."""
    chain = tuple(finding.chain)
    new_steps: list[ChainStep] = []
    for index, step in enumerate(chain):
        if new_steps and chain[index:] in shown_tails:
            break
        new_steps.append(step)
        shown_tails.add(chain[index:])
    lines = list(chain_lines(new_steps, context, _step_at_fault(finding)))
    if len(new_steps) < len(finding.chain):
        lines[-1] += context.paint("  (and on as above)", "dim")
    return lines


def _tangle(finding: Finding, context: ReportContext, step: ChainStep | None) -> Iterator[str]:
    yield "  The cycle:" if len(finding.members) == len(finding.chain) == 2 else "  One of the cycles:"
    yield from chain_lines(finding.chain, context, step)
    if finding.cut[1:]:
        yield f"  Removing {len(finding.cut):,} includes breaks them:"
        for each in finding.cut[:_SHOWN_CUT]:
            yield f"    {Place(each.source, each.line)} {context.arrow} {printable(each.target)}"
        if len(finding.cut) > _SHOWN_CUT:
            yield context.paint(f"    ... and {len(finding.cut) - _SHOWN_CUT:,} more, in --format json", "dim")

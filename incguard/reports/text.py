"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from incguard.engine.result import ERROR, ChainStep, Finding, Result
from incguard.errors import examples, plural
from incguard.graph.model import REACHED, Notice
from incguard.reports.advice import advice_sentence
from incguard.reports.blocks import Block, ShownBlock, ShownSection, finding_count, shown_sections
from incguard.reports.context import Place, ReportContext, printable, text_without_commands
from incguard.reports.wording import (
    counted_edges,
    headline,
    label,
    release_name,
    step_remark,
    summary,
    verdict_style,
    word_at_fault,
)

_SHOWN_NOTICES = 5  # of each code


def render(result: Result, context: ReportContext) -> str:
    lines: list[str] = []
    # The sections of one rule in several releases are next to each other.
    for _, sections in groupby(shown_sections(result), key=_rule_and_severity):
        lines += _rule_lines(list(sections), context)
    lines += closing_lines(result, context)
    return text_without_commands("\n".join(lines) + "\n")


def _rule_and_severity(shown: ShownSection) -> tuple[str, str]:
    return shown.section.label, shown.section.severity


def _rule_lines(sections: Sequence[ShownSection], context: ReportContext) -> list[str]:
    blocks: list[ShownBlock] = []
    for section in sections:
        blocks += section.blocks
    shown_tails: ShownTails = set()
    lines = []
    for shown in blocks:
        lines += _block_lines(shown, context, shown_tails, is_last=shown is blocks[-1])
    if any(section.left_out for section in sections):
        sentence = printable(_left_out_sentence(sections))
        lines += [context.paint(sentence, "bold"), ""]
    return lines


def _block_lines(shown: ShownBlock, context: ReportContext, shown_tails: ShownTails, is_last: bool) -> list[str]:
    head = shown.block.head
    message = headline(head, context.place(head))
    details = block_details(shown, context, shown_tails)
    if context.is_after_fixing and head.not_fixed:
        details.append(f"  Not fixed: {printable(head.not_fixed)}.")
    lines = [first_line(head, context, message), *details]
    # An error that is shown at length carries its rule's reason. Otherwise the reason comes once, at the end.
    stands_alone = bool(details) and head.value is None and head.severity == ERROR
    if head.reason and (stands_alone or is_last):
        lines += [f"  {printable(line)}" for line in head.reason.strip().splitlines()]
    if details or is_last:
        lines.append("")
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


def first_line(finding: Finding, context: ReportContext, message: str) -> str:
    """In the compiler's form, so that editors and CI logs link it."""
    place = context.place(finding)
    where = context.paint(f"{printable(place.path)}:{place.line or 1}:1:", "bold")
    severity = context.paint(f"{finding.severity}:", finding.severity)
    rule = context.paint(f"[{printable(label(finding))}]", "dim")
    if finding.fixable:
        message += " (fixable)"
    return f"{where} {severity} {printable(message)} {rule}"


def closing_lines(result: Result, context: ReportContext) -> list[str]:
    """The notices and the summary."""
    prefix = context.paint("note:", "note")
    lines = [f"{prefix} {note}" for note in _notes(result.notices)]
    lines.append(context.paint(printable(summary(result)), verdict_style(result)))
    return lines


def _notes(notices: Sequence[Notice]) -> Iterator[str]:
    totals = Counter(notice.code for notice in notices)
    seen: Counter[str] = Counter()
    for notice in notices:
        seen[notice.code] += 1
        if seen[notice.code] <= _SHOWN_NOTICES:
            yield printable(notice.message)
        elif seen[notice.code] == totals[notice.code]:
            left_out = totals[notice.code] - _SHOWN_NOTICES
            yield f"... and {left_out:,} more such. --format json lists them all."


# What the text report shows under a block's first line: the include, the chain to it, and what to remove.

_SHOWN_CUT = 5
# The chains that have been shown for one rule, each from every one of its steps on.
ShownTails = set[tuple[ChainStep, ...]]


def block_details(shown: ShownBlock, context: ReportContext, shown_tails: ShownTails) -> list[str]:
    if shown.is_repeat:
        return []
    head = shown.block.head
    is_limit = head.value is not None
    lines: list[str] = []
    if head.target or not is_limit:
        lines += _include_lines(head, context)
    if len(head.members) > 1:
        lines += _cycle_lines(head, context)
    elif is_limit:
        lines += _limit_lines(shown.block, context, shown_tails)
    else:
        lines += _route_lines(head, context)
    sentences = [_advice(head, context), *shown.sentences]
    return lines + [f"  {printable(sentence)}" for sentence in sentences if sentence]


def _advice(finding: Finding, context: ReportContext) -> str:
    """On the include that an error asks to remove. One that is only misspelled is to stay."""
    if finding.severity != ERROR or finding.repair:
        return ""
    is_limit = finding.block is not None and not finding.block.is_added_include
    step = finding.block.removal if finding.block and is_limit else _step_at_fault(finding)
    return advice_sentence(context.use_of(step)) if step else ""


def _step_at_fault(finding: Finding) -> ChainStep | None:
    for step in finding.chain:
        if (step.source, step.line, step.target) == (finding.path, finding.line, finding.target):
            return step
    return None


def _include_lines(finding: Finding, context: ReportContext) -> Iterator[str]:
    step = _step_at_fault(finding)
    source_line = None
    if finding.line and context.place(finding).is_source:
        source_line = context.source_line(finding.path, finding.line)
    if source_line is not None:
        gutter = context.paint(f"{finding.line:>5} |", "dim")
        text = source_line.strip().expandtabs(4)
        yield f"{gutter} {clipped(text)}"
    elif step:
        yield f"  {_include_in_words(step)}"
    if step and step_remark(step):
        gutter = context.paint("=", "dim")
        yield f"      {gutter} {clipped(step_remark(step))}"


def _include_in_words(step: ChainStep) -> str:
    place = Place(step.source, step.line)
    if step.evidence == REACHED:
        return f"{place} reaches {printable(step.target)}"
    return f"{place} {step.word}s {printable(step.target)}"


def _route_lines(finding: Finding, context: ReportContext) -> Iterator[str]:
    if len(finding.chain) <= 1:
        others = [source for source in finding.sources if source != finding.path]
        if others:
            yield f"  It is also reached from {printable(examples(others, 2))}."
        return
    if len(finding.sources) > 1:
        yield f"  {len(finding.sources):,} files reach this {word_at_fault(finding)}, for example:"
    else:
        yield f"  {printable(finding.chain[0].source)} reaches this {word_at_fault(finding)}:"
    yield from chain_lines(finding.chain, context, quiet=_step_at_fault(finding))


def _limit_lines(block: Block, context: ReportContext, shown_tails: ShownTails) -> Iterator[str]:
    head = block.head
    if len(head.sources) > 1:
        files = printable(examples(head.sources))
        yield f"  It puts {plural(len(head.sources), 'file')} over the limit, or further over: {files}"
    is_only_the_added_include = head.block is not None and head.block.is_added_include
    if head.chain and not is_only_the_added_include:
        yield from _new_part_of_chain(head, context, shown_tails)


def _new_part_of_chain(finding: Finding, context: ReportContext, shown_tails: ShownTails) -> list[str]:
    """Longest chains soon run together, so each is shown only down to where it joins an earlier one."""
    chain = tuple(finding.chain)
    new_steps: list[ChainStep] = []
    for index, step in enumerate(chain):
        tail = chain[index:]
        if new_steps and tail in shown_tails:
            break
        new_steps.append(step)
        shown_tails.add(tail)
    lines = chain_lines(new_steps, context, quiet=_step_at_fault(finding))
    if len(new_steps) < len(chain):
        lines[-1] += context.paint("  (and on as above)", "dim")
    return lines


def _cycle_lines(finding: Finding, context: ReportContext) -> Iterator[str]:
    if len(finding.members) == 2 and len(finding.chain) == 2:
        yield "  The cycle:"
    else:
        yield "  One of the cycles:"
    yield from chain_lines(finding.chain, context, quiet=_step_at_fault(finding))
    # A cut of one include is the include at fault, which is shown above.
    if len(finding.cut) <= 1:
        return
    yield f"  Removing {counted_edges([step.word for step in finding.cut])} breaks them:"
    for step in finding.cut[:_SHOWN_CUT]:
        yield f"    {Place(step.source, step.line)} {context.arrow} {printable(step.target)}"
    if len(finding.cut) > _SHOWN_CUT:
        yield context.paint(f"    ... and {len(finding.cut) - _SHOWN_CUT:,} more, in --format json", "dim")


# A chain of includes as lines of text, one file to a line.

_MAX_WIDTH = 160
# A chain of this many steps is folded to its first steps and its last one.
_FOLDED_FROM = 14
_STEPS_BEFORE_FOLD = 10


def clipped(text: str) -> str:
    if len(text) > _MAX_WIDTH:
        text = text[: _MAX_WIDTH - len("...")] + "..."
    return printable(text)


def chain_lines(
    chain: Sequence[ChainStep], context: ReportContext, quiet: ChainStep | None = None, fold: bool = True
) -> list[str]:
    """`quiet` is a step whose remark has been shown already."""
    if not chain:
        return []
    folded = range(0)
    if fold and len(chain) >= _FOLDED_FROM:
        folded = range(_STEPS_BEFORE_FOLD, len(chain) - 1)
    lines = []
    previous_remark = ""
    for index, step in enumerate(chain):
        if index in folded:
            if index == folded.start:
                lines.append(_arrow_line(context.paint(f"... {len(folded)} more", "dim"), context))
            continue
        lines += _place_lines(chain, index, context)
        remark = step_remark(step)
        if remark and step != quiet:
            lines[-1] += _remark_text(step, remark, previous_remark, context)
        previous_remark = remark
    lines.append(_arrow_line(printable(chain[-1].target), context))
    return lines


def _place_lines(chain: Sequence[ChainStep], index: int, context: ReportContext) -> list[str]:
    step = chain[index]
    place = Place(step.source, step.line)
    if index == 0:
        return [f"    {place}"]
    previous_target = chain[index - 1].target
    if previous_target == step.source:
        return [_arrow_line(str(place), context)]
    # In a cycle of folders, one include's target is not the next one's source.
    return [_arrow_line(printable(previous_target), context), f"    {place}"]


def _remark_text(step: ChainStep, remark: str, previous_remark: str, context: ReportContext) -> str:
    if remark == previous_remark and not step.line:
        remark = "likewise"
    return context.paint(f"  ({clipped(remark)})", "dim")


def _arrow_line(text: str, context: ReportContext) -> str:
    return f"    {context.arrow} {text}"

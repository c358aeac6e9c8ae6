"""What the text report shows under a block's first line: the include, the chain to it, and what to remove."""

from __future__ import annotations

from collections.abc import Iterator

from incguard.engine.result import ChainStep, Finding
from incguard.errors import examples, plural
from incguard.graph.model import REACHED
from incguard.reports.blocks import Block, ShownBlock
from incguard.reports.chain_text import chain_lines, clipped
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.wording import counted_edges, step_remark, word_at_fault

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
        lines += _tangle_lines(head, context)
    elif is_limit:
        lines += _limit_lines(shown.block, context, shown_tails)
    else:
        lines += _route_lines(head, context)
    return lines + [f"  {printable(sentence)}" for sentence in shown.sentences]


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
        yield f"  It puts {plural(len(head.sources), 'file')} over the limit: {printable(examples(head.sources))}"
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


def _tangle_lines(finding: Finding, context: ReportContext) -> Iterator[str]:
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

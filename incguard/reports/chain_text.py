"""A chain of includes as lines of text, one file to a line."""

from __future__ import annotations

from collections.abc import Sequence

from incguard.engine.result import ChainStep
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.wording import step_remark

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

"""What a block says about a broken limit, in every format for people."""

from __future__ import annotations

from incguard.engine.result import LimitBlock
from incguard.errors import plural
from incguard.graph.model import STATED
from incguard.reports.blocks import Block
from incguard.reports.context import Place


def limit_sentences(block: Block) -> list[str]:
    shared = block.head.block
    if shared is None:
        return []
    sentences = [_extent(block, shared), _advice(block, shared)]
    return [sentence for sentence in sentences if sentence]


def _extent(block: Block, shared: LimitBlock) -> str:
    worst = block.findings[0]
    count = len(block.findings)
    if shared.is_added_include:
        if count > 1:
            return f"The worst is {worst.path}: {worst.message}."
        return f"That is {worst.path}: {worst.message}."
    if count > 1:
        return f"{count:,} files are over. The worst is {worst.path}, at {worst.value:,}."
    if worst.path != shared.path:
        return f"It pulls in {shared.path}, which is over the limit too."
    return ""


def _advice(block: Block, shared: LimitBlock) -> str:
    step = shared.removal
    if shared.is_chain_unknown:
        return "The map shows this depth, but not the chain. To see what to remove, check the sources or all the docs."
    if step is None:
        if shared.is_best_removal:
            return "Removing any one include does not help."
        return ""
    effect = _effect_of_removal(block)
    if not effect:
        return ""
    if step.evidence != STATED and not step.line:
        effect += ", as far as the input shows"
    removal = f"Removing the {step.word} of {step.target} from {Place(step.source, step.line)}"
    if shared.is_best_removal:
        return f"{removal} helps most: {effect}."
    return f"{removal} helps: {effect}."


def _effect_of_removal(block: Block) -> str:
    """Empty if it lowers none of the block's files."""
    lowered = 0
    within = 0
    for finding in block.findings:
        after = finding.value_after_removal
        if after is None or after >= (finding.value or 0):
            continue
        lowered += 1
        if after <= (finding.limit or 0):
            within += 1
    if not lowered:
        return ""
    if len(block.findings) == 1:
        return _effect_on_one_file(block)
    if within == lowered:
        return f"it brings {plural(within, 'file')} within the limit"
    return f"it lowers {plural(lowered, 'file')}, and brings {within:,} within the limit"


def _effect_on_one_file(block: Block) -> str:
    finding = block.findings[0]
    after = finding.value_after_removal or 0
    # In a build context where the file is within the limit, its value may stay higher than `after`.
    if after <= (finding.limit or 0):
        return "it brings this file within the limit"
    return f"it lowers this file to {after:,}"

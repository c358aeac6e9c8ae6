"""Arranges findings for people: one block for each cause, in one section for each rule and release, errors first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from incguard.engine.result import ERROR, SHOWN_PER_RULE, Finding, LimitBlock, Result
from incguard.errors import examples, plural
from incguard.graph.model import STATED
from incguard.reports.context import Place
from incguard.reports.wording import label, release_name

_SHOWN_PLACES = 5


class Block(NamedTuple):
    """`head` is shown in the place of `findings`. For most rules it is the only one."""

    head: Finding
    findings: Sequence[Finding]

    @property
    def sentences(self) -> list[str]:
        """What every format for people says below the head."""
        return [*self.own_sentences, *_others_sentences(self)]

    @property
    def own_sentences(self) -> list[str]:
        """For a format that lists the other findings itself."""
        others = self.head.other_messages
        return [*_limit_sentences(self), *([f"Also, {examples(others)}."] if others else [])]


class Section(NamedTuple):
    label: str
    severity: str
    site: str | None
    blocks: Sequence[Block]  # worst first


class ShownBlock(NamedTuple):
    block: Block
    repeats: list[Block]  # the same warning in other releases
    is_repeat: bool = False  # the same error was shown in full for another release

    @property
    def sentences(self) -> list[str]:
        return [*self.block.sentences, *([_repeats_sentence(self.repeats)] if self.repeats else [])]


class ShownSection(NamedTuple):
    section: Section
    blocks: Sequence[ShownBlock]
    left_out: Sequence[Block]


class _SectionKey(NamedTuple):
    label: str
    severity: str
    site: str | None


def sections(result: Result) -> list[Section]:
    """Errors before warnings, then the rules in their order, then the newest release first."""
    grouped: dict[_SectionKey, list[Finding]] = {}
    for finding in result.findings:
        key = _SectionKey(label(finding), finding.severity, finding.site)
        grouped.setdefault(key, []).append(finding)
    label_order: dict[str, int] = {}
    for key in grouped:
        label_order.setdefault(key.label, len(label_order))
    age_order = {release.site: index for index, release in enumerate(result.releases)}

    def order(key: _SectionKey) -> tuple[bool, int, int]:
        return key.severity != ERROR, label_order[key.label], -age_order.get(key.site, 0)

    return [Section(key.label, key.severity, key.site, _blocks(grouped[key])) for key in sorted(grouped, key=order)]


def shown_sections(result: Result) -> list[ShownSection]:
    """Each section's worst blocks. What several releases share is shown at length only for the newest of them."""
    first_shown: dict[tuple[object, ...], ShownBlock] = {}
    shown = []
    for section in sections(result):
        blocks = []
        for block in section.blocks[:SHOWN_PER_RULE]:
            own = ShownBlock(block, repeats=[])
            first = first_shown.setdefault(_likeness(block), own)
            if first.block.head.site == section.site:
                blocks.append(own)
            elif section.severity == ERROR:
                blocks.append(own._replace(is_repeat=True))
            else:
                first.repeats.append(block)
        shown.append(ShownSection(section, blocks, left_out=section.blocks[SHOWN_PER_RULE:]))
    return shown


def _repeats_sentence(repeats: Sequence[Block]) -> str:
    names = []
    for block in repeats:
        name = release_name(block.head.site)
        if len(block.findings) > 1:
            name += f" ({len(block.findings):,} files)"
        names.append(name)
    return f"Also in {examples(dict.fromkeys(names))}."


def _others_sentences(block: Block) -> list[str]:
    """For a block of includes with one remedy: where the others are. A remedy that differs is given too."""
    if not block.head.shown_with:
        return []
    places_by_message: dict[str, list[str]] = {}
    for finding in block.findings[1:]:
        places_by_message.setdefault(finding.message, []).append(f"{finding.path}:{finding.line or 1}")
    sentences = []
    for message, places in places_by_message.items():
        if message == block.head.message:
            sentences.append(f"The same at {examples(places, _SHOWN_PLACES)}.")
        else:
            sentences.append(f"At {examples(places, _SHOWN_PLACES)}: {message}")
    return sentences


def finding_count(blocks: Sequence[Block]) -> int:
    return sum(len(block.findings) for block in blocks)


def _likeness(block: Block) -> tuple[object, ...]:
    """Equal for the same trouble in two releases, though its line and its numbers may differ."""
    head = block.head
    message = head.message
    if head.value is not None:
        message = ""
    return label(head), head.severity, head.path, head.target, message, tuple(head.members)


def _blocks(findings: Sequence[Finding]) -> list[Block]:
    blocks = []
    by_limit_block: dict[tuple[object, ...], list[Finding]] = {}
    together: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.shown_with:
            together.setdefault(finding.shown_with, []).append(finding)
        elif finding.block is None:
            blocks.append(Block(finding, [finding]))
        else:
            by_limit_block.setdefault(finding.block.key, []).append(finding)
    for members in by_limit_block.values():
        members.sort(key=lambda finding: -(finding.value or 0))
        blocks.append(Block(_head(members), members))
    for members in together.values():
        # A direct include is the easiest to understand.
        members.sort(key=lambda finding: len(finding.chain))
        blocks.append(Block(members[0], members))
    return sorted(blocks, key=_worst_first)


def _worst_first(block: Block) -> tuple[int, int, str]:
    worst = block.findings[0]
    size = worst.value or len(worst.members) or len(worst.sources)
    return -len(block.findings), -size, worst.cause or ""


def _head(members: Sequence[Finding]) -> Finding:
    """A finding that stands for all of one cause, or of one added include. `members` are worst first."""
    worst = members[0]
    shared = worst.block
    assert shared is not None
    if shared.is_added_include:
        step = shared.chain[0]
        message = (
            f"this {step.word} puts {plural(len(members), 'file')} over the limit of {worst.limit:,}, or further over"
        )
        return _moved_to_cause(shared, worst)._replace(message=message, target=step.target)
    if len(members) == 1:
        return worst
    others = sum(member.path != shared.path for member in members)
    message = f"{shared.message}, which puts {plural(others, 'file')} above it over the limit too"
    return _moved_to_cause(shared, worst)._replace(message=message)


def _moved_to_cause(shared: LimitBlock, finding: Finding) -> Finding:
    line = None
    if shared.chain:
        line = shared.chain[0].line
    return finding._replace(path=shared.path, line=line, chain=shared.chain, origin=shared.origin)


# What a block says about a broken limit, in every format for people.


def _limit_sentences(block: Block) -> list[str]:
    shared = block.head.block
    if shared is None:
        return []
    uncounted = "The steps within a cycle are shown, and not counted." if shared.has_cycle else ""
    sentences = [uncounted, _extent(block, shared), _advice(block, shared)]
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
    if shared.ends_unnamed:
        return "The chain has one more step, to a header that the maps do not name, such as the system's."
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

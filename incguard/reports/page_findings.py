"""The findings of one release, as the scripts of the HTML report read them: a card for each block."""

from __future__ import annotations

from typing import Any

from incguard.engine.result import Finding
from incguard.errors import plural
from incguard.reports.blocks import Block, Section
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.limit_wording import limit_sentences
from incguard.reports.page_tables import Tables
from incguard.reports.wording import counted_edges, edges_at_fault, headline, word_at_fault


def section_data(section: Section, tables: Tables, context: ReportContext) -> dict[str, Any]:
    return {
        "rule": printable(section.label),
        "severity": section.severity,
        "reason": printable(section.blocks[0].head.reason or ""),
        "cards": [_card(block, tables, context) for block in section.blocks],
    }


def _card(block: Block, tables: Tables, context: ReportContext) -> dict[str, Any]:
    """What is empty is left out, since a rule may have tens of thousands."""
    head = block.head
    card: dict[str, Any] = {
        "head": _finding(head, headline(head, Place(head.path, head.line)), tables, context),
        "chain": tables.steps(head.chain),
        "sentences": list(map(tables.text, limit_sentences(block))),
        "faults": _faults(block, tables),
    }
    if head.line and not head.chain and context.place(head).is_source:
        card["code"] = tables.code(context.source_line(head.path, head.line))
    if len(block.findings) > 1 or block.findings[0] is not head:
        card["findings"] = [_finding(finding, finding.message, tables, context) for finding in block.findings]
        card["findingsTitle"] = tables.text(_findings_title(block))
    if head.block and head.block.removal:
        card["removals"] = tables.steps([head.block.removal])
    if len(head.cut) > 1:
        card["cut"] = tables.steps(head.cut)
        removed = counted_edges([step.word for step in head.cut])
        card["cutTitle"] = tables.text(f"Removing {removed} breaks these cycles")
    related = head.members or {source for finding in block.findings for source in finding.sources}
    if len(related) > 1:
        card["related"] = tables.path_list(related)
        card["relatedTitle"] = tables.text(_related_title(block, len(related)))
    return {name: value for name, value in card.items() if value}


def _finding(finding: Finding, message: str, tables: Tables, context: ReportContext) -> list[int]:
    """It ends with the place in a generated document, if that is where the other reports put it."""
    fields = [tables.path(finding.path), finding.line or 0, tables.text(message), int(finding.fixable)]
    place = context.place(finding)
    if not place.is_source:
        fields += [tables.path(place.path), place.line or 0]
    return fields


def _faults(block: Block, tables: Tables) -> list[list[int]]:
    """The source, target and line of each include to remove. Line 0 stands for every line."""
    at_fault = [block.head]
    if block.head.shown_with:
        at_fault = list(block.findings)
    faults = []
    for finding in at_fault:
        # A cycle lasts until a file has no include of the next one left.
        line = None if finding.cut else finding.line
        for source, target in edges_at_fault(finding):
            faults.append([tables.path(source), tables.path(target), line or 0])
    return faults


def _findings_title(block: Block) -> str:
    if block.head.value is not None:
        return f"{plural(len(block.findings), 'file')} over the limit"
    return f"{counted_edges(list(map(word_at_fault, block.findings)))} with the same cause"


def _related_title(block: Block, count: int) -> str:
    head = block.head
    if head.members:
        return f"The {count:,} members of these cycles"
    if head.value is not None:
        return f"It puts {count:,} files over the limit"
    if len(block.findings) > 1:
        return f"{count:,} files reach them"
    return f"{count:,} files reach this {word_at_fault(head)}"

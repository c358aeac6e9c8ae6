"""One HTML file that works offline: the findings, a dependency matrix, and every file's includes."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from importlib import resources
from itertools import chain
from typing import Any, Generic, TypeVar

from incguard.cost.compiler import NO_COMPILER
from incguard.cost.costs import Costs
from incguard.engine.result import ChainStep, Finding, Result
from incguard.errors import plural
from incguard.graph.model import EXTERNAL, INFERRED, NAME_ONLY, PROJECT, REACHED, STATED, Include, IncludeGraph
from incguard.graph.unknown import GAPS, NOT_IN_GRAPH, Cause
from incguard.reports.advice import counted_with
from incguard.reports.blocks import Block, Section, sections
from incguard.reports.context import Place, ReportContext, json_without_commands, on_one_line, printable
from incguard.reports.wording import (
    counted_edges,
    counts,
    edges_at_fault,
    headline,
    release_name,
    release_results,
    release_state,
    summary,
    verdict_style,
    word_at_fault,
)

_SCRIPTS = ("data", "address", "elements", "filter", "cards", "findings", "parts", "matrix", "files", "start")


def render(result: Result, context: ReportContext) -> str:
    page = _read_part("page.html")
    page = page.replace("/*styles*/", _read_part("page.css"))
    page = page.replace("/*scripts*/", "\n".join(_read_part(f"{name}.js") for name in _SCRIPTS))
    data = json.dumps(_page_data(result, context), separators=(",", ":"))
    # With no `<` in it, nothing in the data can end its script element.
    data = data.replace("<", "\\u003c")
    return page.replace("/*data*/", json_without_commands(data))


def _read_part(name: str) -> str:
    part = resources.files(__package__) / "page_parts" / name
    return part.read_text("utf-8")


def _page_data(result: Result, context: ReportContext) -> dict[str, Any]:
    releases = [result]
    config_findings: list[Finding] = []
    if result.releases:
        releases = release_results(result)
        releases.reverse()
        # These belong to no release, so they are shown with each.
        config_findings = [finding for finding in result.findings if finding.site is None]
    return {
        "title": _title(result),
        "summary": printable(summary(result).removeprefix(f"{counts(result)} ")),
        "state": verdict_style(result),
        "failures": [printable(on_one_line(failure)) for failure in result.failures],
        "notices": [printable(notice.message) for notice in result.notices],
        "first": _first_shown(releases),
        "releases": [release_data(release, config_findings, context) for release in releases],
    }


def _title(result: Result) -> str:
    if result.failures and result.findings:
        return f"{counts(result)}, and the check is incomplete"
    if result.failures:
        return "The check is incomplete"
    if result.baselined and not result.findings:
        return "No new findings"
    return counts(result)


def _first_shown(newest_first: Sequence[Result]) -> int:
    """The page opens on the newest release that has errors, or else on the newest that has findings."""
    for index, release in enumerate(newest_first):
        if release.errors:
            return index
    for index, release in enumerate(newest_first):
        if release.findings:
            return index
    return 0


# One release, as the scripts of the HTML report read it.

# The scripts know these by their positions.
_KINDS = (PROJECT, NAME_ONLY, EXTERNAL)

_GAP_SENTENCES = {
    Cause.UNREADABLE: "It could not be read, so its includes are not known.",
    Cause.EXCLUDED: "It is excluded, so its includes were not read.",
    Cause.MACRO: "It has an include through a macro, which was not followed.",
    Cause.TRUNCATED: "Doxygen's graph may be cut short here, so it may have more includes.",
}
_OTHER_GAP_SENTENCE = "It may have more includes than the input shows."


def release_data(release: Result, config_findings: Sequence[Finding], context: ReportContext) -> dict[str, Any]:
    graph = release.graph
    tables = Tables(sorted(graph.paths), context)
    all_sections = sections(release._replace(findings=[*release.findings, *config_findings]))
    return {
        "name": printable(release_name(release.site)),
        "state": release_state(release),
        "complete": not release.failures,
        "ruleCount": len(release.rules),
        "baselined": release.baselined,
        "suppressed": release.suppressed,
        "sections": [section_data(section, tables, context) for section in all_sections],
        **_graph_data(graph, tables),
        "costs": _costs_data(context.costs(graph), sorted(graph.paths)),
        "groups": _parts(context.groups(graph), graph, tables),
        "buildTargets": _parts(context.targets(graph), graph, tables),
        # Last, because the fields above add to the tables.
        **tables.write(),
    }


def _graph_data(graph: IncludeGraph, tables: Tables) -> dict[str, Any]:
    rows = list(map(tables.path, graph.paths))
    files = sorted(range(len(rows)), key=rows.__getitem__)
    includes_by_file = list(map(graph.includes, files))
    includes = list(chain.from_iterable(includes_by_file))
    candidates = sorted(graph.completeness.candidates.items())
    return {
        "kinds": _digits(_KINDS.index(graph.kinds[file]) for file in files),
        "gaps": [(rows[file], tables.text(sentence)) for file, sentence in _gap_sentences(graph)],
        "hasAllIncludes": _has_all_includes(graph),
        "candidates": [(rows[external], sorted(rows[file] for file in meant)) for external, meant in candidates],
        # The includes of all files in a row. `counts` says how many belong to each.
        "counts": list(map(len, includes_by_file)),
        "targets": [rows[include.target] for include in includes],
        "lines": [include.line or 0 for include in includes],
        "conditions": [tables.text(include.condition) for include in includes],
        "evidence": _digits(map(evidence_index, includes)),
        "imports": [edge for edge, include in enumerate(includes) if include.word == "import"],
        "problems": [(edge, problem) for edge, problem in enumerate(map(_problem, includes)) if problem],
    }


def _costs_data(costs: Costs | None, paths: Sequence[str]) -> dict[str, Any] | None:
    if costs is None:
        return None
    method = counted_with(costs.compiler.name, costs.caveats)
    if costs.compiler.command == NO_COMPILER:
        method.append("To count the system's headers too, write this page with: incguard stats --format html")
    return {"files": [costs.by_path.get(path, 0) for path in paths], "method": printable(" ".join(method))}


def _problem(include: Include) -> str | None:
    if include.outside_docs:
        return "outside-docs"
    return include.problem


def _gap_sentences(graph: IncludeGraph) -> list[tuple[int, str]]:
    """For each file whose includes the page does not all show, the reason."""
    sentences = dict.fromkeys(graph.completeness.unnamed, _OTHER_GAP_SENTENCE)
    for file, gap in graph.gaps.items():
        sentences[file] = _GAP_SENTENCES.get(gap.cause, _OTHER_GAP_SENTENCE)
    return sorted(sentences.items())


def _has_all_includes(graph: IncludeGraph) -> bool:
    known = graph.completeness
    lacking = graph.unknowns(*GAPS, *NOT_IN_GRAPH)
    return known.whole and not any([known.narrowed, lacking, known.unread, known.failures])


def _parts(files_by_name: Mapping[str, AbstractSet[int]], graph: IncludeGraph, tables: Tables) -> list[tuple[str, int]]:
    parts = []
    for name, files in files_by_name.items():
        if files:
            parts.append((printable(name), tables.path_list(graph.paths[file] for file in files)))
    return parts


def _digits(numbers: Iterable[int]) -> str:
    """Half as long as a list of them."""
    return "".join(map(str, numbers))


# The findings of one release, as the scripts of the HTML report read them: a card for each block.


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
        "sentences": list(map(tables.text, block.own_sentences)),
        "faults": _faults(block, tables),
    }
    if head.line and not head.chain and context.place(head).is_source:
        card["code"] = tables.code(context.source_line(head.path, head.line))
    if len(block.findings) > 1 or block.findings[0] is not head:
        card["findings"] = [_finding(finding, finding.message, tables, context) for finding in block.findings]
        card["findingsTitle"] = tables.text(_findings_title(block))
    is_of_parts = bool(head.shown_with) and len(block.findings) > 1
    if is_of_parts:
        card["parts"] = [_card(Block(finding, [finding]), tables, context) for finding in block.findings]
    if head.block and head.block.removal and not head.block.is_chain_unknown:
        card["removals"] = tables.steps([head.block.removal])
    if head.block:
        # In a list, since the first file is 0.
        card["cause"] = [tables.path(head.block.path)]
    if len(head.cut) > 1:
        card["cut"] = tables.steps(head.cut)
        removed = counted_edges([step.word for step in head.cut])
        card["cutTitle"] = tables.text(f"Removing {removed} breaks these cycles")
    related = head.members or {source for finding in block.findings for source in finding.sources}
    if len(related) > 1 and not is_of_parts:
        card["related"] = tables.path_list(related)
        card["areSources"] = int(bool(head.chain) and not head.members and head.value is None)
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
        return f"It puts {count:,} files over the limit, or further over"
    return f"{count:,} files reach this {word_at_fault(head)}"


# The tables of one release in the HTML report. All else refers to their rows, which keeps a kernel's page small.

Row = TypeVar("Row", bound=Hashable)

# The scripts know these by their positions.
_EVIDENCE = (STATED, INFERRED, REACHED)
_MAX_CODE_WIDTH = 200


class _Table(Generic[Row]):
    """Holds each row once, in the order in which they were first asked for."""

    def __init__(self, first_rows: Iterable[Row] = ()) -> None:
        self.rows = {row: index for index, row in enumerate(first_rows)}

    def index(self, row: Row) -> int:
        return self.rows.setdefault(row, len(self.rows))


class Tables:
    def __init__(self, sorted_paths: Iterable[str], context: ReportContext) -> None:
        self._context = context
        # After the graph's files come the other paths that findings name, such as the config's.
        self._paths = _Table(sorted_paths)
        self._texts = _Table([""])
        self._steps: _Table[ChainStep] = _Table()
        self._lists: _Table[tuple[int, ...]] = _Table([()])

    def path(self, path: str) -> int:
        return self._paths.index(path)

    def text(self, text: str | None) -> int:
        return self._texts.index(text or "")

    def code(self, source_line: str | None) -> int:
        """A row of the texts. A generated file may be all on one line."""
        code = (source_line or "").strip().expandtabs(4)
        if len(code) > _MAX_CODE_WIDTH:
            code = code[:_MAX_CODE_WIDTH] + "…"
        return self.text(code)

    def steps(self, steps: Iterable[ChainStep]) -> list[int]:
        return list(map(self._steps.index, steps))

    def path_list(self, paths: Iterable[str]) -> int:
        return self._lists.index(_runs(sorted(map(self._paths.index, paths))))

    def write(self) -> dict[str, Any]:
        # The steps come first, because they add to the texts.
        steps = list(map(self._step, self._steps.rows))
        return {
            "steps": steps,
            "lists": list(self._lists.rows),
            "paths": list(map(printable, self._paths.rows)),
            "texts": list(map(printable, self._texts.rows)),
        }

    def _step(self, step: ChainStep) -> list[int]:
        return [
            self.path(step.source),
            self.path(step.target),
            step.line or 0,
            evidence_index(step),
            self.text(step.condition),
            self.code(self._context.source_of(step)),
        ]


def evidence_index(include: Include | ChainStep) -> int:
    # A line means that the sources bear out what was inferred.
    if include.line:
        return 0
    return _EVIDENCE.index(include.evidence)


def _runs(ascending: Iterable[int]) -> tuple[int, ...]:
    """How many numbers to skip and how many to take, in turn. The files of a list mostly lie side by side."""
    runs: list[int] = []
    end = 0
    for number in ascending:
        if runs and number == end:
            runs[-1] += 1
        else:
            runs += [number - end, 1]
        end = number + 1
    return tuple(runs)

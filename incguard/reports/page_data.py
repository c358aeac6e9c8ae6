"""One release, as the scripts of the HTML report read it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain
from typing import Any

from incguard.engine.result import Finding, Result
from incguard.graph.model import EXTERNAL, NAME_ONLY, PROJECT, Include, IncludeGraph
from incguard.graph.unknown import GAPS, NOT_IN_GRAPH, Cause
from incguard.reports.blocks import sections
from incguard.reports.context import ReportContext, printable
from incguard.reports.page_findings import section_data
from incguard.reports.page_tables import Tables, evidence_index
from incguard.reports.summary import release_state
from incguard.reports.wording import release_name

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

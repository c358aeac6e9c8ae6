"""The answer of `incguard why`."""

from __future__ import annotations

from incguard.engine.result import step_of
from incguard.errors import plural
from incguard.explain.why import Why
from incguard.graph.model import Cause, IncludeGraph
from incguard.reports.context import Place, ReportContext, printable
from incguard.reports.json_text import json_text
from incguard.reports.result_json import step_json
from incguard.reports.text import chain_lines

_SHOWN_CUT = 20


def render_text(why: Why, graph: IncludeGraph, context: ReportContext) -> str:
    origin, goal = printable(why.origin), printable(why.goal)
    if not why.chains:
        is_partial = graph.completeness.candidates or len(graph.completeness.gaps) > len(
            graph.files_with_gap(Cause.EXCLUDED)
        )
        return f"{origin} does not pull in {goal}" + (", as far as the input shows.\n" if is_partial else ".\n")
    subject = (
        f"{len(why.sources):,} files of {origin} pull"
        if why.sources[1:]
        else f"{printable(graph.paths[why.sources[0]])} pulls"
    )
    lines = [context.paint(f"{subject} in {goal}:", "bold")]
    for chain in why.chains:
        lines += ["", *chain_lines([step_of(graph, include) for include in chain], context, fold=False)]
    if why.entries > len(why.chains):
        lines += ["", f"    ... and chains to {plural(why.entries - len(why.chains), 'more include')} of it."]
    if why.cut is None:
        return "\n".join(
            [*lines, "", "No cut can be named, because the input does not show every include on the way.\n"]
        )
    lines += ["", context.paint(f"Removing {plural(len(why.cut), 'include')} separates them:", "bold")]
    lines += [
        f"    {Place(graph.paths[each.source], each.line)} {context.arrow} {printable(graph.paths[each.target])}"
        for each in why.cut[:_SHOWN_CUT]
    ]
    if len(why.cut) > _SHOWN_CUT:
        lines.append(f"    ... and {len(why.cut) - _SHOWN_CUT:,} more, in --format json")
    return "\n".join(lines) + "\n"


def render_json(why: Why, graph: IncludeGraph) -> str:
    return json_text(
        {
            "version": 1,
            "sources": [graph.paths[file] for file in why.sources],
            "chains": [[step_json(step_of(graph, include)) for include in chain] for chain in why.chains],
            "cut": None if why.cut is None else [step_json(step_of(graph, include)) for include in why.cut],
        }
    )

"""The answer of `incguard why`, as text and as JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from incguard.engine.result import ChainStep, step_of
from incguard.errors import plural
from incguard.explain.why import Why
from incguard.graph.model import Include, IncludeGraph
from incguard.graph.unknown import Cause
from incguard.names.use import Use
from incguard.reports.advice import advice_sentence, use_json
from incguard.reports.context import Place, ReportContext, json_text, printable
from incguard.reports.result_json import step_json
from incguard.reports.text import chain_lines
from incguard.reports.wording import counted_edges

_SHOWN_CUT = 20


def render_text(why: Why, graph: IncludeGraph, context: ReportContext) -> str:
    if not why.chains:
        return _no_chain_sentence(why, graph) + "\n"
    lines = [context.paint(_headline(why, graph), "bold")]
    for chain in why.chains:
        steps = [step_of(graph, include) for include in chain]
        lines.append("")
        lines += chain_lines(steps, context, fold=False)
    left_out = why.goal_include_count - len(why.chains)
    if left_out:
        lines += ["", f"    ... and chains to {plural(left_out, f'more {why.chains[0][-1].word}')} of it."]
    lines.append("")
    lines += _cut_lines(why.cut, graph, context)
    return "\n".join(lines) + "\n"


def _no_chain_sentence(why: Why, graph: IncludeGraph) -> str:
    statement = f"{printable(why.origin)} does not pull in {printable(why.goal)}"
    has_gaps = any(gap.cause != Cause.EXCLUDED for gap in graph.gaps.values())
    if has_gaps or graph.completeness.candidates:
        return f"{statement}, as far as the input shows."
    return f"{statement}."


def _headline(why: Why, graph: IncludeGraph) -> str:
    goal = printable(why.goal)
    if len(why.sources) > 1:
        return f"{len(why.sources):,} files of {printable(why.origin)} pull in {goal}:"
    source = graph.paths[why.sources[0]]
    return f"{printable(source)} pulls in {goal}:"


def _cut_lines(cut: Sequence[Include] | None, graph: IncludeGraph, context: ReportContext) -> list[str]:
    if cut is None:
        return ["The input does not show every include on the way, so it is not known which to remove."]
    counted = counted_edges([include.word for include in cut])
    lines = [context.paint(f"Removing {counted} separates them:", "bold")]
    for include in cut[:_SHOWN_CUT]:
        place = Place(graph.paths[include.source], include.line)
        target = printable(graph.paths[include.target])
        lines.append(f"    {place} {context.arrow} {target}")
        if advice := advice_sentence(context.use_of(step_of(graph, include))):
            lines.append(f"      {printable(advice)}")
    if len(cut) > _SHOWN_CUT:
        lines.append(f"    ... and {len(cut) - _SHOWN_CUT:,} more, in --format json")
    return lines


def render_json(why: Why, graph: IncludeGraph, use_of: Callable[[ChainStep], Use]) -> str:
    cut = None
    if why.cut is not None:
        steps = [step_of(graph, include) for include in why.cut]
        cut = [step_json(step) | use_json(use_of(step)) for step in steps]
    return json_text(
        {
            "version": 1,
            "sources": [graph.paths[file] for file in why.sources],
            "chains": [_steps_json(chain, graph) for chain in why.chains],
            "cut": cut,
        }
    )


def _steps_json(includes: Sequence[Include], graph: IncludeGraph) -> list[dict[str, Any]]:
    return [step_json(step_of(graph, include)) for include in includes]

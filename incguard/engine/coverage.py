"""What a run says of its rules' doubts: each cause once, as a warning, a note or a failure."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain
from typing import NamedTuple

from incguard.checks import rule_type
from incguard.engine.folder_remedy import folder_remedy
from incguard.engine.result import COVERAGE, WARNING, Finding
from incguard.engine.runner import RuleResult, Runner, ViolationInView
from incguard.errors import examples
from incguard.graph.model import IncludeGraph, Notice
from incguard.graph.unknown import Cause, Unknown
from incguard.policy.config import Config
from incguard.unknowns.doubts import Doubt, Level, Unplaced, describe, doubts_of, first_of

_FAILURE = "failure"
_MOOT_FAILURE = "moot failure"
_NOTE = "note"
_WARNING = "warning"


class Compared(NamedTuple):
    """What is left of a rule's result once it has been compared with the past."""

    result: RuleResult
    violations: Sequence[ViolationInView]
    tolerated: int = 0  # findings
    old_unknowns: AbstractSet[Unknown] = frozenset()  # those that are no news
    unknown_past: Sequence[Unknown] = ()
    withheld: Mapping[str, Sequence[ViolationInView]] | None = None  # the new ones, if there is a past


class Coverage(NamedTuple):
    findings: list[Finding]
    notices: list[Notice]
    failures: list[str]
    moot_failures: dict[str, str]
    unplaced: dict[str, set[Unplaced]]


def report_doubts(outcomes: Sequence[Compared], runner: Runner, config: Config) -> Coverage:
    grouped: dict[tuple[str, str], dict[RuleResult, list[Doubt]]] = {}
    withheld = {each.result: each.result.withheld if each.withheld is None else each.withheld for each in outcomes}
    for outcome in outcomes:
        for doubt in [*outcome.result.doubts, *doubts_of(outcome.unknown_past, Level.WARNING_IF_TOLERATED)]:
            form = _form_of(doubt, outcome)
            if form == _WARNING:
                doubt = doubt._replace(unknowns=_worth_a_warning(doubt.unknowns, outcome))
            if form and doubt.unknowns:
                grouped.setdefault((form, doubt.cause), {}).setdefault(outcome.result, []).append(doubt)

    coverage = Coverage([], [], [], {}, {})
    refused = [each.result for each in outcomes if each.result.refusal]
    coverage.failures.extend(f"{_cannot_decide([result])}: {result.refusal}" for result in refused)
    for (form, cause), by_rule in sorted(grouped.items(), key=lambda item: item[0][1]):
        doubt = _joined(chain.from_iterable(by_rule.values()))
        if form == _WARNING:
            coverage.findings.append(
                _warning(
                    doubt,
                    {result: withheld[result].get(cause, ()) for result in by_rule},
                    runner.graph,
                    config.document.name,
                )
            )
        elif form == _FAILURE:
            failure, unplaced = _failure(doubt, list(by_rule), runner, config)
            coverage.failures.append(failure)
            coverage.unplaced[failure] = unplaced
        else:
            message = f"{_quoted(by_rule)} may have more findings: {describe(doubt, runner.graph)}"
            coverage.notices.append(Notice(cause, message))
        for result, doubts in by_rule.items() if form == _MOOT_FAILURE else ():
            failure, unplaced = _failure(_joined(doubts), [result], runner, config)
            coverage.moot_failures[result.rule.id] = failure
            coverage.unplaced[failure] = unplaced
    return coverage


def _form_of(doubt: Doubt, outcome: Compared) -> str | None:
    """By its level, and by what the rule has found.

    Level                 Nothing   Only tolerated findings   New findings
    FATAL                 failure   failure                   failure
    FATAL_IF_CLEAN        failure   warning                   note
    WARNING               warning   warning                   warning
    WARNING_IF_CLEAN      warning   warning                   note
    WARNING_IF_TOLERATED  none      warning                   a warning if some are tolerated too
    """
    if doubt.cause == Cause.NO_FOLDER and doubt.level == Level.FATAL_IF_CLEAN:
        # Only a finding that is reported makes it moot. A baselined one must not let another through.
        return _MOOT_FAILURE if any(found.severity is None for found in outcome.violations) else _FAILURE
    if outcome.result.is_left_undecided_by(doubt):
        return _FAILURE
    if doubt.level == Level.WARNING_IF_TOLERATED:
        return _WARNING if outcome.tolerated else None
    return _WARNING if doubt.level == Level.WARNING or not outcome.violations else _NOTE


def _worth_a_warning(unknowns: Iterable[Unknown], outcome: Compared) -> list[Unknown]:
    """An include can break a rule in one build context, and be unresolved in another. Its line gets one finding."""
    includes = [(found.view, found.violation.include) for found in outcome.violations]
    places = {(view.paths[include.source], include.line) for view, include in includes if include and include.line}
    old = outcome.old_unknowns
    return [each for each in unknowns if (each.path, each.line) not in places and not (old and each in old)]


def _joined(doubts: Iterable[Doubt]) -> Doubt:
    """They have one cause."""
    first, *others = doubts
    unknowns = [*first.unknowns, *(unknown for doubt in others for unknown in doubt.unknowns)]
    return first._replace(unknowns=unknowns, unplaced=set(first.unplaced).union(*(each.unplaced for each in others)))


def _warning(
    doubt: Doubt, results: Mapping[RuleResult, Sequence[ViolationInView]], graph: IncludeGraph, config_name: str
) -> Finding:
    """Each rule is given with the violations that the doubt holds back."""
    sentences = [describe(doubt, graph)]
    if len(results) > 1:
        sentences.append(f"It bears on the rules {_quoted(results)}.")
    for result, withheld in results.items():
        held_back = sorted({graph.paths[each.violation.file] for each in withheld})
        if held_back and rule_type(result.rule.type).is_about_absence:
            sentences.append(f"Until then, '{result.rule.id}' does not report {examples(held_back)}.")
    first = first_of(doubt.unknowns)
    rule_ids = [result.rule.id for result in results]
    finding = Finding(rule_ids[0], COVERAGE, WARNING, " ".join(sentences), first.path.rstrip("/") or config_name)
    origin = None
    if (file := graph.ids.get(first.path)) is not None:
        at_line = [include.origin for include in graph.includes(file) if first.line and include.line == first.line]
        origin = next(filter(None, at_line), graph.provenance.origins.get(file))
    return finding._replace(line=first.line, origin=origin, rules=rule_ids)


def _failure(doubt: Doubt, results: Sequence[RuleResult], runner: Runner, config: Config) -> tuple[str, set[Unplaced]]:
    message = f"{_cannot_decide(results)}: {describe(doubt, runner.graph)}"
    if doubt.cause != Cause.NO_FOLDER:
        return message, set()
    lines, unplaced = folder_remedy(results, config, runner)
    return "\n".join([message, *lines]), unplaced


def _cannot_decide(results: Sequence[RuleResult]) -> str:
    return f"the {'rule' if len(results) == 1 else 'rules'} {_quoted(results)} cannot be decided"


def _quoted(results: Iterable[RuleResult]) -> str:
    return examples((f"'{result.rule.id}'" for result in results), shown=6)

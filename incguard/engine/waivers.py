"""Waivers: a rule's exceptions and suppressions. Each hides some includes from it, or its findings about a file."""

from __future__ import annotations

from collections.abc import Iterable

from incguard.graph.model import Include, IncludeGraph, Suppression
from incguard.graph.view import View
from incguard.policy.rules import Exemption, Rule
from incguard.policy.selection import Matcher, Selection

Waiver = Exemption | Suppression


def waivers_of(rule: Rule, graph: IncludeGraph) -> list[Waiver]:
    suppressions = [each for each in graph.suppressions if rule.id in each.rules]
    in_force = [each for each in suppressions if each.include_line or each.is_for_file]
    return [*in_force, *rule.exemptions]


def covered_files(waivers: Iterable[Waiver]) -> set[int]:
    return {each.file for each in waivers if isinstance(each, Suppression) and each.is_for_file}


def hidden_by(waiver: Waiver, view: View, matcher: Matcher) -> list[Include]:
    if isinstance(waiver, Suppression) and waiver.is_for_file:
        return []
    if isinstance(waiver, Suppression):
        return [include for include in view.includes(waiver.file) if include.line == waiver.include_line]
    hidden: list[Include] = []
    for holders in matcher.select(waiver.holders).split():
        targets = matcher.select(waiver.targets).bind(holders.binding)
        hidden += [each for each in targets.hits_in(view, holders.certain) if each.target not in targets.undecided]
    return hidden


def maybe_excepting(waivers: Iterable[Waiver], include: Include, matcher: Matcher) -> Selection | None:
    """The end of an exception that would take the include, if a file with no folder were in the right one."""
    for waiver in waivers:
        if not isinstance(waiver, Exemption):
            continue
        holders = matcher.select(waiver.holders)
        targets = matcher.select(waiver.targets)
        if include.source in holders.undecided and (targets.hits(include) or include.target in targets.undecided):
            return holders
        if include.source in holders.files and include.target in targets.undecided:
            return targets
    return None


def excepted_holders(waivers: Iterable[Waiver], include: Include, matcher: Matcher) -> set[int]:
    """The files that an exception allows to include what `include` does."""
    holders: set[int] = set()
    for waiver in waivers:
        if isinstance(waiver, Exemption) and matcher.select(waiver.targets).hits(include):
            holders |= matcher.select(waiver.holders).files
    return holders

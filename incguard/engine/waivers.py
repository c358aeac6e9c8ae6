"""Waivers: a rule's exceptions and suppressions. Each hides some includes from it, or its findings about a file."""

from __future__ import annotations

from collections.abc import Iterable

from incguard.graph.model import Include, IncludeGraph, Suppression
from incguard.graph.view import View
from incguard.policy.rules import Exemption, Rule
from incguard.policy.selection import Matcher, Taking

Waiver = Exemption | Suppression


def waivers_of(rule: Rule, graph: IncludeGraph) -> list[Waiver]:
    suppressions = [each for each in graph.suppressions if rule.id in each.rules]
    in_force = [each for each in suppressions if each.include_line or each.is_for_file]
    return [*in_force, *rule.exemptions]


def covered_files(waivers: Iterable[Waiver]) -> set[int]:
    return {each.file for each in waivers if isinstance(each, Suppression) and each.is_for_file}


def hidden_by(waiver: Waiver, view: View, matcher: Matcher, taking: str = Taking.CERTAIN) -> list[Include]:
    if isinstance(waiver, Suppression) and waiver.is_for_file:
        return []
    if isinstance(waiver, Suppression):
        return [include for include in view.includes(waiver.file) if include.line == waiver.include_line]
    hidden: list[Include] = []
    for holders in matcher.select(waiver.holders, taking).split():
        hidden += matcher.select(waiver.targets, taking).bind(holders.binding).hits_in(view, holders.files)
    return hidden


def excepted_holders(waivers: Iterable[Waiver], include: Include, matcher: Matcher) -> set[int]:
    """The files that an exception allows to include what `include` does."""
    holders: set[int] = set()
    for waiver in waivers:
        if isinstance(waiver, Exemption) and matcher.select(waiver.targets).hits(include):
            holders |= matcher.select(waiver.holders).files
    return holders

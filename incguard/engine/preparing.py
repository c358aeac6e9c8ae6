"""Gives a rule what the project declares for it."""

from __future__ import annotations

from incguard.checks import rule_type
from incguard.checks.common.contract import PREPARED
from incguard.declared.context import ProjectFiles
from incguard.graph.view import View
from incguard.policy.rules import Rule
from incguard.policy.selection import Matcher


def prepared(rule: Rule, matcher: Matcher, project: ProjectFiles | None) -> Rule:
    """Raises IncguardError if the declarations cannot be read."""
    prepare = rule_type(rule.type).prepare
    if prepare is None or project is None:
        return rule
    result = prepare(project, View(matcher.graph), matcher.select_in(rule.options))
    return rule._replace(options={**rule.options, PREPARED: result})

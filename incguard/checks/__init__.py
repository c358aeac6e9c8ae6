"""The rule types. Each module holds one, as `RULE`, and is imported only when a config uses it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from incguard.checks.common.contract import Doubt, Options, RuleType, Violation
from incguard.checks.common.coverage import RequiredEvidence, gap_doubts
from incguard.errors import did_you_mean
from incguard.graph.view import View

ENTRY_POINT_GROUP = "incguard.rules"
BUILT_IN = (
    "forbidden",
    "independent",
    "layers",
    "allowed",
    "private",
    "required",
    "acyclic",
    "max-depth",
    "max-includes",
    "max-lines",
    "max-dependents",
    "unresolved",
    "spelling",
    "orphans",
)


def rule_type_names() -> list[str]:
    from importlib.metadata import entry_points

    return [*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names.difference(BUILT_IN))]


@cache
def rule_type(name: str) -> RuleType:
    """Raises LookupError, with a message for the user."""
    if name in BUILT_IN:
        built_in: RuleType = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
        return built_in
    from importlib.metadata import entry_points

    for entry_point in entry_points(group=ENTRY_POINT_GROUP, name=name):
        try:
            custom = entry_point.load()
        except Exception as error:
            raise LookupError(f"the rule type '{name}' ({entry_point.value}) cannot be loaded: {error!r}") from error
        if not isinstance(custom, RuleType):
            raise LookupError(f"the rule type '{name}' ({entry_point.value}) is not an incguard.RuleType.")
        return _with_coverage(custom)
    hint = did_you_mean(name, rule_type_names()) or " `incguard rules` lists them."
    raise LookupError(f"there is no rule type '{name}'.{hint}")


def _with_coverage(custom: RuleType) -> RuleType:
    """A custom type cannot say which files it depends on, so any gap in the graph is a doubt."""

    def check(view: View, options: Options) -> Iterator[Violation | Doubt]:
        yield from custom.check(view, options)
        yield from gap_doubts(view, view.files, RequiredEvidence.STRUCTURE)

    return custom._replace(check=check)

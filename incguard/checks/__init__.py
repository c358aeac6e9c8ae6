"""The rule types. Each module holds one, as `RULE`."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from incguard.checks.contract import RuleType
from incguard.errors import did_you_mean

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint, EntryPoints

ENTRY_POINT_GROUP = "incguard.rules"
BUILT_IN = (
    "forbidden",
    "independent",
    "layers",
    "components",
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
    "guards",
    "cmake-targets",
    "bazel-targets",
    "ros-packages",
    "deps-files",
)


def rule_type_names() -> list[str]:
    custom = _entry_points().names.difference(BUILT_IN)
    return [*BUILT_IN, *sorted(custom)]


@cache
def rule_type(name: str) -> RuleType:
    """Raises LookupError, with a message for the user."""
    if name in BUILT_IN:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        built_in: RuleType = module.RULE
        return built_in
    for entry_point in _entry_points().select(name=name):
        # A custom type cannot say that it has no use for these.
        return _load(entry_point)._replace(reads_text=True, judges_repeats=True)
    hint = did_you_mean(name, rule_type_names()) or " `incguard rules` lists them."
    raise LookupError(f"there is no rule type '{name}'.{hint}")


def _entry_points() -> EntryPoints:
    # It is slow to import, and most configs name no custom type.
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)


def _load(entry_point: EntryPoint) -> RuleType:
    subject = f"the rule type '{entry_point.name}' ({entry_point.value})"
    try:
        custom = entry_point.load()
    except Exception as error:
        raise LookupError(f"{subject} cannot be loaded: {error!r}") from error
    if not isinstance(custom, RuleType):
        raise LookupError(f"{subject} is not an incguard.RuleType.")
    return custom

"""Ties each value that is too high to the added include that raised it, if there is one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet

from incguard.engine.limits.blame import Blame, added_since_table, new_dependents
from incguard.engine.runner import measure_of
from incguard.engine.violations import ViolationInView, files_by_view
from incguard.graph.model import Include
from incguard.graph.view import View
from incguard.policy.rules import Rule


def blame_added_includes(
    rule: Rule, violations: Sequence[ViolationInView], added: AbstractSet[tuple[int, int]]
) -> list[ViolationInView]:
    """Against an older graph the added includes are certain, so each violation moves to the one that raised it."""
    measure = measure_of(rule)
    blames = {view: Blame(view, measure, added, files) for view, files in _files_over_limit(violations).items()}
    blamed = []
    for found in violations:
        if include := _raising_include(found, blames):
            found = _moved_to(include, found)
        blamed.append(found)
    return blamed


def blame_includes_since_table(
    rule: Rule,
    violations: Sequence[ViolationInView],
    table: Mapping[str, frozenset[str]],
    recorded_values: Mapping[str, int | None],
) -> list[ViolationInView]:
    """A baseline's table of includes may be long out of date, so each violation only names the include."""
    measure = measure_of(rule)
    blames = {}
    for view, files in _files_over_limit(violations).items():
        added = added_since_table(view, table)
        if measure and measure.inward and not measure.direct:
            added |= new_dependents(view, table, recorded_values.keys())
        blames[view] = Blame(view, measure, added, files)
    blamed = []
    for found in violations:
        include = _raising_include(found, blames)
        # If the file would fail without the added includes too, they are not why.
        if include and blames[found.view].was_within(found.violation.file, _allowed_value(found, recorded_values)):
            found = found._replace(raised_by=include)
        blamed.append(found)
    return blamed


def _files_over_limit(violations: Sequence[ViolationInView]) -> dict[View, list[int]]:
    return files_by_view(found for found in violations if found.violation.value is not None)


def _raising_include(found: ViolationInView, blames: Mapping[View, Blame]) -> Include | None:
    if found.violation.value is None:
        return None
    return blames[found.view].include_for(found.violation.file)


def _allowed_value(found: ViolationInView, recorded_values: Mapping[str, int | None]) -> int:
    recorded = recorded_values.get(found.view.paths[found.violation.file])
    return max(found.violation.limit or 0, recorded or 0)


def _moved_to(include: Include, found: ViolationInView) -> ViolationInView:
    """At the include, the violations of all the files that it raises become one finding."""
    violation = found.violation
    message = violation.message
    if include.source != violation.file:
        message = f"through this {include.word}, in {found.view.paths[violation.file]}: {message}"
    moved = violation._replace(file=include.source, message=message, include=include, sources=[violation.file])
    return found._replace(violation=moved)

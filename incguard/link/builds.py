"""Sorting compile commands into build contexts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from incguard.cpp.macros import relevant
from incguard.link.settings import BuildFlags, SearchPath, Unit


class Build(NamedTuple):
    name: str
    configuration: BuildFlags
    units: Sequence[Unit]


def group_units(units: Sequence[Unit], base: BuildFlags, tested: Collection[str]) -> list[Build]:
    """Commands that agree on their search paths and on the macros that the project tests are one build."""
    groups: dict[object, tuple[BuildFlags, dict[str, Unit]]] = {}
    for unit in units:
        search, macros = base.over(unit.configuration)
        macros = relevant(macros, tested)
        members = groups.setdefault((search, frozenset(macros.items())), (BuildFlags(search, macros), {}))[1]
        earlier = members.get(unit.path, unit)
        members[unit.path] = unit._replace(forced=tuple(dict.fromkeys(earlier.forced + unit.forced)))
    return [
        Build(f"build {number} ({min(members)})", configuration, list(members.values()))
        for number, (configuration, members) in enumerate(groups.values(), 1)
    ]


def leftover_configuration(units: Sequence[Unit], base: BuildFlags) -> BuildFlags:
    """For files that no command reaches: the macros on which all commands agree, and all their search folders."""
    searches = list(dict.fromkeys(unit.configuration.search for unit in units))
    pooled = SearchPath(
        tuple(dict.fromkeys(folder for search in searches for folder in search.folders)),
        tuple(dict.fromkeys(folder for search in searches for folder in search.quote_folders)),
        unordered=len(searches) > 1,
    )
    agreed = set.intersection(*(set(unit.configuration.macros.items()) for unit in units))
    return base.over(BuildFlags(pooled, dict(agreed)))

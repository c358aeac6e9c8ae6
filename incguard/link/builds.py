"""Sorting compile commands and variants into builds. A build is known by its position, and a set of them by a mask."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from incguard.cpp.expansion import Macros
from incguard.cpp.expression import names_in
from incguard.cpp.macros import BuildMacros, ProjectDefinitions, relevant_macros
from incguard.link.settings import BuildFlags, SearchPath, SourceSettings, Unit


class Build(NamedTuple):
    variant: str | None
    flags: BuildFlags
    # With none, it takes the files that no command reaches, and those that unresolved includes may mean.
    units: Sequence[Unit] = ()


class _Group(NamedTuple):
    flags: BuildFlags
    units: dict[str, Unit]  # by path

    def add(self, unit: Unit) -> None:
        """A file that is compiled twice gets the forced headers of both commands."""
        earlier = self.units.get(unit.path, unit)
        forced = dict.fromkeys(earlier.forced + unit.forced)
        self.units[unit.path] = unit._replace(forced=tuple(forced))


def list_builds(settings: SourceSettings, units: Sequence[Unit], tested: Collection[str]) -> list[Build]:
    """For each variant, those of the commands, and then the one for the other files."""
    of_other_files = BuildFlags()
    if units:
        of_other_files = _pooled_flags(units)
    builds = []
    for variant, base in settings.flags.items():
        for group in _group_units(units, base, tested):
            builds.append(Build(variant, group.flags, list(group.units.values())))
        builds.append(Build(variant, base.over(of_other_files)))
    return builds


def _group_units(units: Sequence[Unit], base: BuildFlags, tested: Collection[str]) -> Collection[_Group]:
    """Commands that agree on their search paths and on the macros that the project tests are one build."""
    groups: dict[object, _Group] = {}
    for unit in units:
        flags = base.over(unit.flags)
        macros = relevant_macros(flags.macros, tested)
        key = (flags.search, frozenset(macros.items()))
        if key not in groups:
            groups[key] = _Group(BuildFlags(flags.search, macros), {})
        groups[key].add(unit)
    return groups.values()


def _pooled_flags(units: Sequence[Unit]) -> BuildFlags:
    """The macros on which all commands agree, and all their search folders."""
    # Thousands of units may share their flags, and a set of macros for each would take gigabytes.
    units = list({id(unit.flags): unit for unit in units}.values())
    searches = list(dict.fromkeys(unit.flags.search for unit in units))
    folders = dict.fromkeys(chain.from_iterable(search.folders for search in searches))
    quote_folders = dict.fromkeys(chain.from_iterable(search.quote_folders for search in searches))
    frameworks = dict.fromkeys(chain.from_iterable(search.frameworks for search in searches))
    pooled = SearchPath(
        folders=tuple(folders),
        quote_folders=tuple(quote_folders),
        unordered=len(searches) > 1,
        frameworks=tuple(frameworks),
        ignores_case=all(search.ignores_case for search in searches),
        late_folders=_always_late(searches),
        searches_includers=all(search.searches_includers for search in searches),
    )
    agreed = set(units[0].flags.macros.items()).intersection(*(unit.flags.macros.items() for unit in units))
    return BuildFlags(pooled, dict(agreed))


def _always_late(searches: Sequence[SearchPath]) -> tuple[str, ...]:
    late = {folder for search in searches for folder in search.late_folders}
    early = {folder for search in searches for folder in search.folders if folder not in search.late_folders}
    return tuple(sorted(late - early))


class MacroGroups:
    """The builds whose macros must leave the same directives of a file alive."""

    def __init__(self, given: Sequence[Macros], definitions: ProjectDefinitions) -> None:
        """`given` has each build's."""
        self.of_build: list[BuildMacros] = []
        distinct: dict[object, BuildMacros] = {}
        # For each macro, the builds that know of it: all of them, and by its value.
        self._knowing: dict[str, int] = defaultdict(int)
        self._by_value: dict[tuple[str, str | None], int] = defaultdict(int)
        for build, macros in enumerate(given):
            key = frozenset(macros.items())
            if key not in distinct:
                distinct[key] = BuildMacros(macros, definitions)
            self.of_build.append(distinct[key])
            for name, value in distinct[key].known.items():
                self._knowing[name] |= 1 << build
                self._by_value[name, value] |= 1 << build
        self._all = (1 << len(given)) - 1

    def alike(self, build: int, names: Iterable[str]) -> int:
        """The builds that agree with this one on these macros, and on those that they lead to."""
        names = set(names)
        known = relevant_macros(self.of_build[build].known, names)
        for body in known.values():
            names.update(names_in(body or ""))
        builds = self._all
        for name in names:
            if name in known:
                builds &= self._by_value[name, known[name]]
            else:
                builds &= ~self._knowing.get(name, 0)
        return builds

"""Sorting compile commands and variants into builds. A build is known by its position, and a set of them by a mask."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from incguard.cpp.expression import Macros, names_in
from incguard.cpp.macros import BuildMacros, ProjectDefinitions, relevant_macros
from incguard.graph.bitsets import bits_of, mask_of
from incguard.graph.names import folder_of
from incguard.link.sources import BuildFlags, SearchPath, SourceSettings, Unit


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
        flags = base.for_command(unit.flags)
        macros = relevant_macros(flags.macros, tested)
        # MSVC searches the unit's own folder too.
        key = (flags.search, frozenset(macros.items()), flags.search.searches_includers and folder_of(unit.path))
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
        borrowed=(*quote_folders, *folders),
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


# Joins builds into contexts. The rules run once for each context, so there should be few.


class Disagreement(NamedTuple):
    """Builds that all reach some file, and differ in one of its includes."""

    having: int
    lacking: int


class ModuleUse(NamedTuple):
    importing: int
    compiling: int  # the builds that have a command for the module


class Context(NamedTuple):
    name: str
    variant: str | None
    builds: int


def merge_builds(builds: Sequence[Build], disagreements: Collection[Disagreement], in_use: int) -> list[Context]:
    """Commands that agree on every file that they share are one context: each unit reaches there what it does alone.

    `in_use` are the builds that reach any file.
    """
    variants = list(dict.fromkeys(build.variant for build in builds))
    contexts = []
    for variant in variants:
        numbers = [number for number, build in enumerate(builds) if build.variant == variant]
        *of_commands, of_other_files = numbers
        for count, group in enumerate(_agreeing_groups(mask_of(of_commands), disagreements), 1):
            first_unit = min(unit.path for number in bits_of(group) for unit in builds[number].units)
            contexts.append(Context(_name(f"build {count} ({first_unit})", variant, variants), variant, group))

        bit = 1 << of_other_files
        if not of_commands:
            contexts.append(Context(variant or _name("default", None, variants), variant, bit))
        elif in_use & bit:
            contexts.append(Context(_name("not built", variant, variants), variant, bit))
    return contexts


def with_imported_builds(context: Context, builds: Sequence[Build], uses: Collection[ModuleUse]) -> Context:
    """A chain goes on through a module as that module's own command has it."""
    if not uses:
        return context
    of_variant = mask_of([number for number, build in enumerate(builds) if build.variant == context.variant])
    members = 0
    grown = context.builds
    while grown != members:
        members = grown
        for use in uses:
            if use.importing & grown:
                grown |= use.compiling & of_variant
    return context._replace(builds=members)


def _agreeing_groups(builds: int, disagreements: Collection[Disagreement]) -> list[int]:
    among_these = {(having & builds, lacking & builds) for having, lacking in disagreements}
    sides = sorted((having, lacking) for having, lacking in among_these if having and lacking)
    groups = []
    while builds:
        first = builds & -builds
        group = builds
        for having, lacking in sides:
            if group & having and group & lacking:
                group &= ~_side_to_leave_out(group & having, group & lacking, first)
        groups.append(group)
        builds &= ~group
    return groups


def _side_to_leave_out(one: int, other: int, first: int) -> int:
    """The smaller, unless the group's first build is in it."""
    smaller, larger = sorted((one, other), key=int.bit_count)
    if smaller & first:
        return larger
    return smaller


def _name(name: str, variant: str | None, variants: Collection[str | None]) -> str:
    if variant is not None:
        return f"{variant}: {name}"
    if name in variants:
        return f"{name} (no variant)"
    return name

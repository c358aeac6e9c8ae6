"""Joins builds into contexts. The rules run once for each context, so there should be few."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from incguard.graph.bitsets import bits_of, mask_of
from incguard.link.builds import Build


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

"""A revision has only today's build, since CMake is never run. What a change did to it is read off the CMake files.

Where the text leaves that in doubt, the revision is given the benefit, so that a finding counts as new.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from incguard.declared.cmake.links import INTERFACE_LIBRARY, Links, among
from incguard.declared.cmake.named_files import NamedFiles
from incguard.declared.cmake.owners import Consumers
from incguard.declared.cmake.sides import Sides
from incguard.declared.cmake.written import (
    INTERFACE,
    ORDER,
    PRIVATE,
    PUBLIC,
    SEARCHING_COMMANDS,
    Definition,
    Written,
    WrittenLink,
)
from incguard.declared.switches import Line
from incguard.declared.targets import Key
from incguard.fs.snapshot import path_below
from incguard.graph.endings import is_unit
from incguard.graph.names import folder_of, name_of, without_ending
from incguard.graph.view import View
from incguard.readers.cmake.language import Conditions, follows
from incguard.readers.cmake.reply import Call, ReplyTarget

_ALL = -1  # as a mask of targets


class Changes(NamedTuple):
    """What a change may have done to one configuration. Paths are full ones."""

    old_links: Mapping[Key, Links]
    narrowed: AbstractSet[Key] = frozenset()
    gained: Mapping[Key, set[str]] = MappingProxyType({})
    lost: Mapping[Key, set[str]] = MappingProxyType({})
    macros: Mapping[Key, set[str]] = MappingProxyType({})
    new_folders: AbstractSet[str] = frozenset()


def changes_to(built: Mapping[Key, ReplyTarget], links: Mapping[Key, Links], sides: Sides, source: str) -> Changes:
    old_links = _links_before(links, sides)
    return Changes(
        old_links=old_links,
        narrowed=_targets_narrowed(sides),
        gained=_files_gained(sides, built.values()),
        lost=_files_lost(sides),
        macros=_macros_changed(sides, built, links, old_links),
        new_folders=_folders_gained(sides, built.values(), source),
    )


def _links_before(links: Mapping[Key, Links], sides: Sides) -> dict[Key, Links]:
    """Today's, with those that the change may have taken away."""
    then, today = sides.then, sides.sure_today
    before = {
        key: replace(each, compile=set(each.compile), interface=set(each.interface)) for key, each in links.items()
    }
    for name in then.libraries.keys() - today.libraries.keys() - before.keys():
        before[name] = Links(name, INTERFACE_LIBRARY, is_imported=False)
    for link in among(before, _removed_links(then, today)):
        before[link.user].add(link.used, link.keyword)
    for lost in then.given - today.given:
        for used in before if lost.user in before and then.is_unknown_alias(lost.value) else ():
            before[lost.user].add(used, PRIVATE if lost.heading.endswith(PRIVATE) else PUBLIC)
    return before


def _removed_links(then: Written, today: Written) -> list[WrittenLink]:
    # Once a helper links its arguments in another way, the same call may mean less.
    relinked = {each.user for each in then.given - today.given if each.is_relayed}
    kept: dict[WrittenLink, list[Conditions]] = defaultdict(list)
    for link in today.links:
        if not (link.heading and link.user in relinked):
            kept[link._replace(is_sure=False, conditions=())].append(link.conditions)
    return [
        link
        for link in then.links
        if link.keyword != ORDER and not follows([link.conditions], kept[link._replace(is_sure=False, conditions=())])
    ]


def _targets_narrowed(sides: Sides) -> set[Key]:
    """Those that may have lost a search folder. The text does not show which, as for an imported library."""
    then, today = sides.then, sides.sure_today
    return {each.user for each in then.given - today.given} | {target for target, _ in today.hidden - then.hidden}


def _folders_gained(sides: Sides, targets: Iterable[ReplyTarget], source: str) -> set[str]:
    """By full path, the search folders that no target may have had."""
    folders = NamedFiles({folder: folder for each in targets for folder in each.search}, source)

    def named_by(written: Written) -> dict[str, set[Conditions]]:
        named = defaultdict(set)
        for command in written.named(*SEARCHING_COMMANDS):
            for value in written.values(command, command.arguments):
                for folder in folders.meant_by(value.replace("${PROJECT_SOURCE_DIR}", "${CMAKE_SOURCE_DIR}"), command):
                    named[folder].add(written.conditions_of(command))
        return named

    before = named_by(sides.sure_then)
    return {folder for folder, conditions in named_by(sides.today).items() if not follows(conditions, before[folder])}


def redirected_lines(view: View, folders: Collection[str]) -> set[Line]:
    """The includes that find their header in one of these folders, and that may have meant a namesake."""
    by_name = defaultdict(list)
    for file in view.files if folders else ():
        by_name[name_of(view.paths[file])].append(view.paths[file])
    lines = set()
    for include in view.includes_in(view.files) if folders else ():
        spelling = include.spelling or ""
        folder = view.paths[include.target].removesuffix(spelling)
        namesakes = [path for path in by_name.get(name_of(spelling), ()) if f"/{path}".endswith(f"/{spelling}")]
        if folder in folders and folder != folder_of(view.paths[include.source]) and len(namesakes) > 1:
            lines.add((include.source, include.line))
    return lines


def _files_gained(sides: Sides, targets: Collection[ReplyTarget]) -> dict[Key, set[str]]:
    """By full path, each target's new sources, and the headers that it took over, swapped or made private."""
    gained: dict[Key, set[str]] = defaultdict(set)
    before = _listers(sides.sure_then, sides)
    for path, listers in _listers(sides.today, sides).items():
        was_anothers = bool(before[path].keys() - listers.keys())
        for target, conditions in listers.items():
            had_namesake = target in sides.then.listing.get(os.path.basename(path), ())
            if (is_unit(path) or was_anothers or had_namesake) and not follows(
                conditions, before[path].get(target, ())
            ):
                gained[target].add(path)
    for target, path in _moved_between_globs(sides, targets):
        gained[target].add(path)
    hidden = sides.today.hidden - sides.sure_then.hidden
    for each in targets:
        gained[each.name].update(path for path in each.private if (each.name, os.path.basename(path)) in hidden)
    for each in _newly_built(sides, targets):
        gained[each.name] |= each.listed
    return dict(gained)


def _moved_between_globs(sides: Sides, targets: Iterable[ReplyTarget]) -> Iterator[tuple[Key, str]]:
    """A glob in a loop or a helper seems to give each target all files. A moved one was with its old neighbours."""
    by_folder = defaultdict(set)
    for each in targets if sides.moved_from else ():
        for path in each.listed:
            by_folder[os.path.dirname(path)].add(each.name)
    # Only a glob gives a file by its full path.
    for user, path, _ in sides.then.listed:
        neighbours = by_folder[os.path.dirname(sides.moved_from[path])] if path in sides.moved_from else set()
        if neighbours and user not in neighbours:
            yield user, path


def _files_lost(sides: Sides) -> dict[Key, set[str]]:
    """By full path, those that each target may have had, and that others list today."""
    lost: dict[Key, set[str]] = defaultdict(set)
    today = _listers(sides.sure_today, sides)
    for path, listers in _listers(sides.then, sides).items():
        for target, conditions in listers.items():
            if today[path].keys() - {target} and not follows(conditions, today[path].get(target, ())):
                lost[target].add(path)
    return dict(lost)


def _listers(written: Written, sides: Sides) -> dict[str, dict[str, set[Conditions]]]:
    """For a file, the targets that list it, each with the conditions for that."""
    listers: dict[str, dict[str, set[Conditions]]] = defaultdict(lambda: defaultdict(set))
    for user, value, command in written.listed:
        expression = value.rpartition(">:")[0]
        conditions = written.conditions_for(user, command) + ((expression,) if expression else ())
        for path in sides.files.meant_by(value, command):
            listers[path][user].add(conditions)
    return listers


def _newly_built(sides: Sides, targets: Iterable[ReplyTarget]) -> list[ReplyTarget]:
    """Those whose command is new, or may not have been run."""
    then, today = sides.sure_then, sides.today
    before: dict[tuple[str, str, tuple[str, ...]], list[Conditions]] = defaultdict(list)
    for command in then.commands:
        before[command.file, command.name, command.arguments].append(then.conditions_of(command))
    calls = set()
    for command in today.commands:
        conditions = before.get((command.file, command.name, command.arguments))
        if command.file in sides.newly_read or (conditions and not follows([today.conditions_of(command)], conditions)):
            calls.add(Call(command.file, command.line))
    new_names = _new_names(then, today)
    return [
        each
        for each in targets
        if each.declared_at in calls
        or (each.name not in then.declared and any(name in each.name for name in new_names[each.declared_at]))
    ]


def _new_names(then: Written, today: Written) -> dict[Call | None, list[str]]:
    """For each call, the names that no such call in its file started with before, as `a` for add_tool(a.c)."""
    old = {(each.file, each.name, name) for each in then.commands for name in then.names_made_by(each)}
    new: dict[Call | None, list[str]] = defaultdict(list)
    for each in today.commands:
        names = [name for name in today.names_made_by(each) if (each.file, each.name, name) not in old]
        new[Call(each.file, each.line)] += [without_ending(name_of(name)) for name in names if name_of(name)]
    return new


def _macros_changed(
    sides: Sides, built: Mapping[Key, ReplyTarget], links: Mapping[Key, Links], old_links: Mapping[Key, Links]
) -> dict[Key, set[str]]:
    """For each target, those that it may have had in another way. #cmakedefine makes a macro of any variable."""
    compiling = [key for key, each in built.items() if each.commands]
    consumers, old_consumers = Consumers(links, compiling), Consumers(old_links, compiling)
    then, today = sides.then.settings, sides.today.settings
    masks = {name: _ALL for name in then.keys() | today.keys() if then.get(name) != today.get(name)}
    for one, other in [
        (_holders(sides.then, built, old_consumers), _holders(sides.sure_today, built, consumers)),
        (_holders(sides.today, built, consumers), _holders(sides.sure_then, built, old_consumers)),
    ]:
        for way, mask in one.items():
            if only_in_one := mask & ~other[way]:
                masks[way[0]] = masks.get(way[0], 0) | only_in_one
    return {key: {name for name, mask in masks.items() if mask & bit} for key, bit in consumers.bits.items()}


def _holders(written: Written, built: Mapping[Key, ReplyTarget], consumers: Consumers) -> dict[tuple[str, ...], int]:
    """For a macro's name, followed by all that decides whether and how it is given, the targets that get it."""
    holders: dict[tuple[str, ...], int] = defaultdict(int)
    for each in written.definitions:
        way = (each.name, each.text, *written.conditions_of(each.command))
        mask = _reach(each, written, built, consumers)
        if mask is None:
            holders[(*way, each.command.arguments[0], each.keyword)] = _ALL
        else:
            holders[way] |= mask
    return holders


def _reach(
    definition: Definition, written: Written, built: Mapping[Key, ReplyTarget], consumers: Consumers
) -> int | None:
    """None if the text does not show it."""
    command = definition.command
    folder, name = os.path.split(command.file)
    if command.name == "target_compile_definitions" and definition.keyword and (user := written.sure_user(command)):
        own = 0 if definition.keyword == INTERFACE else consumers.bits.get(user, 0)
        return own if definition.keyword == PRIVATE else own | consumers.of.get(user, 0)
    if (
        command.name in ("add_definitions", "add_compile_definitions")
        and name == "CMakeLists.txt"
        and not command.helper
    ):
        return consumers.mask_of(key for key, each in built.items() if path_below(each.folder, folder) is not None)
    return None

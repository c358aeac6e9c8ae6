"""A revision has only today's build, since CMake is never run. What a change did to it is read off the CMake files.

Where the text leaves that in doubt, the revision is given the benefit, so that a finding counts as new.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from incguard.declared.cmake.links import INTERFACE_LIBRARY, Links, among
from incguard.declared.cmake.written import ORDER, PRIVATE, PUBLIC, Conditions, Written, WrittenLink
from incguard.declared.targets import Key
from incguard.fs.snapshot import path_below
from incguard.graph.endings import is_source, is_unit
from incguard.graph.names import name_of, without_ending
from incguard.readers.cmake.language import Command
from incguard.readers.cmake.reply import Call, ReplyTarget


def sure_part(written: Written, other: Written) -> Written:
    """One side of a change, less what may take effect only on the other side for the sake of a condition elsewhere.

    That condition is on a variable's value, on the removal of one, or on an earlier return().
    """
    own, others = _effects(written), _effects(other)
    left: set[tuple[str, tuple[str, ...]]] = set()  # the files and helpers that may have returned
    commands = []
    for command in written.commands:
        sure = command
        effects = _effects_of(command)
        if command.name == "return" or command.arguments[:1] == ("REMOVE_ITEM",):
            is_new = any(not _follows([written.conditions_of(command)], others[each]) for each in effects)
            if is_new and command.name == "return":
                left.add((command.file, command.helper))
            elif is_new:
                sure = command._replace(conditions=())
        elif effects:
            unsure = {
                each.value for each in effects if not all(_follows([theirs], own[each]) for theirs in others[each])
            }
            sure = command._replace(arguments=tuple(word for word in command.arguments if word not in unsure))
        if (command.file, command.helper) in left:
            sure = sure._replace(conditions=("unless it has returned", *sure.conditions))
        commands.append(sure)
    return written.with_commands(commands)


class _Effect(NamedTuple):
    file: str
    verb: str
    variable: str = ""
    value: str = ""


def _effects(written: Written) -> dict[_Effect, list[Conditions]]:
    effects = defaultdict(list)
    for command in written.commands:
        for effect in _effects_of(command):
            effects[effect].append(written.conditions_of(command))
    return effects


def _effects_of(command: Command) -> list[_Effect]:
    match command.name, command.arguments:
        case "return", _:
            return [_Effect(command.file, "return")]
        case ("set", (variable, *values)) | ("list", ("APPEND" | "PREPEND", variable, *values)):
            return [_Effect(command.file, "add", variable, value) for value in values if value != variable]
        case "list", ("REMOVE_ITEM", variable, *values):
            return [_Effect(command.file, "remove", variable, value) for value in values]
    return []


def links_before(links: Mapping[Key, Links], then: Written, today: Written) -> dict[Key, Links]:
    """Today's, with those that the change may have taken away."""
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
        if link.keyword != ORDER and not _follows([link.conditions], kept[link._replace(is_sure=False, conditions=())])
    ]


def targets_narrowed(then: Written, today: Written) -> set[Key]:
    """Those that may have lost a search folder. The text does not show which, as for an imported library."""
    return {each.user for each in then.given - today.given} | {target for target, _ in today.hidden - then.hidden}


def files_gained(then: Written, today: Written, targets: Collection[ReplyTarget]) -> set[tuple[Key, str]]:
    """Each target with the name of a source that is new to it, or of a header that it took over or made private."""
    gained = today.hidden - then.hidden
    for (target, name), conditions in today.listed.items():
        was_anothers = is_source(name) and then.listing.get(name, set()) - today.listing[name]
        if (is_unit(name) or was_anothers) and not _follows(conditions, then.listed.get((target, name), ())):
            gained.add((target, name))
    for each in _newly_built(then, today, targets):
        gained.update((each.name, os.path.basename(path)) for path in each.listed)
    return gained


def _newly_built(then: Written, today: Written, targets: Iterable[ReplyTarget]) -> list[ReplyTarget]:
    """Those whose command is new, or may not have been run."""
    files = {file for file, conditions in today.entered.items() if not _follows(conditions, then.entered.get(file, ()))}
    files &= then.files
    folders = [os.path.dirname(file) for file in files if os.path.basename(file) == "CMakeLists.txt"]
    before: dict[tuple[str, str, tuple[str, ...]], list[Conditions]] = defaultdict(list)
    for command in then.commands:
        before[command.file, command.name, command.arguments].append(then.conditions_of(command))
    calls = set()
    for command in today.commands:
        conditions = before.get((command.file, command.name, command.arguments))
        if command.file in files or (conditions and not _follows([today.conditions_of(command)], conditions)):
            calls.add(Call(command.file, command.line))
    new_names = _new_names(then, today)
    return [
        each
        for each in targets
        if each.declared_at in calls
        or any(path_below(each.folder, folder) is not None for folder in folders)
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


def _follows(premises: Iterable[Conditions], conclusions: Iterable[Conditions]) -> bool:
    """Whether one of the second plainly holds wherever one of the first does."""
    return any(_implies(first, second) for first, second in product(premises, conclusions))


def _implies(first: Conditions, second: Conditions) -> bool:
    """As `A AND B` implies `A`, and that implies `A OR B`."""
    if first[: len(second)] == second:
        return not second or {"OR", "else", "elseif"}.isdisjoint(first[len(second) :])
    added = second[len(first) :]
    return second[: len(first)] == first and added[0] == "OR" and {"AND", "else", "elseif"}.isdisjoint(added)


def macros_changed(then: Written, today: Written) -> set[str]:
    """With the variables, since #cmakedefine makes a macro of one."""
    variables = then.settings.keys() | today.settings.keys()
    changed = {name for name in variables if then.settings.get(name) != today.settings.get(name)}
    return changed | {definition[0] for definition in then.definitions ^ today.definitions}

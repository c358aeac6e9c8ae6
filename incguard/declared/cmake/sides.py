"""The CMake files on the two sides of a change: what may take effect on each, and what does if it does on the other."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection
from itertools import filterfalse
from typing import NamedTuple

from incguard.declared.cmake.named_files import NamedFiles
from incguard.declared.cmake.written import Written, read_commands
from incguard.fs.snapshot import Snapshot, Tree, path_below
from incguard.graph.endings import is_source
from incguard.readers.cmake.language import Command, Conditions, change_by, follows
from incguard.readers.cmake.reply import Reply

_JUMPS = ("return", "continue", "break")


class Sides(NamedTuple):
    then: Written
    today: Written
    sure_then: Written
    sure_today: Written
    newly_read: set[str]  # the old CMake files that only today's build may have read
    files: NamedFiles
    moved_from: dict[str, str]  # by today's full path


def read_sides(written: Written, reply: Reply, cmake_files: Collection[str], old_tree: Tree, disk: Snapshot) -> Sides:
    """`cmake_files` are those of the project that today's build has read."""
    listed = {path for targets in reply.configurations.values() for each in targets.values() for path in each.listed}
    old_paths = {os.path.normpath(old_tree.full_path(path)) for path in old_tree.files}
    paths = _todays_paths(old_tree, old_paths, {*filter(is_source, listed), *cmake_files})
    files = NamedFiles(paths, reply.source)
    today = written.with_commands(files.without_globs(written.commands, listed))

    # Today's build does not name the files that were deleted, nor those that it has stopped reading.
    all_cmake_files = set(filter(_is_cmake_file, paths.values()))
    read = {*cmake_files, *filterfalse(disk.is_file, all_cmake_files)}
    while True:
        commands = read_commands(old_tree.snapshot, [path for path in paths if paths[path] in read])
        commands = files.without_globs(commands, old_paths)
        then = today.with_commands([each._replace(file=paths[each.file]) for each in commands])
        dropped = _entered_only_by(then, _sure_part(today, then), files) - read
        if not dropped:
            break
        read |= dropped

    newly_read = _with_all_below(_entered_only_by(today, _sure_part(then, today), files) & then.files, then, files)
    then = then.with_commands(
        [
            each._replace(conditions=(*each.conditions, "if it is read")) if each.file in newly_read else each
            for each in then.commands
        ]
    )
    moved_from = {new: old for old, new in paths.items() if old != new}
    return Sides(then, today, _sure_part(then, today), _sure_part(today, then), newly_read, files, moved_from)


def _is_cmake_file(path: str) -> bool:
    return path.endswith(("CMakeLists.txt", ".cmake"))


def _todays_paths(old_tree: Tree, old: Collection[str], present: Collection[str]) -> dict[str, str]:
    """For each source or CMake file of either side. The revision's tree knows a moved file by both of its paths."""
    paths = {path: path for path in old if is_source(path) or _is_cmake_file(path)}
    for path in sorted(set(present) - paths.keys()):
        if moved_from := old_tree.real(old_tree.relative(path) or ""):
            paths[os.path.normpath(old_tree.full_path(moved_from))] = path
        paths[path] = path
    return paths


def _entries(written: Written, files: NamedFiles) -> dict[str, list[Command]]:
    """For a CMake file, the commands that have it read."""
    entries = defaultdict(list)
    for command in written.named("add_subdirectory", "include"):
        ending = ".cmake" if command.name == "include" else "/CMakeLists.txt"
        for value in written.values(command, command.arguments[:1]):
            for file in files.meant_by(value.removesuffix(".cmake") + ending, command):
                entries[file].append(command)
    return entries


def _entered_only_by(written: Written, other: Written, files: NamedFiles) -> set[str]:
    others = _entries(other, files)
    return {
        file
        for file, commands in _entries(written, files).items()
        if not follows(map(written.conditions_of, commands), set(map(other.conditions_of, others[file])))
    }


def _with_all_below(starts: set[str], written: Written, files: NamedFiles) -> set[str]:
    """With the files that only these lead to. Subfolders count too, since a loop may compute their names."""
    folders = [os.path.dirname(file) for file in starts if os.path.basename(file) == "CMakeLists.txt"]
    lists = [file for file in written.files if os.path.basename(file) == "CMakeLists.txt"]
    reached = starts | {file for file in lists if any(path_below(file, folder) for folder in folders)}
    enterers = {file: {each.file for each in commands} for file, commands in _entries(written, files).items()}
    while more := {file for file in enterers.keys() - reached if enterers[file] <= reached}:
        reached |= more
    return reached


def _sure_part(written: Written, other: Written) -> Written:
    """One side of a change, less what may take effect only on the other side for the sake of a condition elsewhere.

    That condition is on a variable's value, on the removal or the overwriting of one, or on an earlier return(),
    continue() or break().
    """
    own, others = _effects(written), _effects(other)
    left: set[tuple[str, tuple[str, ...]]] = set()  # the files and helpers that may have returned
    is_skipped = False  # as far as the end of the loop
    commands = []
    for command in written.commands:
        effects = _effects_of(command)
        conditions = written.conditions_of(command)
        losses = [each for each in effects if each.verb != "add"]
        is_new_loss = any(_is_new(conditions, own[each], others[each]) for each in losses)
        gains = [each for each in effects if each.verb == "add"]
        unsure = {each.value for each in gains if not all(follows([theirs], own[each]) for theirs in others[each])}
        sure = command._replace(arguments=tuple(word for word in command.arguments if word not in unsure))
        if is_new_loss and command.name == "return":
            left.add((command.file, command.helper))
        elif is_new_loss and command.name in _JUMPS:
            is_skipped = True
        elif command.name in ("endforeach", "endwhile"):
            is_skipped = False
        elif is_new_loss:
            sure = sure._replace(conditions=())
        if is_skipped or (command.file, command.helper) in left:
            sure = sure._replace(conditions=("unless it is skipped", *sure.conditions))
        commands.append(sure)
    return written.with_commands(commands)


def _is_new(conditions: Conditions, own: Collection[Conditions], others: Collection[Conditions]) -> bool:
    """Whether no command on the other side matches this one. Those that this side has too are other commands."""
    return conditions not in others and not follows([conditions], set(others).difference(own))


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
    if command.name in _JUMPS:
        return [_Effect(command.file, command.name)]
    change = change_by(command) if command.name in ("set", "list") else None
    if change is None:
        return []
    verb = "remove" if change.verb == "remove" else "add"
    effects = [_Effect(command.file, verb, change.variable, each) for each in change.values if each != change.variable]
    return [*effects, _Effect(command.file, "start", change.variable)] if change.verb == "start" else effects

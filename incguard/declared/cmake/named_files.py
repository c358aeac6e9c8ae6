"""The files that the words of a CMake command mean: by a path, or by a glob."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from incguard.graph.endings import is_source
from incguard.readers.cmake.language import VARIABLE, Command, Variables, with_folder_of

_GLOB_OPTIONS = {"CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS", "LIST_DIRECTORIES", "RELATIVE"}
_WILDCARD = re.compile(r"(\$\{\w+\}|\[\w+\]|[*?])")


class NamedFiles:
    """`paths` has today's full path for each that a file has or had. `source` is the project's top folder."""

    def __init__(self, paths: Mapping[str, str], source: str) -> None:
        self._paths = paths
        self._source = source
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_folder: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            self._by_name[os.path.basename(path)].add(path)
            self._by_folder[_slashed(os.path.dirname(path))].add(path)

    def meant_by(self, value: str, command: Command) -> set[str]:
        """Where its folder is not known, all whose paths end in the same way."""
        path = self._with_known_folder(re.sub(r"^\$<.*:(?![/\\])|>+$", "", value), command)
        beside = os.path.normpath(os.path.join(os.path.dirname(command.file), path))
        if beside in self._paths:
            return {self._paths[beside]}
        # In a helper or an included file, the current folder is the caller's.
        tail = os.path.normpath(re.sub(r"^\$<.*:|^.*(\}|\.\.)/|>+$", "", value))
        namesakes = self._by_name.get(os.path.basename(tail), set())
        return {self._paths[each] for each in namesakes if each.endswith(os.sep + tail)}

    def without_globs(self, commands: list[Command], present: Collection[str]) -> list[Command]:
        """Each glob as a list of the files that it takes among those `present`, and each filter as a removal."""
        for rewrite in (partial(self._glob_as_list, present), self._filter_as_removal):
            commands = list(map(partial(rewrite, Variables(commands)), commands))
        return commands

    def _glob_as_list(self, present: Collection[str], variables: Variables, command: Command) -> Command:
        if not (patterns := glob_patterns(command)):
            return command
        values = set().union(*(variables.expand(each, command) for each in patterns))
        matching = {path for each in values for path in self._taken_by(each, command)}
        taken = sorted(self._paths[path] for path in matching if path in present)
        # A pattern stays, since it may be one for libraries.
        words = (*command.arguments[1:2], *patterns, *taken)
        if command.name == "file":
            return command._replace(name="set", arguments=words)
        return command._replace(name="list", arguments=("APPEND", *words))

    def _taken_by(self, pattern: str, command: Command) -> list[str]:
        is_run_elsewhere = bool(command.helper) or os.path.basename(command.file) != "CMakeLists.txt"
        here = "${CALLER}" if is_run_elsewhere else os.path.dirname(command.file)
        if is_run_elsewhere:
            pattern = pattern.replace("${CMAKE_CURRENT_SOURCE_DIR}", here)
        pattern = self._with_known_folder(pattern, command)
        full = pattern if pattern.startswith("$") else os.path.join(here, pattern)
        folder, _, name = _slashed(os.path.normpath(full)).rpartition("/")
        below = "(/.*)?" if command.arguments[0] == "GLOB_RECURSE" else ""
        folders = filter(re.compile(_glob_regex(folder) + below).fullmatch, self._by_folder)
        has_name = re.compile(_glob_regex(name)).fullmatch
        return [path for each in folders for path in self._by_folder[each] if has_name(os.path.basename(path))]

    def _filter_as_removal(self, variables: Variables, command: Command) -> Command:
        match command.name, command.arguments:
            case "list", ("REMOVE_ITEM", variable, *words):
                values = set().union(*(variables.expand(word, command) for word in words))
                meant = [self.meant_by(each, command) for each in values]
                removed = set(words).union(filter(is_source, values), *meant)
            case "list", ("FILTER", variable, mode, "REGEX", regex):
                values = variables.expand(f"${{{variable}}}", command)
                removed = _filtered_out(values, regex, mode == "EXCLUDE", command)
            case _:
                return command
        return command._replace(arguments=("REMOVE_ITEM", variable, *sorted(removed)))

    def _with_known_folder(self, path: str, command: Command) -> str:
        return with_folder_of(command, path).replace("${CMAKE_SOURCE_DIR}", self._source)


def glob_patterns(command: Command) -> list[str]:
    match command.name, command.arguments:
        case "aux_source_directory", (folder, _):
            return [f"{folder}/*"]
        case "file", ("GLOB" | "GLOB_RECURSE", _, *words):
            return [word for word in words if word and word not in _GLOB_OPTIONS]
    return []


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def _glob_regex(pattern: str) -> str:
    """A variable may stand for anything."""
    wildcards = {"*": "[^/]*", "?": "[^/]"}
    parts = _WILDCARD.split(pattern)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [".*" if VARIABLE.match(part) else wildcards.get(part, part) for part in parts[1::2]]
    return "".join(parts)


def _filtered_out(values: Collection[str], regex: str, is_excluding: bool, command: Command) -> set[str]:
    try:
        compiled = re.compile(VARIABLE.sub(".*", regex).replace("\\\\", "\\"))
    except re.error:
        # CMake's dialect is not quite Python's.
        return set()
    # A glob may give its paths from the current folder.
    here = os.path.join(os.path.dirname(command.file), "")
    matching = {each for each in values if any(map(compiled.search, map(_slashed, [each, each.removeprefix(here)])))}
    return matching if is_excluding else set(values) - matching

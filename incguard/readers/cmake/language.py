"""The commands of a CMake file, as they are written. Nothing is run, so they show only what a build may do."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?xs)
      \#\[(?P<fence>=*)\[ .*? \](?P=fence)\] | \#[^\n]*
    | \[(?P<long_fence>=*)\[ (?P<long>.*?) \](?P=long_fence)\]
    | "(?P<quoted> (?:\\.|[^"\\])* )"
    | (?P<bracket> [()] )
    | (?P<word> (?:\\.|[^\s()"\#\\])+ )
    """
)
VARIABLE = re.compile(r"\$\{(\w+)\}")
_MAX_EXPANSIONS = 500  # of one word
_OTHER_SCOPES = {"CACHE", "PARENT_SCOPE"}
_HERE = re.compile(r"\$\{CMAKE_CURRENT_(SOURCE|LIST)_DIR\}")
_OPTION_COMMANDS = ("option", "cmake_dependent_option")

Conditions = tuple[str, ...]  # the words of the if, elseif and else that lead to a command


class Command(NamedTuple):
    name: str  # in lower case
    arguments: tuple[str, ...]
    file: str
    line: int
    conditions: Conditions
    helper: tuple[str, ...]  # the name and the parameters of the function or macro that it is in


def parse_commands(text: str, file: str) -> Iterator[Command]:
    """The conditionals are left out."""
    open_ifs: list[tuple[str, ...]] = []
    helper: tuple[str, ...] = ()
    for name, arguments, line in _calls(text):
        if name == "if":
            open_ifs.append(arguments)
        elif name in ("elseif", "else") and open_ifs:
            open_ifs[-1] += (name, *arguments)
        elif name == "endif":
            del open_ifs[-1:]
        else:
            yield Command(name, arguments, file, line, sum(open_ifs, ()), helper)
            if name in ("function", "macro", "endfunction", "endmacro"):
                helper = () if name.startswith("end") else arguments


def _calls(text: str) -> Iterator[tuple[str, tuple[str, ...], int]]:
    name = ""
    arguments: list[str] = []
    depth = 0
    line = 1
    counted_to = 0
    for token in _TOKEN.finditer(text):
        word = token["word"] or token["long"] or token["quoted"]
        if token["bracket"] == "(":
            depth += 1
        elif token["bracket"] and depth:
            depth -= 1
            if not depth:
                yield name, tuple(arguments), line
        elif word is not None and depth:
            arguments.append(word)
        elif word:
            name = word.lower()
            arguments = []
            line += text.count("\n", counted_to, token.start())
            counted_to = token.start()


def follows(premises: Iterable[Conditions], conclusions: Collection[Conditions]) -> bool:
    """Whether one of the second plainly holds wherever any of the first does."""
    return all(any(_implies(first, second) for second in conclusions) for first in premises)


def _implies(first: Conditions, second: Conditions) -> bool:
    """As `A AND B` implies `A`, and that implies `A OR B`."""
    if first[: len(second)] == second:
        return not second or {"OR", "else", "elseif"}.isdisjoint(first[len(second) :])
    added = second[len(first) :]
    return second[: len(first)] == first and added[0] == "OR" and {"AND", "else", "elseif"}.isdisjoint(added)


class Change(NamedTuple):
    """What a command does to a variable."""

    verb: str  # start, add or remove
    variable: str
    values: tuple[str, ...]
    command: Command


def change_by(command: Command) -> Change | None:
    match command.name, command.arguments:
        case "project", (name, *_):
            return Change("start", "PROJECT_NAME", (name,), command)
        case "foreach", (variable, "IN", "LISTS", *lists):
            return Change("start", variable, tuple(f"${{{each}}}" for each in lists), command)
        case (("set" | "foreach"), (variable, *words)):
            values = tuple(word for word in words if f"${{{variable}}}" not in word)
            return Change("start" if len(values) == len(words) else "add", variable, values, command)
        case "list", ("APPEND" | "PREPEND", variable, *words):
            return Change("add", variable, tuple(words), command)
        case "list", ("REMOVE_ITEM", variable, *words):
            return Change("remove", variable, tuple(words), command)
        case name, (variable, _, default, *_) if name in _OPTION_COMMANDS:
            return Change("add", variable, (default,), command)
    return None


class Variables:
    """Every value that some branch gives each. A file that sets one has its own, and any other has those of all.

    Its own include what its subfolders hand up, and what the files that it includes add.
    """

    def __init__(self, commands: Iterable[Command]) -> None:
        self._changes: dict[str, dict[str, list[Change]]] = defaultdict(lambda: defaultdict(list))  # by name, by file
        self._loop_ends: dict[tuple[str, int], int] = {}  # for a line in a loop, the last line of the outermost
        self._included: dict[str, set[str]] = defaultdict(set)  # by file, the names of those that it includes
        self._handers: dict[str, set[str]] = defaultdict(set)  # by variable, the files that hand it up
        looped: list[Command] = []
        depth = 0
        for command in commands:
            if change := change_by(command):
                self._changes[change.variable][command.file].append(change)
                if not command.helper and not _OTHER_SCOPES.isdisjoint(command.arguments):
                    self._handers[change.variable].add(command.file)
            elif command.name == "include" and command.arguments:
                self._included[command.file].add(_module_name(command.arguments[0]))
            depth += command.name in ("foreach", "while")
            looped += [command] if depth else []
            depth -= bool(depth) and command.name in ("endforeach", "endwhile")
            if not depth:
                self._loop_ends.update({(each.file, each.line): command.line for each in looped})
                looped = []

    def expand(self, word: str, command: Command) -> set[str]:
        """All that it may stand for in that command. A variable that is not known stays as it is."""
        done: set[str] = set()
        seen = {(word, command.line)}
        pending = [(word, command)]
        expansions = 0
        while pending and expansions < _MAX_EXPANSIONS:
            text, reader = pending.pop()
            variables = [each for each in VARIABLE.finditer(text) if each[1] in self._changes]
            if not variables:
                done.update(text.split(";"))
                continue
            expansions += 1
            for value, setter in self._values(variables[0][1], reader):
                # The variables in a value were read where that was set.
                next_reader = setter if len(variables) == 1 and setter.file == reader.file else reader
                expanded = text.replace(variables[0][0], _as_seen_from(reader, value, setter))
                if (expanded, next_reader.line) not in seen:
                    seen.add((expanded, next_reader.line))
                    pending.append((expanded, next_reader))
        return done

    def _values(self, name: str, reader: Command) -> list[tuple[str, Command]]:
        by_file = self._changes[name]
        own = by_file.get(reader.file, [])
        if not any(change.verb == "start" for change in own):
            return [value for changes in by_file.values() for value in _left_by(changes)]
        folder = os.path.join(os.path.dirname(reader.file), "")
        others = {file for file in self._handers.get(name, ()) if file.startswith(folder)}
        if included := self._included.get(reader.file):
            others.update(file for file in by_file if _module_name(file) in included)
        added = [change for file in sorted(others - {reader.file}) for change in by_file[file]]
        return _left_by([*(each for each in added if each.verb != "remove"), *self._in_force(own, reader)])

    def _in_force(self, changes: list[Change], reader: Command) -> list[Change]:
        """Those since the last that is sure to have started the variable anew. All, if there is no such one."""
        starts = [each.command.line for each in changes if each.verb == "start" and _comes_first(each.command, reader)]
        if not starts:
            return changes
        lines = range(starts[-1], self._loop_ends.get((reader.file, reader.line), reader.line) + 1)
        # Another helper may be called at any time.
        return [
            each for each in changes if each.command.line in lines or each.command.helper not in ((), reader.helper)
        ]


def _module_name(path: str) -> str:
    return os.path.basename(path).removesuffix(".cmake")


def _as_seen_from(reader: Command, value: str, setter: Command) -> str:
    """The current folder in it is the one where it was set."""
    is_of_its_file = os.path.basename(setter.file) == "CMakeLists.txt" or "${CMAKE_CURRENT_LIST_DIR}" in value
    return (
        with_folder_of(setter, value) if is_of_its_file and not setter.helper and setter.file != reader.file else value
    )


def with_folder_of(command: Command, word: str) -> str:
    return _HERE.sub(lambda _: os.path.dirname(command.file), word)


def _comes_first(setter: Command, reader: Command) -> bool:
    is_local = _OTHER_SCOPES.isdisjoint(setter.arguments) and setter.helper == reader.helper
    return is_local and setter.line < reader.line and _implies(reader.conditions, setter.conditions)


def _left_by(changes: Iterable[Change]) -> list[tuple[str, Command]]:
    values: list[tuple[str, Command]] = []
    for change in changes:
        if change.verb != "remove":
            values += [(value, change.command) for value in change.values]
        elif not change.command.conditions:
            removed = set(change.values)
            values = [each for each in values if each[0] not in removed]
    return values

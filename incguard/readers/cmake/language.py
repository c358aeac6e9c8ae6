"""The commands of a CMake file, as they are written. Nothing is run, so they show only what a build may do."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
_MAX_VALUES = 500  # of one word


class Command(NamedTuple):
    name: str  # in lower case
    arguments: tuple[str, ...]
    file: str
    line: int
    conditions: tuple[str, ...]  # the words of the if, elseif and else that lead to it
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


class Variables:
    """Every value that any branch gives each. A file that sets one has its own, and any other has those of all."""

    def __init__(self, commands: Iterable[Command]) -> None:
        self._values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by name, and by file
        self._starts: set[tuple[str, str]] = set()
        for command in commands:
            words = ("PROJECT_NAME", *command.arguments[:1]) if command.name == "project" else command.arguments
            if command.name in ("set", "project", "foreach") and words:
                self._set(command, words[0], words[1:])
            elif command.name == "list" and len(words) > 1 and words[0] in ("APPEND", "PREPEND"):
                self._values[words[1]][command.file].update(words[2:])
            elif command.name == "list" and len(words) > 1 and words[0] == "REMOVE_ITEM" and not command.conditions:
                self._values[words[1]][command.file].difference_update(words[2:])

    def expand(self, word: str, file: str) -> set[str]:
        """All that it may stand for. A variable that is not known stays as it is."""
        done: set[str] = set()
        seen = {word}
        pending = [word]
        while pending and len(seen) < _MAX_VALUES:
            current = pending.pop()
            variable = next((each for each in VARIABLE.finditer(current) if each[1] in self._values), None)
            if variable is None:
                done.update(current.split(";"))
                continue
            by_file = self._values[variable[1]]
            values = by_file[file] if (variable[1], file) in self._starts else set().union(*by_file.values())
            expanded = {current.replace(variable[0], value) for value in values}
            pending += sorted(expanded - seen)
            seen |= expanded
        return done

    def _set(self, command: Command, name: str, words: tuple[str, ...]) -> None:
        if command.name == "foreach" and words[:2] == ("IN", "LISTS"):
            words = tuple(f"${{{each}}}" for each in words[2:])
        new = [word for word in words if f"${{{name}}}" not in word]
        self._values[name][command.file].update(new)
        if len(new) == len(words):
            self._starts.add((name, command.file))

"""The commands of a CMake file, as they are written. Nothing is run, so they show only what a build may do."""

from __future__ import annotations

import re
from collections.abc import Iterator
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


class Command(NamedTuple):
    name: str  # in lower case
    arguments: tuple[str, ...]
    file: str
    line: int
    conditions: tuple[str, ...]  # the words of the if, elseif and else that lead to it


def parse_commands(text: str, file: str) -> Iterator[Command]:
    """The conditionals are left out."""
    open_ifs: list[tuple[str, ...]] = []
    for name, arguments, line in _calls(text):
        if name == "if":
            open_ifs.append(arguments)
        elif name in ("elseif", "else") and open_ifs:
            open_ifs[-1] += (name, *arguments)
        elif name == "endif":
            del open_ifs[-1:]
        else:
            yield Command(name, arguments, file, line, sum(open_ifs, ()))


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

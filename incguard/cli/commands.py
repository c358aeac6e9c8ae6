"""The table of commands. Each is a module of this package, with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from importlib import import_module
from itertools import zip_longest
from types import ModuleType
from typing import NoReturn

from incguard.cli.arguments import COLOR_CHOICES
from incguard.reports.ci_commands import text_without_commands
from incguard.reports.context import printable
from incguard.version import __version__

COMMANDS = {
    "check": "check the include graph against the rules",
    "baseline": "record today's findings, so that only new ones fail",
    "graph": "write the include graph as JSON, DOT or Mermaid",
    "stats": "show the deepest, heaviest and costliest includes",
    "why": "show why one file pulls in another, and what to cut",
    "diff": "compare two inputs or two git revisions",
    "init": "write a first incguard.toml for this project",
    "rules": "list the rule types and packs, or explain one",
    "server": "run the language server, for an editor",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The message quotes arguments, and a hook passes the project's file names as arguments.
        super().error(text_without_commands(printable(message)))


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    if not arguments or arguments[0] not in COMMANDS:
        return _top_level_parser().parse_args(arguments)
    parser = _command_parser(arguments[0])
    return parser.parse_intermixed_args(_expand_bare_color(arguments[1:]))


def run_command(options: argparse.Namespace) -> int:
    exit_code: int = _module_of(options.command).run(options)
    return exit_code


def _module_of(command: str) -> ModuleType:
    # To start quickly, a run imports only its own command.
    return import_module(f"incguard.cli.{command}")


def _top_level_parser() -> argparse.ArgumentParser:
    """For --help, --version and a command that does not exist."""
    parser = _Parser(
        "incguard",
        description="An architecture linter for C and C++ includes.",
        epilog="Exit codes: 0 the rules hold, 1 there are findings, 2 the check could not be made.",
    )
    parser.add_argument("--version", action="version", version=f"incguard {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _command_parser(command: str) -> argparse.ArgumentParser:
    """A parser of its own, since argparse cannot mix options and inputs freely under a subparser."""
    parser = _Parser(
        f"incguard {command}",
        description=COMMANDS[command],
        allow_abbrev=False,
    )
    _module_of(command).add_arguments(parser)
    parser.set_defaults(command=command)
    return parser


def _expand_bare_color(words: Sequence[str]) -> list[str]:
    """A bare --color must not take the input after it for its value."""
    expanded = []
    for word, next_word in zip_longest(words, words[1:]):
        if word == "--color" and next_word not in COLOR_CHOICES:
            expanded.append("--color=always")
        else:
            expanded.append(word)
    return expanded

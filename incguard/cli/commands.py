"""The table of commands. Each is a module of this package, with `EXAMPLES`, `add_arguments` and `run`."""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import zip_longest
from types import ModuleType
from typing import NamedTuple, NoReturn

from incguard.cli.arguments import COLOR_CHOICES
from incguard.cli.console import emit
from incguard.errors import IncguardError, did_you_mean
from incguard.policy.config import pack_names
from incguard.reports.context import printable, text_without_commands
from incguard.version import __version__


class _Command(NamedTuple):
    operands: str
    summary: str


COMMANDS = {
    "check": _Command("[OPTIONS] [INPUT...]", "check the include graph against the rules"),
    "baseline": _Command("[OPTIONS] [INPUT...]", "record today's findings, so that only new ones fail"),
    "graph": _Command("[OPTIONS] [INPUT...]", "write the include graph as JSON, DOT or Mermaid"),
    "stats": _Command("[OPTIONS] [INPUT...]", "show the deepest, heaviest and costliest includes"),
    "why": _Command("[OPTIONS] FROM TO [INPUT...]", "show why one file pulls in another, and what to cut"),
    "diff": _Command("[OPTIONS] OLD NEW", "compare two inputs or two git revisions"),
    "affected": _Command("[OPTIONS] [INPUT...]", "list the units that a change rebuilds"),
    "init": _Command("[OPTIONS]", "write a first incguard.toml for this project"),
    "rules": _Command("[--schema] [TYPE|PACK]", "list the rule types and packs, or explain one"),
    "server": _Command("[OPTIONS]", "run the language server, for an editor"),
    "completion": _Command("SHELL", "print a completion script for a shell"),
}
_READ_NO_INPUT = ("rules", "completion")
_TAKE_NO_PACK = ("init", "completion")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The message quotes arguments, and a hook passes the project's file names as arguments.
        super().error(text_without_commands(printable(message)))


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    if not arguments:
        # Not exit 0, or a gate that forgot the command would pass.
        emit(_top_level_parser().format_help())
        raise IncguardError("no command was given. `incguard check` checks this project.")
    command = arguments[0]
    if command.startswith("-"):
        return _top_level_parser().parse_args(arguments)
    if command not in COMMANDS:
        hint = did_you_mean(command, COMMANDS) or f" The commands are: {', '.join(COMMANDS)}."
        raise IncguardError(f"there is no command '{command}'.{hint}")
    return _command_parser(command).parse_intermixed_args(_expand_bare_color(arguments[1:]))


def run_command(options: argparse.Namespace) -> int:
    exit_code: int = _module_of(options.command).run(options)
    return exit_code


def _module_of(command: str) -> ModuleType:
    # To start quickly, a run imports only its own command.
    return import_module(f"incguard.cli.{command}")


def parser_of_all_commands() -> tuple[argparse.ArgumentParser, list[argparse.ArgumentParser]]:
    """One parser with every command below it, and the parsers of those commands."""
    parser, command_parsers = _parser_with_commands()
    for command, command_parser in zip(COMMANDS, command_parsers):
        _module_of(command).add_arguments(command_parser)
    return parser, command_parsers


def _top_level_parser() -> argparse.ArgumentParser:
    """For --help and --version."""
    parser, _ = _parser_with_commands()
    sections = [
        examples_section(FIRST_EXAMPLES),
        inputs_section(),
        packs_section(),
        EXIT_CODES,
    ]
    parser.epilog = "\n\n".join(sections)
    return parser


def _parser_with_commands() -> tuple[argparse.ArgumentParser, list[argparse.ArgumentParser]]:
    parser = _Parser(
        "incguard",
        usage="incguard COMMAND [OPTIONS]",
        description="An architecture linter for C and C++ includes.",
        formatter_class=Formatter,
    )
    parser.add_argument("--version", action="version", version=f"incguard {__version__}")
    commands = parser.add_subparsers(title="commands", prog="incguard", required=True, metavar="COMMAND [OPTIONS]")
    return parser, [commands.add_parser(name, help=command.summary) for name, command in COMMANDS.items()]


def _command_parser(command: str) -> argparse.ArgumentParser:
    """A parser of its own, since argparse cannot mix options and inputs freely under a subparser."""
    parser = _Parser(
        f"incguard {command}",
        usage=f"incguard {command} {COMMANDS[command].operands}",
        description=COMMANDS[command].summary,
        epilog=_epilog(command),
        formatter_class=Formatter,
        allow_abbrev=False,
    )
    _module_of(command).add_arguments(parser)
    parser.set_defaults(command=command)
    return parser


def _epilog(command: str) -> str:
    sections = [examples_section(_module_of(command).EXAMPLES)]
    if command not in _READ_NO_INPUT:
        sections.append(inputs_section())
    if command not in _TAKE_NO_PACK:
        sections.append(packs_section())
    if command == "check":
        sections.append(EXIT_CODES)
    return "\n\n".join(sections)


def _expand_bare_color(words: Sequence[str]) -> list[str]:
    """A bare --color must not take the input after it for its value."""
    expanded = []
    for word, next_word in zip_longest(words, words[1:]):
        if word == "--color" and next_word not in COLOR_CHOICES:
            expanded.append("--color=always")
        else:
            expanded.append(word)
    return expanded


# What --help says after the options.

EXIT_CODES = "Exit codes: 0 the rules hold, 1 there are findings, 2 the check could not be made."
FIRST_EXAMPLES = {
    "incguard init": "write rules that hold in this project today",
    "incguard check": "apply them",
    "incguard check --config cmake": "no rules to write: enforce the build's links. Or bazel, or ros",
    "incguard check --help": "show a command's options and examples",
}
_KINDS_OF_INPUT = {
    "sources": "a folder, or single files",
    "a build": "compile_commands.json, or a CMake build folder",
    "compiler output": "depfiles, or a log of -H, /showIncludes or ninja -t deps",
    "Doxygen's output": "a folder of HTML or XML, or .map, .dot and .svg files",
    "a saved graph": "the JSON that `incguard graph` writes",
}
_WIDTH = 79


class Formatter(argparse.RawDescriptionHelpFormatter):
    """Every run makes one. With no width it would import shutil, and so bz2 and lzma, to ask for the terminal's."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=26, width=_WIDTH)


def examples_section(examples: Mapping[str, str]) -> str:
    lines = ["examples:"]
    for command, purpose in examples.items():
        lines.append(f"  # {purpose}")
        lines.append(f"  {command}")
    return "\n".join(lines)


def inputs_section() -> str:
    lines = ["kinds of input (each is known by its content):"]
    for kind, forms in _KINDS_OF_INPUT.items():
        lines.append(f"  {kind:<18}{forms}")
    return "\n".join(lines)


def packs_section() -> str:
    names = ", ".join(pack_names())
    return f"packs of ready rules, for --config (`incguard rules` describes them):\n  {names}"

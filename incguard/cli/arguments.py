"""The commands and their options."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from importlib import import_module

from incguard.fs.workers import Workers, default_jobs
from incguard.session.project import Project, Request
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
}
_COLOR_CHOICES = ("auto", "always", "never")
_EXIT_CODES = "Exit codes: 0 the rules hold, 1 there are findings, 2 the check could not be made."


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Each command's module has `add_arguments` and `run`. Only the chosen one is imported."""
    if arguments and arguments[0] in COMMANDS:
        command = arguments[0]
        parser = argparse.ArgumentParser(f"incguard {command}", description=COMMANDS[command], allow_abbrev=False)
        import_module(f"incguard.cli.{command}").add_arguments(parser)
        parser.set_defaults(command=command)
        # A bare --color must not take the input after it for its value.
        following = [*arguments[2:], ""]
        words = [
            "--color=always" if word == "--color" and after not in _COLOR_CHOICES else word
            for word, after in zip(arguments[1:], following)
        ]
        return parser.parse_intermixed_args(words)
    parser = argparse.ArgumentParser(
        "incguard", description="An architecture linter for C and C++ includes.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=f"incguard {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser.parse_args(arguments)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="files, folders or - (default: the configured inputs, or the sources, or the docs)",
    )


def add_shared_options(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    add = parser.add_argument
    add("--config", metavar="FILE|PACK", help="the config to use (default: the nearest one)")
    add("--source-root", metavar="DIR", help="the project root")
    add("-I", dest="include_dirs", metavar="DIR", action="append", default=[], help="add a folder to the search path")
    add("-D", dest="defines", metavar="NAME[=VALUE]", action="append", default=[], help="take a macro as defined")
    add("-U", dest="undefines", metavar="NAME", action="append", default=[], help="take a macro as not defined")
    add("--variant", metavar="NAME", help="use one of the config's variants")
    add("--baseline", metavar="FILE", help="the baseline file")
    add("--format", choices=formats, default=formats[0], metavar="NAME", help=", ".join(formats))
    add("--output", metavar="FILE", help="write to a file, not to standard output")
    add("--jobs", type=positive, metavar="N", help="how many processes read files")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--color", choices=_COLOR_CHOICES, default="auto", help="when to use colour; alone, it means always")


def request_of(options: argparse.Namespace) -> Request:
    from incguard.cli.console import progress_bar

    return Request(
        getattr(options, "inputs", ()),
        options.config,
        options.source_root,
        options.include_dirs,
        options.defines,
        options.undefines,
        options.variant,
        not options.no_cache,
        Workers(options.jobs or default_jobs(), progress_bar()),
        getattr(options, "with_siblings", False),
    )


def project_of(options: argparse.Namespace) -> Project:
    return Project(request_of(options))

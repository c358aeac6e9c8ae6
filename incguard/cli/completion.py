"""incguard completion"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from incguard.checks import BUILT_IN
from incguard.cli.commands import parser_of_all_commands
from incguard.cli.console import emit
from incguard.policy.config import pack_names

EXAMPLES = {
    "incguard completion bash > ~/.incguard.bash": "for bash: then add `source ~/.incguard.bash` to ~/.bashrc",
    "incguard completion zsh > ~/.zfunc/_incguard": "for zsh: then add `fpath+=~/.zfunc` to ~/.zshrc, before compinit",
}
_SHELLS = ("bash", "zsh", "tcsh")
# By the name that an argument has in --help.
_TAKES_A_PATH = ("INPUT", "FILE", "FILE|PACK", "PROGRAM|none", "REV|INPUT", "FROM", "TO", "OLD", "NEW", "PATTERN")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=_SHELLS, metavar="SHELL", help=", ".join(_SHELLS))


def run(options: argparse.Namespace) -> int:
    import shtab  # no other command needs it

    parser, command_parsers = parser_of_all_commands()
    for command_parser in command_parsers:
        _say_what_to_offer(command_parser._actions)
    script = shtab.complete(parser, options.shell)
    if options.shell == "zsh":
        # shtab's form for any number of inputs makes zsh offer only the first.
        script = script.replace('"(*)::', '"*:')
    emit(script)
    return 0


def _say_what_to_offer(arguments: Sequence[argparse.Action]) -> None:
    import shtab

    for argument in arguments:
        if argument.metavar in _TAKES_A_PATH:
            argument.complete = shtab.FILE  # type: ignore[attr-defined]
        elif argument.metavar == "DIR":
            argument.complete = shtab.DIRECTORY  # type: ignore[attr-defined]
        elif argument.metavar == "TYPE|PACK":
            argument.choices = [*BUILT_IN, *pack_names()]

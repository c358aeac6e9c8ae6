"""What --help says after the options."""

import argparse
from collections.abc import Mapping

from incguard.policy.config_files import pack_names

EXIT_CODES = "Exit codes: 0 the rules hold, 1 there are findings, 2 the check could not be made."
FIRST_EXAMPLES = {
    "incguard init": "write rules that hold in this project today",
    "incguard check": "apply them",
    "incguard check --config cmake": "no rules to write: hold each target to what it links",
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

"""incguard rules"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator, Mapping

from incguard.checks import BUILT_IN, rule_type, rule_type_names
from incguard.cli.console import emit
from incguard.errors import IncguardError, did_you_mean
from incguard.policy.config import open_pack, pack_names
from incguard.policy.options import RULE_KEYS, Option, config_schema

EXAMPLES = {
    "incguard rules layers": "explain a rule type, with an example",
    "incguard rules strict": "print a pack, to copy and edit",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="TYPE|PACK", help="the rule type to explain, or the pack to print")
    parser.add_argument("--schema", action="store_true", help="print the config's JSON Schema")


def run(options: argparse.Namespace) -> int:
    try:
        text = _text_for(options)
    except LookupError as error:
        # A custom rule type cannot be loaded.
        raise IncguardError(str(error)) from None
    emit(text)
    return 0


def _text_for(options: argparse.Namespace) -> str:
    name = options.name
    if options.schema:
        return _schema()
    if name is None:
        return _overview()
    if name in pack_names():
        return open_pack(name).text
    if name in rule_type_names():
        return _explanation(name)
    hint = did_you_mean(name, rule_type_names() + pack_names())
    raise IncguardError(f"there is no rule type or pack '{name}'.{hint}")


def _schema() -> str:
    options_by_type = {name: rule_type(name).options for name in BUILT_IN}
    return json.dumps(config_schema(options_by_type), indent=2) + "\n"


def _overview() -> str:
    lines = ["Rule types:"]
    for name in rule_type_names():
        lines.append(f"  {name:<16}{rule_type(name).summary}")
    lines += ["", "Packs, for --config or extends:"]
    for name in pack_names():
        lines.append(f"  {name:<16}{_pack_summary(name)}")
    lines += ["", "`incguard rules NAME` explains a type, or prints a pack to copy and edit."]
    return "\n".join(lines) + "\n"


def _pack_summary(name: str) -> str:
    """A pack starts with a comment that says what it is for."""
    first_line = open_pack(name).text.splitlines()[0]
    return first_line.lstrip("# ")


def _explanation(name: str) -> str:
    explained = rule_type(name)
    lines = [
        f"{name}: {explained.summary}",
        "",
        "Options:",
        *_option_lines(explained.options),
        "",
        "Every rule also takes:",
        *_option_lines(RULE_KEYS),
        "",
        "Example:",
        "",
        "[[rule]]",
        f'id = "my-{name}"',
        f'type = "{name}"',
        explained.example,
    ]
    return "\n".join(lines) + "\n"


def _option_lines(options: Mapping[str, Option]) -> Iterator[str]:
    for key, option in options.items():
        line = f"  {key:<14}{option.help}"
        if option.choices:
            line += f" One of {', '.join(option.choices)}."
        if option.required:
            line += f" Required, unless {option.unless} is set." if option.unless else " Required."
        elif option.default is not None:
            line += f" Default: {json.dumps(option.default)}."
        yield line

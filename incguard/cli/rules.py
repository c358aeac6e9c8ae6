"""incguard rules"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator

from incguard.checks import BUILT_IN, rule_type, rule_type_names
from incguard.cli.console import emit
from incguard.errors import IncguardError, did_you_mean
from incguard.policy.document import open_pack, pack_names
from incguard.policy.options import RULE_KEYS, Option
from incguard.policy.schema import config_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="TYPE|PACK", help="the rule type to explain, or the pack to print")
    parser.add_argument("--schema", action="store_true", help="print the config's JSON Schema")


def run(options: argparse.Namespace) -> int:
    name = options.name
    try:
        if options.schema:
            emit(json.dumps(config_schema({name: rule_type(name).options for name in BUILT_IN}), indent=2) + "\n")
        elif name in pack_names():
            emit(open_pack(name).text)
        elif name is None or name in rule_type_names():
            emit("\n".join(_explanation(name) if name else _overview()) + "\n")
        else:
            raise LookupError(
                f"there is no rule type or pack '{name}'.{did_you_mean(name, [*rule_type_names(), *pack_names()])}"
            )
    except LookupError as error:
        raise IncguardError(str(error)) from None
    return 0


def _overview() -> Iterator[str]:
    yield "Rule types:"
    yield from (f"  {name:<16}{rule_type(name).summary}" for name in rule_type_names())
    yield "\nPacks, for --config or extends:"
    yield from (f"  {name:<16}{open_pack(name).text.splitlines()[0].lstrip('# ')}" for name in pack_names())
    yield "\n`incguard rules NAME` explains a type, or prints a pack to copy and edit."


def _explanation(name: str) -> Iterator[str]:
    kind = rule_type(name)
    yield f"{name}: {kind.summary}\n\nOptions:"
    yield from (_option_line(key, option) for key, option in kind.options.items())
    yield "\nEvery rule also takes:"
    yield from (_option_line(key, option) for key, option in RULE_KEYS.items())
    yield f'\nExample:\n\n[[rule]]\nid = "my-{name}"\ntype = "{name}"\n{kind.example}'


def _option_line(key: str, option: Option) -> str:
    choices = f" One of {', '.join(option.choices)}." if option.choices else ""
    default = (
        " Required."
        if option.required
        else ""
        if option.default is None
        else f" Default: {json.dumps(option.default)}."
    )
    return f"  {key:<14}{option.help}{choices}{default}"

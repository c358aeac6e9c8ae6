"""What one include means, as `incguard graph` shows it. A header name is given as it is written: `"a.h"` or `<a.h>`."""

import json
from typing import NamedTuple

from support import check, graph


class Meaning(NamedTuple):
    """With no `path`, it is outside the project."""

    path: str | None = None
    problem: str | None = None
    candidates: tuple[str, ...] = ()


OUTSIDE = Meaning()


def meanings_in(path, *arguments):
    """Of each include in the file."""
    shown = graph(*arguments)
    files = {file["path"]: file for file in shown["files"]}
    meanings = []
    for include in shown["includes"]:
        if include["from"] != path:
            continue
        target = files[include["to"]]
        if target["kind"] == "external":
            meanings.append(Meaning(None, include.get("problem"), tuple(target.get("candidates", ()))))
        else:
            meanings.append(Meaning(target["path"]))
    return meanings


def meaning_of(box, literal, files, *arguments, includer="src/main.c"):
    """`files` are the paths of empty files."""
    box.write(dict.fromkeys(files, "") | {includer: f"#include {literal}\n"})
    [meaning] = meanings_in(includer, *arguments)
    return meaning


def doubts(*arguments):
    return check(*arguments).messages("coverage")


def assert_clean(*arguments):
    assert check("--strict", *arguments, expect=0).findings == []


def database(box, commands):
    """Writes one, from the flags of each unit, and gives its name."""
    entries = [
        {"directory": str(box.root), "file": unit, "arguments": ["gcc", *flags.split(), "-c", unit]}
        for unit, flags in commands.items()
    ]
    box.write({"compile_commands.json": json.dumps(entries)})
    return "compile_commands.json"

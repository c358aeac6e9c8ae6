"""The entries of a compile database."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.readers.compiler.build_paths import MAX_PATH_LENGTH, joined
from incguard.readers.compiler.command_line import MAX_COMMAND_LENGTH


class Entry(NamedTuple):
    """Its paths are absolute, as the build had them."""

    folder: str
    file: str
    command: str
    is_split: bool  # it was given as `arguments`, which are joined with \0 here


def parse_entries(items: Iterable[Any], name: str) -> Iterator[Entry]:
    database_folder = os.path.dirname(os.path.abspath(name))
    number = 0
    for number, item in enumerate(items, 1):
        yield _parse_entry(item, database_folder, f"{name}: entry {number}")
    if not number:
        raise IncguardError(f"{name}: the compile database is empty")


def _parse_entry(item: Any, database_folder: str, where: str) -> Entry:
    if not isinstance(item, dict) or not isinstance(item.get("file"), str):
        raise IncguardError(f"{where} has no 'file', so this is not a compile database")
    file = item["file"]
    directory = item.get("directory", "")
    if len(file) + len(str(directory)) > MAX_PATH_LENGTH:
        raise IncguardError(f"{where} has a path of more than {MAX_PATH_LENGTH:,} characters")
    is_split = isinstance(item.get("arguments"), list)
    command = _joined_texts(item["arguments"] if is_split else [item.get("command")])
    if command is None or _joined_texts([file, directory]) is None:
        raise IncguardError(f"{where} needs a 'directory', and a 'command' or a list of 'arguments', as text")
    if len(command) > MAX_COMMAND_LENGTH:
        raise IncguardError(f"{where} has a command of more than {MAX_COMMAND_LENGTH >> 20} MB")
    folder = joined(database_folder, directory)
    return Entry(folder, joined(folder, file), command, is_split)


def _joined_texts(values: list[Any]) -> str | None:
    """None unless all are text that a program can be given."""
    try:
        text = "\0".join(values)
    except TypeError:
        return None
    if text.count("\0") >= max(len(values), 1):
        return None
    return text

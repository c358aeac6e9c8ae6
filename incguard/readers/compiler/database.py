"""compile_commands.json. Its commands are only read, never run."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from incguard.errors import IncguardError, examples, plural
from incguard.files.text import read_text
from incguard.files.tree import Tree
from incguard.graph.model import Notice
from incguard.readers.compiler.arguments import expand_response_files, is_msvc, parse_flags, split_posix, split_windows
from incguard.readers.compiler.places import Places, joined
from incguard.readers.source.settings import Configuration, SearchPath, Unit


class Database(NamedTuple):
    units: list[Unit]
    notices: list[Notice]


def read_database(entries: list[Any], name: str, tree: Tree) -> Database:
    if not entries:
        raise IncguardError(f"{name}: the compile database is empty")
    home = os.path.dirname(os.path.abspath(name))
    for number, entry in enumerate(entries, 1):
        _validate(entry, f"{name}: entry {number}")
    folders = [joined(home, entry.get("directory", "")) for entry in entries]
    files = [joined(folder, entry["file"]) for folder, entry in zip(folders, entries)]
    places = Places(tree, files)
    units, absent = [], []
    for entry, folder, file in zip(entries, folders, files):
        if path := places.file(file):
            try:
                units.append(_unit(path, entry, folder, places))
            except (IncguardError, ValueError) as error:
                raise IncguardError(f"{name}: the command for {path}: {error}") from None
        else:
            absent.append(places.relative(file) or file)
    if not units:
        raise IncguardError(
            f"{name}: none of its files ({examples(absent, 1)}) is under {tree.root}. Pass --source-root."
        )
    notices = []
    if places.foreign_root:
        notices.append(
            Notice("moved-build", f"{name} was made at {places.foreign_root}, which is taken as the project root.")
        )
    if absent:
        message = (
            f"{name} has commands for {plural(len(set(absent)), 'file')} generated, deleted or outside the project"
        )
        notices.append(Notice("units-skipped", f"{message}: {examples(sorted(set(absent)))}."))
    return Database(units, notices)


def _validate(entry: Any, where: str) -> None:
    if not isinstance(entry, dict) or not isinstance(entry.get("file"), str):
        raise IncguardError(f"{where} has no 'file', so this is not a compile database")
    arguments = entry.get("arguments")
    words = arguments if isinstance(arguments, list) else [entry.get("command")]
    if not all(
        isinstance(text, str) and "\0" not in text for text in (*words, entry["file"], entry.get("directory", ""))
    ):
        raise IncguardError(f"{where} needs a 'directory', and a 'command' or a list of 'arguments', as text")


def _unit(path: str, entry: dict[str, Any], folder: str, places: Places) -> Unit:
    command: str = entry["command"] if isinstance(entry.get("command"), str) else ""
    windows = folder[1:2] == ":" or is_msvc(split_windows(command[:300])) or re.match(r'"?[A-Za-z]:\\', command)
    split = split_windows if windows else split_posix
    arguments = entry["arguments"] if isinstance(entry.get("arguments"), list) else split(command)
    msvc = is_msvc(arguments)

    def read_response(name: str) -> list[str]:
        # CMake writes a module map for each unit only when it builds it, and the map holds no search path.
        if name.endswith(".modmap"):
            return []
        return (split_windows if msvc else split)(read_text(places.on_disk(joined(folder, name))))

    flags = parse_flags(list(expand_response_files(arguments[1:], read_response)), msvc)
    search = SearchPath(
        tuple(dict.fromkeys(places.folder(joined(folder, each)) for each in flags.folders)),
        tuple(dict.fromkeys(places.folder(joined(folder, each)) for each in flags.quote_folders)),
        inferred=False,
    )
    forced = tuple(
        places.file(joined(folder, each)) or f'"{places.relative(joined("", each)) or each}"'
        for each in flags.forced
        if each
    )
    return Unit(path, Configuration(search, flags.macros), forced)

"""compile_commands.json. Its commands are only read, never run."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from incguard.cpp.scan import is_literal, scan
from incguard.errors import IncguardError, examples, plural
from incguard.fs.text import read_bytes, read_text
from incguard.fs.tree import Tree
from incguard.graph.model import Notice
from incguard.graph.names import UNIT_ENDINGS, folder_of
from incguard.link.settings import BuildFlags, SearchPath, Unit
from incguard.readers.compiler.arguments import expand_response_files, is_msvc, parse_flags, split_posix, split_windows
from incguard.readers.compiler.places import MAX_PATH_LENGTH, BuildPathMap, joined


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
    places = BuildPathMap(tree, files)
    units, absent = [], []
    for entry, folder, file in zip(entries, folders, files):
        # A unity build's unit is generated, and stands for the sources that it includes.
        paths = (
            [path]
            if (path := places.file(file))
            else [each for each in _wrapped(file, places) if each.endswith(UNIT_ENDINGS)]
        )
        try:
            units += [_unit(path, entry, folder, places) for path in paths]
        except (IncguardError, ValueError) as error:
            raise IncguardError(f"{name}: the command for {paths[0]}: {error}") from None
        if not paths:
            absent.append(places.relative(file) or file)
    if not units:
        raise IncguardError(
            f"{name}: none of its files ({examples(absent, 1)[:200]}) is a source of the project at {tree.root}. "
            "Pass --source-root."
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
    if len(entry["file"]) + len(str(entry.get("directory"))) > MAX_PATH_LENGTH:
        raise IncguardError(f"{where} has a path of more than {MAX_PATH_LENGTH:,} characters")
    arguments = entry.get("arguments")
    words = arguments if isinstance(arguments, list) else [entry.get("command")]
    if not all(
        isinstance(text, str) and "\0" not in text for text in (*words, entry["file"], entry.get("directory", ""))
    ):
        raise IncguardError(f"{where} needs a 'directory', and a 'command' or a list of 'arguments', as text")


def _unit(path: str, entry: dict[str, Any], folder: str, places: BuildPathMap) -> Unit:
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
        exact=True,
    )
    forced: list[str] = []
    for header in flags.forced:
        full = joined(folder, header)
        # A precompiled header is generated, and stands for the headers that it includes.
        own = [found] if (found := places.file(full)) else _wrapped(full, places)
        forced += own or [f'"{places.relative(joined("", header)) or header}"']
    return Unit(path, BuildFlags(search, flags.macros), tuple(forced))


def _wrapped(generated: str, places: BuildPathMap) -> list[str]:
    """What a file of the build's includes: paths in the tree, and other headers as written."""
    try:
        operands = filter(is_literal, scan(read_bytes(places.on_disk(generated))).operands)
    except IncguardError:
        return []
    return [places.file(joined(folder_of(generated), operand[1:-1])) or operand for operand in operands]

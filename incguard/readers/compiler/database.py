"""compile_commands.json. Its commands are only read, never run."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from incguard.cpp.scan import scan
from incguard.errors import IncguardError, examples, plural
from incguard.fs.snapshot import Snapshot
from incguard.fs.tree import Tree
from incguard.graph.model import Notice
from incguard.graph.names import UNIT_ENDINGS, folder_of
from incguard.link.settings import BuildFlags, SearchPath, Unit
from incguard.readers.compiler.build_paths import MAX_PATH_LENGTH, BuildPathMap, has_drive, joined, normalized
from incguard.readers.compiler.command_line import expand_response_files, is_msvc, split_posix, split_windows
from incguard.readers.compiler.flags import Flags, parse_flags

_WINDOWS_PROGRAM = re.compile(r'"?[A-Za-z]:\\')
# This much of a command holds the compiler's name.
_COMMAND_START_LENGTH = 300


class Database(NamedTuple):
    units: list[Unit]
    notices: list[Notice]


class _Entry(NamedTuple):
    """Its paths are absolute, as the build had them."""

    folder: str
    file: str
    command: str
    arguments: list[str] | None  # these are used in place of `command`


class _BuildFiles(BuildPathMap):
    """Also reads the build's own files, by the paths that the build had for them."""

    def __init__(self, tree: Tree, samples: Sequence[str], snapshot: Snapshot) -> None:
        super().__init__(tree, samples)
        self._snapshot = snapshot

    def read(self, path: str) -> bytes:
        return self._snapshot.read(self.full_path(path))

    def read_text(self, path: str) -> str:
        return self._snapshot.read_text(self.full_path(path))


def read_database(items: list[Any], name: str, tree: Tree, build_files: Snapshot) -> Database:
    """`build_files` has the response files and the generated sources that the commands name."""
    entries = _parse_entries(items, name)
    build_paths = _BuildFiles(tree, [entry.file for entry in entries], build_files)
    units = []
    skipped = []
    for entry in entries:
        paths = _compiled_files(entry, build_paths)
        if not paths:
            skipped.append(build_paths.relative(entry.file) or entry.file)
            continue
        try:
            units += _units(paths, entry, build_paths)
        except (IncguardError, ValueError) as error:
            raise IncguardError(f"{name}: the command for {paths[0]}: {error}") from None
    if not units:
        example = examples(skipped, 1)[:200]
        raise IncguardError(
            f"{name}: none of its files ({example}) is a source of the project at {tree.root}. Pass --source-root."
        )
    return Database(units, _notices(name, build_paths.foreign_root, sorted(set(skipped))))


def _notices(name: str, foreign_root: str | None, skipped: Sequence[str]) -> list[Notice]:
    notices = []
    if foreign_root:
        message = f"{name} was made at {foreign_root}, which is taken as the project root."
        notices.append(Notice("moved-build", message))
    if skipped:
        files = plural(len(skipped), "file")
        message = f"{name} has commands for {files} generated, deleted or outside the project: {examples(skipped)}."
        notices.append(Notice("units-skipped", message))
    return notices


def _parse_entries(items: list[Any], name: str) -> list[_Entry]:
    if not items:
        raise IncguardError(f"{name}: the compile database is empty")
    database_folder = os.path.dirname(os.path.abspath(name))
    entries = []
    for number, item in enumerate(items, 1):
        entries.append(_parse_entry(item, database_folder, f"{name}: entry {number}"))
    return entries


def _parse_entry(item: Any, database_folder: str, where: str) -> _Entry:
    if not isinstance(item, dict) or not isinstance(item.get("file"), str):
        raise IncguardError(f"{where} has no 'file', so this is not a compile database")
    file = item["file"]
    directory = item.get("directory", "")
    if len(file) + len(str(directory)) > MAX_PATH_LENGTH:
        raise IncguardError(f"{where} has a path of more than {MAX_PATH_LENGTH:,} characters")
    command = item.get("command")
    arguments = item.get("arguments")
    if isinstance(arguments, list):
        texts = [file, directory, *arguments]
    else:
        texts = [file, directory, command]
        arguments = None
    if not all(isinstance(text, str) and "\0" not in text for text in texts):
        raise IncguardError(f"{where} needs a 'directory', and a 'command' or a list of 'arguments', as text")
    if not isinstance(command, str):
        command = ""
    folder = joined(database_folder, directory)
    return _Entry(folder, joined(folder, file), command, arguments)


def _compiled_files(entry: _Entry, build_paths: _BuildFiles) -> list[str]:
    path = build_paths.file(entry.file)
    if path:
        return [path]
    # A unity build's unit is generated, and stands for the sources that it includes.
    included = _includes_of_generated(entry.file, build_paths)
    return [path for path in included if path.endswith(UNIT_ENDINGS)]


def _units(paths: Sequence[str], entry: _Entry, build_paths: _BuildFiles) -> list[Unit]:
    flags = _read_flags(entry, build_paths)
    search = SearchPath(
        _search_folders(flags.folders, entry, build_paths),
        _search_folders(flags.quote_folders, entry, build_paths),
        inferred=False,
        exact=True,
    )
    forced = []
    for header in flags.forced:
        forced += _forced_includes(header, entry, build_paths)
    return [Unit(path, BuildFlags(search, flags.macros), tuple(forced)) for path in paths]


def _read_flags(entry: _Entry, build_paths: _BuildFiles) -> Flags:
    split = _splitter(entry)
    arguments = entry.arguments
    if arguments is None:
        arguments = split(entry.command)
    msvc = is_msvc(arguments)
    if msvc:
        split = split_windows

    def read_response_file(name: str) -> list[str]:
        # CMake writes a module map for each unit only when it builds it, and the map holds no search path.
        if name.endswith(".modmap"):
            return []
        return split(build_paths.read_text(joined(entry.folder, name)))

    words = list(expand_response_files(arguments[1:], read_response_file))
    return parse_flags(words, msvc)


def _splitter(entry: _Entry) -> Callable[[str], list[str]]:
    """A database does not say which shell its commands are quoted for."""
    if has_drive(entry.folder) or _WINDOWS_PROGRAM.match(entry.command):
        return split_windows
    first_words = split_windows(entry.command[:_COMMAND_START_LENGTH])
    if is_msvc(first_words):
        return split_windows
    return split_posix


def _search_folders(folders: Sequence[str], entry: _Entry, build_paths: _BuildFiles) -> tuple[str, ...]:
    """Each only once, in its first place."""
    search_folders = [build_paths.folder(joined(entry.folder, folder)) for folder in folders]
    return tuple(dict.fromkeys(search_folders))


def _forced_includes(header: str, entry: _Entry, build_paths: _BuildFiles) -> list[str]:
    """Paths in the tree, and header names that are left to the search path."""
    full_path = joined(entry.folder, header)
    path = build_paths.file(full_path)
    if path:
        return [path]
    # A precompiled header is generated, and stands for the headers that it includes.
    included = _includes_of_generated(full_path, build_paths)
    if included:
        return included
    spelling = build_paths.relative(normalized(header)) or header
    return [f'"{spelling}"']


def _includes_of_generated(generated: str, build_paths: _BuildFiles) -> list[str]:
    """What a file of the build's includes: paths in the tree, and other headers as written."""
    try:
        directives = scan(build_paths.read(generated)).directives
    except OSError:
        return []
    included = []
    for directive in directives:
        if directive.names_header:
            path = joined(folder_of(generated), directive.spelling)
            included.append(build_paths.file(path) or directive.name.as_written())
    return included

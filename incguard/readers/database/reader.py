"""compile_commands.json. Its commands are only read, never run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from incguard.errors import IncguardError, examples, plural
from incguard.fs.snapshot import Snapshot, Tree
from incguard.graph.endings import is_unit
from incguard.graph.model import Notice
from incguard.graph.names import folder_of, name_of, normalize_path
from incguard.link.sources import Unit
from incguard.readers.build_paths import BuildFiles
from incguard.readers.database.commands import Command, CommandReader
from incguard.readers.database.entries import Entry, parse_entries
from incguard.readers.database.forced_headers import ForcedHeaders, GeneratedFiles


class NoUnitsError(IncguardError):
    pass


class Database(NamedTuple):
    units: list[Unit]
    notices: list[Notice]
    # Gives the commands for files that are not the project's. Only a fix needs them, and there may be very many.
    read_other_units: Callable[[], Iterable[Unit]]


def read_database(read_items: Callable[[], Iterable[Any]], name: str, tree: Tree, snapshot: Snapshot) -> Database:
    """`snapshot` has the response files and the generated sources that the commands name.

    The items are read twice and never kept. The first time ends at the first one that shows the build was made here.
    """
    build_files = BuildFiles(tree, (entry.file for entry in parse_entries(read_items(), name)), snapshot)
    reader = CommandReader(build_files)
    generated = GeneratedFiles(build_files)
    forced_headers = ForcedHeaders(build_files, generated)
    compiled: dict[tuple[str, int], Command] = {}  # by the source's path and the command's identity
    names: dict[str, set[str]] = defaultdict(set)  # by the source's path, where the project has links
    unity_files = {}  # by the source's path
    compiled_alone = set()
    skipped = set()
    for entry in parse_entries(read_items(), name):
        paths = _compiled_files(entry, build_files, generated)
        if not paths:
            skipped.add(build_files.relative(entry.file) or entry.file)
        # MSVC makes a precompiled header from a source that may be generated.
        if not paths and "/Yc" not in entry.command and "-Yc" not in entry.command:
            continue
        try:
            command = reader.read(entry)
        except (IncguardError, ValueError) as error:
            raise IncguardError(f"{name}: the command for {(paths or [entry.file])[0]}: {error}") from None
        forced_headers.add(command, entry.file)
        if len(paths) > 1:
            unity_files.update(dict.fromkeys(paths, entry.file))
        else:
            compiled_alone.update(paths)
        for path in paths:
            compiled[path, id(command)] = command
            if tree.aliases:
                name_in_tree = normalize_path(
                    f"{build_files.relative(folder_of(entry.file)) or '.'}/{name_of(entry.file)}"
                )
                names[path].add(name_in_tree if tree.aliases.get(name_in_tree) == path else path)
    if not compiled:
        example = examples(sorted(skipped), 1)[:200]
        raise NoUnitsError(
            f"{name}: none of its files ({example}) is a source of the project at {tree.root}. Pass --source-root."
        )

    def read_other_units() -> Iterator[Unit]:
        for entry in parse_entries(read_items(), name):
            if build_files.file(entry.file) is None:
                path = build_files.relative(entry.file) or entry.file
                # A check does not fail for the command of a file that it does not cover.
                with suppress(IncguardError, ValueError):
                    yield Unit(path, reader.read(entry).flags)

    notices = _notices(name, build_files.foreign_root, sorted(skipped))
    links = {path: tuple(sorted(known_as)) for path, known_as in names.items() if known_as != {path}}
    units = [
        unit._replace(
            links=links.get(unit.path, ()),
            unity_file=unity_files.get(unit.path, ""),
            is_alone=unit.path in compiled_alone,
        )
        for unit in _units(compiled, forced_headers)
    ]
    return Database(units, notices, read_other_units)


def _compiled_files(entry: Entry, build_files: BuildFiles, generated: GeneratedFiles) -> list[str]:
    path = build_files.file(entry.file)
    if path:
        return [path]
    # A unity build's unit is generated, and stands for the sources that it includes.
    included = generated.included_by(entry.file, entry.folder)
    if included is None:
        return []
    return [path for path in included.headers if is_unit(path)]


def _units(compiled: dict[tuple[str, int], Command], forced_headers: ForcedHeaders) -> list[Unit]:
    units = []
    for (path, _), command in compiled.items():
        forced = forced_headers.of(command)
        unknown = [word.written for word in command.unknown_words if word.only_file != path]
        unknown_words = tuple(dict.fromkeys([*unknown, *forced.not_followed]))
        units.append(Unit(path, command.flags, forced.headers, unknown_words, dialect=command.dialect))
    return units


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

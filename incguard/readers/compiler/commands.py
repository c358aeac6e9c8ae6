"""From the commands of a compile database to their build flags. Commands of one shape share the result."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.link.settings import BuildFlags, SearchPath
from incguard.readers.compiler.build_paths import BuildFiles, has_drive, joined
from incguard.readers.compiler.command_line import split_posix, split_windows
from incguard.readers.compiler.entries import Entry
from incguard.readers.compiler.families import MSVC
from incguard.readers.compiler.flag_syntax import Family, Role
from incguard.readers.compiler.flags import Flags, Option, macros_of, parse_flags, searches_includers
from incguard.readers.compiler.invocation import Invocation, find_invocation
from incguard.readers.compiler.response_files import ResponseFiles
from incguard.readers.compiler.search_order import Folders, search_order
from incguard.readers.compiler.shapes import OUTPUT_MARK, SOURCE_MARK, shape_of
from incguard.readers.compiler.unknown_words import UnknownWord, unknown_words

# This much of a command holds the compiler's name.
_COMMAND_START_LENGTH = 1000
_HEADER_ROLES = (Role.FORCED_HEADER, Role.FORCED_PRECOMPILED, Role.PRECOMPILED_FILE, Role.HEADER_TO_PRECOMPILE)
_NOT_SEARCH_ROLES = (*_HEADER_ROLES, Role.DEFINE, Role.UNDEFINE, Role.FOR_ONE_TARGET, Role.OUTPUT, Role.LANGUAGE)
PRECOMPILED_ENDINGS = (".gch", ".pch")


class Search(NamedTuple):
    path: SearchPath
    folders: tuple[str, ...]  # all of them in order, as the build had them


class Command(NamedTuple):
    folder: str
    flags: BuildFlags
    search_folders: tuple[str, ...]  # absolute, as the build had them
    header_options: tuple[Option, ...]  # those about forced and precompiled headers
    unknown_words: tuple[UnknownWord, ...]


class _Key(NamedTuple):
    folder: str
    ending: str
    is_split: bool
    text_digest: bytes


class CommandReader:
    def __init__(self, build_files: BuildFiles) -> None:
        self._build_files = build_files
        # None for a shape whose commands do not all mean the same.
        self._by_shape: dict[_Key, Command | None] = {}
        self._by_text: dict[_Key, Command] = {}
        self._search = cache(self._find_search)
        self._absolute = cache(self._find_absolute)

    def read(self, entry: Entry) -> Command:
        """Raises ValueError or IncguardError."""
        shape = entry._replace(command=shape_of(entry))
        key = _key(shape)
        if key not in self._by_shape:
            self._by_shape[key] = self._read_shape(shape)
        return self._by_shape[key] or self._read_as_it_is(entry)

    def _read_as_it_is(self, entry: Entry) -> Command:
        key = _key(entry)
        if key not in self._by_text:
            self._by_text[key] = self._command(entry, *self._parse(entry))
        return self._by_text[key]

    def _read_shape(self, shape: Entry) -> Command | None:
        try:
            invocation, flags = self._parse(shape)
        except (IncguardError, ValueError):
            # The command itself gives the error in its own words.
            return None
        texts = [option.value for option in flags.options if option.role != Role.OUTPUT]
        texts += [other.word for other in flags.other_words if other.word != SOURCE_MARK]
        what_matters = invocation.folder + "".join(texts)
        if SOURCE_MARK in what_matters or OUTPUT_MARK in what_matters:
            return None
        return self._command(shape, invocation, flags)

    def _parse(self, entry: Entry) -> tuple[Invocation, Flags]:
        split = _splitter(entry)
        words = entry.command.split("\0") if entry.is_split else split(entry.command)
        invocation = find_invocation(words, entry.folder, split)
        if invocation.family is MSVC:
            split = split_windows
        return invocation, parse_flags(invocation, ResponseFiles(self._build_files, invocation.folder, split))

    def _command(self, entry: Entry, invocation: Invocation, flags: Flags) -> Command:
        folder = invocation.folder
        for option in flags.options:
            if option.role == Role.WORKING_FOLDER:
                folder = joined(invocation.folder, option.value)
        search_options = tuple(option for option in flags.options if option.role not in _NOT_SEARCH_ROLES)
        search = self._search(search_options, invocation.family, _is_c(entry, invocation, flags), folder)
        return Command(
            folder,
            BuildFlags(search.path, macros_of(flags.options, invocation.family)),
            search.folders,
            tuple(filter(_is_about_header, flags.options)),
            tuple(unknown_words(flags, folder, self._build_files)),
        )

    def _find_search(self, options: tuple[Option, ...], family: Family, is_c: bool, folder: str) -> Search:
        folders = Folders(partial(self._absolute, folder), self._build_files.is_in_project)
        order = search_order(options, family, is_c, folders)
        path = SearchPath(
            self._search_folders(order.folders + order.late_folders),
            self._search_folders(order.quote_folders),
            inferred=False,
            exact=True,
            frameworks=self._search_folders(order.frameworks),
            ignores_case=family is MSVC,
            late_folders=self._search_folders(order.late_folders),
            searches_beside=order.searches_beside,
            searches_includers=searches_includers(options, family),
        )
        return Search(path, (*order.quote_folders, *order.folders, *order.late_folders))

    def _find_absolute(self, folder: str, name: str) -> str:
        return self._build_files.canonical(joined(folder, name))

    def _search_folders(self, folders: list[str]) -> tuple[str, ...]:
        """Each only once, in its first place."""
        return tuple(dict.fromkeys(map(self._build_files.folder, folders)))


def _key(entry: Entry) -> _Key:
    ending = entry.file.rpartition(".")[2]
    return _Key(
        entry.folder, ending, entry.is_split, hashlib.sha256(entry.command.encode(errors="surrogatepass")).digest()
    )


def _is_c(entry: Entry, invocation: Invocation, flags: Flags) -> bool:
    languages = [option.value for option in flags.options if option.role == Role.LANGUAGE]
    if languages and languages[-1] != "none":
        return languages[-1] in ("c", "c-header", "assembler-with-cpp")
    return entry.file.endswith((".c", ".h", ".S")) and not invocation.program.endswith("++")


def _is_about_header(option: Option) -> bool:
    if option.role == Role.OUTPUT:
        return option.value.endswith(PRECOMPILED_ENDINGS)
    return option.role in _HEADER_ROLES and option.value != ""


def _splitter(entry: Entry) -> Callable[[str], list[str]]:
    """A database does not say which shell its commands are quoted for."""
    if has_drive(entry.folder):
        return split_windows
    if entry.is_split:
        return split_posix
    start = entry.command[:_COMMAND_START_LENGTH]
    if start.removeprefix('"')[1:3] == ":\\":
        return split_windows
    # Without backslashes and single quotes, the two agree.
    may_differ = "\\" in entry.command or "'" in entry.command
    has_posix_quotes = " '" in entry.command
    if has_posix_quotes or not may_differ:
        return split_posix
    if find_invocation(split_windows(start), "", split_windows).family is MSVC:
        return split_windows
    return split_posix

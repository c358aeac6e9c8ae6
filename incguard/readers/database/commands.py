"""From the commands of a compile database to their build flags. Commands of one shape share the result."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from incguard.errors import IncguardError
from incguard.graph.names import name_of
from incguard.link.sources import BuildFlags, Dialect, SearchPath
from incguard.readers.build_paths import MAX_PATH_LENGTH, BuildFiles, BuildPathMap, has_drive, joined
from incguard.readers.database.entries import Entry
from incguard.readers.database.families import ARM, IAR, MSVC, TI, Family, Role
from incguard.readers.database.flags import (
    Flags,
    Folders,
    Option,
    ResponseFiles,
    macros_of,
    parse_flags,
    search_order,
    searches_includers,
    standard_of,
)
from incguard.readers.database.invocation import Invocation, find_invocation, split_posix, split_windows

# This much of a command holds the compiler's name.
_COMMAND_START_LENGTH = 1000
_HEADER_ROLES = (Role.FORCED_HEADER, Role.FORCED_PRECOMPILED, Role.PRECOMPILED_FILE, Role.HEADER_TO_PRECOMPILE)
# These are handed to the user's compiler, so none may name a file.
_SWITCH = re.compile(
    r"-m(no-)?(avx|ss+e|fma|bmi|aes|pclmul|popcnt|f16c|sha|crc|altivec|vsx)[\w.]*|-march=[\w.+-]+"
    r"|-f(no-)?(exceptions|rtti|openmp)|-O[0-3sg]?"
)
_NOT_SEARCH_ROLES = (
    *_HEADER_ROLES,
    Role.DEFINE,
    Role.UNDEFINE,
    Role.FOR_ONE_TARGET,
    Role.OUTPUT,
    Role.LANGUAGE,
    Role.STANDARD,
)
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
    dialect: Dialect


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
        dialect = _dialect(entry, invocation, flags)
        search = self._search(search_options, invocation.family, dialect.is_c, folder)
        return Command(
            folder,
            BuildFlags(search.path, macros_of(flags.options, invocation.family)),
            search.folders,
            tuple(filter(_is_about_header, flags.options)),
            tuple(unknown_words(flags, folder, self._build_files)),
            dialect,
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


def _dialect(entry: Entry, invocation: Invocation, flags: Flags) -> Dialect:
    switches = tuple(filter(_SWITCH.fullmatch, invocation.arguments))
    targets = [option.value for option in flags.options if option.role == Role.TARGET]
    if invocation.family in (MSVC, TI, IAR, ARM):
        targets.append(invocation.program)
    elif invocation.program.count("-") > 1:
        targets.insert(0, invocation.program.rpartition("-")[0])
    return Dialect(_is_c(entry, invocation, flags), standard_of(flags.options), switches, "".join(targets[-1:]))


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


# A command without the names that differ from one source to the next, so that a target's commands are parsed once.

# They are of Unicode's noncharacters, which no path holds.
SOURCE_MARK = "\ufdd0"
OUTPUT_MARK = "\ufdd1"
# Only plain characters are replaced, so the shape splits into words just as the command does.
_OUTPUT_NAME = r"(?![-@])[\w./+:-]+(?:\\[\w./+:-]+)*(?<!\.[gp]ch)(?![^ \0])"
# A pattern that starts with one fixed character is found several times sooner.
_OUTPUTS = (
    re.compile(r"(-(?:o[ \0]|M[FTQ][ \0]|Wp,-MM?D,|Fo|frandom-seed=|-output_file=|-depend=))" + _OUTPUT_NAME),
    re.compile(r"(/Fo)" + _OUTPUT_NAME),
)


def shape_of(entry: Entry) -> str:
    """Whoever parses it must see that each mark ends up where it cannot matter."""
    shape = _with_source_marked(entry)
    for output in _OUTPUTS:
        shape = output.sub(_mark_output, shape)
    return shape


def _mark_output(output: re.Match[str]) -> str:
    return output[1] + OUTPUT_MARK


def _with_source_marked(entry: Entry) -> str:
    """The source is looked for from the end, where the names of outputs may hold its name too."""
    command = entry.command
    name = name_of(entry.file)
    separator = "\0" if entry.is_split else " "
    end = len(command)
    if not command.endswith(name):
        end = command.rfind(name + separator) + len(name)
    start = command.rfind(separator, 0, end) + 1
    word = command[start:end]
    if not start or word.startswith(("-", "@")) or '"' in word or "'" in word:
        return command
    if joined(entry.folder, word) != entry.file:
        return command
    return command[:start] + SOURCE_MARK + command[end:]


# Of the words of a command that are not understood, those that name something in the project.

_SEPARATOR = re.compile(r"[=,;:()\s]")
# A colon that follows a lone letter may be a drive's.
_PART = re.compile(r"(?:\b[A-Za-z]:(?=[\\/]))?[^=,;:()\s]+")
# No flag with a longer name, or with a hyphen in it, is known to have a value joined to it.
_SHORT_FLAG = re.compile(r"[-/+][A-Za-z@]{1,20}")
_FLAG_BEFORE_EQUALS = re.compile(r"[-/+][\w+-]*(?==)")
_HEADER_MAP_ENDINGS = (".hmap", "/headermap")
_FOLDER_ROLES = (Role.FOLDER, Role.QUOTE_FOLDER, Role.SYSTEM_FOLDER, Role.LATE_FOLDER)


class UnknownWord(NamedTuple):
    written: str
    # The project's file that is all that it names. If that is the command's own source, the word is understood.
    only_file: str | None = None


def unknown_words(flags: Flags, folder: str, build_paths: BuildPathMap) -> list[UnknownWord]:
    def named_paths(word: str) -> set[str]:
        paths = {joined(folder, path) for path in set(_possible_paths(word)) if 0 < len(path) <= MAX_PATH_LENGTH}
        return set(filter(build_paths.is_in_project, paths))

    def is_list_of_folders(value: str) -> bool:
        """A compiler that is not known may take one."""
        if "," not in value and ";" not in value:
            return False
        return not build_paths.is_in_project(joined(folder, value)) and bool(named_paths(value))

    unknown = []
    for role, value, written in flags.options:
        is_odd_folder = role in _FOLDER_ROLES and (value.endswith(_HEADER_MAP_ENDINGS) or is_list_of_folders(value))
        if is_odd_folder or role == Role.NOT_FOLLOWED:
            unknown.append(UnknownWord(written))
    for word, flag in dict.fromkeys(flags.other_words):
        paths = named_paths(word)
        if paths:
            only_file = build_paths.file(paths.pop()) if len(paths) == 1 else None
            unknown.append(UnknownWord(f"{flag} {word}".lstrip(), only_file))
    return unknown


def _possible_paths(word: str) -> Iterator[str]:
    """The word, its parts, and what may be joined to a flag in any of them."""
    if flag := _FLAG_BEFORE_EQUALS.match(word):
        word = word[flag.end() + 1 :]
    texts = [word]
    if separator := _SEPARATOR.search(word):
        texts += [word[separator.end() :], *_PART.findall(word)]
    for text in texts:
        text = text.strip("\"'")
        if not text.startswith("-"):
            yield text.removeprefix("@")
        yield from _joined_values(text)


def _joined_values(word: str) -> list[str]:
    """Where the flag's name ends is not known. The last letter of a long name is no folder."""
    flag = _SHORT_FLAG.match(word)
    if flag is None:
        return []
    values = [word[start:] for start in range(2, flag.end() + 1)]
    return values[:1] + [value for value in values[1:] if len(value) > 1 or value == "."]

"""Sorts a compiler's arguments into the options that affect includes, and the words that are not understood."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from incguard.graph.endings import UNIT_ENDINGS
from incguard.graph.names import folder_of
from incguard.link.sources import parse_macros
from incguard.readers.build_paths import BuildFiles, has_drive, joined
from incguard.readers.database.families import ARM, CLANG, GCC, IAR, MSVC, PREPROCESSOR, TI, Family, Role
from incguard.readers.database.invocation import MAX_COMMAND_LENGTH, Invocation, split_posix

_FOLDER_VARIABLES = {
    "CPATH": Role.FOLDER,
    "C_INCLUDE_PATH": Role.C_SYSTEM_FOLDER,
    "CPLUS_INCLUDE_PATH": Role.CXX_SYSTEM_FOLDER,
}
_MSVC_FOLDER_VARIABLES = {"INCLUDE": Role.STANDARD_FOLDER}
_HARMLESS_VARIABLES = (
    *("CCACHE_", "SCCACHE_", "DISTCC_", "ICECC_", "RBE_", "LD_", "LC_"),
    *("PATH", "PWD", "HOME", "TMP", "TEMP", "LANG", "LIB"),
)
_INPUT_ENDINGS = (*UNIT_ENDINGS, ".o", ".obj", ".a", ".lib", ".so", ".dylib")
_FORWARDING_ROLES = (Role.FOR_HOST_COMPILER, Role.FOR_CLANG_DRIVER, Role.FOR_PREPROCESSOR, Role.FOR_FRONT_END)
# Words can be forwarded from one program to the next only so often: by nvcc, by a driver, and to a front end.
_MAX_FORWARDING = 4
# Most words recur in every command. With this they are looked up once, and their values are held once.
_match = lru_cache(maxsize=1 << 14)(Family.match)


class Option(NamedTuple):
    role: str
    value: str
    written: str  # with its flag


class OtherWord(NamedTuple):
    """One that is not understood."""

    word: str
    flag: str = ""  # the word before it, if that may be its flag


class Flags(NamedTuple):
    options: list[Option]  # in the order in which the preprocessor gets them
    other_words: list[OtherWord]


def parse_flags(invocation: Invocation, response_files: ResponseFiles) -> Flags:
    """Raises ValueError or IncguardError for a response file that cannot be read."""
    parser = _Parser(response_files, is_on_windows=has_drive(invocation.folder))
    options = parser.parse(invocation.arguments, invocation.family, _MAX_FORWARDING)
    from_environment = _parse_environment(invocation)
    return Flags(options + from_environment.options, parser.other_words + from_environment.other_words)


def macros_of(options: Sequence[Option], family: Family) -> dict[str, str | None]:
    """With None for one that is undefined."""
    macros: dict[str, str | None] = {}
    for option in options:
        if option.role == Role.DEFINE:
            macros.update(_defined_macro(option.value, family))
        elif option.role == Role.UNDEFINE:
            macros[option.value] = None
    varying = {option.value for option in options if option.role == Role.FOR_ONE_TARGET}
    return {name: value for name, value in macros.items() if name not in varying} if varying else macros


def standard_of(options: Sequence[Option]) -> str:
    return _last(options, Role.STANDARD)


def searches_includers(options: Sequence[Option], family: Family) -> bool:
    """Whether an include in quotes is looked for beside all the files above it."""
    for_windows = any(each.role == Role.TARGET and each.value.endswith(("-msvc", "-windows")) for each in options)
    return family in (MSVC, TI) or for_windows or any(each.role == Role.AS_MSVC for each in options)


def _for_some_targets(options: Iterable[Option]) -> Iterator[Option]:
    """A macro that only some compilations have is unknown. One search path cannot stand for two."""
    for option in options:
        if option.role in (Role.DEFINE, Role.UNDEFINE):
            yield option._replace(role=Role.FOR_ONE_TARGET, value=re.split("[=(]", option.value)[0])
        elif option.role != Role.STANDARD:
            yield option._replace(role=Role.NOT_FOLLOWED)


@lru_cache(maxsize=1 << 14)
def _defined_macro(definition: str, family: Family) -> dict[str, str | None]:
    if family is MSVC:
        # cl takes NAME#VALUE for NAME=VALUE.
        definition = re.sub(r"^(\w+)#", r"\1=", definition)
    return parse_macros([definition])


def _parse_environment(invocation: Invocation) -> Flags:
    roles = _MSVC_FOLDER_VARIABLES if invocation.family is MSVC else _FOLDER_VARIABLES
    flags = Flags([], [])
    for name, value in invocation.environment.items():
        written = f"{name}={value}"
        if name in roles and value:
            is_for_windows = invocation.family is MSVC or has_drive(invocation.folder)
            folders = value.split(";" if is_for_windows else ":")
            flags.options.extend(Option(roles[name], folder or ".", written) for folder in folders)
        elif not name.startswith(_HARMLESS_VARIABLES):
            flags.other_words.append(OtherWord(written))
    return flags


class _Parser:
    def __init__(self, response_files: ResponseFiles, is_on_windows: bool) -> None:
        self._response_files = response_files
        self._host_compiler = MSVC if is_on_windows else GCC
        self.other_words: list[OtherWord] = []

    def parse(self, words: Sequence[str], family: Family, depth: int) -> list[Option]:
        """A driver hands on the words for a later stage after its own, wherever they stand."""
        own = self._own_options(words, family)
        if family is GCC:
            # Its driver hands on every -I before the flags that start with -i.
            own.sort(key=lambda option: option.role not in (Role.FOLDER, Role.END_OF_QUOTE_FOLDERS))

        def forwarded(
            role: str, receiver: Family, split: Callable[[str], list[str]] = lambda value: [value]
        ) -> list[Option]:
            values = [word for option in own if option.role == role for word in split(option.value)]
            if not values:
                return []
            if not depth:
                raise ValueError(f"flags are handed on more than {_MAX_FORWARDING} times")
            return self.parse(values, receiver, depth - 1)

        return [
            *forwarded(Role.CONFIG_FILE, family, self._response_files.read_config),
            *forwarded(Role.FOR_HOST_COMPILER, self._host_compiler, str.split),
            *(option for option in own if option.role not in (Role.CONFIG_FILE, *_FORWARDING_ROLES)),
            *forwarded(Role.FOR_CLANG_DRIVER, CLANG),
            *forwarded(Role.FOR_PREPROCESSOR, PREPROCESSOR),
            *forwarded(Role.FOR_FRONT_END, CLANG),
        ]

    def _own_options(self, words: Sequence[str], family: Family) -> list[Option]:
        options: list[Option] = []
        pending = list(reversed(words))
        unknown_flag = ""
        while pending:
            word = pending.pop()
            if word.startswith("@") and self._response_files.is_named_by(word, may_be_value=bool(unknown_flag)):
                pending += reversed(self._response_files.read(word[1:]))
                continue
            match = _match(family, word)
            if match is None:
                unknown_flag = self._note_other_word(word, unknown_flag)
                continue
            unknown_flag = ""
            flag, value = match
            if flag.role == Role.END_OF_FLAGS:
                break
            if value is None:
                value = self._take_value(pending)
                word = f"{word} {value}"
            if flag.role == Role.IGNORED:
                continue
            if flag.role == Role.FOR_ONE_TARGET:
                options += _for_some_targets(self._own_options([value], family))
                continue
            values = value.split(",") if flag.is_list else [value]
            if flag.role == Role.RESPONSE_FILE:
                for name in reversed(values):
                    pending += reversed(self._response_files.read(name, has_comments=family in (TI, IAR, ARM)))
            elif flag.role == Role.CONFIG_FILE and not self._response_files.exists(value):
                # Clang looks for it in its own folders.
                options.append(Option(Role.NOT_FOLLOWED, value, word))
            else:
                options += [Option(flag.role, each, word) for each in values]
        return options

    def _take_value(self, pending: list[str]) -> str:
        while pending:
            word = pending.pop()
            if not word.startswith("@") or not self._response_files.is_named_by(word, may_be_value=True):
                return word
            pending += reversed(self._response_files.read(word[1:]))
        return ""

    def _note_other_word(self, word: str, unknown_flag: str) -> str:
        """Returns the word if the next one may be its value."""
        if word.startswith("-"):
            self.other_words.append(OtherWord(word))
            return word
        if unknown_flag or not word.lower().endswith(_INPUT_ENDINGS):
            self.other_words.append(OtherWord(word, unknown_flag))
        is_msvc_flag = word.startswith("/") and word.count("/") == 1
        return word if is_msvc_flag else ""


# The files from which one command takes more arguments.

MAX_RESPONSE_FILES = 100
_MACH_O_PATHS = ("@rpath", "@loader_path", "@executable_path")
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//|;|/\*.*\*/[ \t]*$).*", re.MULTILINE)


class ResponseFiles:
    """Reading raises IncguardError if a file cannot be read, and ValueError past a limit."""

    def __init__(self, build_files: BuildFiles, folder: str, split: Callable[[str], list[str]]) -> None:
        self._build_files = build_files
        self._folder = folder
        self._split = split
        self._opened = 0
        self._length = 0

    def exists(self, name: str) -> bool:
        return self._build_files.exists(joined(self._folder, name))

    def is_named_by(self, word: str, may_be_value: bool) -> bool:
        """A compiler takes an `@word` that names no file as it stands, which works only if it is a flag's value."""
        if may_be_value or word.startswith(_MACH_O_PATHS):
            return self.exists(word.removeprefix("@"))
        return True

    def read(self, name: str, has_comments: bool = False) -> list[str]:
        # CMake writes a module map for each unit only when it builds it, and the map holds no search path.
        if name.endswith(".modmap"):
            return []
        text = self._read_text(name)
        if has_comments:
            text = _COMMENT_LINE.sub("", text)
        return self._split(text)

    def read_config(self, name: str) -> list[str]:
        """One of Clang's. The files that it names lie beside it."""
        folder = folder_of(joined(self._folder, name))
        text = _COMMENT_LINE.sub("", self._read_text(name)).replace("\\\n", "")
        words = []
        for word in split_posix(text):
            word = word.replace("<CFGDIR>", folder)
            if word.startswith("@"):
                words += self.read_config(joined(folder, word[1:]))
            else:
                words.append(word)
        return words

    def _read_text(self, name: str) -> str:
        self._opened += 1
        if self._opened > MAX_RESPONSE_FILES:
            raise ValueError(f"response files loop, or number more than {MAX_RESPONSE_FILES}, at @{name}")
        text = self._build_files.read_text(joined(self._folder, name))
        self._length += len(text)
        if self._length > MAX_COMMAND_LENGTH:
            raise ValueError(f"its response files hold more than {MAX_COMMAND_LENGTH >> 20} MB, at @{name}")
        return text


# The order in which a compiler searches the folders that its options name.

_SYSROOT_MARKS = ("=", "$SYSROOT")
_STANDARD_FOLDERS = ("usr/local/include", "include", "usr/include")
_ROLES_IN_SYSROOT = {
    Role.SYSROOT_FOLDER: Role.SYSTEM_FOLDER,
    Role.SYSROOT_FRAMEWORK_FOLDER: Role.SYSTEM_FRAMEWORK_FOLDER,
}
_FOLDER_ROLES = (
    Role.FOLDER,
    Role.QUOTE_FOLDER,
    Role.SYSTEM_FOLDER,
    Role.CXX_SYSTEM_FOLDER,
    Role.C_SYSTEM_FOLDER,
    Role.STANDARD_FOLDER,
    Role.LATE_FOLDER,
    Role.FRAMEWORK_FOLDER,
    Role.SYSTEM_FRAMEWORK_FOLDER,
)


class SearchOrder(NamedTuple):
    """Folders are absolute, as the build had them."""

    quote_folders: list[str]
    folders: list[str]
    late_folders: list[str]  # these come after the compiler's own
    frameworks: list[str]
    searches_beside: bool


class Folders(NamedTuple):
    """What the order depends on, besides the options."""

    absolute: Callable[[str], str]  # gives one path for all the names of a folder
    is_in_project: Callable[[str], bool]


def search_order(options: Sequence[Option], family: Family, is_c: bool, folders: Folders) -> SearchOrder:
    by_role = _folders_by_role(options, family, folders)
    own = by_role[Role.FOLDER]
    quote = by_role[Role.QUOTE_FOLDER]
    frameworks = by_role[Role.FRAMEWORK_FOLDER] + by_role[Role.SYSTEM_FRAMEWORK_FOLDER]
    searches_beside = not any(option.role in (Role.NOT_BESIDE, Role.END_OF_QUOTE_FOLDERS) for option in options)
    if family is ARM:
        # For an include in angles, armcc tries the system's folders first. Those of -J take their place.
        standard = by_role[Role.STANDARD_FOLDER]
        if standard:
            return SearchOrder(own, standard + own, [], [], searches_beside)
        return SearchOrder(own, [], own, [], searches_beside)

    for_language = by_role[Role.C_SYSTEM_FOLDER if is_c else Role.CXX_SYSTEM_FOLDER]
    system = by_role[Role.TOOL_FOLDER] + by_role[Role.SYSTEM_FOLDER] + for_language + by_role[Role.STANDARD_FOLDER]
    late = _without(by_role[Role.LATE_FOLDER], system)
    # A folder that is given both ways is searched only in its place as a system folder.
    own = _without(own, system + late)
    if family not in (CLANG, MSVC):
        quote = _without(quote, system + late)
    return SearchOrder(quote, own + system, late, frameworks, searches_beside)


def _folders_by_role(options: Sequence[Option], family: Family, folders: Folders) -> dict[str, list[str]]:
    sysroot = _last(options, Role.HEADER_SYSROOT) or _last(options, Role.SYSROOT)
    by_role: dict[str, list[str]] = defaultdict(list)
    prefix = ""
    for role, value, _ in options:
        if role == Role.END_OF_QUOTE_FOLDERS:
            by_role[Role.QUOTE_FOLDER][:0] = by_role.pop(Role.FOLDER, [])
        elif role == Role.PREFIX:
            prefix = value
        elif not value:
            continue
        elif role in _FOLDER_ROLES:
            by_role[role].append(folders.absolute(_in_sysroot(value, sysroot)))
        elif role in _ROLES_IN_SYSROOT:
            by_role[_ROLES_IN_SYSROOT[role]].append(folders.absolute(sysroot + value))
        elif role == Role.TOOL_FOLDER:
            by_role[role] += _in_project([f"{value}/include"], folders)
        # With no prefix, these two lie in the compiler's own folder.
        elif role == Role.PREFIXED_FOLDER and prefix:
            by_role[role if family is CLANG else Role.FOLDER].append(folders.absolute(prefix + value))
        elif role == Role.PREFIXED_SYSTEM_FOLDER and prefix:
            by_role[role if family is CLANG else Role.SYSTEM_FOLDER].append(folders.absolute(prefix + value))
    by_role[Role.FOLDER] += by_role[Role.PREFIXED_FOLDER]
    by_role[Role.LATE_FOLDER][:0] = by_role[Role.PREFIXED_SYSTEM_FOLDER]
    if any(option.role == Role.NO_STANDARD_FOLDERS for option in options):
        by_role[Role.STANDARD_FOLDER] += by_role.pop(Role.LATE_FOLDER)
    elif sysroot:
        by_role[Role.STANDARD_FOLDER] += _in_project((f"{sysroot}/{name}" for name in _STANDARD_FOLDERS), folders)
    return by_role


def _last(options: Sequence[Option], role: str) -> str:
    return next((option.value for option in reversed(options) if option.role == role), "")


def _in_sysroot(folder: str, sysroot: str) -> str:
    for mark in _SYSROOT_MARKS:
        if folder.startswith(mark):
            return sysroot + folder.removeprefix(mark)
    return folder


def _in_project(names: Iterable[str], folders: Folders) -> list[str]:
    """For the folders that a compiler adds by itself. Elsewhere they hold only system headers."""
    return list(filter(folders.is_in_project, map(folders.absolute, names)))


def _without(folders: Sequence[str], others: Iterable[str]) -> list[str]:
    left_out = set(others)
    return [folder for folder in folders if folder not in left_out]

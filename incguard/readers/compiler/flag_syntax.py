"""What a row of a compiler's table of flags can say, and how a word is looked up in such a table."""

from collections.abc import Mapping
from typing import NamedTuple


class Role:
    """What a flag's value is."""

    FOLDER = "folder"
    QUOTE_FOLDER = "quote folder"
    SYSTEM_FOLDER = "system folder"
    CXX_SYSTEM_FOLDER = "system folder for C++"
    C_SYSTEM_FOLDER = "system folder for C"
    STANDARD_FOLDER = "standard folder"  # it counts as one of the compiler's own
    LATE_FOLDER = "late folder"  # it comes after the compiler's own
    FRAMEWORK_FOLDER = "framework folder"
    SYSTEM_FRAMEWORK_FOLDER = "system framework folder"
    PREFIX = "prefix"
    PREFIXED_FOLDER = "prefixed folder"
    PREFIXED_SYSTEM_FOLDER = "prefixed system folder"
    SYSROOT = "sysroot"
    HEADER_SYSROOT = "header sysroot"
    SYSROOT_FOLDER = "folder in the sysroot"
    SYSROOT_FRAMEWORK_FOLDER = "framework folder in the sysroot"
    TOOL_FOLDER = "tool folder"  # its subfolder `include` is a system folder
    WORKING_FOLDER = "working folder"
    NO_STANDARD_FOLDERS = "no standard folders"
    NOT_BESIDE = "not beside"  # a quoted include is not looked for beside its includer
    END_OF_QUOTE_FOLDERS = "end of quote folders"

    FORCED_HEADER = "forced header"
    FORCED_PRECOMPILED = "forced precompiled header"
    PRECOMPILED_FILE = "precompiled file"
    HEADER_TO_PRECOMPILE = "header to precompile"
    OUTPUT = "output"
    LANGUAGE = "language"
    DEFINE = "define"
    UNDEFINE = "undefine"

    RESPONSE_FILE = "response file"
    CONFIG_FILE = "config file"  # its flags come before the command's own
    FOR_HOST_COMPILER = "for the host compiler"
    FOR_CLANG_DRIVER = "for Clang's driver"
    FOR_PREPROCESSOR = "for the preprocessor"
    FOR_FRONT_END = "for Clang's front end"
    FOR_ONE_TARGET = "for one target"  # its value is a flag for only some of the command's compilations
    TARGET = "target"
    AS_MSVC = "as MSVC"
    END_OF_FLAGS = "end of flags"

    NOT_FOLLOWED = "not followed"  # it changes the search in a way that a search path cannot express
    IGNORED = "ignored"  # it cannot affect includes, even if its value is a path in the project


class Form:
    """Where a flag's value is."""

    NONE = "none"  # -c
    JOINED = "joined"  # -O2, and -O alone
    JOINED_NAME = "joined name"  # -fno-common, but not -fx=y or -fx/y
    JOINED_OR_NEXT = "joined or next"  # -Ia or -I a
    EQUALS_OR_NEXT = "equals or next"  # --sysroot=a or --sysroot a
    ANY = "any"  # -Ia, -I=a or -I a
    NEXT = "next"  # the next word, whatever is joined to the flag


class Flag(NamedTuple):
    role: str
    form: str
    is_list: bool = False  # commas separate several values


class Match(NamedTuple):
    flag: Flag
    value: str | None  # None if it is the next word


def flags(role: str, form: str, names: str, is_list: bool = False) -> dict[str, Flag]:
    """Rows of a table. Spaces separate the names."""
    return dict.fromkeys(names.split(), Flag(role, form, is_list))


class Family:
    """Compilers that take the same flags."""

    def __init__(self, name: str, table: Mapping[str, Flag]) -> None:
        self.name = name
        self._table = table
        self._name_lengths = sorted(set(map(len, table)), reverse=True)

    def __repr__(self) -> str:
        return self.name

    def match(self, word: str) -> Match | None:
        """By the longest name that fits, so that -isystem-after is not taken for -isystem."""
        for length in self._name_lengths:
            flag = self._table.get(word[:length])
            if flag and length <= len(word):
                match = _match_form(flag, word[length:])
                if match:
                    return match
        return None


def _match_form(flag: Flag, rest: str) -> Match | None:
    """`rest` is what follows the flag's name in its word."""
    form = flag.form
    if form == Form.NONE and rest:
        return None
    if form == Form.JOINED_NAME and any(character in rest for character in "=/\\"):
        return None
    if form in (Form.NONE, Form.JOINED, Form.JOINED_NAME):
        return Match(flag, rest)
    if form == Form.NEXT or not rest:
        return Match(flag, None)
    if form == Form.JOINED_OR_NEXT:
        return Match(flag, rest)
    if form == Form.ANY or rest.startswith("="):
        return Match(flag, rest.removeprefix("="))
    return None

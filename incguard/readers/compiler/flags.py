"""The compiler flags that affect includes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from incguard.link.settings import parse_macros


class Role:
    """What a flag's value is."""

    FOLDER = "folder"
    QUOTE_FOLDER = "quote folder"
    SYSTEM_FOLDER = "system folder"
    LAST_FOLDER = "last folder"
    SYSROOT = "sysroot"
    FORCED_HEADER = "forced header"
    DEFINE = "define"
    UNDEFINE = "undefine"
    IGNORED = "ignored"


# A value may be joined to its flag, so a flag comes before any other that it starts with.
_GNU_FLAGS = {
    "--include-directory-after": Role.LAST_FOLDER,
    "--include-directory": Role.FOLDER,
    "--define-macro": Role.DEFINE,
    "--undefine-macro": Role.UNDEFINE,
    "--include": Role.FORCED_HEADER,
    "--sysroot": Role.SYSROOT,
    "-isysroot": Role.SYSROOT,
    "--pre-include": Role.FORCED_HEADER,
    "-isystem-after": Role.LAST_FOLDER,
    "-include-pch": Role.IGNORED,
    "-cxx-isystem": Role.SYSTEM_FOLDER,
    "-iquote": Role.QUOTE_FOLDER,
    "-isystem": Role.SYSTEM_FOLDER,
    "-idirafter": Role.LAST_FOLDER,
    "-include": Role.FORCED_HEADER,
    "-imacros": Role.FORCED_HEADER,
    "-I": Role.FOLDER,
    "-D": Role.DEFINE,
    "-U": Role.UNDEFINE,
}
_MSVC_FLAGS = {
    "/external:I": Role.SYSTEM_FOLDER,
    "-external:I": Role.SYSTEM_FOLDER,
    "/imsvc": Role.SYSTEM_FOLDER,
    "-imsvc": Role.SYSTEM_FOLDER,
    "/FI": Role.FORCED_HEADER,
    "-FI": Role.FORCED_HEADER,
    "/I": Role.FOLDER,
    "-I": Role.FOLDER,
    "/D": Role.DEFINE,
    "-D": Role.DEFINE,
    "/U": Role.UNDEFINE,
    "-U": Role.UNDEFINE,
}
# These hand the next word on to the preprocessor, so it counts as if it stood alone.
_FORWARDING_FLAGS = ("-Xclang", "-Xpreprocessor")


class _Dialect(NamedTuple):
    roles: Mapping[str, str]
    flag_pattern: re.Pattern[str]
    other_flags_with_value: tuple[str, ...]  # the next word is their value, whatever it looks like


def _dialect(roles: Mapping[str, str], other_flags_with_value: tuple[str, ...] = ()) -> _Dialect:
    return _Dialect(roles, re.compile("|".join(roles)), other_flags_with_value)


_GNU = _dialect(_GNU_FLAGS, ("-o", "-MF", "-MT", "-MQ", "-x", "-Xlinker", "-Xassembler"))
_MSVC = _dialect(_MSVC_FLAGS)


class Flags(NamedTuple):
    folders: list[str]
    quote_folders: list[str]
    forced: list[str]
    macros: dict[str, str | None]  # None for one that is undefined


def parse_flags(arguments: Sequence[str], msvc: bool) -> Flags:
    dialect = _GNU
    if msvc:
        dialect = _MSVC
    paths: dict[str, list[str]] = defaultdict(list)
    macros: dict[str, str | None] = {}
    for role, value in _roles_and_values(arguments, dialect):
        if role == Role.DEFINE:
            macros.update(_defined_macro(value, msvc))
        elif role == Role.UNDEFINE:
            macros[value] = None
        elif value not in ("", "-"):
            paths[role].append(value)
    _apply_sysroot(paths)
    return Flags(_search_order(paths), paths[Role.QUOTE_FOLDER], paths[Role.FORCED_HEADER], macros)


def _roles_and_values(arguments: Sequence[str], dialect: _Dialect) -> Iterator[tuple[str, str]]:
    words = _without_forwarding(arguments)
    for word in words:
        if word in dialect.other_flags_with_value:
            next(words, "")
            continue
        match = dialect.flag_pattern.match(word)
        if match is None:
            continue
        flag = match[0]
        value = word.removeprefix(flag) or next(words, "")
        if flag.startswith("--"):
            value = value.removeprefix("=")
        yield dialect.roles[flag], value


def _without_forwarding(arguments: Sequence[str]) -> Iterator[str]:
    for word in arguments:
        if word.startswith("-Wp,"):
            yield from word.removeprefix("-Wp,").split(",")
        elif word not in _FORWARDING_FLAGS:
            yield word


def _defined_macro(definition: str, msvc: bool) -> Mapping[str, str | None]:
    if msvc:
        # cl takes NAME#VALUE for NAME=VALUE.
        definition = re.sub(r"^(\w+)#", r"\1=", definition)
    return parse_macros([definition])


def _apply_sysroot(paths: dict[str, list[str]]) -> None:
    """A leading `=` stands for the sysroot that was given last."""
    sysroot = ""
    if paths[Role.SYSROOT]:
        sysroot = paths[Role.SYSROOT][-1]
    for paths_of_role in paths.values():
        for position, path in enumerate(paths_of_role):
            if path.startswith("="):
                paths_of_role[position] = sysroot + path.removeprefix("=")


def _search_order(paths: Mapping[str, list[str]]) -> list[str]:
    """GCC searches a folder that is given both ways only in its place as a system folder."""
    system_folders = paths[Role.SYSTEM_FOLDER] + paths[Role.LAST_FOLDER]
    own_folders = [folder for folder in paths[Role.FOLDER] if folder not in system_folders]
    return own_folders + system_folders

"""Compiler command lines: splitting them, and the flags that affect includes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from incguard.link.settings import parse_macros

MAX_RESPONSE_FILES = 100
_MSVC_DRIVER = re.compile(r"(^|[\\/])(cl|clang-cl|icl|icx-cl)(\.exe)?$|^--driver-mode=cl$", re.I)
_POSIX_WORD = re.compile(r"""(?:[^\s'"\\]+|\\.?|'[^']*'?|"(?:[^"\\]+|\\.?)*"?)+""", re.S)
_POSIX_QUOTING = re.compile(r"""\\(.)|'([^']*)'?|"((?:[^"\\]+|\\.?)*)"?""", re.S)
# Longer spellings first, since a value may be joined to its flag.
_GNU_FLAGS = {
    "--include-directory-after": "after",
    "--include-directory": "I",
    "--define-macro": "D",
    "--undefine-macro": "U",
    "--include": "include",
    "--sysroot": "sysroot",
    "-isysroot": "sysroot",
    "--pre-include": "include",
    "-isystem-after": "after",
    "-include-pch": "",
    "-cxx-isystem": "system",
    "-iquote": "quote",
    "-isystem": "system",
    "-idirafter": "after",
    "-include": "include",
    "-imacros": "include",
    "-I": "I",
    "-D": "D",
    "-U": "U",
}
_MSVC_FLAGS = {
    f"{mark}{flag}": role
    for flag, role in {"external:I": "system", "imsvc": "system", "FI": "include", "I": "I", "D": "D", "U": "U"}.items()
    for mark in "/-"
}
_TAKES_OTHER_VALUE = ("-o", "-MF", "-MT", "-MQ", "-x", "-Xlinker", "-Xassembler")


class Flags(NamedTuple):
    folders: list[str]
    quote_folders: list[str]
    forced: list[str]
    macros: dict[str, str | None]


def split_posix(command: str) -> list[str]:
    """As shlex.split, which takes a second for each thousand commands."""

    def unquote(match: re.Match[str]) -> str:
        return match[1] or match[2] or re.sub(r'\\(["\\$`])', r"\1", match[3] or "")

    return [_POSIX_QUOTING.sub(unquote, word) for word in _POSIX_WORD.findall(command)]


def split_windows(command: str) -> list[str]:
    """By the rules of CommandLineToArgvW: backslashes are literal unless a quote follows."""
    words: list[str] = []
    word: str | None = None
    quoted = False
    for match in re.finditer(r'(\\*)("?)([^\\"\s]*)(\s*)', command):
        slashes, quote, text, space = match.groups()
        if slashes or quote or text:
            word = (word or "") + (slashes[: len(slashes) // 2] + '"' * (len(slashes) % 2) if quote else slashes) + text
            quoted ^= bool(quote) and len(slashes) % 2 == 0
        if space and word is not None:
            if quoted:
                word += space
            else:
                words.append(word)
                word = None
    return words if word is None else [*words, word]


def is_msvc(arguments: Sequence[str]) -> bool:
    return any(_MSVC_DRIVER.search(argument) for argument in arguments[:3])


def expand_response_files(arguments: Sequence[str], read: Callable[[str], list[str]]) -> Iterator[str]:
    """Raises ValueError if they nest without end."""
    pending = list(reversed(arguments))
    opened = 0
    while pending:
        argument = pending.pop()
        if argument == "--options-file" and pending:
            argument = "@" + pending.pop()
        if not argument.startswith("@"):
            yield argument
        elif (opened := opened + 1) > MAX_RESPONSE_FILES:
            raise ValueError(f"response files loop, or number more than {MAX_RESPONSE_FILES}, at {argument}")
        else:
            pending += reversed(read(argument[1:]))


def parse_flags(arguments: Sequence[str], msvc: bool) -> Flags:
    table = _MSVC_FLAGS if msvc else _GNU_FLAGS
    prefixes = tuple(table)
    values: dict[str, list[str]] = {role: [] for role in ("", "I", "quote", "system", "after", "include", "sysroot")}
    macros: dict[str, str | None] = {}
    words = (
        part
        for word in arguments
        if word not in ("-Xclang", "-Xpreprocessor")
        for part in (word.split(",")[1:] if word.startswith("-Wp,") else (word,))
    )
    for word in words:
        if word in _TAKES_OTHER_VALUE and not msvc:
            next(words, "")
        elif word.startswith(prefixes):
            flag = next(flag for flag in prefixes if word.startswith(flag))
            role, value = table[flag], word[len(flag) :] or next(words, "")
            value = value.removeprefix("=") if flag.startswith("--") else value
            if role == "D":
                macros.update(parse_macros([re.sub(r"^(\w+)#", r"\1=", value) if msvc else value]))
            elif role == "U":
                macros[value] = None
            elif value and value != "-":
                values[role].append(value)
    sysroot = "".join(values["sysroot"][-1:])
    values = {
        role: [sysroot + each[1:] if each[0] == "=" else each for each in given] for role, given in values.items()
    }
    # GCC searches a folder that is given both ways only in its place as a system folder.
    system = values["system"] + values["after"]
    folders = [folder for folder in values["I"] if folder not in system] + system
    return Flags(folders, values["quote"], values["include"], macros)

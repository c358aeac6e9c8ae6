"""Splits a compiler's command line into its words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

MAX_RESPONSE_FILES = 100
_MSVC_DRIVER = re.compile(r"(^|[\\/])(cl|clang-cl|icl|icx-cl)(\.exe)?$|^--driver-mode=cl$", re.I)
_POSIX_WORD = re.compile(r"""(?:[^\s'"\\]+|\\.?|'[^']*'?|"(?:[^"\\]+|\\.?)*"?)+""", re.S)
_POSIX_QUOTING = re.compile(r"""\\(?P<escaped>.)|'(?P<single>[^']*)'?|"(?P<double>(?:[^"\\]+|\\.?)*)"?""", re.S)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\(["\\$`])')
# Backslashes, a quote, other text and then spaces. Each may be absent.
_WINDOWS_PIECE = re.compile(r'(\\*)("?)([^\\"\s]*)(\s*)')


def split_posix(command: str) -> list[str]:
    """As shlex.split, which takes a second for each thousand commands."""
    return [_POSIX_QUOTING.sub(_unquote, word) for word in _POSIX_WORD.findall(command)]


def _unquote(quoting: re.Match[str]) -> str:
    if quoting["double"]:
        return _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", quoting["double"])
    return quoting["escaped"] or quoting["single"] or ""


def split_windows(command: str) -> list[str]:
    """By the rules of CommandLineToArgvW: backslashes are literal unless a quote follows."""
    words = []
    word = ""
    is_in_word = False  # "" is a word too, so `word` cannot say
    is_quoted = False
    for backslashes, quote, text, spaces in _WINDOWS_PIECE.findall(command):
        if quote:
            pairs, is_escaped = divmod(len(backslashes), 2)
            word += "\\" * pairs
            if is_escaped:
                word += quote
            else:
                is_quoted = not is_quoted
        else:
            word += backslashes
        word += text
        if word or quote:
            is_in_word = True
        if is_quoted:
            word += spaces
        elif spaces and is_in_word:
            words.append(word)
            word = ""
            is_in_word = False
    if is_in_word:
        words.append(word)
    return words


def is_msvc(arguments: Sequence[str]) -> bool:
    """A launcher such as ccache may come before the compiler, and a driver mode after it."""
    return any(_MSVC_DRIVER.search(argument) for argument in arguments[:3])


def expand_response_files(arguments: Sequence[str], read: Callable[[str], list[str]]) -> Iterator[str]:
    """Raises ValueError if they nest without end."""
    pending = list(reversed(arguments))
    opened = 0
    while pending:
        argument = pending.pop()
        # This is nvcc's way to name one.
        if argument == "--options-file" and pending:
            argument = "@" + pending.pop()
        if not argument.startswith("@"):
            yield argument
            continue
        opened += 1
        if opened > MAX_RESPONSE_FILES:
            raise ValueError(f"response files loop, or number more than {MAX_RESPONSE_FILES}, at {argument}")
        pending += reversed(read(argument.removeprefix("@")))

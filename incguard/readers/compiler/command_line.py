"""Splits a compiler's command line into its words."""

from __future__ import annotations

import re

MAX_COMMAND_LENGTH = 4 << 20
_POSIX_WORD = re.compile(r"""(?:[^\s'"\\]+|\\.?|'[^']*'?|"(?:[^"\\]+|\\.?)*"?)+""", re.S)
_POSIX_QUOTING = re.compile(r"""\\(?P<escaped>.)|'(?P<single>[^']*)'?|"(?P<double>(?:[^"\\]+|\\.?)*)"?""", re.S)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\(["\\$`])')
# Backslashes, a quote, other text and then spaces. Each may be absent.
_WINDOWS_PIECE = re.compile(r'(\\*)("?)([^\\"\s]*)(\s*)')


def split_posix(command: str) -> list[str]:
    """As shlex.split, which takes a second for each thousand commands."""
    if not _has_quoting(command):
        return command.split()
    words = _POSIX_WORD.findall(command)
    return [_POSIX_QUOTING.sub(_unquote, word) if _has_quoting(word) else word for word in words]


def _has_quoting(text: str) -> bool:
    return "\\" in text or '"' in text or "'" in text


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

"""From bytes to text, however the user saved it."""

from __future__ import annotations

import codecs
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from incguard.errors import IncguardError
from incguard.shapes import Key

# Latin-1 takes any bytes, so there is always an answer.
_ENCODINGS = ["cp932", "cp1252", "latin_1"]
_CHINESE_ENCODINGS = ["gbk", "cp950"]  # the latter is Big5 as Windows saves it
SOURCE_ENCODINGS = [*_ENCODINGS, *_CHINESE_ENCODINGS]
# In all of those, a character's later bytes are 0x40 or more.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff][\x40-\xff]*")


def decode(data: bytes) -> str:
    """With \\n line ends and no byte-order mark."""
    data = data.removeprefix(codecs.BOM_UTF8)
    text = data.decode(encoding_of(data, _ENCODINGS))
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_source(data: bytes) -> str:
    return source_in_utf_8(data).decode()


def source_in_utf_8(data: bytes) -> bytes:
    """With \\n line ends and no byte-order mark. Nearly every source is left as it is."""
    encoding = json.detect_encoding(data)
    if not encoding.startswith("utf-8"):
        data = data.decode(encoding, "replace").encode()
    while data.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if _is_utf_8(data) else _recoded(data)


def _recoded(data: bytes) -> bytes:
    """A word that is UTF-8 stays. A compiler finds a header of that name, whatever stray bytes a comment has."""
    encoding = _guess(_FOREIGN_WORD.sub(lambda word: b" " if _is_utf_8(word[0]) else word[0], data), SOURCE_ENCODINGS)
    words = _FOREIGN_WORD.findall(data)
    is_chinese = encoding in _CHINESE_ENCODINGS and sum(map(_is_utf_8, words)) <= len(words) / 2

    def in_utf_8(match: re.Match[bytes]) -> bytes:
        word = match[0]
        # A short Chinese word often passes for UTF-8, as letters of two bytes that are not Western ones.
        may_be_chance = is_chinese and 0xC4 <= max(word) < 0xE0
        return word if _is_utf_8(word) and not may_be_chance else word.decode(encoding, "replace").encode()

    return _FOREIGN_WORD.sub(in_utf_8, data)


def _is_utf_8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="replace").encode() == data


def encoding_of(data: bytes, legacy_encodings: list[str]) -> str:
    # Unicode is not left to the guess, which misreads a quarter of short UTF-8 texts. A pattern would match nothing.
    with suppress(UnicodeDecodeError):
        unicode = json.detect_encoding(data)
        data.decode(unicode)
        return unicode
    return _guess(data, legacy_encodings)


def _guess(data: bytes, encodings: list[str]) -> str:
    import charset_normalizer

    # Code and paths are no natural language, so no reading is refused as odd, and none is scored as a language.
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=100, language_threshold=2)
    # The best is first. A reading that leaves half a character as a backslash would hide the line after it.
    return min(matches, key=lambda match: len(re.findall(r"\\[\r\n]", str(match)))).encoding


def without_fences(text: str) -> str:
    """For what was pasted from Markdown. The lines stay, so that their numbers hold."""
    return re.sub(r"(?m)^```\w*[ \t]*$", "", text)


def decode_name(data: bytes) -> str:
    """For a path that git gives. On Windows, os.fsdecode raises at one that was committed in another encoding."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def to_nfc(name: str) -> str:
    """One spelling for accents, which macOS stores decomposed, and which Python leaves as bytes in the C locale."""
    if name.isascii():
        return name
    has_raw_bytes = any("\udc80" <= character <= "\udcff" for character in name)
    if has_raw_bytes:
        with suppress(UnicodeError):
            name = decode(name.encode(sys.getfilesystemencoding(), "surrogateescape"))
    return unicodedata.normalize("NFC", name)


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise IncguardError(f"{name}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise IncguardError(f"{name}: not valid JSON: nested too deeply, or a number is too long") from None


# The line on which a value of a JSON text stands. The parser keeps no positions.

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def line_of(text: str, key: Key) -> int:
    """Or of the nearest value around it that is there. The text must be valid JSON."""
    position = _skip(text, 0)
    for step in key:
        position = dict(_children(text, position)).get(step, position)
    return text.count("\n", 0, position) + 1


def _children(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    """The key or index of each value in the object or list at `start`, with where the value starts."""
    if text[start] not in "{[":
        return
    decoder = json.JSONDecoder()
    position = _skip(text, start + 1)
    index = 0
    while text[position] not in "}]":
        key: str | int = index
        if text[start] == "{":
            key, end = decoder.raw_decode(text, position)
            position = _skip(text, end)
        yield key, position
        _, end = decoder.raw_decode(text, position)
        position = _skip(text, end)
        index += 1


def _skip(text: str, position: int) -> int:
    match = _BETWEEN_VALUES.match(text, position)
    assert match is not None
    return match.end()

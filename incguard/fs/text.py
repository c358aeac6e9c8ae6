"""From bytes to text, however the user saved it."""

from __future__ import annotations

import codecs
import re
import sys
from contextlib import suppress
from typing import Any

from incguard.errors import IncguardError

_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# Latin-1 takes any bytes, so there is always an answer.
_ENCODINGS = ["cp932", "cp1252", "latin_1"]
# In these a comment's last byte can be a backslash, which would splice the next line onto it.
_ENCODINGS_OF_SOURCES = [*_ENCODINGS, "gbk", "big5"]
# UTF-16 with no mark can be valid UTF-8 too, but then every other byte is zero.
_BYTES_THAT_SHOW_UTF_16 = 64
_BACKSLASH_AT_LINE_END = r"\\[\r\n]"
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FENCE = r"(?m)^```\w*[ \t]*$"


def is_plain_ascii(data: bytes) -> bool:
    return data.isascii() and not _may_be_utf_16(data)


def is_binary(data: bytes) -> bool:
    """Only a mark tells UTF-16 from other data with zeros in it."""
    return b"\0" in data and not data.startswith(_UTF_16_MARKS)


def decode_source(data: bytes) -> str:
    """With \\n line ends and no byte-order mark."""
    return _decode(data, _ENCODINGS_OF_SOURCES)


def decode_document(data: bytes) -> str:
    """For any other file. The Markdown fences of pasted text are blanked, so that line numbers hold."""
    text = _decode(data, _ENCODINGS)
    if "```" in text[:2000]:
        return re.sub(_FENCE, "", text)
    return text


def source_encoding(data: bytes) -> str:
    """That of `decode_source`. It gives a byte-order mark as a character."""
    encoding = _encoding_of(data.removeprefix(codecs.BOM_UTF8), _ENCODINGS_OF_SOURCES)
    if encoding not in ("utf_16", "utf_32"):
        return encoding
    is_big_endian = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return f"{encoding}_be" if is_big_endian else f"{encoding}_le"


def _decode(data: bytes, encodings: list[str]) -> str:
    data = data.removeprefix(codecs.BOM_UTF8)
    text = data.decode(_encoding_of(data, encodings))
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes, encodings: list[str]) -> str:
    # UTF-8 is not left to a guess, which gets some short files wrong: a pattern would then match nothing, in silence.
    if _is_utf_8(data):
        return "utf_8"
    import charset_normalizer  # takes longer than a small run

    if _may_be_utf_16(data):
        encodings = [*_WIDE_ENCODINGS, *encodings]
    # Code and paths are no natural language, so no reading is refused as odd, and none is scored as a language.
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=100, language_threshold=2)
    # The best is first. A reading that leaves half a character as a backslash would hide the line after it.
    return min(matches, key=lambda match: len(re.findall(_BACKSLASH_AT_LINE_END, str(match)))).encoding


def _is_utf_8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return not _may_be_utf_16(data)


def _may_be_utf_16(data: bytes) -> bool:
    return data.startswith(_UTF_16_MARKS) or data.count(b"\0", 0, _BYTES_THAT_SHOW_UTF_16) > 1


def decode_name(data: bytes) -> str:
    """For a path that git gives. On Windows, os.fsdecode raises at one that was committed in another encoding."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def to_nfc(name: str) -> str:
    """One spelling for accents, which macOS stores decomposed, and which Python leaves as bytes in the C locale."""
    if name.isascii():
        return name
    import unicodedata  # most runs meet no such name

    has_raw_bytes = any("\udc80" <= character <= "\udcff" for character in name)
    if has_raw_bytes:
        with suppress(UnicodeError):
            name = decode_document(name.encode(sys.getfilesystemencoding(), "surrogateescape"))
    return unicodedata.normalize("NFC", name)


def parse_json(text: str, name: str) -> Any:
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise IncguardError(f"{name}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise IncguardError(f"{name}: not valid JSON: nested too deeply, or a number is too long") from None

"""From bytes to text, however the user saved it."""

from __future__ import annotations

import codecs
import json
import re
import sys
import unicodedata
from contextlib import suppress
from typing import Any

from incguard.errors import IncguardError

# Latin-1 takes any bytes, so there is always an answer.
_ENCODINGS = ["cp932", "cp1252", "latin_1"]
SOURCE_ENCODINGS = [*_ENCODINGS, "gbk", "big5"]


def decode(data: bytes, legacy_encodings: list[str] = _ENCODINGS) -> str:
    """With \\n line ends and no byte-order mark."""
    data = data.removeprefix(codecs.BOM_UTF8)
    text = data.decode(encoding_of(data, legacy_encodings))
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_source(data: bytes) -> str:
    return decode(data, SOURCE_ENCODINGS)


def encoding_of(data: bytes, legacy_encodings: list[str]) -> str:
    # Unicode is not left to the guess, which misreads a quarter of short UTF-8 texts. A pattern would match nothing.
    with suppress(UnicodeDecodeError):
        unicode = json.detect_encoding(data)
        data.decode(unicode)
        return unicode
    import charset_normalizer

    # Code and paths are no natural language, so no reading is refused as odd, and none is scored as a language.
    matches = charset_normalizer.from_bytes(data, cp_isolation=legacy_encodings, threshold=100, language_threshold=2)
    return matches[0].encoding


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

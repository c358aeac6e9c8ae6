"""Reading files however they were saved, and writing them whole or not at all."""

from __future__ import annotations

import codecs
import os
import re
import stat
from contextlib import suppress
from typing import Any

from incguard.errors import IncguardError

MAX_FILE_BYTES = 256 << 20
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_regular_file(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Raises OSError. A pipe or a device in a tree is refused, since reading it could block for ever."""
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "not a regular file")
        if status.st_size > limit:
            raise OSError(0, f"larger than the limit of {limit >> 20} MB")
        data = os.read(descriptor, status.st_size + 1)
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size)):
            data += more
        return data
    finally:
        os.close(descriptor)


def cause_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower().replace(" mb", " MB")


def read_bytes(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        return read_regular_file(path, limit)
    except OSError as error:
        raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None
    except ValueError:
        raise IncguardError(f"{path}: cannot be read: no file can have this name") from None


def wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:8]
    if len(head) == 8 and b"\0" in head:
        if not any(head[1::2]) and all(head[0::2]):
            return "utf-16-le"
        if not any(head[0::2]) and all(head[1::2]):
            return "utf-16-be"
    return None


def decode(data: bytes) -> str:
    """Text with \\n line ends and no byte-order mark."""
    encoding = wide_encoding(data)
    try:
        text = data.decode(encoding or "utf-8", "replace" if encoding else "strict")
    except UnicodeDecodeError:
        text = _decode_legacy(data)
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode_legacy(data: bytes) -> str:
    # Shift-JIS matters because its second bytes can be backslashes, which would splice lines.
    try:
        text = data.decode("cp932")
        # Kana and the common kanji start at 0x81-0x8F or 0x95, where Western code pages have little.
        if any(
            char > "\u3000" and char.encode("cp932")[0] in b"\x81\x82\x83\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\x90\x95\x97"
            for char in set(text)
        ):
            return text
    except UnicodeError:
        pass
    return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")


def unfenced(text: str) -> str:
    """With the Markdown fences of pasted text blanked, so that line numbers hold."""
    return re.sub(r"(?m)^```\w*[ \t]*$", "", text) if "```" in text[:2000] else text


def read_text(path: str, limit: int = MAX_FILE_BYTES) -> str:
    return unfenced(decode(read_bytes(path, limit)))


def to_nfc(name: str) -> str:
    """One spelling for accents, which macOS stores decomposed, and which Python leaves as bytes in the C locale."""
    if name.isascii():
        return name
    import unicodedata

    if any("\udc80" <= character <= "\udcff" for character in name):
        with suppress(UnicodeError):
            name = decode(os.fsencode(name))
    return unicodedata.normalize("NFC", name)


def parse_json(text: str, name: str) -> Any:
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise IncguardError(f"{name}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise IncguardError(f"{name}: not valid JSON: nested too deeply, or a number is too long") from None


def write_atomically(path: str, *parts: bytes) -> None:
    """Raises OSError, and then leaves what was at `path` as it was."""
    path = os.path.realpath(path)
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb") as file:
            file.writelines(parts)
        if os.path.exists(path):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)

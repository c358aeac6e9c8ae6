"""The entries of a compile database, which may be too large to hold in memory."""

from __future__ import annotations

import codecs
import io
import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from incguard.errors import IncguardError
from incguard.fs.files import MAX_STREAM_BYTES, cause_of
from incguard.fs.snapshot import Snapshot
from incguard.fs.text import decode
from incguard.readers.build_paths import MAX_PATH_LENGTH, joined
from incguard.readers.database.invocation import MAX_COMMAND_LENGTH
from incguard.readers.inputs import GZIP_MARK, unzip

# The entries of a compile database.


class Entry(NamedTuple):
    """Its paths are absolute, as the build had them."""

    folder: str
    file: str
    command: str
    is_split: bool  # it was given as `arguments`, which are joined with \0 here


def parse_entries(items: Iterable[Any], name: str) -> Iterator[Entry]:
    database_folder = os.path.dirname(os.path.abspath(name))
    number = 0
    for number, item in enumerate(items, 1):
        yield _parse_entry(item, database_folder, f"{name}: entry {number}")
    if not number:
        raise IncguardError(f"{name}: the compile database is empty")


def _parse_entry(item: Any, database_folder: str, where: str) -> Entry:
    if not isinstance(item, dict) or not isinstance(item.get("file"), str):
        raise IncguardError(f"{where} has no 'file', so this is not a compile database")
    file = item["file"]
    directory = item.get("directory", "")
    if len(file) + len(str(directory)) > MAX_PATH_LENGTH:
        raise IncguardError(f"{where} has a path of more than {MAX_PATH_LENGTH:,} characters")
    is_split = isinstance(item.get("arguments"), list)
    command = _joined_texts(item["arguments"] if is_split else [item.get("command")])
    if command is None or _joined_texts([file, directory]) is None:
        raise IncguardError(f"{where} needs a 'directory', and a 'command' or a list of 'arguments', as text")
    if len(command) > MAX_COMMAND_LENGTH:
        raise IncguardError(f"{where} has a command of more than {MAX_COMMAND_LENGTH >> 20} MB")
    folder = joined(database_folder, directory)
    return Entry(folder, joined(folder, file), command, is_split)


def _joined_texts(values: list[Any]) -> str | None:
    """None unless all are text that a program can be given."""
    try:
        text = "\0".join(values)
    except TypeError:
        return None
    if text.count("\0") >= max(len(values), 1):
        return None
    return text


# Reads a compile database that is too large to hold in memory, one entry at a time.

# Below this, Python's own parser is quicker than importing another.
LARGE_BYTES = 8 << 20
# A command takes more room in JSON.
MAX_ENTRY_BYTES = 4 * MAX_COMMAND_LENGTH
MAX_DEPTH = 100
_ENDS = ("end_map", "end_array")

Events = Iterator[tuple[str, Any]]


def start_if_large(snapshot: Snapshot, path: str) -> str:
    """The start of its text, or nothing for a small file. Raises IncguardError."""
    start = b""
    size = 0
    for piece in _utf_8_pieces(snapshot, path):
        start = start or piece
        size += len(piece)
        if size > LARGE_BYTES:
            return start.decode()
    return ""


def stream_items(snapshot: Snapshot, path: str) -> Iterator[Any]:
    """The items of the list that the file holds."""
    import ijson

    count = 0
    entry_bytes = 0

    def batches_of_events() -> Iterator[list[tuple[str, Any]]]:
        nonlocal entry_bytes
        events = ijson.sendable_list()
        # ijson's own `items` has no limit on nesting, and takes 4 GB for 80 kB of brackets.
        parser = ijson.basic_parse_coro(events, use_float=True)
        for piece in filter(None, _utf_8_pieces(snapshot, path)):
            if entry_bytes > MAX_ENTRY_BYTES:
                raise IncguardError(f"{path}: entry {count + 1} is larger than {MAX_ENTRY_BYTES >> 20} MB")
            entry_bytes += len(piece)
            parser.send(piece)
            yield events
            events.clear()
        parser.close()
        yield events

    events = chain.from_iterable(batches_of_events())
    try:
        next(events, None)
        for item in _values(events, MAX_DEPTH):
            count += 1
            entry_bytes = 0
            yield item
        # Anything after the list is an error.
        next(events, None)
    except (ijson.JSONError, ValueError) as error:
        cause = str(error).partition("\n")[0].partition("\\n")[0].removeprefix("b'")
        raise IncguardError(f"{path}: not valid JSON, somewhere after entry {count}: {cause}") from None


def _values(events: Events, depth: int) -> Iterator[Any]:
    """Those up to the end of the list or object that has just begun. An object's keys are among them."""
    if not depth:
        raise ValueError("nested too deeply")
    for event, value in events:
        if event == "string":
            yield value
        elif event in _ENDS:
            return
        elif event == "start_array":
            yield list(_values(events, depth - 1))
        elif event == "start_map":
            keys_and_values = _values(events, depth - 1)
            yield dict(zip(keys_and_values, keys_and_values))
        else:
            yield value


def _utf_8_pieces(snapshot: Snapshot, path: str) -> Iterator[bytes]:
    try:
        start, pieces = _peek(snapshot.read_pieces(path))
        if start.startswith(GZIP_MARK):
            file = io.BufferedReader(_PiecesAsFile(pieces))
            start, pieces = _peek(unzip(file, path, MAX_STREAM_BYTES))
        encoding = json.detect_encoding(start)
        if encoding.startswith("utf-8"):
            yield from _recoded(pieces)
        else:
            yield from (text.encode() for text in codecs.iterdecode(pieces, encoding, errors="replace"))
    except OSError as error:
        raise IncguardError(f"{path}: cannot be read: {cause_of(error)}") from None


def _peek(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    first = next(pieces, b"")
    return first, chain([first], pieces)


def _recoded(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A build may write paths in a legacy encoding. In none of those is a quote a part of another character."""
    rest = b""
    for piece in pieces:
        piece = rest + piece
        if piece.isascii():
            rest = b""
            yield piece
            continue
        end = piece.rfind(b'"') + 1
        if len(piece) - end > MAX_ENTRY_BYTES:
            end = len(piece)
        rest = piece[end:]
        yield decode(piece[:end]).encode()
    yield decode(rest).encode()


class _PiecesAsFile(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._piece = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._piece.readinto(buffer):
            return size
        self._piece = io.BytesIO(next(self._pieces, b""))
        return self._piece.readinto(buffer)

"""The part in C. It is built on install where there is a compiler, and Python does the same work where there is none.

It is a plain library, so it needs no Python headers, and ctypes lets other threads run during each call.
"""

from __future__ import annotations

import ctypes
import os
from array import array
from collections.abc import Collection, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_void_p
from typing import NamedTuple

# Two more kinds of entry than cpp/lexer.py has.
END_OF_FILE = "$"
LEFT_TO_PYTHON = "?"

_LIBRARY_NAME = "libincguard.dll" if os.name == "nt" else "libincguard.so"


class _Buffer(ctypes.Structure):
    _fields_ = (("bytes", c_void_p), ("size", c_size_t), ("capacity", c_size_t), ("failed", c_bool))


class _Output(ctypes.Structure):
    _fields_ = (("kinds", _Buffer), ("lines", _Buffer), ("texts", _Buffer))


class Directives(NamedTuple):
    """Of several files. native.h describes the columns."""

    kinds: str
    lines: list[int]
    texts: bytes


def is_turned_off() -> bool:
    return os.environ.get("INCGUARD_PURE_PYTHON", "") not in ("", "0")


def _load() -> ctypes.CDLL | None:
    if is_turned_off():
        return None
    try:
        library = ctypes.CDLL(os.path.join(os.path.dirname(os.path.abspath(__file__)), _LIBRARY_NAME))
    except OSError:
        return None
    output = POINTER(_Output)
    library.incguard_lex.argtypes = [c_void_p, c_void_p, c_size_t, c_char_p, c_size_t, c_bool, output]
    library.incguard_lex.restype = c_bool
    library.incguard_free_output.argtypes = [output]
    library.incguard_free_output.restype = None
    return library


LIBRARY = _load()


def lex(contents: Sequence[bytes], watched: Collection[str], modules: bool) -> Directives:
    assert LIBRARY
    files = (c_char_p * len(contents))(*contents)
    sizes = (c_size_t * len(contents))(*map(len, contents))
    names = " ".join(watched).encode(errors="replace")
    output = _Output()
    try:
        if not LIBRARY.incguard_lex(files, sizes, len(contents), names, len(names), modules, output):
            raise MemoryError
        kinds, lines, texts = (
            ctypes.string_at(each.bytes, each.size) for each in (output.kinds, output.lines, output.texts)
        )
    finally:
        LIBRARY.incguard_free_output(output)
    return Directives(kinds.decode(), array("I", lines).tolist(), texts)
